//! The definition of a world. Each struct mirrors the Rust one of the same name, whose page in
//! docs/ gives every field's meaning and range.

use alloc::vec::Vec;

use throng::controller::CharacterLimits;
use throng::{
    BlackboardDef, Capacity, CollisionMode, CoverRules, LodDef, LodTier, MovementDef, PerceptionDef,
    RoutesDef, SightBudget, SightPriority, WorldDef,
};

use crate::convert::{FromC, ToC, convert, mirror_def};
use crate::status::invalid;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongCapacity {
    pub agents: u32,
    /// `THRONG_NONE`, in this and the next three, follows `agents`.
    pub bodies: u32,
    pub perceivers: u32,
    pub targets: u32,
    pub waypoints: u32,
    pub sight_definitions: u32,
    pub departure_events: u32,
    pub looks_per_frame: u32,
    pub obstacles: u32,
    pub cover_points: u32,
    /// Threads or fibers that can be inside chunks at once. A step that finds more raises it for the next.
    pub workers: u32,
    /// Of all navigation meshes together. The call that needs more raises it.
    pub nav_polygons: u32,
}

mirror_def!(Capacity => ThrongCapacity {
    agents, bodies, perceivers, targets, waypoints, sight_definitions, departure_events, looks_per_frame,
    obstacles, cover_points, workers, nav_polygons
});

/// See docs/lod.md.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongLodTier {
    pub interval: u32,
    pub distance: f32,
    /// `THRONG_NONE` for any number.
    pub count: u32,
    pub draw_interval: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongLodTiers {
    pub tiers: [ThrongLodTier; 8],
    pub count: u32,
}

convert!(
    Vec<LodTier>,
    ThrongLodTiers,
    |tiers| {
        let mut out = ThrongLodTiers { count: tiers.len() as u32, ..Default::default() };
        for (out, &LodTier { interval, distance, count, draw_interval, .. }) in
            out.tiers.iter_mut().zip(tiers)
        {
            *out = ThrongLodTier { interval, distance, count: count.to_c(), draw_interval };
        }
        out
    },
    |given| {
        let mut tiers = Vec::new();
        for given in
            given.tiers.get(..given.count as usize).ok_or_else(|| invalid("`lod.tiers.count` is over 8"))?
        {
            let mut tier =
                LodTier::every(given.interval).within(given.distance).drawn_every(given.draw_interval);
            tier.count = FromC::from_c(&given.count)?;
            tiers.push(tier);
        }
        tiers
    }
);

/// See docs/lod.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongLodDef {
    pub tiers: ThrongLodTiers,
    pub hysteresis: f32,
    pub exact_distance: f32,
    pub listed_agents: u32,
    pub max_viewers: u32,
    pub tier_without_viewers: u8,
}

mirror_def!(LodDef => ThrongLodDef { tiers, hysteresis, exact_distance, listed_agents, max_viewers, tier_without_viewers });

/// See docs/controller.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongCharacterLimits {
    pub max_slope_degrees: f32,
    pub step_height: f32,
    pub gravity: f32,
}

mirror_def!(CharacterLimits => ThrongCharacterLimits { max_slope_degrees, step_height, gravity });

#[repr(C)]
pub enum ThrongCollisionMode {
    Propagate = 0,
    Simple = 1,
}

convert!(CollisionMode, u32, |mode| u32::from(*mode == CollisionMode::Simple), |mode| match mode {
    0 => CollisionMode::Propagate,
    1 => CollisionMode::Simple,
    _ => return Err(invalid(format_args!("there is no collision mode {mode}"))),
});

/// See docs/movement.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongMovementDef {
    pub limits: ThrongCharacterLimits,
    /// A `ThrongCollisionMode`.
    pub collision: u32,
    pub avoidance_range: f32,
    pub avoidance_seconds: f32,
    pub personal_space: f32,
    pub parting_speed: f32,
    pub waypoint_distance: f32,
    pub stuck_seconds: f32,
    pub kill_height: f32,
    pub longest_step: f32,
    pub cell_size: f32,
    pub search_limit: u32,
    pub dependencies_per_body: u32,
}

mirror_def!(MovementDef => ThrongMovementDef {
    limits, collision, avoidance_range, avoidance_seconds, personal_space, parting_speed, waypoint_distance,
    stuck_seconds, kill_height, longest_step, cell_size, search_limit, dependencies_per_body
});

