//! `choose` on lanes, in three steps that each pack their survivors for the next: the cone, the shadows, and the order.
//!
//! No branch depends on one target. Each step tests in one loop and packs in another: where a packed store goes depends on
//! the test, and the CPU may hold the next loads back until it knows.

use core::ops::Range;

use bytemuck::{Zeroable, cast_slice};

use super::extent::{Spans, widen};
use super::shadow::Shadows;
use super::{ChooseParams, MAX_CHOSEN, SUMMED_PLACES, Search, Shortlist, Tag, Target, View, WatchBlock};
use crate::bvh::Leaf;
use crate::lanes::{F32, I32, Lanes, MAX_WIDTH, Mask, Vec3s, min};

/// The vectors of targets that are tested in one loop.
const VECTORS: usize = 32;
const LANES: usize = (VECTORS + 1) * MAX_WIDTH;
/// The list is cut back to the nearest when it passes `keep` by this much, since ordering is quadratic.
const SLACK: usize = 16;
const ROOM: usize = MAX_CHOSEN + SLACK + 2 * MAX_WIDTH;

/// Squared distances are kept as their bits, which are ordered as they are.
#[derive(Clone, Copy, Zeroable)]
struct Entries {
    squared: [i32; ROOM],
    keys: [i32; ROOM],
    places: [i32; ROOM],
    len: usize,
}

struct Chooser<'a> {
    axes: [&'a [f32]; 3],
    tags: &'a [u32],
    factions: &'a [u32],
    targets: &'a [u32],
    offsets: &'a [u32],
    watches: &'a [WatchBlock],
    shadows: Shadows,
    /// For each vector to test: its first place, the end of its span, and then the lanes that passed.
    firsts: [u32; VECTORS + MAX_WIDTH],
    ends: [u32; VECTORS + MAX_WIDTH],
    passed: [u32; VECTORS],
    /// The places that are in the cone, with their squared distances and keys.
    in_cone: [[i32; LANES]; 3],
    unhidden: Entries,
    /// No target farther than this can still be among the nearest.
    bound: i32,
}

/// Of one search's candidates.
#[derive(Default)]
struct Counts {
    found: u32,
    hidden: u32,
    useful: u32,
}

#[inline(always)]
#[allow(clippy::too_many_arguments)]
pub(super) fn choose<L: Lanes>(
    params: &ChooseParams,
    searches: &[Search],
    order: &[u32],
    cell_start: &[u32],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    tags: &[u32],
    factions: &[u32],
    targets: &[Target],
    offsets: &[f32],
    leaves: &[Leaf],
    watches: &[WatchBlock],
    lists: &mut [Shortlist],
) {
    let len = tags.len();
    let mut chooser = Chooser {
        axes: [&x[..len], &y[..len], &z[..len]],
        tags,
        factions,
        targets: cast_slice(targets),
        offsets: cast_slice(offsets),
        watches,
        shadows: Shadows::default(),
        firsts: [0; _],
        ends: [0; _],
        passed: [0; _],
        in_cone: [[0; LANES]; 3],
        unhidden: Entries::zeroed(),
        bound: 0,
    };
    // A load that follows packed stores waits until they have all been written. So each search's list is ordered and
    // written out between the steps of the next.
    let mut ordered = [0; ROOM];
    let mut unordered = None;
    for &index in order {
        let search = &searches[index as usize];
        let range = search.view.cone.range;
        let mut counts = Counts::default();
        let mut inner = search.after.squared - 1;
        let mut radius = min(search.radius, range);
        let mut is_first = true;
        loop {
            let ring = [inner, (radius * radius).to_bits() as i32];
            let mut spans = Spans::new(params, cell_start, &search.view, radius);
            let mut span = 0..0;
            loop {
                let vectors = chooser.list_vectors::<L>(&search.view, &mut spans, &mut span);
                let count = chooser.cull::<L>(&search.view, ring, vectors);
                if core::mem::take(&mut is_first) {
                    chooser.put_in_order::<L>(&mut ordered);
                    chooser.shadows.cast(params, search, leaves);
                }
                chooser.drop_hidden::<L>(search, count, &mut counts);
                if vectors < VECTORS {
                    break;
                }
            }
            if counts.found >= search.wanted || radius >= range {
                break;
            }
            inner = inner.max((radius * radius).to_bits() as i32);
            radius = widen(params, &search.view, radius);
        }

        if let Some(earlier) = unordered.replace(index as usize) {
            write_places::<L>(&ordered, &mut lists[earlier]);
        }
        let list = &mut lists[index as usize];
        list.len = counts.found.min(search.keep);
        list.complete = u32::from(radius >= range && counts.found <= search.keep);
        list.hidden = counts.hidden;
        list.useful = counts.useful;
    }
    if let Some(last) = unordered {
        chooser.put_in_order::<L>(&mut ordered);
        write_places::<L>(&ordered, &mut lists[last]);
    }
}

