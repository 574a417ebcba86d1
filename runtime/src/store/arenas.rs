//! The memory of the workers' arenas, and how a chunk claims one without waiting.
//!
//! Arenas are scratch, but not buffers: no job can name one, so only its claimant reaches its bytes.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};

use super::Store;
use super::block::{Allocator, Block};
use crate::ARENA_BYTES;

/// On a cache line of its own, so that workers do not contend.
#[repr(align(64))]
pub(super) struct ArenaSlot {
    claimed: AtomicBool,
    pub(super) block: Block,
}

impl ArenaSlot {
    pub(super) fn new(allocator: Option<&Allocator>) -> Option<Self> {
        Some(Self { claimed: AtomicBool::new(false), block: Block::zeroed(ARENA_BYTES, 0, allocator)? })
    }
}

/// The sole right to [`ARENA_BYTES`] bytes, until it is given to [`Store::release_arena`].
pub(crate) struct ArenaClaim(Claimed);

enum Claimed {
    Slot(usize),
    Temporary(Block),
}

/// Counts one frame's temporary arenas.
#[derive(Default)]
pub(crate) struct ArenaOverflow {
    live: AtomicU32,
    pub(crate) most_live: AtomicU32,
    pub(crate) total: AtomicU32,
}

impl Store {
    /// Adds arenas until there are `count` or the allocator refuses one, and returns how many there are.
    pub fn reserve_arenas(&mut self, count: u32) -> u32 {
        while self.layout.arenas < count
            && let Some(slot) = ArenaSlot::new(self.allocator.as_ref())
        {
            self.arenas.push(slot);
            self.layout.arenas += 1;
        }
        self.layout.arenas
    }

    /// Takes temporary arenas from the global allocator from now on, so that no worker calls the store's.
    pub fn keep_allocator_out_of_frames(&mut self) {
        self.allocator_in_frames = false;
    }

    /// Workers with different numbers below the count never meet, and each keeps one arena in its cache.
    pub(crate) fn claim_arena(&self, worker: u32, overflow: &ArenaOverflow) -> ArenaClaim {
        let count = self.arenas.len();
        let own = (worker as usize).checked_rem(count).unwrap_or(0);
        let free = (own..count).chain(0..own).find(|&place| !self.arenas[place].claimed.swap(true, Acquire));
        ArenaClaim(free.map_or_else(|| Claimed::Temporary(self.temporary_arena(overflow)), Claimed::Slot))
    }

    /// The holders may be suspended fibers, so waiting for one could deadlock. A host that gave the store
    /// an exact budget has no block to spare, and the global allocator saves its frame.
    #[cold]
    fn temporary_arena(&self, overflow: &ArenaOverflow) -> Block {
        let block =
            Block::zeroed(ARENA_BYTES, 0, self.allocator.as_ref().filter(|_| self.allocator_in_frames))
                .or_else(|| Block::zeroed(ARENA_BYTES, 0, None))
                .expect("every arena is in use, and there is no memory for another");
        overflow.total.fetch_add(1, Relaxed);
        overflow.most_live.fetch_max(overflow.live.fetch_add(1, Relaxed) + 1, Relaxed);
        block
    }

    /// The first of the claim's bytes.
    pub(crate) fn arena_start(&self, claim: &ArenaClaim) -> *mut u8 {
        match &claim.0 {
            Claimed::Slot(place) => self.arenas[*place].block.as_ptr(),
            Claimed::Temporary(block) => block.as_ptr(),
        }
    }

    pub(crate) fn release_arena(&self, claim: ArenaClaim, overflow: &ArenaOverflow) {
        match claim.0 {
            Claimed::Slot(place) => self.arenas[place].claimed.store(false, Release),
            Claimed::Temporary(_) => _ = overflow.live.fetch_sub(1, Relaxed),
        }
    }
}
