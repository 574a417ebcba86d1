//! Traces a wave of segments at once, with no branch that depends on the geometry.
//!
//! Each segment walks depth first on a short stack of its own, exactly as it would alone. But the walks advance in
//! rounds: one loop tests a node for every segment that is at a node, another tests leaves, and a third sorts the
//! segments back into those two queues. The steps of a loop are independent, so the CPU overlaps them, and nothing
//! is mispredicted but each loop's end.

use bytemuck::Zeroable;

use super::entry::entry_node;
use super::triangle::cross;
use super::wave::{Row, WAVE, Wave};
use super::{Nearest, RayParams, Segment, single};
use crate::bvh::{Bvh, Child, Leaf, Node, Walk};
use crate::lanes::{I32, I32x8, Lanes, Mask};

/// Entries in each segment's stack. The first is always 0, which no child is, and ends the walk.
const DEPTH: usize = 32;
/// Nodes or leaves that take less than this stay in the cache, and are not worth prefetching.
const CACHED_BYTES: usize = 2 << 20;
/// Consecutive segments that share an [entry node](entry_node).
const GROUP: usize = 128;
/// Fewer segments than this are traced one at a time, which costs less than setting up a wave.
const SMALL_BATCH: usize = 16;

/// Segments, each with the child that it visits next.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Queue {
    /// Where in the stacks the child was popped from: `slot * DEPTH` plus the number of entries under it.
    tops: Row<u32>,
    children: Row<u32>,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Walks {
    wave: Wave,
    at_nodes: Queue,
    at_leaves: Queue,
    /// Where a round leaves the segments, before they are sorted.
    stepped: Queue,
    /// The slots whose stacks grew too deep. They start again alone.
    too_deep: Row<u16>,
    stacks: [u32; WAVE * DEPTH + 16],
}

/// What a kernel does with a leaf.
trait Goal {
    /// How much of the segment still counts.
    fn reach(wave: &Wave, slot: usize) -> f32;
    /// Tests the leaf, and returns whether the walk is over.
    fn visit<L: Lanes>(&mut self, wave: &mut Wave, slot: usize, leaves: &[Leaf], index: usize) -> bool;
}

impl Goal for Row<u32> {
    #[inline(always)]
    fn reach(_: &Wave, _: usize) -> f32 {
        1.0
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, wave: &mut Wave, slot: usize, leaves: &[Leaf], index: usize) -> bool {
        let blocked = cross::<L>(&leaves[index], &wave.sheared(slot)).hit.any();
        self[slot] = core::hint::select_unpredictable(blocked, index as u32 + 1, 0);
        blocked
    }
}

impl Goal for [Nearest] {
    #[inline(always)]
    fn reach(wave: &Wave, slot: usize) -> f32 {
        wave.reach[slot]
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, wave: &mut Wave, slot: usize, leaves: &[Leaf], index: usize) -> bool {
        cross::<L>(&leaves[index], &wave.sheared(slot)).improve(index, &mut self[slot]);
        wave.reach[slot] = self[slot].fraction;
        false
    }
}

/// Starts to fetch the nodes or leaves that `children` name.
#[inline(always)]
fn prefetch<L: Lanes, T>(items: &[T], children: &[u32]) {
    if size_of_val(items) < CACHED_BYTES {
        return;
    }
    for &child in children {
        let start = items.as_ptr().wrapping_add(Child(child).index()).cast::<u8>();
        for line in 0..size_of::<T>() / 64 {
            L::prefetch(start.wrapping_add(64 * line));
        }
    }
}

impl Walks {
    /// Walks the first `len` segments of the wave that have layers. Each group starts at its own of `entries`, or
    /// else at the last. Returns how many grew too deep.
    #[inline(always)]
    fn run<L: Lanes, G: Goal + ?Sized>(
        &mut self,
        bvh: Bvh,
        entries: &[Node],
        len: usize,
        goal: &mut G,
    ) -> usize {
        let mut at_nodes = 0;
        let mut at_leaves = 0;
        let mut too_deep = 0;
        for at in (0..len).step_by(L::WIDTH) {
            let live = I32::<L>::load(&self.wave.layers[at..]).ne(0) & Mask::first(len - at);
            I32::<L>::splat((at / GROUP).min(entries.len() - 1) as i32)
                .store(&mut self.at_nodes.children[at_nodes..]);
            let tops = (I32::<L>::iota() + at as i32) * DEPTH as i32 + 1;
            at_nodes += tops.compress_store(live, &mut self.at_nodes.tops[at_nodes..]);
        }
        let mut nodes = entries;
        while at_nodes + at_leaves > 0 {
            self.test_nodes::<L, G>(nodes, at_nodes);
            nodes = bvh.nodes;
            self.test_leaves::<L, G>(bvh.leaves, at_nodes, at_leaves, goal);
            (at_nodes, at_leaves) = self.sort::<L>(at_nodes + at_leaves, &mut too_deep);
            prefetch::<L, _>(bvh.nodes, &self.at_nodes.children[..at_nodes]);
            prefetch::<L, _>(bvh.leaves, &self.at_leaves.children[..at_leaves]);
        }
        too_deep
    }

