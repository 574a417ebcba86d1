//! A body's way along a jump, a drop or a ladder.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3Swizzles};

use crate::nav::{LinkKind, NavLink, distance};

/// Metres a second squared, for the time that a jump or a drop takes.
const GRAVITY: f32 = 9.8;
/// A jump rises above its higher end by this share of its span.
const JUMP_RISE: f32 = 0.25;
pub(super) const KINDS: [LinkKind; 3] = [LinkKind::Jump, LinkKind::Drop, LinkKind::Ladder];

/// A link that a body is on, for the host to animate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkState {
    /// As in its [`NavLink`].
    pub kind: LinkKind,
    /// As in its [`NavLink`].
    pub user_data: u64,
    /// Where the body set out.
    pub from: Vec3,
    /// Where it will land.
    pub to: Vec3,
    /// Seconds since it set out.
    pub elapsed: f32,
    /// Seconds that the whole takes.
    pub seconds: f32,
}

/// The link at the end of a path, or the one that the body is on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Crossing {
    pub from: Vec3,
    pub to: Vec3,
    /// An index of [`KINDS`].
    pub kind: u32,
    pub user_data: [u32; 2],
    pub elapsed: f32,
    pub seconds: f32,
}

impl Crossing {
    pub fn new(link: &NavLink, from: Vec3, to: Vec3) -> Self {
        Self { from, to, kind: link.kind as u32, user_data: bytemuck::cast(link.user_data), ..Self::zeroed() }
    }

    fn kind(&self) -> LinkKind {
        KINDS[self.kind as usize % KINDS.len()]
    }

    pub fn state(&self) -> LinkState {
        let Self { from, to, elapsed, seconds, .. } = *self;
        LinkState { kind: self.kind(), user_data: bytemuck::cast(self.user_data), from, to, elapsed, seconds }
    }

    /// The two parts of the way: metres across and then down for a drop or a ladder, and seconds up and then down for a jump.
    fn parts(&self) -> [f32; 2] {
        let span = distance(self.from.xz(), self.to.xz());
        let rise = self.to.y - self.from.y;
        match self.kind() {
            LinkKind::Jump => {
                let top = rise.max(0.0) + JUMP_RISE * span;
                [top, top - rise].map(|height| libm::sqrtf(2.0 * height / GRAVITY))
            }
            _ => [span, rise.abs()],
        }
    }

    /// Sets out from `feet`, for a body that walks and climbs at `speed`.
    pub fn start(&mut self, feet: Vec3, speed: f32) {
        self.from = feet;
        self.elapsed = 0.0;
        let [first, second] = self.parts();
        let speed = speed.max(0.1);
        self.seconds = match self.kind() {
            LinkKind::Jump => first + second,
            LinkKind::Drop => first / speed + libm::sqrtf(2.0 * second / GRAVITY),
            LinkKind::Ladder => (first + second) / speed,
        };
    }

    /// Where the feet are now.
    pub fn feet(&self) -> Vec3 {
        let Self { from, to, elapsed, seconds, .. } = *self;
        if elapsed >= seconds {
            return to;
        }
        let [first, second] = self.parts();
        if self.kind() == LinkKind::Jump {
            let height = from.y + GRAVITY * elapsed * (first - 0.5 * elapsed);
            return from.lerp(to, elapsed / seconds).with_y(height);
        }
        let upright = match self.kind() {
            LinkKind::Drop => libm::sqrtf(2.0 * second / GRAVITY),
            _ => seconds * second / (first + second),
        };
        let share = |start: f32, length: f32| ((elapsed - start) / length.max(1e-6)).clamp(0.0, 1.0);
        let level = seconds - upright;
        let [across, climbed] = if to.y > from.y {
            [share(upright, level), share(0.0, upright)]
        } else {
            [share(0.0, level), share(level, upright)]
        };
        let climbed = if self.kind() == LinkKind::Drop { climbed * climbed } else { climbed };
        from.lerp(to, across).with_y(from.y + (to.y - from.y) * climbed)
    }
}
