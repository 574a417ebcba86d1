//! What a step means for the body that took it: its state, its place on its path, and its events.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};
use throng_runtime::Arena;

use super::MovementEventKind as Kind;
use super::arrival::{Goal, GoalKind};
use super::body::{Contacts, Flags, Order, Step, Walker, level};
use super::collide::Outcome;
use super::drive::Walk;
use super::impulses::falling;
use super::probe::Probe;
use super::rehearsal::Standing;
use crate::controller::CharacterState;

/// Seconds. It is the most that a body remembers of having been on the heads of others.
const LONGEST_PERCH: f32 = 2.5;

/// How one step went.
pub(super) struct StepResult<'a> {
    pub(super) step: &'a Step,
    pub(super) outcome: Outcome,
    pub(super) start: Vec3,
    pub(super) end: Vec3,
    pub(super) velocity: Vec3,
    pub(super) seconds: f32,
    pub(super) kill_height: f32,
}

#[inline]
fn event(kind: Kind, happened: bool) -> u32 {
    if happened { kind.bit() } else { 0 }
}

impl StepResult<'_> {
    /// Updates the body, and returns the bits of the events that it has earned.
    #[inline]
    pub(super) fn apply(
        &self,
        walker: &mut Walker,
        goal: &mut Goal,
        character: &mut CharacterState,
        walk: &Walk<'_>,
        probe: &Probe<'_>,
        mut arena: Arena<'_>,
    ) -> u32 {
        let sent_back = self.outcome.has(Outcome::SENT_BACK);
        let stood = walker.perched == 0.0;
        let mut happened = 0;
        if sent_back | !self.step.contacts.is_empty() | !walker.is_untroubled() | !stood {
            happened |= self.book_contacts(walker, character);
        }
        if walker.order == Order::PROPOSAL {
            walker.begin(Order::STAND);
            goal.kind = GoalKind::NONE;
            return happened | event(Kind::SentBack, sent_back || self.end != goal.at);
        }
        if !walker.is_simulated() {
            return happened;
        }
        if self.end.y <= self.kill_height {
            walker.begin(Order::STAND);
            walker.flags.remove(Flags::ROUTE);
            walker.halt();
            goal.kind = GoalKind::NONE;
            return happened | event(Kind::Fell, walker.flags.update(Flags::FALLEN, true));
        }
        let walled = self.step.contacts.contains(Contacts::WALLED);
        let normal = Vec2::from(self.step.wall.map(|part| f32::from(part) * (1.0 / 32767.0)));
        if walker.flags.contains(Flags::KNOCKED) {
            walker.book_flight(walled.then_some(normal), self.velocity.y, character);
        } else if walker.flags.contains(Flags::PILED) {
            // It rebounds, so that a pile in a corner spreads into the room.
            walker.aside -= normal * (2.0 * min(walker.aside.dot(normal), 0.0));
        } else if walker.is_idle() {
            let moved = if walled { level(self.end - self.start) } else { walker.motion * self.seconds };
            walker.book_idling(moved, self.step.pressure.get(), self.seconds);
            // A lift may have brought it to the floor that it wanted.
            let may_arrive =
                walker.flags.contains(Flags::UNREACHABLE) && !walker.flags.contains(Flags::ROUTED);
            if may_arrive && self.end.y != self.start.y {
                let arrives = character.is_grounded() && probe.shares_floor(self.end, goal.at);
                walker.flags.set(Flags::UNREACHABLE, !arrives);
            }
        } else {
            happened |= self.book_walk(walker, walk);
        }
        if walker.order != Order::PATH || walker.is_idle() {
            return happened;
        }

        let standing = Standing { feet: self.end, state: *character };
        let ends_detour = walker.retries > 0 && walker.book_return(self.end, probe.radius);
        let is_returning = walker.flags.contains(Flags::RETURNING);
        let is_off_floor = !is_returning && walker.pass_waypoints(level(self.start), self.end, walk, probe);
        if ends_detour || is_off_floor || walker.doubts_way(self.end, walled) {
            walker.recover(standing, goal.from, walk, probe, arena.reborrow());
        }
        let gathered = self.step.contacts.contains(Contacts::GATHERED);
        let stands =
            character.is_grounded() && stood && !walker.flags.intersects(Flags::PERCHED | Flags::KNOCKED);
        if stands
            && !walker.flags.contains(Flags::RETURNING)
            && let Some(kind) = walker.arrival(self.end, goal, gathered, walk.def, probe)
            && (kind == Kind::Arrived || !walker.recover(standing, goal.from, walk, probe, arena))
        {
            if gathered {
                walker.flags.remove(Flags::OPEN_END);
            }
            let is_there = kind == Kind::Arrived && !walker.flags.contains(Flags::FALLS_SHORT);
            walker.begin(if is_there { Order::STAND } else { Order::PATH });
            walker.flags.set(Flags::UNREACHABLE, !is_there);
            walker.halt();
            goal.kind =
                if walker.flags.contains(Flags::OPEN_END) { GoalKind::NONE } else { GoalKind::REACHED };
            happened |= event(kind, !walker.flags.intersects(Flags::OPEN_END | Flags::FALLS_SHORT));
        }
        happened
    }

    fn book_contacts(&self, walker: &mut Walker, character: &mut CharacterState) -> u32 {
        let contacts = self.step.contacts;
        let sent_back = self.outcome.has(Outcome::SENT_BACK);
        let walled = contacts.contains(Contacts::WALLED);
        let lands = self.outcome.has(Outcome::STACKED) && walker.is_simulated();
        let perched = lands || walker.flags.contains(Flags::PERCHED);
        walker.perched =
            min(max(walker.perched + self.seconds * if perched { 1.0 } else { -0.75 }, 0.0), LONGEST_PERCH);
        if perched && (!lands || character.fall_speed() != 0.0) {
            *character = falling(0.0);
        }
        if sent_back && !lands {
            walker.motion = Vec2::ZERO;
        }
        walker.flags.set(Flags::SENT_BACK, sent_back);
        walker.flags.set(Flags::PERCHED, lands);
        walker.note_wall(walled.then_some(self.step.wall), sent_back);

        let was_overlapping = walker.flags.contains(Flags::OVERLAPPING);
        let overlapping =
            contacts.contains(if was_overlapping { Contacts::OVERLAP } else { Contacts::NOTICEABLE_OVERLAP });
        let squeezed = contacts.contains(Contacts::SQUEEZED)
            || (overlapping && (walled || walker.flags.contains(Flags::SQUEEZED)));
        event(Kind::ForcedOverlap, walker.flags.update(Flags::OVERLAPPING, overlapping))
            | event(Kind::Squeezed, walker.flags.update(Flags::SQUEEZED, squeezed))
    }

    #[inline]
    fn book_walk(&self, walker: &mut Walker, walk: &Walk<'_>) -> u32 {
        let wanted = self.step.wanted;
        let turns = walker.flags.contains(Flags::TURNING) & (walker.motion.dot(wanted) < 0.0);
        walker.flags.set(Flags::TURNING, turns);
        // Parting from an overlap is no failure to walk.
        let parts = walker.flags.contains(Flags::OVERLAPPING) & !walker.flags.contains(Flags::SQUEEZED);
        if turns | parts | (wanted.length_squared() <= 1e-12) {
            return 0;
        }
        if walker.flags.contains(Flags::CIRCLING) {
            walker.circled += self.seconds;
            walker.stall = 0.0;
            return 0;
        }
        let progress = level(self.velocity).dot(wanted) / wanted.length_squared();
        walker.book_wait(progress, self.seconds);
        event(Kind::Stuck, walker.book_progress(progress, self.seconds, walk.def))
    }
}
