//! The blackboard's settings.

use glam::Vec3;

/// How someone hides at a cover point. See [`CoverRules`] for the heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stance {
    /// The crouched height must be hidden.
    Crouched,
    /// Both the crouched and the standing height must be hidden.
    Standing,
}

/// What makes cover valid, and how often it is checked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverRules {
    /// Every point is checked once in this many frames, however many threats there are: 1 to 65,536. 16 by default.
    pub max_age_frames: u32,
    /// Extra checks a frame, which go round the claimed points. 64 by default.
    pub claimed_per_frame: u32,
    /// Extra checks a frame, which go round the points that are new or near a viewer or a seeker. 32 by default.
    pub nearby_per_frame: u32,
    /// What counts as near a viewer or a seeker: up to 1,000 m. 15 by default.
    pub nearby_radius: f32,
    /// Threats believed to be further from a point do not count: up to 10,000 m. 30 by default.
    pub threat_range: f32,
    /// Of a threat's eye above its believed position: up to 100 m. 1.6 by default.
    pub threat_eye_height: f32,
    /// The height that must be hidden in either stance: up to `standing_height`. 0.9 m by default.
    pub crouched_height: f32,
    /// The height that must also be hidden to stand: up to 100 m. 1.6 by default.
    pub standing_height: f32,
    /// The layers of the level and of obstacles that give cover. All by default.
    pub layers: u32,
    /// Bit `n` is set if faction `n` uses cover; for the others it is never checked. Each takes 8 bytes a point.
    /// All by default.
    pub factions: u64,
}

impl Default for CoverRules {
    fn default() -> Self {
        Self {
            max_age_frames: 16,
            claimed_per_frame: 64,
            nearby_per_frame: 32,
            nearby_radius: 15.0,
            threat_range: 30.0,
            threat_eye_height: 1.6,
            crouched_height: 0.9,
            standing_height: 1.6,
            layers: u32::MAX,
            factions: u64::MAX,
        }
    }
}

impl CoverRules {
    /// Where the rays of a cover point start, crouched and standing: the sources to bake a field for.
    pub fn sources(&self, position: Vec3) -> [Vec3; 2] {
        [Stance::Crouched, Stance::Standing].map(|stance| self.source(position, stance))
    }

    #[inline]
    pub(super) fn source(&self, position: Vec3, stance: Stance) -> Vec3 {
        position.with_y(position.y + [self.crouched_height, self.standing_height][stance as usize])
    }
}
