//! Perceivers, targets and what they know, in version 1.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Buffers, at, rows_of};
use crate::base::{AgentId, Columns, Error, Faction, SavedClock};
use crate::sight::SightDef;
use crate::sight::saved::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Eyes {
    range: f32,
    near_radius: f32,
    _derived: [f32; 3],
    eye_height: f32,
    kinds: u32,
    layers: u32,
    memory_seconds: f32,
    notice_seconds: f32,
    calm_seconds: f32,
    hearing: f32,
    _vertical: [f32; 2],
    /// -1 for none, as is the vertical field of view.
    lose_range: f32,
    fov_degrees: f32,
    vertical_fov_degrees: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Outline {
    points: u8,
    kind: u8,
    priority: u8,
    _turns: u8,
    offsets: [Vec3; 6],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Perceiver {
    eyes: u32,
    looked_frame: u32,
    looked_tick: u32,
    _guesses: [u8; 3],
    /// 1 once it has looked, and 2 if it is boosted.
    flags: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Watch {
    target: AgentId,
    /// Only while it is seen.
    position: Vec3,
    velocity: u32,
    awareness: u16,
    visible: u8,
    points: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Memory {
    target: AgentId,
    position: Vec3,
    velocity: u32,
    tick: u32,
    awareness: u16,
    source: u8,
    priority: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Report {
    source: AgentId,
    victim: AgentId,
    position: Vec3,
    radius: f32,
    kinds: u16,
    faction: Faction,
    priority: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Query {
    from: Vec3,
    level_layers: u32,
    to: Vec3,
    obstacle_layers: u32,
    ignore: [u64; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Loss {
    observer: AgentId,
    target: AgentId,
    _kind: u32,
}

/// Three signed 9-bit parts, under a shared power of two.
fn velocity(bits: u32) -> Vec3 {
    let step = f32::from_bits(((bits >> 27) + 108) << 23);
    [23, 14, 5].map(|shift| ((bits << shift) as i32 >> 23) as f32 * step).into()
}

fn awareness(steps: u16) -> f32 {
    f32::from(steps) * (1.0 / 65535.0)
}

pub(super) fn migrate(old: &Buffers<'_>, clock: SavedClock, columns: &mut Columns) -> Result<(), Error> {
    let [frames, rays_per_frame]: [u32; 2] = old.one("sight.budget")?;
    let history: Vec<u64> = old.get::<[u64; 1029]>("sight.history")?.concat();
    columns.push(SavedSight {
        max_age_frames: (frames > 0).then_some(frames),
        rays_per_frame,
        pairs_checked: at(&history, 0)?,
        rays: at(&history, 1)?,
        longest_standing_frames: at(&history, 2)?,
        ..Default::default()
    });
    columns.extend((0..).zip(&history[3..]).map(|(frames, &results)| SavedAges { frames, results }));
    let wants = old.get("sight.wants")?.into_iter().zip(0..64);
    columns.extend(wants.map(|(targets, faction)| SavedWants { faction: Faction(faction), targets }));

    let outlines: Vec<Outline> = old.get("sight.outlines")?;
    for (agent, place) in old.owners("targets")?.into_iter().zip(old.get::<u32>("targets.outline")?) {
        let outline = at(&outlines, place as usize)?;
        columns.push(SavedTarget {
            agent,
            kind: outline.kind,
            priority: outline.priority != 0,
            ..Default::default()
        });
        columns.extend(
            outline.offsets.iter().take(outline.points.into()).map(|&offset| SavedPoint { agent, offset }),
        );
    }
    perceivers(old, clock, columns)?;

    for Report { source, victim, position, radius, kinds, faction, priority } in old.list("sight.reports")? {
        columns.push(SavedReport {
            source,
            victim,
            position,
            radius,
            source_kinds: kinds,
            source_faction: faction,
            source_priority: priority != 0,
        });
    }
    for Query { from, level_layers, to, obstacle_layers, ignore } in old.list("sight.queries")? {
        let [first_ignored, second_ignored] = ignore;
        columns.push(SavedQuery { from, to, level_layers, obstacle_layers, first_ignored, second_ignored });
    }
    let losses = old.list("sight.departures")?.into_iter();
    columns.extend(losses.map(|Loss { observer, target, .. }| SavedLoss {
        observer,
        target,
        displaced: false,
    }));
    Ok(())
}

fn perceivers(old: &Buffers<'_>, clock: SavedClock, columns: &mut Columns) -> Result<(), Error> {
    let seconds_since =
        |tick: u32| f64::from(((clock.time * 4096.0) as u64 as u32).wrapping_sub(tick)) / 4096.0;
    let observers = old.owners("perceivers")?;
    let definitions: Vec<Eyes> = old.get("sight.eyes")?;
    for (&agent, perceiver) in observers.iter().zip(old.get::<Perceiver>("perceivers.state")?) {
        let saved = SavedPerceiver {
            agent,
            boosted: perceiver.flags & 2 != 0,
            has_looked: perceiver.flags & 1 != 0,
            frames_since_look: (clock.frame as u32).wrapping_sub(perceiver.looked_frame),
            seconds_since_look: seconds_since(perceiver.looked_tick),
            ..Default::default()
        };
        columns.push((saved, at(&definitions, perceiver.eyes as usize)?.def()));
    }
    let watches: Vec<Watch> = old.get("perceivers.watches")?;
    for (&observer, watches) in observers.iter().zip(rows_of(&watches, observers.len())) {
        columns.extend(watches.iter().filter(|watch| watch.target != AgentId::NONE).map(|watch| {
            SavedSighting {
                observer,
                target: watch.target,
                points: watch.points,
                visible_points: watch.visible,
                position: if watch.visible > 0 { watch.position } else { Vec3::ZERO },
                velocity: velocity(watch.velocity),
                awareness: awareness(watch.awareness),
            }
        }));
    }
    let memories: Vec<Memory> = old.get("perceivers.memories")?;
    for (&observer, memories) in observers.iter().zip(rows_of(&memories, observers.len())) {
        columns.extend(memories.iter().filter(|memory| memory.target != AgentId::NONE).map(|memory| {
            SavedMemory {
                observer,
                target: memory.target,
                position: memory.position,
                velocity: velocity(memory.velocity),
                age_seconds: seconds_since(memory.tick),
                awareness: awareness(memory.awareness),
                source: memory.source,
                priority: memory.priority != 0,
            }
        }));
    }
    Ok(())
}

impl Eyes {
    fn def(self) -> SightDef {
        let given = |value: f32| (value != -1.0).then_some(value);
        SightDef {
            range: self.range,
            lose_range: given(self.lose_range),
            fov_degrees: self.fov_degrees,
            vertical_fov_degrees: given(self.vertical_fov_degrees),
            near_radius: self.near_radius,
            eye_height: self.eye_height,
            kinds: self.kinds as u16,
            layers: self.layers,
            memory_seconds: self.memory_seconds,
            notice_seconds: self.notice_seconds,
            calm_seconds: self.calm_seconds,
            hearing: self.hearing,
        }
    }
}
