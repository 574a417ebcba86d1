//! The cull on lanes.
//!
//! A view searches a small radius first, and widens it only while it has too few targets. Each row of cells is
//! one run of memory, tested a vector at a time. Those that pass are packed into a shortlist, which is ordered by
//! counting, for each entry, the entries that come before it. Neither step has a branch that depends on a target.

use core::ops::Range;

use super::{CullParams, Found, MAX_KEPT, Tag, View, extent};
use crate::lanes::{self, F32, I32, Lanes, MAX_WIDTH, Mask};

/// The shortlist is cut back to the nearest when it passes `keep` by this much, since ordering is quadratic.
const SLACK: usize = 24;
const ROOM: usize = MAX_KEPT + SLACK + 2 * MAX_WIDTH;

struct Targets<'a> {
    cell_start: &'a [u32],
    x: &'a [f32],
    y: &'a [f32],
    z: &'a [f32],
    tags: &'a [u32],
    keys: &'a [u32],
}

/// Squared distances, as bits, and keys. Floats that are not negative are ordered as their bits are.
struct Entries {
    squared: [i32; ROOM],
    keys: [i32; ROOM],
}

struct Shortlist {
    unordered: Entries,
    ordered: Entries,
    keep: usize,
}

#[inline(always)]
#[allow(clippy::too_many_arguments)]
pub(super) fn cull<L: Lanes>(
    params: &CullParams,
    views: &[View],
    cell_start: &[u32],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    tags: &[u32],
    keys: &[u32],
    kept: &mut [u32],
    found: &mut [Found],
) {
    const EMPTY: Entries = Entries { squared: [0; ROOM], keys: [0; ROOM] };
    let len = x.len();
    let targets =
        Targets { cell_start, x, y: &y[..len], z: &z[..len], tags: &tags[..len], keys: &keys[..len] };
    let keep = params.keep as usize;
    let mut list = Shortlist { unordered: EMPTY, ordered: EMPTY, keep };
    for ((view, kept), found) in views.iter().zip(kept.chunks_exact_mut(keep)).zip(found) {
        let range = view.cone.range;
        let mut radius = lanes::min(lanes::max(view.first_radius, range / 64.0), range);
        let mut count = search::<L>(params, &targets, view, radius, &mut list);
        while count < keep && radius < range {
            radius = if count == 0 { range } else { lanes::min(radius * 1.5, range) };
            count = search::<L>(params, &targets, view, radius, &mut list);
        }
        list.order::<L>(count);
        let count = count.min(keep);
        for (place, kept) in kept.iter_mut().enumerate() {
            *kept = if place < count { list.ordered.keys[place] as u32 } else { u32::MAX };
        }
        let farthest = count.checked_sub(1).map_or(0, |last| list.ordered.squared[last]);
        *found = Found { count: count as u32, farthest_squared: f32::from_bits(farthest as u32) };
    }
}

/// Shortlists the targets within `radius`, or at least the nearest `keep` of them, and returns how many.
#[inline(always)]
fn search<L: Lanes>(
    params: &CullParams,
    targets: &Targets,
    view: &View,
    radius: f32,
    list: &mut Shortlist,
) -> usize {
    let (columns, rows) = extent::around(&params.grid, view, radius);
    let limit = params.cell_limit as usize;
    let mut test = Test::<L>::new(view, radius);
    let mut count = 0;
    for row in rows.first..rows.first + rows.count {
        let row_start = ((row & (params.grid.rows - 1)) * params.grid.columns) as usize;
        let mut column = columns.first;
        let mut left = columns.count;
        // One pass, unless the row wraps or is crowded enough that a cell might be past its limit.
        while left > 0 {
            let starts = &targets.cell_start[row_start + column as usize..];
            let mut cells = left.min(params.grid.columns - column);
            let mut span = starts[0] as usize..starts[cells as usize] as usize;
            if span.len() > limit {
                cells = 1;
                span.end = (starts[1] as usize).min(span.start + limit);
            }
            count = test.shortlist(targets, span, list, count);
            column = (column + cells) & (params.grid.columns - 1);
            left -= cells;
        }
    }
    count
}

/// [`View::wants`] and [`View::judge`], with the view in every lane.
struct Test<L: Lanes> {
    eye: [F32<L>; 3],
    facing: [F32<L>; 2],
    radius_squared: F32<L>,
    near_squared: F32<L>,
    signed_cosine_squared: F32<L>,
    elevations: [F32<L>; 2],
    own_key: I32<L>,
    factions: [I32<L>; 2],
    kinds: I32<L>,
}

