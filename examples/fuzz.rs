//! Compiles and verifies random programs, and shrinks those that fail.

#[path = "../tests/suite/random/mod.rs"]
mod random;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rayon::prelude::*;

use random::{Fuzzer, Outcome};

/// Progress is printed after each batch.
const BATCH: u64 = 200;

/// Compiles and verifies random programs. RAYON_NUM_THREADS limits the threads
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// How many inputs to test each on, at most
    #[arg(long, default_value_t = 8)]
    inputs: u64,
    /// How many of the failing programs to shrink
    #[arg(long, default_value_t = 10)]
    shrink: usize,
    /// Where they go
    #[arg(long, default_value = "target/fuzz")]
    out_dir: PathBuf,
}

fn main() -> std::io::Result<ExitCode> {
    let Arguments { first, count, inputs, shrink, out_dir } = Arguments::parse();
    // A panic is reported as a failure, and shrinking repeats it many times.
    std::panic::set_hook(Box::new(|_| {}));
    std::fs::create_dir_all(&out_dir)?;
    let (fuzzer, end) = (Fuzzer::new(inputs), first.saturating_add(count));
    let (mut agreed, mut unchecked, mut failed) = (0, 0, 0);
    for start in (first..end).step_by(BATCH as usize) {
        let seeds = start..end.min(start.saturating_add(BATCH));
        let outcomes: Vec<_> =
            seeds.clone().into_par_iter().map(|seed| fuzzer.check(seed)).collect();
        for (seed, outcome) in seeds.zip(outcomes) {
            match outcome {
                Outcome::Agrees => agreed += 1,
                Outcome::Unchecked(reason) => {
                    println!("seed {seed} unchecked: {reason}");
                    unchecked += 1;
                }
                Outcome::Fails(kind, cause) => {
                    println!("seed {seed} {kind}: {cause}");
                    failed += 1;
                    if failed <= shrink {
                        std::fs::write(
                            out_dir.join(format!("{seed}.ll")),
                            fuzzer.smallest_case(seed),
                        )?;
                    }
                }
            }
        }
        println!("agreed={agreed} unchecked={unchecked} failed={failed}");
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
