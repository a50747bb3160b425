//! A quick run of the random programs.

use crate::random::{Fuzzer, Outcome};

#[test]
fn random_programs_compile_to_what_they_mean() {
    const PROGRAMS: u64 = 200;
    let (fuzzer, mut unchecked) = (Fuzzer::new(4), Vec::new());
    for seed in 0..PROGRAMS {
        match fuzzer.check(seed) {
            Outcome::Agrees => {}
            Outcome::Unchecked(reason) => unchecked.push((seed, reason)),
            Outcome::Fails(..) => panic!("seed {seed}:\n{}", fuzzer.smallest_case(seed)),
        }
    }
    assert!(unchecked.len() as u64 <= PROGRAMS / 10, "too little was compared: {unchecked:?}");
}

/// In these, the IR permits more than a first reading of it suggests.
#[test]
fn permitted_results_are_not_called_different() {
    for seed in [9593, 28475, 34325, 44707, 60264] {
        assert!(!matches!(Fuzzer::new(3).check(seed), Outcome::Fails(..)), "seed {seed}");
    }
}
