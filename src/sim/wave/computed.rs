//! A record of the values that the ALUs computed.

use crate::sim::world::lanes::{LANES, Lanes, is_active};

/// Where the IR allows several results, these show which one the code chose.
#[derive(Clone, Debug, Default)]
pub struct Computed {
    waves: Vec<Vec<Result>>,
}

#[derive(Clone, Debug)]
struct Result {
    exec: u64,
    low: Lanes,
    high: Option<Box<Lanes>>,
}

impl Computed {
    /// Each 32-bit result of a work-item, in the order of execution.
    pub fn dwords(&self, item: usize) -> impl Iterator<Item = u32> {
        let narrow = self.results(item).filter(|result| result.high.is_none());
        narrow.map(move |result| result.low[item % LANES])
    }

    /// Each 64-bit result of a work-item, in the order of execution.
    pub fn qwords(&self, item: usize) -> impl Iterator<Item = u64> {
        let lane = item % LANES;
        self.results(item).filter_map(move |result| {
            Some(super::state::join(result.low[lane], result.high.as_ref()?[lane]))
        })
    }

    pub(super) fn record(&mut self, wave: usize, exec: u64, registers: &[Lanes]) {
        let [low, rest @ ..] = registers else { return };
        if self.waves.len() <= wave {
            self.waves.resize_with(wave + 1, Vec::new);
        }
        self.waves[wave].push(Result {
            exec,
            low: *low,
            high: rest.first().copied().map(Box::new),
        });
    }

    fn results(&self, item: usize) -> impl Iterator<Item = &Result> {
        let results = self.waves.get(item / LANES).into_iter().flatten();
        results.filter(move |result| is_active(result.exec, item % LANES))
    }
}
