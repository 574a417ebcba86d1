//! What is stored about a body, split by who reads it, and a job's view of all bodies.

use core::mem::offset_of;

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use throng_kernels::crowd::Body;
use throng_kernels::ground::{BLOCK, GroundMoves};
use throng_kernels::lanes::prefetch;
use throng_runtime::JobContext;

use super::outliers::Class;
use super::paths::{Link, Pool};
use super::steer::INSTANT;
use super::{Movement, MovementDef};
use crate::controller::{CharacterState, MoveFlags};
use crate::inputs::StageJob;

/// What other bodies see. It has the layout of the kernels' [`Body`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Presence {
    pub(super) radius: f32,
    pub(super) height: f32,
    pub(super) groups: u16,
    pub(super) collides_with: u16,
    pub(super) claim: Claim,
    pub(super) velocity: Vec2,
    /// The unit direction in which it wants to go, or zero.
    pub(super) heading: Vec2,
}

const _: () = assert!(
    offset_of!(Presence, velocity) == offset_of!(Body, velocity)
        && size_of::<Presence>() == size_of::<Body>()
);

/// How much a body needs others to make room, from 0 to 1 in 128ths, under a bit for whether it is on their heads.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Pressure(u8);

impl Pressure {
    pub(super) const FROM_ABOVE: Self = Self(255);

    #[inline]
    pub(super) fn new(pressure: f32) -> Self {
        // Adding 2^16 leaves the 128ths in the low bits.
        Self(((pressure + 65_536.0).to_bits() as u8).min(127))
    }

    #[inline]
    pub(super) fn get(self) -> f32 {
        f32::from(self.0 & 127) * (1.0 / 128.0)
    }
}

/// A body's seniority, which is unique and arbitrary, above its [`Pressure`]. The higher has right of way when
/// nothing else decides.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Claim(u32);

impl Claim {
    /// A one-to-one mix of 24 bits, so that neighbouring slots get unrelated seniorities.
    pub(super) fn of_slot(slot: u32) -> Self {
        let mixed = slot.wrapping_add(1).wrapping_mul(0x9e37_79b1) & 0xff_ffff;
        let mixed = (mixed ^ mixed >> 12).wrapping_mul(0x85eb_ca6b) & 0xff_ffff;
        Self((mixed ^ mixed >> 11) << 8)
    }

    /// Its seniority, from 0 to 1.
    #[inline]
    pub(super) fn rank(self) -> f32 {
        (self.0 >> 8) as f32 * (1.0 / 16_777_216.0)
    }

    #[inline]
    pub(super) fn presses_from_above(self) -> bool {
        self.0 & 128 != 0
    }

    #[inline]
    pub(super) fn set_pressure(&mut self, pressure: Pressure) {
        self.0 = self.0 & !255 | u32::from(pressure.0);
    }
}

/// The top half of an `f32`: up to 0.8% nearer to zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct ShortFloat(u16);

impl ShortFloat {
    #[inline]
    pub(super) fn new(value: f32) -> Self {
        Self((value.to_bits() >> 16) as u16)
    }

    #[inline]
    pub(super) fn get(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }
}

impl Presence {
    #[inline]
    pub(super) fn collides(&self, other: &Self) -> bool {
        self.groups & other.collides_with != 0 && other.groups & self.collides_with != 0
    }
}

/// What the host has told a body to do. Saves hold these numbers.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Order(pub u8);

