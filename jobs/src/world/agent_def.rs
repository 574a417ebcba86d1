//! The definition of an agent.

use glam::Vec3;

use crate::base::Faction;
use crate::movement::BodyDef;
use crate::sight::{SightDef, TargetDef};

/// Defines an agent. With no parts it is only a point that LOD ranks.
///
/// ```
/// use throng::{AgentDef, Faction, Vec3};
///
/// let def = AgentDef::at(Vec3::new(4.0, 0.0, 2.0)).facing(Vec3::Z).faction(Faction(1)).user_data(77);
/// assert_eq!(def.user_data, 77);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentDef {
    /// The feet, within [`MAX_COORDINATE`](crate::MAX_COORDINATE) of the origin.
    pub position: Vec3,
    /// Where it looks, at any length but zero. +X by default.
    pub facing: Vec3,
    /// Its side.
    pub faction: Faction,
    /// The host's own, such as an entity id.
    pub user_data: u64,
    /// Lets it walk and collide.
    pub body: Option<BodyDef>,

    /// Its eyes, if it is a perceiver.
    pub sight: Option<SightDef>,
    /// How it can be seen, if it is a target.
    pub target: Option<TargetDef>,
    /// The [factor](crate::World::set_visibility) that a target starts with: 1 by default.
    pub visibility: f32,
}

impl Default for AgentDef {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            facing: Vec3::X,
            faction: Faction(0),
            user_data: 0,
            body: None,

            sight: None,
            target: None,
            visibility: 1.0,
        }
    }
}

impl AgentDef {
    /// An agent with no parts.
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }

    /// Sets where it looks.
    #[must_use]
    pub fn facing(self, facing: Vec3) -> Self {
        Self { facing, ..self }
    }

    /// Sets its side.
    #[must_use]
    pub fn faction(self, faction: Faction) -> Self {
        Self { faction, ..self }
    }

    /// Sets the host's 64 bits.
    #[must_use]
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Gives it a body.
    #[must_use]
    pub fn body(self, body: BodyDef) -> Self {
        Self { body: Some(body), ..self }
    }

    /// Makes it a perceiver.
    #[must_use]
    pub fn sight(self, sight: SightDef) -> Self {
        Self { sight: Some(sight), ..self }
    }

    /// Makes it a target.
    #[must_use]
    pub fn target(self, target: TargetDef) -> Self {
        Self { target: Some(target), ..self }
    }
}
