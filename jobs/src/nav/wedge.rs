//! The end of a taut string, as a search draws it from one cell into the next.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable, cast};
use glam::Vec2;

use super::polygon::{distance, side};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Wedge {
    /// Its last turn, and the cost up to there.
    pub apex: Vec2,
    cost: f32,
    /// The corners that bound the view from there. Both are the apex if nothing does.
    right: Vec2,
    left: Vec2,
}

impl Wedge {
    #[inline]
    pub fn open(apex: Vec2, cost: f32) -> Self {
        Self { apex, cost, right: apex, left: apex }
    }

    /// The last turn on the way to what lies beyond one of the bounds, or neither.
    #[inline]
    fn turn(&self, is_past_right: bool, is_past_left: bool) -> Vec2 {
        select(is_past_right, self.right, select(is_past_left, self.left, self.apex))
    }

    /// The cost up to `point`, at `rate` a metre from the apex on.
    #[inline]
    pub fn cost_at(&self, point: Vec2, rate: f32) -> f32 {
        let turn =
            self.turn(side(self.apex, self.right, point) < 0.0, side(self.apex, self.left, point) > 0.0);
        self.cost + rate * (distance(self.apex, turn) + distance(turn, point))
    }

    /// Beyond a portal.
    #[inline(always)]
    pub fn through(&self, right: Vec2, left: Vec2, rate: f32) -> Self {
        let is_past_right = side(self.apex, self.right, left) < 0.0;
        let is_past_left = side(self.apex, self.left, right) > 0.0;
        if !(is_past_right | is_past_left) {
            return Self {
                right: select(side(self.apex, self.right, right) >= 0.0, right, self.right),
                left: select(side(self.apex, self.left, left) <= 0.0, left, self.left),
                ..*self
            };
        }
        let turn = select(is_past_right, self.right, self.left);
        // From behind the portal, the string must also go round its near end.
        let apex = select(side(turn, right, left) < 0.0, select(is_past_right, right, left), turn);
        Self {
            apex,
            cost: self.cost + rate * (distance(self.apex, turn) + distance(turn, apex)),
            right,
            left,
        }
    }
}

/// As one integer, since a choice between floats compiles to a branch.
#[inline]
fn select(condition: bool, yes: Vec2, no: Vec2) -> Vec2 {
    cast(select_unpredictable::<u64>(condition, cast(yes), cast(no)))
}
