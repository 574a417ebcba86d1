//! What a query takes and gives.

use core::ops::Deref;

use glam::Vec3;

use crate::base::{AgentId, Error, Faction, check};
use crate::level::Surface;

/// Which agents a query may find. The default is [`ALL`](Self::ALL).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// Bit `n` admits `Faction(n)`.
    pub factions: u64,
    /// An agent to leave out, such as the one who asks. A stale id leaves out nobody.
    pub ignore: AgentId,
    /// A faction that was named but does not exist, kept so that the query can refuse it.
    invalid: Option<Faction>,
}

impl Filter {
    /// Every agent.
    pub const ALL: Self = Self::mask(u64::MAX);

    /// The factions whose bits are set.
    pub const fn mask(factions: u64) -> Self {
        Self { factions, ignore: AgentId::NONE, invalid: None }
    }

    /// One faction.
    pub const fn only(faction: Faction) -> Self {
        Self::mask(0).or(faction)
    }

    /// Every faction but one.
    pub const fn except(faction: Faction) -> Self {
        let only = Self::only(faction);
        Self { factions: !only.factions, ..only }
    }

    /// Admits one more faction.
    #[must_use]
    pub const fn or(self, faction: Faction) -> Self {
        match 1u64.checked_shl(faction.0 as u32) {
            Some(bit) => Self { factions: self.factions | bit, ..self },
            None => Self { invalid: Some(faction), ..self },
        }
    }

    /// Sets [`ignore`](Self::ignore).
    #[must_use]
    pub const fn ignoring(self, agent: AgentId) -> Self {
        Self { ignore: agent, ..self }
    }

    #[inline]
    pub(super) fn check(&self) -> Result<(), Error> {
        self.invalid.map_or(Ok(()), |faction| faction.check("filter.factions"))
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::ALL
    }
}

/// A sphere, or a cone cut from one, and whom to look for in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Search {
    /// The sphere's centre, and the cone's apex.
    pub centre: Vec3,
    /// Metres from the centre to a body's surface: 0 or more, and may be infinite.
    pub radius: f32,
    /// The cone's axis, of any length but zero. A sphere does not read it.
    pub direction: Vec3,
    /// The cone's full angle, from 0 to 360, which is the whole sphere.
    pub fov_degrees: f32,
    /// Whom to look for.
    pub filter: Filter,
}

impl Search {
    /// Everyone within `radius` of `centre`.
    pub const fn sphere(centre: Vec3, radius: f32) -> Self {
        Self::cone(centre, Vec3::Z, radius, 360.0)
    }

    /// Everyone within `radius` of `apex`, and within half of `fov_degrees` of `direction`.
    pub const fn cone(apex: Vec3, direction: Vec3, radius: f32, fov_degrees: f32) -> Self {
        Self { centre: apex, radius, direction, fov_degrees, filter: Filter::ALL }
    }

    /// Sets [`filter`](Self::filter).
    #[must_use]
    pub const fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}

/// An agent that a [`Search`] has found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Neighbour {
    /// Who.
    pub agent: AgentId,
    /// Metres from the centre to the surface of its body, and 0 from inside. With no body, to its position.
    pub distance: f32,
    /// Its side.
    pub faction: Faction,
}

/// Two bodies that have touched.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct Contact {
    /// The one that was asked about.
    pub agent: AgentId,
    /// The one that it touched.
    pub other: AgentId,
    /// The level unit vector from `agent` to `other`. Zero if they share an axis.
    pub normal: Vec3,
    /// Metres between their sides now, seen from above. Negative where they overlap.
    pub gap: f32,
}

/// The first thing that a ray or a sweep meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose body it is. `None` for the level or an obstacle.
    pub agent: Option<AgentId>,
    /// Which triangle or obstacle a ray has hit. A sweep does not tell.
    pub surface: Option<Surface>,
    /// Metres travelled. 0 for a start inside a body.
    pub distance: f32,
    /// The point of contact.
    pub position: Vec3,
    /// The unit normal of what was hit.
    pub normal: Vec3,
}

/// The part of the caller's buffer that a query has filled. It can be used as a slice.
#[derive(Clone, Copy, Debug)]
pub struct Found<'a, T> {
    pub(super) items: &'a [T],
    pub(super) total: usize,
}

impl<T> Found<'_, T> {
    /// How many there are, which is more than the length if the buffer was too short.
    pub fn total(&self) -> usize {
        self.total
    }
}

impl<T> Deref for Found<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.items
    }
}

impl<'a, T> IntoIterator for Found<'a, T> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl Search {
    #[inline]
    pub(super) fn check(&self) -> Result<(), Error> {
        check::position("search.centre", self.centre)?;
        check::range("search.radius", self.radius, 0.0..=f32::INFINITY, "0 m or more")?;
        check::range("search.fov_degrees", self.fov_degrees, 0.0..=360.0, "from 0 to 360 degrees")?;
        if self.is_cone() {
            check::direction("search.direction", self.direction)?;
        }
        self.filter.check()
    }

    #[inline]
    pub(super) fn is_cone(&self) -> bool {
        self.fov_degrees < 360.0
    }
}