/// Places past the list's length stay as they are.
#[inline(always)]
fn write_places<L: Lanes>(ordered: &[u32; ROOM], list: &mut Shortlist) {
    for at in (0..list.len as usize).step_by(L::WIDTH) {
        let old = I32::<L>::load(&list.places[at..]);
        Mask::first(list.len as usize - at)
            .select(I32::load(&ordered[at..]), old)
            .store(&mut list.places[at..]);
    }
}

impl Chooser<'_> {
    /// Takes out the places of `unhidden`, nearest first.
    #[inline(always)]
    fn put_in_order<L: Lanes>(&mut self, ordered: &mut [u32; ROOM]) {
        self.unhidden.order::<L>(|entry, at| ordered[at] = self.unhidden.places[entry] as u32);
        self.unhidden.len = 0;
        self.bound = i32::MAX;
    }

    /// Cuts what is left of `span`, and the spans after it, into up to [`VECTORS`] vectors that may hold a wanted
    /// faction. Returns how many.
    #[inline(always)]
    fn list_vectors<L: Lanes>(&mut self, view: &View, spans: &mut Spans, span: &mut Range<usize>) -> usize {
        let mut count = 0;
        while count < VECTORS {
            if span.start >= span.end {
                let Some(next) = spans.next() else { break };
                *span = next;
            }
            (I32::<L>::iota() * L::WIDTH as i32 + span.start as i32).store(&mut self.firsts[count..]);
            I32::<L>::splat(span.end as i32).store(&mut self.ends[count..]);
            let most = L::WIDTH.min(SUMMED_PLACES / L::WIDTH).min(VECTORS - count);
            let taken = (span.end - span.start).div_ceil(L::WIDTH).min(most);
            let present =
                self.factions[span.start / SUMMED_PLACES] | self.factions[span.start / SUMMED_PLACES + 1];
            span.start += taken * L::WIDTH;
            count += taken * usize::from(present & (view.factions[0] | view.factions[1]) != 0);
        }
        count
    }

    /// Packs the places that are [wanted](View::wants), in the ring and within the [angles](View::judge) into `in_cone`,
    /// and returns how many.
    #[inline(always)]
    fn cull<L: Lanes>(&mut self, view: &View, ring: [i32; 2], vectors: usize) -> usize {
        let cone = view.cone;
        let eye = Vec3s::<L>::splat(view.eye);
        let signed_cosine_squared = cone.cosine * cone.cosine.abs();
        let has_vertical_limit = view.elevations != View::ALL_ELEVATIONS;
        let firsts = &self.firsts[..vectors];
        for ((&first, &end), passed) in firsts.iter().zip(&self.ends).zip(&mut self.passed) {
            let block = first as usize..first as usize + L::WIDTH;
            let tags = I32::<L>::load(&self.tags[block.clone()]);
            // 2^31 does not fit and becomes `i32::MIN`, which is the bit wanted.
            let faction_bit = F32::<L>::from_bits(tags & Tag::EXPONENT).to_i32();
            let factions =
                tags.lt(0).select(I32::splat(view.factions[1] as i32), I32::splat(view.factions[0] as i32));
            let unwanted = (faction_bit & factions).eq(0) | (tags & view.kinds as i32).eq(0);

            let dx = F32::<L>::load(&self.axes[0][block.clone()]) - eye.x;
            let dy = F32::<L>::load(&self.axes[1][block.clone()]) - eye.y;
            let dz = F32::<L>::load(&self.axes[2][block]) - eye.z;
            let level_squared = dx * dx + dz * dz;
            let squared = level_squared + dy * dy;
            let ahead = dx * view.facing[0] + dz * view.facing[1];
            let mut in_angles = (ahead * ahead.abs()).ge(level_squared * signed_cosine_squared);
            if has_vertical_limit {
                let rise = dy * dy.abs();
                in_angles &= rise.ge(squared * view.elevations[0]) & rise.le(squared * view.elevations[1]);
            }
            let covered = in_angles | squared.le(cone.near_radius * cone.near_radius);
            let in_ring = squared.to_bits().gt(ring[0]) & !(squared.to_bits().gt(ring[1]) | unwanted);
            *passed = (covered & in_ring).bits() & ((1 << (end - first).min(L::WIDTH as u32)) - 1);
        }
        let mut count = 0;
        for (&first, &passed) in firsts.iter().zip(&self.passed) {
            count +=
                (I32::<L>::iota() + first as i32).compress_store_bits(passed, &mut self.in_cone[0][count..]);
        }
        count
    }

    /// Moves the candidates that no shadow hides from the first `count` of `in_cone` to `unhidden`.
    #[inline(always)]
    fn drop_hidden<L: Lanes>(&mut self, search: &Search, count: usize, counts: &mut Counts) {
        let open_squared = search.open_range * search.open_range.abs();
        let vectors = count.div_ceil(L::WIDTH).min(VECTORS);
        let mut useful = 0;
        for vector in 0..vectors {
            let at = vector * L::WIDTH;
            let live = Mask::first(count - at);
            let places = live.select(I32::<L>::load(&self.in_cone[0][at..]), I32::splat(self.in_cone[0][at]));
            let [x, y, z, marked_keys] = I32::<L>::gather_quads(self.targets, places * Target::WORDS);
            let aims = Vec3s { x: F32::from_bits(x), y: F32::from_bits(y), z: F32::from_bits(z) };
            let line = aims - Vec3s::splat(search.view.eye);
            let squared = (line.x * line.x + line.z * line.z + line.y * line.y).to_bits();
            let keys = marked_keys & i32::MAX;
            let plain = marked_keys.lt(0);
            let mut candidates = live
                & keys.ne(search.view.own_key as i32)
                & (squared.gt(search.after.squared) | keys.gt(search.after.key));
            if !(plain & F32::from_bits(squared).le(open_squared)).all() {
                candidates &= self.are_in_range(search, places, F32::from_bits(squared));
            }
            if !self.shadows.is_empty() {
                let hidden = if plain.all() {
                    self.shadows.hide(aims, candidates, &mut useful)
                } else {
                    self.hide_points(places, plain, aims, candidates, &mut useful)
                };
                counts.hidden += hidden.count() as u32;
                candidates &= !hidden;
            }
            self.passed[vector] = candidates.bits();
            squared.store(&mut self.in_cone[1][at..]);
            keys.store(&mut self.in_cone[2][at..]);
        }
        counts.useful |= useful;

        for (vector, &passed) in self.passed[..vectors].iter().enumerate() {
            let at = vector * L::WIDTH;
            let places = I32::<L>::load(&self.in_cone[0][at..]);
            let squared = I32::<L>::load(&self.in_cone[1][at..]);
            let keys = I32::<L>::load(&self.in_cone[2][at..]);
            counts.found += passed.count_ones();
            let near = if self.bound == i32::MAX { passed } else { passed & squared.le(self.bound).bits() };
            let to = &mut self.unhidden;
            squared.compress_store_bits(near, &mut to.squared[to.len..]);
            keys.compress_store_bits(near, &mut to.keys[to.len..]);
            to.len += places.compress_store_bits(near, &mut to.places[to.len..]);
            if to.len > search.keep as usize + SLACK {
                self.bound = to.cut::<L>(search.keep as usize);
            }
        }
    }

    /// Within the open range, or within the view's and seen in the search's watch list.
    #[inline(always)]
    fn are_in_range<L: Lanes>(&self, search: &Search, places: I32<L>, squared: F32<L>) -> Mask<L> {
        let visibility = F32::from_bits(I32::<L>::gather(self.targets, places * Target::WORDS + 7));
        let range = search.view.cone.range;
        let is_kept = squared.le(visibility * visibility * (range * range));
        let mut counts = squared.le(visibility * visibility * (search.open_range * search.open_range.abs()));
        if (is_kept & !counts).any() {
            let [low, high, ..] = I32::<L>::gather_quads(self.targets, places * Target::WORDS + 8);
            for entry in 0..search.watched[1] as usize {
                let block = &self.watches[search.watched[0] as usize + entry / 8];
                let same = low.eq(block.id[0][entry % 8] as i32) & high.eq(block.id[1][entry % 8] as i32);
                counts |= same & I32::splat(block.state[entry % 8].visible.into()).gt(0);
            }
        }
        is_kept & counts
    }

    /// Those of `hidden` whose every [point](Target::point) is in a shadow.
    #[inline(always)]
    fn hide_points<L: Lanes>(
        &self,
        places: I32<L>,
        plain: Mask<L>,
        aims: Vec3s<L>,
        mut hidden: Mask<L>,
        useful: &mut u32,
    ) -> Mask<L> {
        let [x, y, z, _] = I32::<L>::gather_quads(self.targets, places * Target::WORDS + 4);
        let [heading_x, heading_z, first, points] =
            I32::<L>::gather_quads(self.targets, places * Target::WORDS + 12);
        let [heading_x, heading_z] = [F32::<L>::from_bits(heading_x), F32::from_bits(heading_z)];
        let mut point = 0;
        loop {
            let tested = hidden & points.gt(point);
            if !tested.any() {
                return hidden;
            }
            let [ahead, up, aside, _] = I32::<L>::gather_quads(self.offsets, first + 3 * point);
            let [ahead, aside] = [F32::from_bits(ahead), F32::from_bits(aside)];
            let position = Vec3s {
                x: F32::from_bits(x) + (ahead * heading_x - aside * heading_z),
                y: F32::from_bits(y) + F32::from_bits(up),
                z: F32::from_bits(z) + (ahead * heading_z + aside * heading_x),
            };
            hidden &= !tested | self.shadows.hide(plain.select(aims, position), tested, useful);
            point += 1;
        }
    }
}

