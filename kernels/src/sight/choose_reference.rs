//! `choose`, one target at a time.

use super::extent::{Spans, widen};
use super::shadow::Shadows;
use super::{ChooseParams, MAX_CHOSEN, Rank, Search, Shortlist, Tag, Target, Verdict, WatchBlock};
use crate::bvh::Leaf;
use crate::lanes::min;

#[allow(clippy::too_many_arguments)]
pub(super) fn choose(
    params: &ChooseParams,
    searches: &[Search],
    order: &[u32],
    cell_start: &[u32],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    tags: &[u32],
    _factions: &[u32],
    targets: &[Target],
    offsets: &[f32],
    leaves: &[Leaf],
    watches: &[WatchBlock],
    lists: &mut [Shortlist],
) {
    for &index in order {
        let search = &searches[index as usize];
        let view = &search.view;
        let keep = search.keep as usize;
        let mut shadows = Shadows::default();
        shadows.cast(params, search, leaves);
        let list = &mut lists[index as usize];
        list.hidden = 0;
        list.useful = 0;

        let mut nearest = [(Rank::LAST, 0); MAX_CHOSEN + 1];
        let mut found = 0;
        let mut inner = -1.0;
        let mut radius = min(search.radius, view.cone.range);
        loop {
            for place in Spans::new(params, cell_start, view, radius).flatten() {
                let target = &targets[place];
                let (verdict, squared) = view.judge([x[place], y[place], z[place]], target.visibility);
                let rank = Rank::new(squared, target.key());
                let is_open = squared
                    <= search.open_range * search.open_range.abs() * (target.visibility * target.visibility);
                let is_candidate = view.wants(Tag(tags[place]))
                    && verdict == Verdict::Covered
                    && (inner < squared && squared <= radius * radius)
                    && target.key() != view.own_key
                    && rank > search.after
                    && (is_open || is_seen(search, watches, target));
                if !is_candidate {
                    continue;
                }
                let is_hidden = (0..target.points as usize).all(|point| {
                    let point = if target.is_plain() { target.aim } else { target.point(offsets, point) };
                    list.useful |= shadows.hiding(point);
                    shadows.hiding(point) != 0
                });
                if is_hidden {
                    list.hidden += 1;
                    continue;
                }
                let at = nearest[..keep].partition_point(|other| other.0 < rank);
                nearest.copy_within(at..keep, at + 1);
                nearest[at] = (rank, place as u32);
                found += 1;
            }
            if found >= search.wanted || radius >= view.cone.range {
                break;
            }
            inner = radius * radius;
            radius = widen(params, view, radius);
        }
        list.len = found.min(search.keep);
        list.complete = u32::from(radius >= view.cone.range && found <= search.keep);
        list.places.iter_mut().zip(&nearest[..list.len as usize]).for_each(|(place, near)| *place = near.1);
    }
}

fn is_seen(search: &Search, watches: &[WatchBlock], target: &Target) -> bool {
    let [first, len] = search.watched.map(|number| number as usize);
    (0..len).any(|entry| {
        let block = &watches[first + entry / 8];
        block.id.map(|word| word[entry % 8]) == target.id && block.state[entry % 8].visible > 0
    })
}