impl Order {
    pub(super) const STAND: Self = Self(0);
    /// `target` is the next waypoint.
    pub(super) const PATH: Self = Self(1);
    /// `target` is a velocity.
    pub(super) const VELOCITY: Self = Self(2);
    /// `target` is where the host would like the feet to be.
    pub(super) const PROPOSAL: Self = Self(3);
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(super) struct Flags: u32 {
        const HOST_MOVED = 1;
        const MAKES_WAY = 1 << 1;
        const STUCK = 1 << 2;
        const OVERLAPPING = 1 << 3;
        const SQUEEZED = 1 << 4;
        const FALLEN = 1 << 5;
        /// Its last step was sent back.
        const SENT_BACK = 1 << 6;
        /// By a body above or below it. Its next step keeps its height, and slides off.
        const PERCHED = 1 << 7;
        /// It is walking back to `leg_start`, to try again from there.
        const RETURNING = 1 << 8;
        /// Its paths come from the routes stage.
        const ROUTED = 1 << 9;
        /// This one does not end at the goal: more is to come, or no way leads further.
        const OPEN_END = 1 << 10;
        const FALLS_SHORT = 1 << 11;
        /// The routes stage moves it along a link.
        const ON_LINK = 1 << 12;
        /// It has arrived behind others, and none of them is in front of it any more.
        const ROOM_AHEAD = 1 << 13;
        const ROUTE = Self::ROUTED.bits() | Self::ROOM_AHEAD.bits() | Self::OPEN_END.bits() | Self::FALLS_SHORT.bits() | Self::ON_LINK.bits();
        /// It has not moved since it got its path.
        const NEW_PATH = 1 << 16;
        /// It may still be going away from its new waypoint, which is no failure to walk.
        const TURNING = 1 << 17;
        /// An impulse has not worn off.
        const KNOCKED = 1 << 18;
        /// It waits above or below the end of its path.
        const UNREACHABLE = 1 << 19;
        /// It has left its place to make way.
        const ASIDE = 1 << 20;
        /// It is going round a gathering, to find a place further in.
        const CIRCLING = 1 << 22;
        /// It is in the grid of piles.
        const PILED = 1 << 23;
        /// Its path came from a save that holds no heights.
        const ANY_FLOOR = 1 << 21;
        /// The last waypoint's height was not that of its floor.
        const LOOSE_HEIGHTS = 1 << 24;
        /// `thought_at` holds for this leg.
        const THOUGHT = 1 << 25;
        /// It has thought there again, and is still held up.
        const THOUGHT_TWICE = 1 << 26;
        /// When it was last held up, another body was near enough to be the cause.
        const CROWDED = 1 << 27;
        /// Its leg starts from a place of its own choosing, so it is no order to go over a drop.
        const ON_DETOUR = 1 << 28;
        /// Where it stands in finding its way back.
        const RECOVERY = Self::RETURNING.bits() | Self::ON_DETOUR.bits() | Self::THOUGHT.bits();
        /// Those that call for nothing in an ordinary step.
        const LASTING = Self::ROUTE.bits() | Self::MAKES_WAY.bits() | Self::ANY_FLOOR.bits() | Self::LOOSE_HEIGHTS.bits() | Self::THOUGHT.bits() | Self::THOUGHT_TWICE.bits() | Self::CROWDED.bits() | Self::ON_DETOUR.bits();
    }
}

impl Flags {
    /// Sets or clears a flag, and returns whether that newly set it.
    #[inline]
    pub(super) fn update(&mut self, flag: Self, on: bool) -> bool {
        let was = self.contains(flag);
        self.set(flag, on);
        on && !was
    }
}

/// What only the body's own steps read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Walker {
    pub(super) target: Vec3,
    pub(super) speed: f32,
    /// The last waypoint passed, or where the path was given, or the place by which it goes back to its path.
    pub(super) leg_start: Vec2,
    /// The height of its feet there.
    pub(super) leg_height: f32,
    /// Those of the waypoint at `target`.
    pub(super) room: f32,
    pub(super) rest: f32,
    /// The velocity that its orders alone would have given it.
    pub(super) drive: Vec2,
    /// The velocity that it last chose. A wall may have taken some of it.
    pub(super) motion: Vec2,
    /// What orders that have been replaced since its last move have earned it.
    pub(super) earned: Vec2,
    /// Metres of its moves that were too small for its coordinates.
    pub(super) remainder: Vec2,
    /// From its place to where making way has taken it. In a pile, its drift.
    pub(super) aside: Vec2,
    /// Seconds for which a walker has been slowed, less credit since; or for which an idle body has been left alone.
    pub(super) waited: f32,
    /// Metres of its path that were left where it had to go back.
    pub(super) missed_at: f32,
    /// Where it last looked for a way back to its path.
    pub(super) thought_at: Vec2,
    /// Seconds for which it has gone round those who have gathered at its goal.
    pub(super) circled: f32,
    /// Seconds on the heads of others.
    pub(super) perched: f32,
    /// 0 for the natural one.
    pub(super) acceleration: f32,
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
    /// How often it has tried to get back to its leg, or to its place.
    pub(super) retries: u8,
    /// Seconds in which its order would take it half way to a body that is ahead of it or behind.
    pub(super) leeway: ShortFloat,
    /// The normal of a wall that it has just met, in 32767ths.
    pub(super) wall: [i16; 2],
}

impl Walker {
    /// Whether it is in none of the states that a step can end, and has met no wall.
    #[inline]
    pub(super) fn is_untroubled(&self) -> bool {
        let troubles = Flags::OVERLAPPING | Flags::SQUEEZED | Flags::SENT_BACK | Flags::PERCHED;
        !self.flags.intersects(troubles) & (self.wall == [0; 2])
    }

    /// Whether it is in no state that a move may have to keep account of.
    #[inline]
    pub(super) fn is_at_ease(&self) -> bool {
        self.flags.difference(Flags::LASTING).is_empty()
            & (self.waited + self.stall + self.perched == 0.0)
            & (self.retries == 0)
            & (self.wall == [0; 2])
    }

    #[inline]
    pub(super) fn wall_normal(&self) -> Vec2 {
        self.wall.map(|part| f32::from(part) * (1.0 / 32767.0)).into()
    }

    /// The part of the `seconds` since its last move that this one covers. The time before an impulse has been settled.
    #[inline]
    pub(super) fn step_seconds(&self, seconds: f32, dt: f32) -> f32 {
        if self.flags.contains(Flags::KNOCKED) { seconds.min(dt.max(INSTANT)) } else { seconds }
    }

