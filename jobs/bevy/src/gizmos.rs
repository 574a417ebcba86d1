//! The world's debug lines as gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use throng::{DebugKind, DebugLine};

use crate::Throng;
use crate::reflect::*;

/// Draws what [`ThrongGizmos`] asks for. It needs Bevy's `GizmoPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThrongGizmosPlugin;

/// What to draw: `store.config_mut::<ThrongGizmos>().1`, in the `GizmoConfigStore`. Cones, rays, routes and cover are on at
/// first. Each takes time in proportion to the agents.
#[derive(GizmoConfigGroup, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default)]
#[non_exhaustive]
pub struct ThrongGizmos {
    /// Each perceiver's view cone.
    pub cones: bool,
    /// Lines of sight: green if clear, and red if blocked.
    pub rays: bool,
    /// The corners ahead of each body with a goal.
    pub routes: bool,
    /// A mark on each agent, coloured by its tier.
    pub tiers: bool,
    /// Cover points, coloured by validity.
    pub cover: bool,
    /// Bodies that collided in the last step.
    pub contacts: bool,
    /// The edges of the navigation meshes.
    pub nav_mesh: bool,
}

impl Default for ThrongGizmos {
    fn default() -> Self {
        Self {
            cones: true,
            rays: true,
            routes: true,
            tiers: false,
            cover: true,
            contacts: false,
            nav_mesh: false,
        }
    }
}

impl Plugin for ThrongGizmosPlugin {
    fn build(&self, app: &mut App) {
        // Routes and the mesh lie on the floor, which would hide half of each line.
        let config = GizmoConfig { depth_bias: -0.002, ..GizmoConfig::default() };
        app.insert_gizmo_config(ThrongGizmos::default(), config).add_systems(PostUpdate, draw);
    }
}

fn draw(throng: Res<Throng>, mut gizmos: Gizmos<ThrongGizmos>) {
    let wanted = *gizmos.config_ext;
    let kinds = [
        (DebugKind::Cones, wanted.cones),
        (DebugKind::Rays, wanted.rays),
        (DebugKind::Routes, wanted.routes),
        (DebugKind::Tiers, wanted.tiers),
        (DebugKind::Cover, wanted.cover),
        (DebugKind::Contacts, wanted.contacts),
        (DebugKind::NavMesh, wanted.nav_mesh),
    ];
    let is_enabled = gizmos.config.enabled;
    for (kind, _) in kinds.into_iter().filter(|&(_, is_wanted)| is_wanted && is_enabled) {
        throng.debug_lines(kind, |DebugLine { from, to, color: [red, green, blue, alpha] }| {
            gizmos.line(from, to, Color::srgba_u8(red, green, blue, alpha));
        });
    }
}
