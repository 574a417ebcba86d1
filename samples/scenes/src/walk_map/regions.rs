//! Judges each connected region of floor. A level does not say where its game is played, but the inside of
//! a solid, the back of a ceiling and a roof with no way up can usually be told from their surroundings.

use std::cmp::Reverse;

use super::NONE;
use super::floors::{Edge, Floors};
use super::window::Window;

/// The least m² of a region, unless the largest is small too.
const SMALLEST_AREA: f32 = 12.0;

/// The m² for each walker below which a crowd cannot be placed at random.
const TIGHTEST_AREA: f32 = 0.75;

/// Metres.
const STOREY: f64 = 2.5;

/// Counts of a region's cells.
#[derive(Clone, Copy, Default)]
struct Region {
    cells: u32,
    /// In metres.
    summed_height: f64,
    showing_back: u32,
    under_a_back: u32,
    under_the_sky: u32,
    over_a_room: u32,
    rim: u32,
    rim_of_walls: u32,
    rim_of_ledges: u32,
}

impl Region {
    fn is_most(&self, count: u32) -> bool {
        count > self.cells / 2
    }

    /// Walled in under the back of a lid, or itself the back of a surface.
    fn is_outside_the_game(&self) -> bool {
        let walled_in = self.rim_of_walls >= self.rim - self.rim / 8;
        self.is_most(self.showing_back) || (walled_in && self.under_a_back >= self.cells - self.cells / 4)
    }

    /// Under the sky, and a storey above a region that is at least a quarter of its size.
    fn looks_down_on(&self, other: &Self) -> bool {
        let height = |region: &Self| region.summed_height / f64::from(region.cells);
        self.is_most(self.under_the_sky)
            && other.cells >= self.cells / 4
            && height(self) > height(other) + STOREY
    }

    fn is_roof(&self, largest: u32) -> bool {
        let perched = self.rim_of_ledges > self.rim / 2 && self.cells < largest;
        self.is_most(self.under_the_sky) && (perched || self.is_most(self.over_a_room))
    }
}

pub(super) fn keep_inhabitable(floors: &mut Floors, window: &Window, walkers: usize) {
    let (labels, mut regions) = label(floors);
    let mut kept = vec![true; regions.len()];
    narrow(&mut kept, &regions, |region| !region.is_outside_the_game());

    let mut room_below = (NONE, NONE);
    for (floor, &label) in floors.0.iter().zip(&labels).filter(|&(_, &label)| label != NONE) {
        let (column, room) = room_below;
        regions[label as usize].over_a_room += u32::from(column == floor.cell.column && room != label);
        if kept[label as usize] {
            room_below = (floor.cell.column, label);
        }
    }
    let before = largest(&kept, &regions);
    narrow(&mut kept, &regions, |region| !region.is_roof(before));
    let least = ((SMALLEST_AREA / (window.cell * window.cell)) as u32).min(largest(&kept, &regions) / 4);
    narrow(&mut kept, &regions, |region| region.cells >= least);

    keep_main_ground(
        &mut kept,
        &regions,
        (walkers as f32 * TIGHTEST_AREA / (window.cell * window.cell)) as u32,
    );

    for (floor, label) in floors.0.iter_mut().zip(labels) {
        floor.kept = kept.get(label as usize).is_some_and(|&kept| kept);
    }
}

/// Keeps the largest region that does not look like rooftops, so that everyone can reach everyone. Others join it
/// only to make up `needed` cells.
fn keep_main_ground(kept: &mut [bool], regions: &[Region], needed: u32) {
    let candidates: Vec<usize> = (0..regions.len()).filter(|&region| kept[region]).collect();
    let mut order = candidates.clone();
    order.sort_by_cached_key(|&index| {
        let region = &regions[index];
        (candidates.iter().any(|&other| region.looks_down_on(&regions[other])), Reverse(region.cells))
    });
    let mut cells = 0;
    for region in order {
        kept[region] = cells < needed.max(1);
        cells += regions[region].cells;
    }
}

fn largest(kept: &[bool], regions: &[Region]) -> u32 {
    regions.iter().zip(kept).filter(|&(_, &kept)| kept).map(|(region, _)| region.cells).max().unwrap_or(0)
}

/// Keeps the regions that pass. If none does, the test has told nothing about this level.
fn narrow(kept: &mut [bool], regions: &[Region], passes: impl Fn(&Region) -> bool) {
    if regions.iter().zip(&*kept).any(|(region, &kept)| kept && passes(region)) {
        regions.iter().zip(kept).for_each(|(region, kept)| *kept &= passes(region));
    }
}

/// The region of each floor cell, and the regions.
fn label(Floors(floors): &Floors) -> (Vec<u32>, Vec<Region>) {
    let mut labels = vec![NONE; floors.len()];
    let mut regions = Vec::new();
    let mut stack = Vec::new();
    for seed in 0..floors.len() as u32 {
        let mut region = Region::default();
        stack.push(seed);
        while let Some(index) = stack.pop() {
            let unvisited =
                floors.get(index as usize).filter(|floor| floor.kept && labels[index as usize] == NONE);
            let Some(floor) = unvisited else { continue };
            labels[index as usize] = regions.len() as u32;
            stack.extend(floor.cell.links);
            region.cells += 1;
            region.summed_height += f64::from(floor.cell.y);
            region.showing_back += u32::from(floor.shows_back);
            region.under_a_back += u32::from(floor.ceiling_shows_back);
            region.under_the_sky += u32::from(floor.ceiling.is_infinite());
            region.rim += u32::from(floor.edge != Edge::None);
            region.rim_of_walls += u32::from(floor.edge == Edge::Wall);
            region.rim_of_ledges += u32::from(floor.edge == Edge::Ledge);
        }
        if region.cells > 0 {
            regions.push(region);
        }
    }
    (labels, regions)
}