    /// Whether it has nowhere to go.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.order == Order::STAND || self.flags.contains(Flags::UNREACHABLE)
    }

    /// Whether the level and other bodies move it.
    #[inline]
    pub(super) fn is_simulated(&self) -> bool {
        !self.flags.intersects(Flags::HOST_MOVED | Flags::FALLEN | Flags::ON_LINK)
    }
}

/// What is read of every body in every frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Clock {
    /// Since its last move.
    pub(super) seconds: f32,
    pub(super) frames: u16,
    /// It moves after this many seconds even if its turn has not come.
    pub(super) patience: ShortFloat,
}

/// One move on its way from steering to the commit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Step {
    /// Where the feet would end.
    pub(super) end: Vec3,
    /// The velocity that its order asks for.
    pub(super) wanted: Vec2,
    pub(super) character: CharacterState,
    pub(super) wall: [i16; 2],
    /// Steering has listed all that a step of up to this many metres can meet. Negative if it has listed none.
    pub(super) listed_for: ShortFloat,
    pub(super) pressure: Pressure,
    pub(super) contacts: Contacts,
}

bitflags! {
    /// What steering and the sweep have met in one step.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(transparent)]
    pub(super) struct Contacts: u8 {
        /// The level does not move it.
        const UNSWEPT = 1;
        const WALLED = MoveFlags::BLOCKED.bits() as u8;
        /// An obstacle forced the step, so it stands whatever it hits.
        const PUSHED = MoveFlags::PUSHED.bits() as u8;
        const SQUEEZED = MoveFlags::SQUEEZED.bits() as u8;
        /// It belongs in a pile.
        const PILED = 1 << 4;
        /// Others stand between it and the end of its path, and stay there.
        const GATHERED = 1 << 5;
        /// It started inside another body,
        const OVERLAP = 1 << 6;
        /// and by more than rounding explains.
        const NOTICEABLE_OVERLAP = 1 << 7;
    }
}

impl Contacts {
    /// From the deepest overlap, in metres.
    #[inline]
    pub(super) fn of_overlap(depth: f32) -> Self {
        let mut contacts = Self::empty();
        contacts.set(Self::OVERLAP, depth > 0.0);
        contacts.set(Self::NOTICEABLE_OVERLAP, depth > 0.001);
        contacts
    }

    #[inline]
    pub(super) fn add_sweep(&mut self, flags: MoveFlags) {
        *self |= Self::from_bits_retain(flags.bits() as u8) & (Self::WALLED | Self::PUSHED | Self::SQUEEZED);
    }
}

/// State that belongs to no one body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shared {
    pub(super) kill_height: f32,
    /// At least the radius of every body but the giants.
    pub(super) largest_radius: f32,
    /// How many have exactly that radius. At 0, the next frame finds the new largest.
    pub(super) largest_count: u32,
    pub(super) pool: Pool,
}

impl Shared {
    pub(super) fn add_radius(&mut self, radius: f32, def: &MovementDef) {
        if Class::of_radius(radius, def) == Class::GIANT {
            return;
        }
        if radius > self.largest_radius {
            self.largest_radius = radius;
            self.largest_count = 0;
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
    pub(super) fn read_by(job: StageJob, Movement { agents, .. }: &Movement) -> StageJob {
        job.reads(agents.bodies.agent_row).reads(agents.x).reads(agents.y).reads(agents.z)
    }

    #[inline(always)]
    pub(super) fn new(job: &'a JobContext<'_>, Movement { agents, .. }: &Movement) -> Self {
        let axes = [job.read(agents.x), job.read(agents.y), job.read(agents.z)];
        Self { agent_rows: job.read(agents.bodies.agent_row), axes }.with_one_length()
    }

    /// The same, in a form that shows the compiler that one bounds check serves all three axes.
    #[inline(always)]
    pub(super) fn with_one_length(self) -> Self {
        let [x, y, z] = self.axes;
        Self { axes: [x, &y[..x.len()], &z[..x.len()]], ..self }
    }

    /// Starts to fetch the feet. A body usually has the row of its agent.
    #[inline]
    pub(super) fn prefetch(&self, row: usize) {
        prefetch(&self.agent_rows[row]);
        self.axes.iter().filter_map(|axis| axis.get(row)).for_each(prefetch);
    }

    #[inline]
    pub(super) fn feet(&self, row: usize) -> Vec3 {
        let row = self.agent_rows[row] as usize;
        Vec3::new(self.axes[0][row], self.axes[1][row], self.axes[2][row])
    }
}

/// Where the move with this turn starts.
#[inline(always)]
pub(super) fn start_of(moves: &[GroundMoves], turn: usize) -> Vec3 {
    moves[turn / BLOCK].feet.each_ref().map(|axis| axis[turn % BLOCK]).into()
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
