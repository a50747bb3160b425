//! The AMDGPU memory model on GFX8 and GFX9: cache bits, waits and invalidations.
//!
//! The waves of a work-group share one vector cache and run their accesses in order, and so does
//! LDS. Waits are needed only to order one kind of memory after another, or beyond the work-group.

use rustc_hash::FxHashSet;

use super::Lowering;
use super::memory::Place;
use crate::flat::{EffectKind, Memory, Pseudo, Regions};
use crate::ir::{Access, AtomicOrdering, ScopeLevel, SyncScope};
use crate::isa::{Modifiers, Opcode, Os};
use crate::semantics::Space;

/// The widest scope that can see `regions`, if that is narrower than `level`.
fn visible_level(level: ScopeLevel, regions: Regions) -> ScopeLevel {
    level.min(match regions {
        _ if regions.contains(Regions::GLOBAL) => ScopeLevel::System,
        _ if regions.contains(Regions::GDS) => ScopeLevel::Agent,
        _ if regions.contains(Regions::LOCAL) => ScopeLevel::Workgroup,
        _ => ScopeLevel::SingleThread,
    })
}

/// What an atomic access or a fence orders.
#[derive(Clone, Copy)]
struct Synchronization {
    level: ScopeLevel,
    regions: Regions,
    across_spaces: bool,
}

impl Synchronization {
    fn new(scope: SyncScope, accessed: Regions) -> Self {
        Self {
            level: visible_level(scope.level, accessed),
            regions: if scope.one_address_space { accessed } else { Regions::SHARED },
            across_spaces: !scope.one_address_space,
        }
    }

    fn leaves_cache(self) -> bool {
        self.level >= ScopeLevel::Agent && self.regions.contains(Regions::GLOBAL)
    }
}

impl Lowering<'_> {
    /// Whether a load has to miss the vector cache.
    pub fn bypasses_cache(&self, place: &Place, access: Access) -> bool {
        match access.ordering {
            AtomicOrdering::NotAtomic => access.volatile && place.space != Space::Local,
            AtomicOrdering::Unordered => false,
            _ => {
                Synchronization::new(access.scope, place.regions).leaves_cache()
                    && place.regions.contains(Regions::GLOBAL)
            }
        }
    }

    /// Before an access that releases.
    pub fn release(&mut self, place: &Place, access: Access) {
        let synchronization = Synchronization::new(access.scope, place.regions);
        self.wait_for(synchronization, synchronization.regions);
    }

    /// After an access that acquires.
    pub fn acquire(&mut self, place: &Place, access: Access) {
        let synchronization = Synchronization::new(access.scope, place.regions);
        self.wait_for(synchronization, place.regions);
        self.invalidate(synchronization);
    }

    pub fn fence(&mut self, ordering: AtomicOrdering, scope: SyncScope) {
        let synchronization = Synchronization::new(scope, Regions::SHARED);
        self.wait_for(synchronization, Regions::SHARED);
        if ordering.acquires() {
            self.invalidate(synchronization);
        }
    }

    /// Waits for earlier accesses to `regions`. Even with nothing to wait for, no access moves past.
    fn wait_for(&mut self, synchronization: Synchronization, regions: Regions) {
        let Synchronization { level, across_spaces, .. } = synchronization;
        let reaches = |region, least| regions.contains(region) && level >= least;
        let wait = Pseudo::Wait {
            vector: reaches(Regions::GLOBAL, ScopeLevel::Agent),
            local: across_spaces
                && (reaches(Regions::LOCAL, ScopeLevel::Workgroup)
                    || reaches(Regions::GDS, ScopeLevel::Agent)),
        };
        self.emit(EffectKind::Pseudo(wait), &[], &[], Memory::barrier(synchronization.regions));
    }

    fn invalidate(&mut self, synchronization: Synchronization) {
        if synchronization.leaves_cache() {
            let opcode = match self.target().os {
                Os::Pal | Os::Mesa => Opcode::buffer_wbinvl1,
                Os::Hsa | Os::None => Opcode::buffer_wbinvl1_vol,
            };
            self.native(opcode, Modifiers::default(), &[], 0, Memory::barrier(Regions::GLOBAL));
        }
    }

    /// Makes a volatile access complete before the next one begins.
    pub fn complete_volatile(&mut self, place: &Place, access: Access) {
        if access.volatile && access.ordering == AtomicOrdering::NotAtomic {
            self.complete(place);
        }
    }

    pub fn complete(&mut self, place: &Place) {
        if place.space == Space::Local {
            return;
        }
        let wait = EffectKind::Pseudo(Pseudo::Wait { vector: true, local: false });
        self.emit(wait, &[], &[], Memory { ordered: true, ..Memory::default() });
        if place.regions == Regions::PRIVATE {
            let wait = self.function.blocks[self.block].effects.last().copied();
            self.abi.private_waits.extend(wait);
        } else {
            self.abi.has_shared_volatile = true;
        }
    }

    /// A volatile access has to complete only before one that others can observe. Among themselves,
    /// a lane's private accesses keep their order.
    pub fn drop_private_waits(&mut self) {
        if !self.abi.has_shared_volatile && !self.abi.private_waits.is_empty() {
            let waits: FxHashSet<_> = self.abi.private_waits.drain(..).collect();
            for block in &mut self.function.blocks {
                block.effects.retain(|effect| !waits.contains(effect));
            }
        }
    }
}
