//! Groups a tile's walkable spots into sheets: connected, and nowhere over or against themselves.

use glam::IVec2;

use super::plan::{Plan, Rect, Tile};
use super::voxels::{STEPS, Spot, Voxels};

/// Marks a cell or a spot that is in no sheet.
const NONE: u32 = u32::MAX;

/// Ground that can be drawn from above.
pub struct Sheet<'a> {
    pub voxels: &'a Voxels,
    pub spots: &'a [Spot],
    map: &'a Map,
}

impl Sheet<'_> {
    /// Whether it covers a cell of the tile, or one next to the tile.
    pub fn covers(&self, cell: IVec2) -> bool {
        self.map.get(cell) != NONE
    }
}

/// For each cell of a tile and a ring around it, the index of the current sheet's spot.
struct Map {
    width: i32,
    spots: Vec<u32>,
}

impl Map {
    fn index(&self, cell: IVec2) -> usize {
        ((cell.y + 1) * self.width + cell.x + 1) as usize
    }

    fn get(&self, cell: IVec2) -> u32 {
        self.spots[self.index(cell)]
    }

    fn replace(&mut self, cell: IVec2, spot: u32) -> u32 {
        let index = self.index(cell);
        std::mem::replace(&mut self.spots[index], spot)
    }
}

/// Ground that winds over itself is halved until it does not, so that sheets meet along straight lines.
pub fn for_each(
    plan: &Plan,
    tile: &Tile,
    voxels: &Voxels,
    mut visit: impl FnMut(&Sheet) -> Result<(), String>,
) -> Result<(), String> {
    let width = plan.side + 2;
    let mut map = Map { width, spots: vec![NONE; (width * width) as usize] };
    let heights = plan.bounds.min.y..=plan.bounds.max.y + plan.sag;
    let spots = tile.rect.cells().flat_map(|cell| voxels.spots(cell));
    let spots = spots.filter(|&spot| voxels.is_walkable(spot) && heights.contains(&voxels.height(spot)));
    let mut pending = vec![(tile.rect, spots.collect::<Vec<_>>())];
    let mut free = vec![false; voxels.len()];
    let mut group = Vec::new();
    while let Some((rect, spots)) = pending.pop() {
        spots.iter().for_each(|spot| free[spot.index] = true);
        for &seed in &spots {
            flood(voxels, seed, &mut free, &mut group);
            let overlaps =
                group.iter().filter(|spot| map.replace(spot.cell, spot.index as u32) != NONE).count();
            if overlaps > 0 || group.iter().any(|&spot| touches_itself(voxels, &map, spot)) {
                let within =
                    |half: Rect| group.iter().copied().filter(|spot| half.contains(spot.cell)).collect();
                pending.extend(rect.halves().map(|half| (half, within(half))));
            } else if !group.is_empty() {
                visit(&Sheet { voxels, spots: &group, map: &map })?;
            }
            group.iter().for_each(|spot| _ = map.replace(spot.cell, NONE));
        }
    }
    Ok(())
}

/// Replaces `group` with the free spots that can be reached from `seed`, and takes them.
fn flood(voxels: &Voxels, seed: Spot, free: &mut [bool], group: &mut Vec<Spot>) {
    let mut take = |spot: &Spot| std::mem::take(&mut free[spot.index]);
    group.clear();
    group.extend(Some(seed).filter(&mut take));
    let mut next = 0;
    while let Some(&spot) = group.get(next) {
        for direction in 0..4 {
            if let Some(other) = voxels.beside(spot, direction).filter(&mut take) {
                group.push(other);
            }
        }
        next += 1;
    }
}

/// Whether the sheet has a cell next to this one that is on another floor, or meets it only at a corner.
fn touches_itself(voxels: &Voxels, map: &Map, spot: Spot) -> bool {
    [1, 2].into_iter().any(|direction| {
        let side = spot.cell + STEPS[direction];
        let turn = STEPS[direction + 1];
        match map.get(side) {
            NONE => map.get(side + turn) != NONE && map.get(spot.cell + turn) == NONE,
            other => voxels.beside(spot, direction).is_none_or(|linked| linked.index != other as usize),
        }
    })
}
