//! The first thing that a ray or a sweep meets.

use core::slice::from_ref;

use glam::{Vec3, Vec3Swizzles};

use super::cylinder::{Impact, Path, unit};
use super::index::{Area, CELL_SIZES, Index, Item};
use super::{Filter, Hit, Queries};
use crate::base::{AgentId, Error, check, standard_floats};
use crate::level::{CapsuleSweep, Ray, RayHit, RayPhysics, SweepHit, SweepPhysics};

/// A path is searched this many cells of its length at a time.
const STRETCH_CELLS: f32 = 2.0;

/// The row of the first body on the path that `admits` accepts. Of two that are met at once, the lower id.
pub(super) fn first_body(
    index: &Index<'_>,
    ids: &[AgentId],
    path: &Path,
    factions: u64,
    admits: impl Fn(usize, &Item, Impact) -> bool,
) -> Option<(usize, Impact)> {
    let test = |first: &mut Option<(usize, Impact)>, row: usize, item: &Item| {
        if let Some(impact) = item.shape.impact(path)
            && first.is_none_or(|(best, at)| (impact.fraction, ids[row]) < (at.fraction, ids[best]))
            && admits(row, item, impact)
        {
            *first = Some((row, impact));
        }
    };
    let mut first: Option<(usize, Impact)> = None;
    // The cells that it may visit before a test of every member would have been cheaper.
    let budget = if index.are_few(factions, path.radius) { 0 } else { index.members(factions) };
    let across = libm::sqrt(path.motion.xz().length_squared());
    let mut cells = 0;
    for grid in (0..CELL_SIZES.len()).filter(|&grid| index.may_hold(grid, factions)) {
        let stretches = (across / f64::from(STRETCH_CELLS * CELL_SIZES[grid])) as u32 + 1;
        for stretch in 0..stretches {
            let fractions = [stretch, stretch + 1].map(|end| f64::from(end) / f64::from(stretches));
            if first.is_some_and(|(_, impact)| impact.fraction < fractions[0]) {
                break;
            }
            if cells >= budget {
                index.each_member(factions, |row, item| test(&mut first, row, item));
                return first;
            }
            let [from, to] = fractions.map(|fraction| path.at(fraction).xz());
            let area = Area { low: from.min(to) - path.radius, high: from.max(to) + path.radius };
            cells += index.each_in_grid(grid, area, factions, |row, item| test(&mut first, row, item));
        }
    }
    first
}

pub(super) fn check_sweep(sweep: &CapsuleSweep) -> Result<(), Error> {
    check::position("sweep.feet", sweep.feet)?;
    check::position("sweep.feet + sweep.motion", sweep.feet + sweep.motion)?;
    check::range("sweep.radius", sweep.radius, f32::MIN_POSITIVE..=100.0, "above 0, and 100 m at most")?;
    check::range("sweep.height", sweep.height, 2.0 * sweep.radius..=1000.0, "from twice the radius to 1000 m")
}

impl Queries<'_> {
    /// The first body, triangle or obstacle along a ray. For bodies alone, give the ray no [layers](Ray::layers).
    pub fn cast_ray(&self, ray: &Ray, filter: Filter) -> Result<Option<Hit>, Error> {
        standard_floats(|| {
            ray.check()?;
            filter.check()?;
            let mut walls = [None];
            match self.scene.host.rays {
                Some(_) => self.scene.closest_hits(from_ref(ray), &mut walls),
                None => walls = [self.scene.first_hit(ray)],
            }
            Ok(self.ray_hit(ray, filter, walls[0]))
        })
    }

    /// The first thing that a moving body would meet. Like a body, it is a capsule to the level and the obstacles, and
    /// an upright cylinder to other bodies.
    pub fn sweep(&self, sweep: &CapsuleSweep, filter: Filter) -> Result<Option<Hit>, Error> {
        standard_floats(|| {
            check_sweep(sweep)?;
            filter.check()?;
            let mut walls = [SweepHit::MISS];
            self.scene.sweep_capsules(from_ref(sweep), &mut walls);
            Ok(self.sweep_hit(sweep, filter, walls[0]))
        })
    }

    pub(super) fn ray_hit(&self, ray: &Ray, filter: Filter, wall: Option<RayHit>) -> Option<Hit> {
        let motion = ray.to.as_dvec3() - ray.from.as_dvec3();
        let wall = wall.map(|RayHit { distance, position, normal, surface }| Hit {
            agent: None,
            surface: Some(surface),
            distance,
            position,
            normal,
        });
        self.body_before(wall, Path { from: ray.from, motion, radius: 0.0, height: 0.0 }, filter).or(wall)
    }

    pub(super) fn sweep_hit(&self, sweep: &CapsuleSweep, filter: Filter, wall: SweepHit) -> Option<Hit> {
        let CapsuleSweep { feet, motion, radius, height, .. } = *sweep;
        let path = Path { from: feet, motion: motion.as_dvec3(), radius, height };
        let wall = wall.is_hit().then(|| Hit {
            agent: None,
            surface: None,
            distance: wall.fraction * path.length() as f32,
            position: wall.point,
            normal: wall.normal,
        });
        self.body_before(wall, path, filter).or(wall)
    }

    /// The wall wins a tie.
    fn body_before(&self, wall: Option<Hit>, mut path: Path, filter: Filter) -> Option<Hit> {
        if let Some(wall) = wall {
            if wall.distance <= 0.0 {
                return None;
            }
            path.motion *= (f64::from(wall.distance) / path.length()).min(1.0);
        }
        let admits = |row: usize, _: &Item, _| self.ids[row] != filter.ignore;
        let (row, impact) = first_body(&self.index, self.ids, &path, filter.factions, admits)?;
        let body = &self.index.item(row).shape;
        let feet = path.at(impact.fraction);
        let outwards = unit((feet - body.feet).xz());
        let hit = Hit {
            agent: Some(self.ids[row]),
            surface: None,
            distance: (impact.fraction * path.length()) as f32,
            position: body.nearest_point(feet + Vec3::Y * (0.5 * path.height)),
            normal: match impact.cap {
                0.0 if outwards == Vec3::ZERO => Vec3::Y,
                0.0 => outwards,
                cap => Vec3::Y * cap,
            },
        };
        wall.is_none_or(|wall| hit.distance < wall.distance).then_some(hit)
    }
}
