//! Definitions in the form that jobs use, stored once for all the agents that share them.

use alloc::format;

use bytemuck::{Pod, Zeroable, bytes_of};
use glam::Vec3;
use throng_kernels::sight::{Cone, View};
use throng_runtime::{Buffer, Layout, Store};

use super::def::StoredSight;
use super::records::AWARENESS_STEPS;
use super::{SightDef, TargetDef, TargetPoints};

/// The size of the agent's body, in metres, which the default eye and points follow.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stature {
    pub radius: f32,
    pub height: f32,
}

impl Stature {
    /// That of an agent with no body, too.
    pub const HUMAN: Self = Self { radius: 0.3, height: 1.8 };
    /// A greater radius can show on both sides of what hides the middle.
    const WIDE: f32 = 0.5;

    fn scale(self) -> f32 {
        self.height / Self::HUMAN.height
    }
}

/// A [`SightDef`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Eyes {
    /// Its range is the lose-sight range.
    pub cone: Cone,
    /// Metres from the feet to the eye.
    pub height: f32,
    /// [`Stature::HUMAN`] unless the eye follows it.
    pub stature: Stature,
    /// Steps of awareness a second, at most.
    pub gain: f32,
    /// Sine and cosine of half the vertical field of view.
    vertical: [f32; 2],
    pub def: StoredSight,
}

impl Eyes {
    pub fn new(def: &SightDef, stature: Stature) -> Self {
        let follows_body = def.eye_height == SightDef::EYE_OF_BODY;
        let half_vertical = (def.vertical_fov_degrees.unwrap_or(0.0) * 0.5).to_radians();
        Self {
            cone: Cone::new(def.lose_range.unwrap_or(def.range * 1.1), def.near_radius, def.fov_degrees),
            height: if follows_body { 1.6 * stature.scale() } else { def.eye_height },
            stature: if follows_body {
                Stature { height: stature.height, ..Stature::HUMAN }
            } else {
                Stature::HUMAN
            },
            gain: AWARENESS_STEPS / def.notice_seconds.max(1e-6),
            vertical: libm::sincosf(half_vertical).into(),
            def: StoredSight::new(def),
        }
    }

    /// [`View::elevations`] for a unit `facing`.
    #[inline]
    pub fn elevations(&self, facing: Vec3) -> [f32; 2] {
        if self.def.vertical_fov_degrees < 0.0 {
            return View::ALL_ELEVATIONS;
        }
        let [sine, cosine] = self.vertical;
        let level = libm::sqrtf(facing.x * facing.x + facing.z * facing.z);
        [-1.0, 1.0].map(|side: f32| {
            let edge = facing.y * cosine + side * level * sine;
            let past_the_pole = level * cosine - side * facing.y * sine <= 0.0;
            if past_the_pole { side * 2.0 } else { edge * edge.abs() }
        })
    }
}

/// A [`TargetDef`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outline {
    /// First, since the kernels read them from the pool.
    pub offsets: [Vec3; TargetPoints::MAX],
    pub points: u8,
    pub kind: u8,
    priority: u8,
    /// Whether a point lies off the vertical axis, so that facing matters.
    turns: u8,
    /// For points [of a body](TargetPoints::of_body): how many heights were given, those heights, and the body.
    given: u32,
    heights: [f32; 2],
    pub stature: Stature,
}

impl Outline {
    pub const WORDS: u32 = size_of::<Self>() as u32 / 4;

    pub fn new(def: &TargetDef, stature: Stature) -> Self {
        let TargetPoints { mut offsets, mut len, follows_body } = def.points;
        let mut outline =
            Self { kind: def.kind, priority: def.priority.into(), stature: Stature::HUMAN, ..Self::zeroed() };
        if follows_body {
            outline = Self { given: len as u32, heights: [offsets[0].y, offsets[1].y], stature, ..outline };
            offsets = offsets.map(|offset| offset * stature.scale());
            if stature.radius > Stature::WIDE {
                // Just inside the body, so that none is beyond a wall that it touches.
                let flanks =
                    [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|side| side * stature.radius * 0.95);
                offsets[len..][..4].copy_from_slice(&flanks.map(|flank| flank.with_y(stature.height / 2.0)));
                len += 4;
            }
        }
        let turns = offsets.iter().any(|offset| offset.x != 0.0 || offset.z != 0.0);
        Self { offsets, points: len as u8, turns: turns.into(), ..outline }
    }

