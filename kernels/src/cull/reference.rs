//! The cull, one target at a time.

use super::{CullParams, Found, MAX_KEPT, Tag, Verdict, View, extent};

#[allow(clippy::too_many_arguments)]
pub(super) fn cull(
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
    let keep = params.keep as usize;
    for ((view, kept), found) in views.iter().zip(kept.chunks_exact_mut(keep)).zip(found) {
        let mut best = [(0.0, u32::MAX); MAX_KEPT + 1];
        let mut count = 0;
        let (columns, rows) = extent::around(&params.grid, view, view.cone.range);
        for row in (rows.first..rows.first + rows.count).map(|row| row & (params.grid.rows - 1)) {
            for column in columns.first..columns.first + columns.count {
                let cell = (row * params.grid.columns + (column & (params.grid.columns - 1))) as usize;
                for i in (cell_start[cell] as usize..cell_start[cell + 1] as usize)
                    .take(params.cell_limit as usize)
                {
                    if keys[i] == view.own_key || !view.wants(Tag(tags[i])) {
                        continue;
                    }
                    if let (Verdict::Covered, squared) = view.judge([x[i], y[i], z[i]]) {
                        let place = best[..count].partition_point(|&other| other < (squared, keys[i]));
                        best.copy_within(place..count, place + 1);
                        best[place] = (squared, keys[i]);
                        count = keep.min(count + 1);
                    }
                }
            }
        }
        kept.iter_mut().zip(best).for_each(|(kept, (_, key))| *kept = key);
        *found = Found { count: count as u32, farthest_squared: best[count.saturating_sub(1)].0 };
    }
}
