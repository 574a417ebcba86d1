//! The tables that a save holds of sight. An age in seconds counts back from the world's time.

use glam::Vec3;

use crate::base::{AgentId, Faction, record};

record! {
    pub struct SavedSight in "sight" {
        /// The budget in force is whichever of these is set.
        max_age_frames: Option<u32>,
        max_age_milliseconds: Option<u32>,
rays_per_frame: u32,
        pairs_checked: u64,
        rays: u64,
        longest_standing_frames: u64,
    }

    /// How many results stood for this many frames.
    pub struct SavedAges in "sight.ages" {
        frames: u32,
        results: u64,
    }

    pub struct SavedWants in "sight.wants" {
        faction: Faction,
        /// A bit for each faction that it wants to see.
        targets: u64,
    }

    pub struct SavedPerceiver in "perceivers" {
        agent: AgentId,
        boosted: bool,
        has_looked: bool,
        frames_since_look: u32,
        seconds_since_look: f64,
/// Of the body that its eye follows.
body_height: Option<f32>,
    }

    pub struct SavedTarget in "targets" {
        agent: AgentId,
        kind: u8,
 priority: bool,
/// Of the body that its points follow, if they do.
body_radius: Option<f32>,
body_height: Option<f32>,
/// None is 1.
visibility: Option<f32>,
    }

    /// In the order of the targets.
    pub struct SavedPoint in "targets.points" {
        agent: AgentId,
        offset: Vec3,
    }

    /// Each observer's are together.
    pub struct SavedSighting in "sightings" {
        observer: AgentId,
        target: AgentId,
        /// The points that the last check tried, and those that it reached. The rest is for a seen target.
        points: u8,
        visible_points: u8,
        position: Vec3,
        velocity: Vec3,
        awareness: f32,
    }

    pub struct SavedMemory in "memories" {
        observer: AgentId,
        target: AgentId,
        position: Vec3,
        velocity: Vec3,
        age_seconds: f64,
        /// When it was formed.
        awareness: f32,
        /// 0 for sight, 1 for a noise and 2 for damage.
        source: u8,
        priority: bool,
    }

    /// A noise or damage that the next frame delivers.
    pub struct SavedReport in "sight.reports" {
        source: AgentId,
        /// None for a noise.
        victim: AgentId,
        position: Vec3,
        radius: f32,
        source_kinds: u16,
        source_faction: Faction,
        source_priority: bool,
    }

    pub struct SavedQuery in "sight.queries" {
        from: Vec3,
        to: Vec3,
        level_layers: u32,
        obstacle_layers: u32,
        first_ignored: u64,
        second_ignored: u64,
    }

    /// A loss that the next frame reports.
    pub struct SavedLoss in "sight.losses" {
        observer: AgentId,
        target: AgentId,
        /// For lack of a slot, and not because the observer has gone.
        displaced: bool,
    }
}
