//! Debug drawing, as plain lines that any engine can draw.

use glam::Vec3;

/// Something that [`World::debug_lines`](crate::World::debug_lines) can draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugKind {
    /// Each perceiver's view cone.
    Cones,
    /// Lines of sight to tracked targets, clear or blocked.
    Rays,
    /// A mark on each agent, coloured by its LOD tier.
    Tiers,
    /// Cover points, coloured by validity.
    Cover,
    /// Bodies that collided in the last frame.
    Contacts,
    /// The corners that each body with a goal has ahead of it: blue alone, green on a field, red if it cannot get there.
    Routes,
    /// The edges of the navigation meshes, less what obstacles cover, and their links.
    NavMesh,
}

impl DebugKind {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Cones, Self::Rays, Self::Tiers, Self::Cover, Self::Contacts, Self::Routes, Self::NavMesh];
}

/// A line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebugLine {
    /// One end.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// sRGB red, green, blue and alpha.
    pub color: [u8; 4],
}