    /// Pushes the children that each segment enters, and pops the next. It is three loops because short chains of
    /// dependent instructions overlap better.
    #[inline(always)]
    fn test_nodes<L: Lanes, G: Goal + ?Sized>(&mut self, nodes: &[Node], len: usize) {
        let queue = &self.at_nodes;
        let stepped = &mut self.stepped;
        let len = len.min(WAVE);
        for i in 0..len {
            let slot = queue.tops[i] as usize / DEPTH % WAVE;
            let node = &nodes[queue.children[i] as usize];
            stepped.children[i] = self.wave.enters::<L>(slot, G::reach(&self.wave, slot), node).bits();
        }
        for i in 0..len {
            let top = queue.tops[i];
            let entered = stepped.children[i];
            let children = I32x8::<L>::load(&nodes[queue.children[i] as usize].children);
            let pushed =
                children.compress_store_bits(entered, &mut self.stacks[top as usize % (WAVE * DEPTH)..]);
            stepped.tops[i] = top + pushed as u32 - 1;
        }
        for i in 0..len {
            stepped.children[i] = self.stacks[stepped.tops[i] as usize % (WAVE * DEPTH)];
            // Keeps this from becoming a gather, which is slower.
            core::hint::black_box(());
        }
    }

    /// Tests each segment's leaf, and pops the next child. Its results follow the `first` from the nodes.
    #[inline(always)]
    fn test_leaves<L: Lanes, G: Goal + ?Sized>(
        &mut self,
        leaves: &[Leaf],
        first: usize,
        len: usize,
        goal: &mut G,
    ) {
        for i in 0..len.min(WAVE) {
            let top = self.at_leaves.tops[i].wrapping_sub(1) as usize % (WAVE * DEPTH);
            let index = Child(self.at_leaves.children[i]).index();
            let done = goal.visit::<L>(&mut self.wave, top / DEPTH, leaves, index);
            let next = self.stacks[top] & u32::from(done).wrapping_sub(1);
            let to = (first + i) % WAVE;
            self.stepped.tops[to] = top as u32;
            self.stepped.children[to] = next;
        }
    }

    /// Sends each segment to the queue for its next child, and returns the two queues' lengths.
    #[inline(always)]
    fn sort<L: Lanes>(&mut self, len: usize, too_deep: &mut usize) -> (usize, usize) {
        let mut at_nodes = 0;
        let mut at_leaves = 0;
        I32::<L>::splat(0).store(&mut self.stepped.children[len..]);
        for at in (0..len.min(WAVE)).step_by(L::WIDTH) {
            let tops = I32::<L>::load(&self.stepped.tops[at..]);
            let children = I32::<L>::load(&self.stepped.children[at..]);
            let mut is_node = children.gt(0);
            let is_leaf = children.lt(0);
            let full = is_node & (tops & (DEPTH as i32 - 1)).gt(DEPTH as i32 - 8);
            if full.any() {
                is_node &= !full;
                for lane in (0..L::WIDTH).filter(|lane| full.bits() >> lane & 1 != 0) {
                    self.too_deep[*too_deep] = (self.stepped.tops[at + lane] / DEPTH as u32) as u16;
                    *too_deep += 1;
                }
            }
            tops.compress_store(is_node, &mut self.at_nodes.tops[at_nodes % WAVE..]);
            at_nodes += children.compress_store(is_node, &mut self.at_nodes.children[at_nodes % WAVE..]);
            tops.compress_store(is_leaf, &mut self.at_leaves.tops[at_leaves % WAVE..]);
            at_leaves += children.compress_store(is_leaf, &mut self.at_leaves.children[at_leaves % WAVE..]);
        }
        (at_nodes, at_leaves)
    }