/// See docs/routes.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongRoutesDef {
    pub search_budget: u32,
    pub field_budget: u32,
    pub aims_per_frame: u32,
    pub fields: u32,
    pub settle_seconds: f32,
    pub obstacle_layers: u32,
}

mirror_def!(RoutesDef => ThrongRoutesDef { search_budget, field_budget, aims_per_frame, fields, settle_seconds, obstacle_layers });

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongSightBudget {
    /// Whether `value` is rays a frame. Otherwise it is the greatest age in frames.
    pub in_rays: bool,
    pub value: u32,
    /// The greatest age in time, which counts if `in_rays` is false and `value` is 0.
    pub milliseconds: u32,
}

convert!(
    SightBudget,
    ThrongSightBudget,
    |budget| match *budget {
        SightBudget::RaysPerFrame(value) => ThrongSightBudget { in_rays: true, value, milliseconds: 0 },
        SightBudget::MaxAgeFrames(value) => ThrongSightBudget { in_rays: false, value, milliseconds: 0 },
        SightBudget::MaxAgeMilliseconds(milliseconds) =>
            ThrongSightBudget { in_rays: false, value: 0, milliseconds },
        _ => ThrongSightBudget { in_rays: false, value: 0, milliseconds: 0 },
    },
    |budget| if budget.in_rays {
        SightBudget::RaysPerFrame(budget.value)
    } else if budget.value == 0 && budget.milliseconds > 0 {
        SightBudget::MaxAgeMilliseconds(budget.milliseconds)
    } else {
        SightBudget::MaxAgeFrames(budget.value)
    }
);

/// See docs/perception.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongSightPriority {
    pub age_frames: u32,
    pub viewer_distance: f32,
    pub seeing_priority_target: bool,
    pub seeing_any_target: bool,
    pub looks_per_frame: u32,
}

mirror_def!(SightPriority => ThrongSightPriority { age_frames, viewer_distance, seeing_priority_target, seeing_any_target, looks_per_frame });

/// See docs/perception.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongPerceptionDef {
    pub budget: ThrongSightBudget,
    pub priority: ThrongSightPriority,
    pub tracked_targets: u32,
    pub priority_targets: u32,
    pub remembered_targets: u32,
    pub cell_size: f32,
    pub targets_per_cell: u32,
    pub reports_per_frame: u32,
    pub memory_events: u32,
    pub queries_per_frame: u32,
    pub aware_at: f32,
    pub noise_awareness: f32,
}

mirror_def!(PerceptionDef => ThrongPerceptionDef {
    budget, priority, tracked_targets, priority_targets, remembered_targets, cell_size, targets_per_cell,
    reports_per_frame, memory_events, queries_per_frame, aware_at, noise_awareness
});

/// See docs/blackboard.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongCoverRules {
    pub max_age_frames: u32,
    pub claimed_per_frame: u32,
    pub nearby_per_frame: u32,
    pub nearby_radius: f32,
    pub threat_range: f32,
    pub threat_eye_height: f32,
    pub crouched_height: f32,
    pub standing_height: f32,
    pub layers: u32,
    pub factions: u64,
}

mirror_def!(CoverRules => ThrongCoverRules {
    max_age_frames, claimed_per_frame, nearby_per_frame, nearby_radius, threat_range, threat_eye_height,
    crouched_height, standing_height, layers, factions
});

/// See docs/blackboard.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongBlackboardDef {
    pub memory_seconds: f32,
    pub factions_per_threat: u32,
    pub cover: ThrongCoverRules,
}

mirror_def!(BlackboardDef => ThrongBlackboardDef { memory_seconds, factions_per_threat, cover });

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongWorldDef {
    pub capacity: ThrongCapacity,
    pub lod: ThrongLodDef,
    pub movement: ThrongMovementDef,
    pub perception: ThrongPerceptionDef,
    pub blackboard: ThrongBlackboardDef,
    pub routes: ThrongRoutesDef,
}

mirror_def!(WorldDef => ThrongWorldDef { capacity, lod, movement, perception, blackboard, routes });

/// The defaults, with room for this many agents.
#[unsafe(no_mangle)]
pub extern "C" fn throng_world_def(agents: u32) -> ThrongWorldDef {
    WorldDef::with_capacity(agents).to_c()
}
