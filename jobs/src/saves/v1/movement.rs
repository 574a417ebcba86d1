//! Bodies and paths in version 1.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{Buffers, at};
use crate::base::{Columns, Error};
use crate::controller::FootingParts;
use crate::movement::BodyDef;
use crate::movement::save::{BodyRow, SavedBody, SavedMovement, SavedWaypoint};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Presence {
    radius: f32,
    height: f32,
    groups: u16,
    collides_with: u16,
    _seen_by_others: [u32; 5],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Walker {
    /// The next waypoint, a velocity or a proposal.
    target: Vec3,
    speed: f32,
    leg_start: Vec2,
    _path: u32,
    /// The place, plus one, of the waypoint after the next.
    following: u32,
    owed: f32,
    stall: f32,
    _look_range: f32,
    turn_degrees_per_second: f32,
    layers: u32,
    /// From bit 0: host-moved, makes way, stuck, overlapping, squeezed, fallen.
    flags: u16,
    order: u8,
    _retries: u8,
    _wall: [i16; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Clock {
    seconds: f32,
    frames: u16,
    _patience: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Character {
    slope: Vec2,
    floor_offset: f32,
    /// The fall speed's bits. In place of the lowest two: 1 if it climbs, and 2 in the air.
    fall: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Waypoint {
    at: Vec2,
    next: u32,
}

const ON_A_PATH: u8 = 1;

pub(super) fn migrate(old: &Buffers<'_>, columns: &mut Columns) -> Result<(), Error> {
    let [kill_height, ..]: [f32; 6] = old.one("movement.shared")?;
    columns.push(SavedMovement { kill_height, kill_height_shift: old.one::<Vec3>("level.offset")?.y });
    let presences = old.get("bodies.presence")?;
    let walkers: Vec<Walker> = old.get("bodies.walker")?;
    let clocks: Vec<Clock> = old.get("bodies.clock")?;
    let characters = old.get("bodies.character")?;
    let trails = old.get("bodies.trail")?;
    let waypoints: Vec<Waypoint> = old.get("movement.waypoints")?;
    for (row, agent) in old.owners("bodies")?.into_iter().enumerate() {
        let Presence { radius, height, groups, collides_with, .. } = at(&presences, row)?;
        let Character { slope, floor_offset, fall } = at(&characters, row)?;
        let [x, y, z, trail_lag, trail_span]: [f32; 5] = at(&trails, row)?;
        let walker = at(&walkers, row)?;
        let clock = at(&clocks, row)?;
        let [host_moved, makes_way, stuck, overlapping, squeezed, fallen] =
            core::array::from_fn(|bit| walker.flags >> bit & 1 == 1);
        let body = SavedBody {
            agent,
            order: walker.order,
            wanted: walker.target,
            leg_start: walker.leg_start,
            owed_seconds: walker.owed,
            stalled_seconds: walker.stall,
            seconds_since_move: clock.seconds,
            frames_since_move: clock.frames,
            stuck,
            overlapping,
            squeezed,
            fallen,
            trail_offset: Vec3::new(x, y, z),
            trail_lag,
            trail_span,
            ..SavedBody::default()
        };
        let Walker { speed, turn_degrees_per_second, layers, .. } = walker;
        let def = BodyDef {
            radius,
            height,
            speed,
            acceleration: None,
            turn_degrees_per_second,
            groups,
            collides_with,
            layers,
            host_moved,
            makes_way,
        };
        let footing = FootingParts {
            slope,
            floor_offset,
            fall_speed: f32::from_bits(fall & !3),
            climbing: fall & 3 == 1,
            airborne: fall & 3 == 2,
        };
        columns.push::<BodyRow>(((body, def), footing));
        if walker.order == ON_A_PATH {
            let first = Waypoint { at: Vec2::new(walker.target.x, walker.target.z), next: walker.following };
            let path = core::iter::successors(Some(&first), |point| {
                waypoints.get(point.next.checked_sub(1)? as usize)
            });
            columns.extend(path.take(waypoints.len()).map(|point| SavedWaypoint {
                agent,
                x: point.at.x,
                y: None,
                z: point.at.y,
            }));
        }
    }
    Ok(())
}