impl<L: Lanes> Test<L> {
    #[inline(always)]
    fn new(view: &View, radius: f32) -> Self {
        let cone = &view.cone;
        Self {
            eye: [F32::splat(view.eye[0]), F32::splat(view.eye[1]), F32::splat(view.eye[2])],
            facing: [F32::splat(view.facing[0]), F32::splat(view.facing[1])],
            radius_squared: F32::splat(radius * radius),
            near_squared: F32::splat(cone.near_radius * cone.near_radius),
            signed_cosine_squared: F32::splat(cone.cosine * cone.cosine.abs()),
            elevations: [F32::splat(view.elevations[0]), F32::splat(view.elevations[1])],
            own_key: I32::splat(view.own_key as i32),
            factions: [I32::splat(view.factions[0] as i32), I32::splat(view.factions[1] as i32)],
            kinds: I32::splat(view.kinds as i32),
        }
    }

    /// Adds the targets of `span` that pass to the `count` entries of the list, and returns the new count.
    #[inline(always)]
    fn shortlist(
        &mut self,
        targets: &Targets,
        span: Range<usize>,
        list: &mut Shortlist,
        mut count: usize,
    ) -> usize {
        let mut i = span.start;
        while i < span.end {
            let block = i..i + L::WIDTH;
            let dx = F32::<L>::load(&targets.x[block.clone()]) - self.eye[0];
            let dy = F32::<L>::load(&targets.y[block.clone()]) - self.eye[1];
            let dz = F32::<L>::load(&targets.z[block.clone()]) - self.eye[2];
            let tags = I32::<L>::load(&targets.tags[block.clone()]);
            let keys = I32::<L>::load(&targets.keys[block]);

            let level_squared = dx * dx + dz * dz;
            let squared = level_squared + dy * dy;
            let ahead = dx * self.facing[0] + dz * self.facing[1];
            let rise = dy * dy.abs();
            let in_cone = (ahead * ahead.abs()).ge(level_squared * self.signed_cosine_squared)
                & rise.ge(squared * self.elevations[0])
                & rise.le(squared * self.elevations[1]);
            let covered = squared.le(self.radius_squared) & (in_cone | squared.le(self.near_squared));

            // 2^31 does not fit and becomes `i32::MIN`, which is the bit wanted.
            let faction_bit = F32::<L>::from_bits(tags & Tag::EXPONENT).to_i32();
            let factions = tags.lt(0).select(self.factions[1], self.factions[0]);
            let wanted = (faction_bit & factions).ne(0) & (tags & self.kinds).ne(0) & keys.ne(self.own_key);

            let passed = covered & wanted & Mask::first(span.end - i);
            keys.compress_store(passed, &mut list.unordered.keys[count..]);
            count += squared.to_bits().compress_store(passed, &mut list.unordered.squared[count..]);
            if count > list.keep + SLACK {
                self.radius_squared = F32::splat(list.cut::<L>(count));
                count = list.keep;
            }
            i += L::WIDTH;
        }
        count
    }
}

impl Shortlist {
    /// Copies the first `count` entries to `ordered`, by distance and then by key.
    #[inline(always)]
    fn order<L: Lanes>(&mut self, count: usize) {
        let Entries { squared, keys } = &self.unordered;
        let mut first = 0;
        while first < count {
            let own_squared = I32::<L>::load(&squared[first..]);
            let own_keys = I32::<L>::load(&keys[first..]);
            let mut places = I32::<L>::splat(0);
            for (&other_squared, &other_key) in squared[..count].iter().zip(keys) {
                // A sign bit is -1. The first makes "nearer" include "as near" where the other key is smaller.
                let smaller_key = (I32::splat(other_key) - own_keys) >> 31;
                places -= (I32::splat(other_squared) + smaller_key - own_squared) >> 31;
            }
            for (entry, place) in (first..count).zip(&places.to_array()[..L::WIDTH]) {
                self.ordered.squared[*place as usize] = squared[entry];
                self.ordered.keys[*place as usize] = keys[entry];
            }
            first += L::WIDTH;
        }
    }

    /// Drops all but the nearest `keep` entries, and returns the squared distance of the farthest that stays.
    #[inline(always)]
    fn cut<L: Lanes>(&mut self, count: usize) -> f32 {
        self.order::<L>(count);
        core::mem::swap(&mut self.unordered, &mut self.ordered);
        f32::from_bits(self.unordered.squared[self.keep - 1] as u32)
    }
}
