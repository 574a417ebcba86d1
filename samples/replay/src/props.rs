//! One frame's tables of all but agents. page/moment.js names their columns.

use throng::{Error, Faction, ObstacleId, Stance, Validity, Vec3, World};

use crate::FrameNumber;
use crate::record::{fixed, fixed_point};
use crate::roster::{keep_nearest, number_or_none};
use crate::rows::Rows;
use crate::shapes::Shapes;

const MAX_COVER_FACTIONS: usize = 8;
const MAX_VIEWERS: usize = 1024;

#[derive(Default)]
pub struct PropTables {
    /// The clock and the level's offset; and the factions whose cover is recorded.
    general: Rows,
    /// By faction: those that it looks for.
    wants: Rows,
    viewers: Rows,
    cover: Rows,
    obstacles: Rows,
}

/// Its slot.
pub fn obstacle_number(id: ObstacleId) -> i64 {
    (id.to_bits() as u32).into()
}

/// Reads the props of one frame: of each kind, at most `limit`, nearest to `centre`.
pub struct PropReader<'a> {
    pub frame: FrameNumber,
    pub world: &'a World,
    pub limit: usize,
    pub centre: Vec3,
    /// A bit for each that has had a member.
    pub factions: u64,
}

impl PropTables {
    pub fn each(&self) -> [&Rows; 5] {
        [&self.general, &self.wants, &self.viewers, &self.cover, &self.obstacles]
    }
}

fn factions_in(mask: u64) -> impl Iterator<Item = Faction> {
    (0..Faction::COUNT as u8).filter(move |faction| mask >> faction & 1 == 1).map(Faction)
}

impl PropReader<'_> {
    pub fn read(&self, shapes: &mut Shapes) -> Result<PropTables, Error> {
        let world = self.world;
        let cover_factions = factions_in(self.factions & world.def().blackboard.cover.factions);
        let cover_factions: Vec<Faction> = cover_factions.take(MAX_COVER_FACTIONS).collect();
        let mut tables = PropTables::default();
        tables.general.extend([(world.time() * 1e6).round() as i64]);
        tables.general.push_row(fixed_point(world.level().offset(), 1e3));
        tables.general.push_row(cover_factions.iter().map(|faction| faction.0.into()));
        for observers in (0..u64::BITS - self.factions.leading_zeros()).map(|faction| Faction(faction as u8))
        {
            let wanted = factions_in(self.factions).filter(|&targets| world.wants_to_see(observers, targets));
            tables.wants.push_row(wanted.map(|faction| faction.0.into()));
        }
        for &viewer in world.viewers().iter().take(MAX_VIEWERS) {
            tables.viewers.push_row(fixed_point(viewer, 100.0));
        }
        self.cover(&cover_factions, &mut tables.cover)?;
        self.obstacles(shapes, &mut tables.obstacles)?;
        Ok(tables)
    }

    fn cover(&self, factions: &[Faction], rows: &mut Rows) -> Result<(), Error> {
        let world = self.world;
        let mut points =
            world.cover_ids().iter().map(|&id| world.cover(id)).collect::<Result<Vec<_>, _>>()?;
        keep_nearest(&mut points, self.limit, self.centre, |point| Some(point.position));
        points.sort_by_key(|point| point.id);
        for point in points {
            rows.extend([(point.id.to_bits() as u32).into()]);
            rows.extend(fixed_point(point.position, 100.0));
            let is_standing = point.claim.is_some_and(|(_, stance)| stance == Stance::Standing);
            rows.extend([number_or_none(point.claim.map(|(agent, _)| agent)), is_standing.into()]);
            for &faction in factions {
                for stance in [Stance::Crouched, Stance::Standing] {
                    let status = world.cover_status(point.id, faction, stance)?;
                    let validity = match status.validity {
                        Validity::Valid => 1,
                        Validity::Exposed => 2,
                        _ => 0,
                    };
                    let checked = status.age_frames.map_or(0, |age| self.frame - FrameNumber::from(age));
                    rows.extend([validity, checked, number_or_none(status.exposed_to)]);
                }
            }
            rows.end_row();
        }
        Ok(())
    }

    fn obstacles(&self, shapes: &mut Shapes, rows: &mut Rows) -> Result<(), Error> {
        let world = self.world;
        let obstacles = world.obstacle_ids().iter().map(|&id| Ok((id, world.obstacle(id)?)));
        let mut obstacles = obstacles.collect::<Result<Vec<_>, Error>>()?;
        keep_nearest(&mut obstacles, self.limit, self.centre, |(_, obstacle)| Some(obstacle.position));
        obstacles.sort_by_key(|&(id, _)| id);
        for (id, obstacle) in obstacles {
            let shape = world.shape(obstacle.shape).ok_or(Error::UnknownShape(obstacle.shape))?;
            let bounds = shape.bounds();
            rows.extend([obstacle_number(id), shapes.place(obstacle.shape, shape)]);
            rows.extend(fixed_point(obstacle.position, 1e3));
            rows.extend(obstacle.rotation.to_array().map(|part| fixed(part, 1e5)));
            rows.push_row([bounds.min, bounds.max].into_iter().flat_map(|corner| fixed_point(corner, 1e3)));
        }
        Ok(())
    }
}
