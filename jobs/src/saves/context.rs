//! What a world's future depends on outside its buffers.

use alloc::format;

use throng_runtime::Layout;
use throng_runtime::wire::{FormatError, Reader, Writer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::{Capacity, Error};
use crate::frame::WorldDef;
use crate::sight::SightBudget;

/// Raise it when a buffer's bytes change their meaning but not its name or size, or when a frame's results change.
const REVISION: u64 = 2;

/// What is fixed for a world's life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fingerprints {
    /// Of the built-in buffers. Where it agrees, their bytes can be copied. 0 for version 1.
    pub layout: u64,
    pub settings: u64,
}

impl Fingerprints {
    /// `built_in` holds none of the host's buffers.
    pub fn new(def: &WorldDef, built_in: &Layout) -> Self {
        let state = built_in.buffers().iter().filter(|info| info.role() != throng_runtime::Role::Scratch);
        let layout = state.fold(REVISION, |hash, info| {
            xxh3_64_with_seed(info.name().as_bytes(), hash ^ (info.element_size() as u64) << 32)
        });
        // The budget in force is state, and drawing affects no frame.
        let mut def = WorldDef { capacity: Capacity::default(), ..def.clone() };
        def.perception.budget = SightBudget::default();
        def.lod.tiers.iter_mut().for_each(|tier| tier.draw_interval = 1);
        Self { layout, settings: xxh3_64(format!("{def:?}").as_bytes()) }
    }
}

/// Hashes of the assets and the settings, and the capacity that the state needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Context {
    pub geometry: u64,
    pub field: u64,
    pub fingerprints: Fingerprints,
    /// In the order of [`capacity_list`].
    pub capacity: [u32; CAPACITIES],
}

const CAPACITIES: usize = 13;

/// The order is part of the saved formats: a new entry goes last.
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
        capacity.factions_per_threat,
        capacity.viewers,
        capacity.nav_polygons,
    ]
}

impl Context {
    pub fn new(geometry: u64, field: u64, fingerprints: Fingerprints, capacity: &Capacity) -> Self {
        Self { geometry, field, fingerprints, capacity: capacity_list(capacity) }
    }

    pub fn capacity(&self) -> Capacity {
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
            factions_per_threat,
            viewers,
            nav_polygons,
        ] = self.capacity;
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
            factions_per_threat,
            viewers,
            nav_polygons,
            workers: 0,
            ..Capacity::default()
        }
    }

    fn is_same_release(&self, other: &Self) -> bool {
        self.fingerprints.layout == other.fingerprints.layout
    }

    /// Refuses other assets. Settings count only within a release, since the next may change a default.
    pub fn check_matches(&self, other: &Self) -> Result<(), Error> {
        let same_settings = self.fingerprints == other.fingerprints || !self.is_same_release(other);
        let parts = [
            (self.geometry == other.geometry, "level, navigation mesh or set of shapes"),
            (self.field == other.field, "visibility field"),
            (same_settings, "`WorldDef` (capacity aside)"),
        ];
        parts.iter().find(|(same, _)| !same).map_or(Ok(()), |&(_, what)| Err(Error::OtherWorld { what }))
    }

    /// The format version in which it was read, or is new.
    pub fn version(&self) -> u32 {
        if self.fingerprints.layout == 0 { 1 } else { 2 }
    }

    pub fn write(&self, writer: &mut Writer) {
        [self.geometry, self.field, self.fingerprints.settings].into_iter().for_each(|hash| writer.u64(hash));
        // A missing entry reads as 0.
        let listed = self.capacity.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
        writer.list(&self.capacity[..listed], |writer, &count| writer.u32(count));
        if self.version() > 1 {
            writer.u64(self.fingerprints.layout);
        }
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let geometry = reader.u64()?;
        let field = reader.u64()?;
        let settings = reader.u64()?;
        let counts = reader.list(Reader::u32)?;
        let capacity = core::array::from_fn(|index| counts.get(index).copied().unwrap_or(0));
        let layout = if reader.version() > 1 { reader.u64()? } else { 0 };
        Ok(Self { geometry, field, fingerprints: Fingerprints { layout, settings }, capacity })
    }
}
