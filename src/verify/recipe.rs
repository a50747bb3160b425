//! What decides a trial's inputs, in a form that can be varied a little at a time.

use fastrand::Rng;

use crate::sim::interpret::Assumption;
use crate::sim::interpret::tape::Input;

/// How many times the usual steps a run gets, each time that it has had too few.
const STRETCHES: [u64; 3] = [1, 12, 100];
const MOST_STEPS: u64 = 300_000;

/// One random choice, which may be made again without changing the others.
#[derive(Clone, Copy)]
pub(super) struct Gene {
    pub seed: u64,
    /// Decides the style of the values.
    pub style: u64,
    pub is_wild: bool,
}

/// A value for one input, in place of the one that its gene gives.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub input: Input,
    pub value: u128,
}

/// All that decides a trial's inputs.
#[derive(Clone, Default)]
pub(super) struct Recipe {
    /// The launch, the memory, and then each parameter.
    pub genes: Vec<Gene>,
    pub patches: Vec<Patch>,
    pub assumptions: Vec<Assumption>,
    /// How often its limit on steps has been raised.
    stretch: usize,
    /// How often it has been changed so that its run counts.
    pub repairs: u32,
}

impl Recipe {
    /// `wildness` is the share of the genes that are wild.
    pub fn new(random: &mut Rng, parameters: usize, wildness: f64) -> Self {
        let shared_style = random.bool().then(|| random.u64(..));
        let gene = |_| Gene {
            seed: random.u64(..),
            style: shared_style.unwrap_or(random.u64(..)),
            is_wild: random.f64() < wildness,
        };
        Self { genes: (0..2 + parameters).map(gene).collect(), ..Self::default() }
    }

    /// The same but for a few genes.
    pub fn varied(&self, random: &mut Rng) -> Self {
        let mut recipe = Self { repairs: 0, ..self.assuming(Vec::new()) };
        for _ in 0..random.usize(1..=2 + self.genes.len() / 4) {
            let gene =
                Gene { seed: random.u64(..), style: random.u64(..), is_wild: random.u8(..4) == 0 };
            // The launch and the memory bear on all else, however many parameters there are.
            let among = if random.u8(..4) == 0 { 2 } else { self.genes.len() };
            recipe.genes[random.usize(..among)] = gene;
        }
        recipe
    }

    pub fn patched(&self, patches: &[Patch]) -> Self {
        let mut recipe = self.clone();
        recipe.patches.extend(patches);
        recipe.repairs = 0;
        recipe
    }

    /// The same with more steps, unless it has the most.
    pub fn stretched(&self) -> Option<Self> {
        (self.stretch + 1 < STRETCHES.len())
            .then(|| Self { stretch: self.stretch + 1, ..self.clone() })
    }

    /// The most instructions that its run may take.
    pub fn step_limit(&self, usual: u64) -> u64 {
        (usual * STRETCHES[self.stretch]).min(MOST_STEPS.max(usual))
    }

    pub fn assuming(&self, assumptions: Vec<Assumption>) -> Self {
        Self { assumptions, ..self.clone() }
    }

    pub fn is_patched(&self, input: Input) -> bool {
        self.patches.iter().any(|patch| patch.input == input)
    }

    /// Whether it was made for some goal.
    pub fn is_steered(&self) -> bool {
        !self.patches.is_empty() || self.repairs > 0
    }
}
