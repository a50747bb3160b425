//! A quick run of the random programs.

use crate::random::{Fuzzer, Outcome};

#[test]
fn random_programs_compile_to_what_they_mean() {
    const PROGRAMS: u64 = 200;
    let (fuzzer, mut unchecked) = (Fuzzer::default(), 0);
    for seed in 0..PROGRAMS {
        match fuzzer.check(seed) {
            Outcome::Agrees => {}
            Outcome::Unchecked => unchecked += 1,
            Outcome::Fails(..) => panic!("seed {seed}:\n{}", fuzzer.smallest_case(seed)),
        }
    }
    assert!(unchecked <= PROGRAMS / 10, "{unchecked} programs gave nothing to compare");
}