    /// Tries each hinted leaf, and takes the layers from the segments that it blocks.
    #[inline(always)]
    fn try_hints<L: Lanes>(&mut self, leaves: &[Leaf], hints: &[u32], found: &mut Row<u32>) {
        let queue = &mut self.at_leaves;
        let mut len = 0;
        for at in (0..hints.len()).step_by(L::WIDTH) {
            let indices = I32::<L>::load_partial(&hints[at..]) - 1;
            let hinted = indices.lt_unsigned(leaves.len() as i32);
            I32::<L>::splat(0).store(&mut found[at..]);
            (I32::<L>::iota() + at as i32).compress_store(hinted, &mut queue.tops[len..]);
            len += indices.compress_store(hinted, &mut queue.children[len..]);
        }
        for (&slot, &index) in queue.tops[..len].iter().zip(&queue.children) {
            let slot = slot as usize % WAVE;
            let leaf = &leaves[index as usize];
            let crossed = cross::<L>(leaf, &self.wave.sheared(slot)).hit.any();
            let open = u32::from(crossed & (leaf.layers & self.wave.layers[slot] != 0)).wrapping_sub(1);
            found[slot] = (index + 1) & !open;
            self.wave.layers[slot] &= open;
        }
    }
}

#[inline(always)]
pub(super) fn any_hit<L: Lanes>(
    params: &RayParams,
    nodes: &[Node],
    leaves: &[Leaf],
    segments: &[Segment],
    blockers: &mut [u32],
) {
    let bvh = Bvh { nodes, leaves };
    let mut walk = Walk::new();
    if segments.len() < SMALL_BATCH {
        for (segment, blocker) in segments.iter().zip(blockers) {
            *blocker = single::any_hit::<L>(params, bvh, segment, *blocker, &mut walk);
        }
        return;
    }
    let mut walks = Walks::zeroed();
    let mut found = Row::zeroed();
    let per_wave = even_share(segments.len());
    for (segments, blockers) in segments.chunks(per_wave).zip(blockers.chunks_mut(per_wave)) {
        walks.wave.prepare::<L>(params, segments);
        walks.try_hints::<L>(leaves, blockers, &mut found);

        let mut entries = [nodes[0]; WAVE / GROUP];
        for (entry, first) in entries.iter_mut().zip((0..segments.len()).step_by(GROUP)) {
            *entry = entry_node::<L>(nodes, walks.wave.bounds::<L>(first..segments.len().min(first + GROUP)));
        }
        let too_deep = walks.run::<L, _>(bvh, &entries, segments.len(), &mut found);
        for slot in walks.too_deep[..too_deep].iter().map(|&slot| usize::from(slot)) {
            found[slot] = single::any_hit::<L>(params, bvh, &segments[slot], 0, &mut walk);
        }
        blockers.copy_from_slice(&found[..blockers.len()]);
    }
}

#[inline(always)]
pub(super) fn closest_hit<L: Lanes>(
    params: &RayParams,
    nodes: &[Node],
    leaves: &[Leaf],
    segments: &[Segment],
    nearest: &mut [Nearest],
) {
    let bvh = Bvh { nodes, leaves };
    let mut walk = Walk::new();
    if segments.len() < SMALL_BATCH {
        for (segment, nearest) in segments.iter().zip(nearest) {
            *nearest = single::closest_hit::<L>(params, bvh, segment, &mut walk);
        }
        return;
    }
    let mut walks = Walks::zeroed();
    let per_wave = even_share(segments.len());
    for (segments, nearest) in segments.chunks(per_wave).zip(nearest.chunks_mut(per_wave)) {
        nearest.fill(Nearest::NONE);
        walks.wave.prepare::<L>(params, segments);
        let too_deep = walks.run::<L, _>(bvh, &nodes[..1], segments.len(), nearest);
        for slot in walks.too_deep[..too_deep].iter().map(|&slot| usize::from(slot)) {
            nearest[slot] = single::closest_hit::<L>(params, bvh, &segments[slot], &mut walk);
        }
    }
}

/// Segments in each wave, so that the last is not nearly empty.
fn even_share(len: usize) -> usize {
    len.div_ceil(len.div_ceil(WAVE))
}
