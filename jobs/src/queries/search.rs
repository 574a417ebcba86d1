//! The agents in a sphere or a cone, and the nearest few of them.

use glam::Vec3Swizzles;

use super::best::Best;
use super::cone::Cone;
use super::{Found, Neighbour, Queries, Search};
use crate::base::{Error, Faction, standard_floats};

/// Metres. A search for the nearest starts with this radius, and doubles it until it has enough.
const FIRST_RADIUS: f32 = 1.0;

impl Queries<'_> {
    /// The agents in a sphere or a cone: nearest first, and by id where distances are equal. If `room` is too short it
    /// gets the nearest, and [`Found::total`] still counts all.
    #[inline]
    pub fn within<'a>(
        &self,
        search: &Search,
        room: &'a mut [Neighbour],
    ) -> Result<Found<'a, Neighbour>, Error> {
        standard_floats(|| {
            search.check()?;
            let mut best = Best::new(room);
            self.gather(search, search.radius, &mut best);
            Ok(best.finish())
        })
    }

    /// As many of the nearest as `room` holds. It gives what [`within`](Self::within) does, but looks no further than
    /// it must, and so has no total.
    pub fn nearest<'a>(&self, search: &Search, room: &'a mut [Neighbour]) -> Result<&'a [Neighbour], Error> {
        standard_floats(|| {
            search.check()?;
            let mut best = Best::new(room);
            let mut radius = FIRST_RADIUS;
            while !best.is_full() {
                let is_last = radius >= search.radius || self.index.are_few(search.filter.factions, radius);
                best.clear();
                self.gather(search, if is_last { search.radius } else { radius }, &mut best);
                if is_last {
                    break;
                }
                radius *= 2.0;
            }
            Ok(best.finish().items)
        })
    }

    fn gather(&self, search: &Search, radius: f32, best: &mut Best<'_, Neighbour>) {
        // Most searches find nobody, and so need no sine.
        let mut cone = None;
        self.index.each_near(search.centre.xz(), radius, search.filter.factions, |row, item| {
            if let Some(distance) = item.shape.distance_within(search.centre, radius)
                && self.ids[row] != search.filter.ignore
                && (!search.is_cone() || cone.get_or_insert_with(|| Cone::of(search)).touches(&item.shape))
            {
                best.offer(Neighbour {
                    agent: self.ids[row],
                    distance,
                    faction: Faction(item.faction as u8),
                });
            }
        });
    }
}