    pub fn def(&self) -> TargetDef {
        let placed = TargetPoints { offsets: self.offsets, len: self.points.into(), follows_body: false };
        let points = TargetPoints::of_body(&self.heights[..self.given as usize]).unwrap_or(placed);
        TargetDef { points, kind: self.kind, priority: self.has_priority() }
    }

    #[inline]
    pub fn has_priority(&self) -> bool {
        self.priority != 0
    }

    #[inline]
    pub fn turns(&self) -> bool {
        self.turns != 0
    }
}

/// How many hashes of values a pool remembers. Missing one only stores a value twice.
const RECENT: usize = 256;
/// In `users`: the place is free, and the other bits are the next free place plus one.
const FREE: u32 = 1 << 31;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Index {
    /// Places from here on have never been used.
    used: u32,
    /// The most recently freed place plus one, or 0.
    free: u32,
    /// By hash, the place at which such a value was last stored.
    recent: [u32; RECENT],
}

/// Values with a count of their users.
#[derive(Clone, Copy)]
pub(super) struct Pool<T> {
    pub values: Buffer<T>,
    users: Buffer<u32>,
    index: Buffer<Index>,
}

impl<T: Pod> Pool<T> {
    pub fn declare(layout: &mut Layout, name: &str, capacity: u32) -> Self {
        Self {
            values: layout.state(name, capacity as usize),
            users: layout.state(format!("{name}.users"), capacity as usize),
            index: layout.state(format!("{name}.index"), 1),
        }
    }

    /// Whether [`share`](Self::share) would find no place for a new value.
    pub fn is_full(&self, store: &Store) -> bool {
        let index = &store.get(self.index)[0];
        index.free == 0 && index.used as usize == store.get(self.users).len()
    }

    /// Counts one more user of `value`, and returns its place. The pool must not be full.
    pub fn share(&self, store: &mut Store, value: &T) -> u32 {
        let hash = xxhash_rust::xxh3::xxh3_64(bytes_of(value)) as usize % RECENT;
        let Index { used, free, ref recent } = store.get(self.index)[0];
        let known = recent[hash] as usize;
        if (1..FREE).contains(&store.get(self.users)[known])
            && bytes_of(&store.get(self.values)[known]) == bytes_of(value)
        {
            store.get_mut(self.users)[known] += 1;
            return known as u32;
        }
        let place = free.checked_sub(1).unwrap_or(used);
        let next_free = core::mem::replace(&mut store.get_mut(self.users)[place as usize], 1) & !FREE;
        store.get_mut(self.values)[place as usize] = *value;
        let index = &mut store.get_mut(self.index)[0];
        index.used = used.max(place + 1);
        index.free = next_free;
        index.recent[hash] = place;
        place
    }

    /// Counts one more user of a value that has some.
    pub fn share_place(&self, store: &mut Store, place: u32) {
        store.get_mut(self.users)[place as usize] += 1;
    }

    /// The users of all values together.
    pub fn user_count(&self, store: &Store) -> usize {
        store.get(self.users).iter().filter(|&&users| users < FREE).map(|&users| users as usize).sum()
    }

    pub fn release(&self, store: &mut Store, place: u32) {
        let users = &mut store.get_mut(self.users)[place as usize];
        *users -= 1;
        if *users == 0 {
            let next_free = core::mem::replace(&mut store.get_mut(self.index)[0].free, place + 1);
            store.get_mut(self.users)[place as usize] = FREE | next_free;
        }
    }
}
