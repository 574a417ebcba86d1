//! What is stored about a body, split by who reads it, and a job's view of all bodies.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use throng_runtime::JobContext;

use super::paths::{Link, Pool};
use crate::JobDef;
use crate::controller::{CharacterState, MoveFlags};
use crate::stages::Buffers;

/// What other bodies see.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Presence {
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) groups: u16,
    pub(super) collides_with: u16,
    pub(super) velocity: Vec2,
    /// The unit direction in which it wants to go, or zero.
    pub(super) heading: Vec2,
    /// How much it needs others to make room, from 0 to 1.
    pub(super) pressure: f32,
    /// Unique and arbitrary. The higher has right of way when nothing else decides.
    pub(super) seniority: u32,
}

impl Presence {
    #[inline]
    pub(super) fn collides(&self, other: &Self) -> bool {
        (self.groups & other.collides_with != 0) & (other.groups & self.collides_with != 0)
    }
}

/// What the host has told a body to do.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Order(u8);

impl Order {
    pub(super) const STAND: Self = Self(0);
    /// `target` is the next waypoint.
    pub(super) const PATH: Self = Self(1);
    /// `target` is a velocity.
    pub(super) const VELOCITY: Self = Self(2);
    /// `target` is where the host would like the feet to be.
    pub(super) const PROPOSAL: Self = Self(3);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Flags(u16);

impl Flags {
    pub(super) const HOST_MOVED: Self = Self(1);
    pub(super) const MAKES_WAY: Self = Self(1 << 1);
    pub(super) const STUCK: Self = Self(1 << 2);
    pub(super) const OVERLAPPING: Self = Self(1 << 3);
    pub(super) const SQUEEZED: Self = Self(1 << 4);
    pub(super) const FALLEN: Self = Self(1 << 5);
    /// Its last step was sent back.
    pub(super) const SENT_BACK: Self = Self(1 << 6);
    /// By a body above or below it. Its next step keeps its height, and slides off.
    pub(super) const PERCHED: Self = Self(1 << 7);
    /// It is walking back to the start of its leg, to try again.
    pub(super) const RETURNING: Self = Self(1 << 8);

    #[inline]
    pub(super) fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// Sets or clears a flag, and returns whether that newly set it.
    #[inline]
    pub(super) fn set(&mut self, flag: Self, on: bool) -> bool {
        let was = self.has(flag);
        self.0 = if on { self.0 | flag.0 } else { self.0 & !flag.0 };
        on && !was
    }
}

/// What only the body's own steps read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Walker {
    pub(super) target: Vec3,
    pub(super) speed: f32,
    /// The last waypoint passed, or where the path was given.
    pub(super) leg_start: Vec2,
    /// The path's first waypoint, and the one after `target`.
    pub(super) path: Link,
    pub(super) following: Link,
    /// Seconds still to be walked because a step ended at a waypoint. Negative for time before the order came.
    pub(super) owed: f32,
    /// Seconds of getting nowhere, less credit for progress since.
    pub(super) stall: f32,
    /// How far it looks for neighbours, in metres.
    pub(super) look_range: f32,
    pub(super) turn_degrees_per_second: f32,
    pub(super) layers: u32,
    pub(super) flags: Flags,
    pub(super) order: Order,
    /// How often it has gone back to `leg_start`.
    pub(super) retries: u8,
    /// The normal of a wall that it has just met, in 32767ths.
    pub(super) wall: [i16; 2],
}

impl Walker {
    /// Whether the level and other bodies move it.
    #[inline]
    pub(super) fn is_simulated(&self) -> bool {
        !self.flags.has(Flags::HOST_MOVED) && !self.flags.has(Flags::FALLEN)
    }
}

/// What is read of every body in every frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Clock {
    /// Since its last move.
    pub(super) seconds: f32,
    pub(super) frames: u32,
    /// It moves after this many seconds even if its turn has not come.
    pub(super) patience: f32,
}

/// One move on its way from steering to the commit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Step {
    /// Where the feet would end. Steering leaves the wanted displacement here.
    pub(super) end: Vec3,
    /// No other body that it collides with starts nearer than this.
    pub(super) clear: f32,
    /// The velocity that its order asks for.
    pub(super) wanted: Vec2,
    pub(super) pressure: f32,
    /// Its deepest overlap at the start, in metres.
    pub(super) overlap: f32,
    pub(super) character: CharacterState,
    pub(super) outcome: MoveFlags,
    pub(super) wall: [i16; 2],
}

/// State that belongs to no one body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shared {
    pub(super) kill_height: f32,
    /// At least the radius of every body.
    pub(super) largest_radius: f32,
    /// How many have exactly that radius. At 0, the next frame finds the new largest.
    pub(super) largest_count: u32,
    pub(super) pool: Pool,
}

impl Shared {
    pub(super) fn add_radius(&mut self, radius: f32) {
        if radius > self.largest_radius {
            (self.largest_radius, self.largest_count) = (radius, 0);
        }
        self.largest_count += u32::from(radius == self.largest_radius);
    }

    pub(super) fn remove_radius(&mut self, radius: f32) {
        self.largest_count -= u32::from(radius == self.largest_radius);
    }
}

/// Where each body's feet were when the frame started.
#[derive(Clone, Copy)]
pub(super) struct Starts<'a> {
    pub(super) agent_rows: &'a [u32],
    axes: [&'a [f32]; 3],
}

impl<'a> Starts<'a> {
    pub(super) fn read_by(job: JobDef, Buffers { agents, .. }: &Buffers) -> JobDef {
        job.reads(agents.bodies.agent_row).reads(agents.x).reads(agents.y).reads(agents.z)
    }

    pub(super) fn new(job: &'a JobContext<'_>, Buffers { agents, .. }: &Buffers) -> Self {
        let axes = [agents.x, agents.y, agents.z].map(|axis| job.read(axis));
        Self { agent_rows: job.read(agents.bodies.agent_row), axes }
    }

    #[inline]
    pub(super) fn feet(&self, row: usize) -> Vec3 {
        let row = self.agent_rows[row] as usize;
        Vec3::new(self.axes[0][row], self.axes[1][row], self.axes[2][row])
    }

    #[inline]
    pub(super) fn height(&self, row: usize) -> f32 {
        self.axes[1][self.agent_rows[row] as usize]
    }
}

/// A vector's x and z.
#[inline]
pub(super) fn level(vector: Vec3) -> Vec2 {
    Vec2::new(vector.x, vector.z)
}

/// The same bits on every CPU, whatever features glam is built with.
#[inline]
pub(super) fn length(vector: Vec2) -> f32 {
    libm::sqrtf(vector.length_squared())
}