impl Entries {
    /// Gives `put` each entry and its place in the order, which it finds by counting the entries before it.
    #[inline(always)]
    fn order<L: Lanes>(&self, mut put: impl FnMut(usize, usize)) {
        for first in (0..self.len).step_by(L::WIDTH) {
            let own_squared = I32::<L>::load(&self.squared[first..]);
            let own_keys = I32::<L>::load(&self.keys[first..]);
            let mut before = I32::<L>::splat(0);
            for (&other_squared, &other_key) in self.squared[..self.len].iter().zip(&self.keys) {
                // A sign bit is -1. The first makes "nearer" include "as near" where the other key is smaller.
                let smaller_key = (I32::splat(other_key) - own_keys) >> 31;
                before -= (I32::splat(other_squared) + smaller_key - own_squared) >> 31;
            }
            // Lanes past the end go to a spare place, which saves a loop of uneven length.
            let before = Mask::first(self.len - first).select(before, I32::splat(ROOM as i32 - 1)).to_array();
            for (lane, &at) in before[..L::WIDTH].iter().enumerate() {
                put(first + lane, at as usize);
            }
        }
    }

    /// Drops all but the nearest `keep`, and returns the squared distance of the farthest that stays.
    #[inline(always)]
    fn cut<L: Lanes>(&mut self, keep: usize) -> i32 {
        let old = *self;
        old.order::<L>(|entry, at| {
            self.squared[at] = old.squared[entry];
            self.keys[at] = old.keys[entry];
            self.places[at] = old.places[entry];
        });
        self.len = keep;
        self.squared[keep - 1]
    }
}
