//! What a world's future depends on outside its buffers.

use bytemuck::NoUninit;
use throng_runtime::wire::{FormatError, Reader, Writer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::{Capacity, Error};
use crate::blackboard::{BlackboardDef, CoverRules};
use crate::controller::CharacterLimits;
use crate::frame::WorldDef;
use crate::lod::{LodDef, LodTier};
use crate::movement::{CollisionMode, MovementDef};
use crate::sight::{PerceptionDef, SightPriority};

const CAPACITIES: usize = 10;

/// Hashes of the assets and the settings, and the capacity that the state needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Context {
    geometry: u64,
    field: u64,
    settings: u64,
    capacity: [u32; CAPACITIES],
}

impl Context {
    pub(crate) fn new(geometry: u64, field: u64, def: &WorldDef) -> Self {
        Self { geometry, field, settings: settings_hash(def), capacity: capacity_list(&def.capacity) }
    }

    /// Refuses a world with other assets or settings, and grows one that is too small.
    pub(crate) fn needs(&self, ours: &Self) -> Result<Option<Capacity>, Error> {
        let parts = [
            (self.geometry == ours.geometry, "level or set of shapes"),
            (self.field == ours.field, "visibility field"),
            (self.settings == ours.settings, "`WorldDef` (capacity aside)"),
        ];
        if let Some(&(_, what)) = parts.iter().find(|(same, _)| !same) {
            return Err(Error::OtherWorld { what });
        }
        let needed = core::array::from_fn(|index| self.capacity[index].max(ours.capacity[index]));
        Ok((needed != ours.capacity).then(|| capacity_from(needed)))
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        [self.geometry, self.field, self.settings].into_iter().for_each(|hash| writer.u64(hash));
        writer.list(&self.capacity, |writer, &count| writer.u32(count));
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let geometry = reader.u64()?;
        let field = reader.u64()?;
        let settings = reader.u64()?;
        let capacity = reader.list(Reader::u32)?.try_into().map_err(|_| reader.damaged())?;
        Ok(Self { geometry, field, settings, capacity })
    }
}

/// The order is part of the saved formats.
fn capacity_list(capacity: &Capacity) -> [u32; CAPACITIES] {
    [
        capacity.agents,
        capacity.body_rows(),
        capacity.perceiver_rows(),
        capacity.target_rows(),
        capacity.waypoint_slots(),
        capacity.sight_definitions,
        capacity.departure_events,
        capacity.looks_per_frame,
        capacity.obstacles,
        capacity.cover_points,
    ]
}

fn capacity_from(list: [u32; CAPACITIES]) -> Capacity {
    let [
        agents,
        bodies,
        perceivers,
        targets,
        waypoints,
        sight_definitions,
        departure_events,
        looks_per_frame,
        obstacles,
        cover_points,
    ] = list;
    Capacity {
        agents,
        bodies: Some(bodies),
        perceivers: Some(perceivers),
        targets: Some(targets),
        waypoints: Some(waypoints),
        sight_definitions,
        departure_events,
        looks_per_frame,
        obstacles,
        cover_points,
    }
}

struct Fingerprint(u64);

impl Fingerprint {
    fn add<T: NoUninit, const N: usize>(&mut self, values: [T; N]) {
        self.0 = xxh3_64_with_seed(bytemuck::cast_slice(&values), self.0);
    }
}

/// Saved snapshots hold this hash, so a setting added in a later release may join it only when it
/// is not at its default. The patterns name every field so that none is forgotten.
fn settings_hash(def: &WorldDef) -> u64 {
    let WorldDef { capacity: _, lod, movement, perception, blackboard } = def;
    let mut hash = Fingerprint(0);
    add_lod(&mut hash, lod);
    add_movement(&mut hash, movement);
    add_perception(&mut hash, perception);
    add_blackboard(&mut hash, blackboard);
    hash.0
}

fn add_lod(hash: &mut Fingerprint, lod: &LodDef) {
    let LodDef { ref tiers, hysteresis, exact_distance, listed_agents, max_viewers, tier_without_viewers } =
        *lod;
    for &LodTier { interval, distance, count, draw_interval: _ } in tiers {
        hash.add([interval, distance.to_bits(), count.unwrap_or(u32::MAX)]);
    }
    hash.add([hysteresis, exact_distance]);
    hash.add([listed_agents, max_viewers, tier_without_viewers.into()]);
}

fn add_movement(hash: &mut Fingerprint, movement: &MovementDef) {
    let MovementDef {
        limits: CharacterLimits { max_slope_degrees, step_height, gravity },
        collision,
        avoidance_range,
        avoidance_seconds,
        personal_space,
        parting_speed,
        waypoint_distance,
        stuck_seconds,
        kill_height,
        longest_step,
        cell_size,
        search_limit,
        dependencies_per_body,
    } = *movement;
    hash.add([max_slope_degrees, step_height, gravity, avoidance_range, avoidance_seconds, personal_space]);
    hash.add([parting_speed, waypoint_distance, stuck_seconds, kill_height, longest_step, cell_size]);
    hash.add([u32::from(collision == CollisionMode::Simple), search_limit, dependencies_per_body]);
}

fn add_perception(hash: &mut Fingerprint, perception: &PerceptionDef) {
    let PerceptionDef {
        // Only the starting value: the budget in force is state.
        budget: _,
        priority:
            SightPriority {
                age_frames,
                viewer_distance,
                seeing_priority_target,
                seeing_any_target,
                looks_per_frame,
            },
        tracked_targets,
        priority_targets,
        remembered_targets,
        cell_size,
        targets_per_cell,
        reports_per_frame,
        memory_events,
        queries_per_frame,
    } = *perception;
    hash.add([viewer_distance, cell_size]);
    hash.add([age_frames, seeing_priority_target.into(), seeing_any_target.into(), looks_per_frame]);
    hash.add([tracked_targets, priority_targets, remembered_targets, targets_per_cell]);
    hash.add([reports_per_frame, memory_events, queries_per_frame]);
}

fn add_blackboard(hash: &mut Fingerprint, blackboard: &BlackboardDef) {
    let BlackboardDef { memory_seconds, factions_per_threat, ref cover } = *blackboard;
    let CoverRules {
        max_age_frames,
        claimed_per_frame,
        nearby_per_frame,
        nearby_radius,
        threat_range,
        threat_eye_height,
        crouched_height,
        standing_height,
        layers,
        factions,
    } = *cover;
    hash.add([memory_seconds, nearby_radius, threat_range]);
    hash.add([threat_eye_height, crouched_height, standing_height]);
    hash.add([factions_per_threat, max_age_frames, claimed_per_frame, nearby_per_frame, layers]);
    hash.add([factions]);
}
