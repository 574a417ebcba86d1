//! Who touches whom: bodies that meet, that press as close as steering lets them, or that stopped each other.

use glam::Vec3Swizzles;

use super::best::Best;
use super::cylinder::{Cylinder, length, unit};
use super::index::Item;
use super::{Contact, Filter, Found, Queries};
use crate::base::{AgentId, Error, standard_floats};

/// Metres that count as no gap. It is more than collision leaves between two bodies, and less than a floor is thick.
const SLACK: f32 = 0.02;
/// A body presses on one that is within 60 degrees of its heading, and only passes any other.
const PRESSING_COSINE: f32 = 0.5;

/// The same either way round, to the bit.
#[inline]
fn gap(first: &Cylinder, second: &Cylinder) -> f32 {
    length((second.feet - first.feet).xz()) - (first.extent.radius + second.extent.radius)
}

fn heads_at(body: &Cylinder, other: &Cylinder) -> bool {
    let offset = (other.feet - body.feet).xz();
    body.extent.heading.dot(offset) > PRESSING_COSINE * length(offset)
}

impl Queries<'_> {
    /// The bodies that `agent` touches, or that it stopped or was stopped by in the last frame, in the order of ids.
    pub fn touching<'a>(
        &self,
        agent: AgentId,
        filter: Filter,
        room: &'a mut [Contact],
    ) -> Result<Found<'a, Contact>, Error> {
        standard_floats(|| {
            filter.check()?;
            let row = agent.0.row_in(self.slots).ok_or(Error::StaleAgent(agent))?;
            if self.index.item(row).shape.extent.radius == 0.0 {
                return Err(Error::MissingPart { agent, part: "body" });
            }
            let mut best = Best::new(room);
            self.each_touched(row, filter, |other| best.offer(self.contact(row, other)));
            Ok(best.finish())
        })
    }

    /// Each pair that is [`touching`](Self::touching), with its `agent` in `agents` and its `other` in `others`, in the
    /// order of ids. A pair that would do either way round is listed once, with the lower id as `agent`.
    pub fn contacts<'a>(
        &self,
        agents: Filter,
        others: Filter,
        room: &'a mut [Contact],
    ) -> Result<Found<'a, Contact>, Error> {
        standard_floats(|| {
            agents.check()?;
            others.check()?;
            // It looks round each member of the smaller side.
            let is_reversed = self.index.members(others.factions) < self.index.members(agents.factions);
            let [few, many] = if is_reversed { [others, agents] } else { [agents, others] };
            let mut best = Best::new(room);
            self.index.each_member(few.factions, |row, _| {
                if self.ids[row] == few.ignore {
                    return;
                }
                self.each_touched(row, many, |found| {
                    let [agent, other] = if is_reversed { [found, row] } else { [row, found] };
                    let fits_both_ways = self.admits(agents, other) && self.admits(others, agent);
                    if !fits_both_ways || self.ids[agent] < self.ids[other] {
                        best.offer(self.contact(agent, other));
                    }
                });
            });
            Ok(best.finish())
        })
    }

    fn admits(&self, filter: Filter, row: usize) -> bool {
        self.index.item(row).is_in(filter.factions) && self.ids[row] != filter.ignore
    }

    #[inline]
    fn are_close(&self, first: &Cylinder, second: &Cylinder) -> bool {
        let rise = second.feet.y - first.feet.y;
        // Spares most misses the root. It is loose, so that rounding never decides.
        let reach = first.extent.radius + second.extent.radius + self.personal_space + 2.0 * SLACK;
        if (second.feet - first.feet).xz().length_squared() > reach * reach {
            return false;
        }
        let gap = gap(first, second);
        gap <= self.personal_space + SLACK
            && rise <= first.extent.height + SLACK
            && -rise <= second.extent.height + SLACK
            && (gap <= SLACK || heads_at(first, second) || heads_at(second, first))
    }

    /// Visits each row once.
    fn each_touched(&self, row: usize, filter: Filter, mut visit: impl FnMut(usize)) {
        let me = &self.index.item(row).shape;
        let meets = |other: &Item| me.extent.collides(&other.shape.extent);
        let reach = me.extent.radius + self.personal_space + SLACK;
        self.index.each_near(me.feet.xz(), reach, filter.factions, |other, item| {
            if self.are_close(me, &item.shape)
                && meets(item)
                && other != row
                && self.ids[other] != filter.ignore
            {
                visit(other);
            }
        });

        let agent = self.ids[row];
        let stops = &self.stops[self.stops.partition_point(|stop| stop.agent < agent)..];
        let distinct = stops.chunk_by(PartialEq::eq).map(|same| same[0]);
        let living = distinct
            .take_while(|stop| stop.agent == agent)
            .filter_map(|stop| stop.other.0.row_in(self.slots));
        for other in living {
            let item = self.index.item(other);
            if self.admits(filter, other) && meets(item) && !self.are_close(me, &item.shape) {
                visit(other);
            }
        }
    }

    fn contact(&self, row: usize, other: usize) -> Contact {
        let first = &self.index.item(row).shape;
        let second = &self.index.item(other).shape;
        let normal = unit((second.feet - first.feet).xz());
        Contact { agent: self.ids[row], other: self.ids[other], normal, gap: gap(first, second) }
    }
}
