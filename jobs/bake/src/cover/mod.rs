//! Finds cover points in a level: places to stand beside something wide and tall enough to hide behind.

mod spots;
mod survey;
mod walls;

use glam::Vec3;
use throng::{Aabb, CoverRules, Error, Level, Stance};

use spots::Spots;
use walls::Wall;

/// The most places that one search tries: about a minute's work.
const MAX_PROBES: f64 = 5e7;

/// What [`find_cover`] looks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverSearch {
    /// The least distance between points along one wall: 0.25 to 100 m. 2 by default.
    pub spacing: f32,
    /// Of whoever hides: 0.05 to 5 m. A wall must be as wide as they are. 0.3 by default.
    pub radius: f32,
    /// The head room that they need: 0.1 to 20 m. 1.8 by default.
    pub height: f32,
    /// What a wall must hide to give crouched cover: 0.1 m up to `standing_height`. As in [`CoverRules`] by default.
    pub crouched_height: f32,
    /// What it must also hide to give standing cover: up to 20 m. As in [`CoverRules`] by default.
    pub standing_height: f32,
    /// The layers of the level that count. All by default.
    pub layers: u32,
    /// Only points in this box are found. `None` is the whole level.
    pub area: Option<Aabb>,
    /// Leaves out places that are walled in by the backs of triangles, such as the floor under a
    /// crate. It needs triangles that are anticlockwise from outside. On by default.
    pub skip_solids: bool,
}

impl Default for CoverSearch {
    fn default() -> Self {
        let CoverRules { crouched_height, standing_height, layers, .. } = CoverRules::default();
        Self {
            spacing: 2.0,
            radius: 0.3,
            height: 1.8,
            crouched_height,
            standing_height,
            layers,
            area: None,
            skip_solids: true,
        }
    }
}

impl CoverSearch {
    /// From a wall to a point.
    fn gap(&self) -> f32 {
        self.radius + 0.25
    }

    fn validate(&self) -> Result<(), Error> {
        let limits = [
            ("spacing", self.spacing, 0.25..=100.0, "from 0.25 to 100 m"),
            ("radius", self.radius, 0.05..=5.0, "from 0.05 to 5 m"),
            ("height", self.height, 0.1..=20.0, "from 0.1 to 20 m"),
            ("standing_height", self.standing_height, 0.1..=20.0, "from 0.1 to 20 m"),
            (
                "crouched_height",
                self.crouched_height,
                0.1..=self.standing_height,
                "from 0.1 m to `standing_height`",
            ),
        ];
        let sides = self.area.into_iter().flat_map(|area| (area.max - area.min).to_array());
        let sides = sides.map(|side| ("area", side, 0.0..=f32::INFINITY, "a box whose sides are 0 or more"));
        match limits.into_iter().chain(sides).find(|(_, value, range, _)| !range.contains(value)) {
            Some((field, value, _, expected)) => {
                Err(Error::InvalidValue { agent: None, field, value, expected })
            }
            None => Ok(()),
        }
    }
}

/// A place found by [`find_cover`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverSpot {
    /// The feet, on walkable ground.
    pub position: Vec3,
    /// A level unit vector.
    pub toward_wall: Vec3,
    /// The tallest stance that the wall hides.
    pub stance: Stance,
}

/// Finds cover on every floor of a level, and on both sides of its walls. The same level gives the
/// same points on every platform. Whether a point can be reached is for the game's navigation to say.
///
/// ```
/// use throng::{Level, Mesh, Stance, Vec3};
/// use throng_bake::cover::{CoverSearch, find_cover};
///
/// let mut yard = Mesh::from_height_field(Vec3::ZERO, 20.0, 2, &[0.0; 4])?;
/// yard.append(&Mesh::cuboid(Vec3::new(9.0, 0.0, 9.0), Vec3::new(10.5, 1.2, 10.5))?)?;
/// let spots = find_cover(&Level::new(&yard), &CoverSearch::default())?;
/// assert_eq!(spots.len(), 4); // one on each side of the crate
/// assert!(spots.iter().all(|spot| spot.stance == Stance::Crouched));
/// # Ok::<(), throng::Error>(())
/// ```
pub fn find_cover(level: &Level, search: &CoverSearch) -> Result<Vec<CoverSpot>, Error> {
    search.validate()?;
    let Some(bounds) = level.bounds() else { return Ok(Vec::new()) };
    let area = search.area.unwrap_or(bounds);
    let margin = search.gap() + search.standing_height;
    let reach = Aabb { min: area.min.max(bounds.min) - margin, max: area.max.min(bounds.max) + margin };
    let triangles = level.triangles_in(reach, search.layers);
    let walls: Vec<Wall> = triangles.filter_map(|triangle| Wall::new(triangle.corners)).collect();
    let step = (search.spacing / 4.0).min(1.0);
    if 2.0 * walls.iter().map(|wall| wall.most_points(step, reach)).sum::<f64>() > MAX_PROBES {
        let expected = "larger for this much wall, or `area` smaller";
        return Err(Error::InvalidValue { agent: None, field: "spacing", value: search.spacing, expected });
    }

    let inside = |point: Vec3| search.area.is_none_or(|area| point.clamp(area.min, area.max) == point);
    let mut spots = Spots::new(search);
    for wall in &walls {
        for toward_wall in [-wall.outward, wall.outward] {
            for on_wall in wall.points(step, reach) {
                let from = on_wall - toward_wall * search.gap();
                if !spots.crowds(from, toward_wall)
                    && let Some(position) =
                        survey::floor(level, search, from, toward_wall).filter(|&feet| inside(feet))
                    && !spots.crowds(position, toward_wall)
                    && let Some(stance) = survey::shelter(level, search, position, toward_wall)
                {
                    spots.add(CoverSpot { position, toward_wall, stance });
                }
            }
        }
    }
    Ok(spots.into_list())
}
