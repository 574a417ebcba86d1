//! Turns the answers of a look's rays into sightings, awareness and events.

use glam::Vec3;
use throng_runtime::ChunkWriter;

use super::cull::Look;
use super::packed::{Awareness, PackedVelocity};
use super::records::Watch;
use super::subjects::Subjects;
use super::{LostReason, SightEventKind, Sighted};
use crate::Blocker;

/// One over each number of points. The cost of a seen pair is mostly its chain of divisions.
const PER_POINT: [f32; 8] = [0.0, 1.0, 1.0 / 2.0, 1.0 / 3.0, 1.0 / 4.0, 1.0 / 5.0, 1.0 / 6.0, 0.0];

/// What the rays to one target found.
pub(super) struct Outcome {
    pub agent: u32,
    pub visible: u8,
    pub points: u8,
    /// That of its first point.
    pub blocker: Blocker,
}

/// Writes one look's results into its watches.
pub(super) struct Recorder<'a, 'list> {
    pub look: Look<'a, 'list>,
    pub subjects: &'a Subjects<'a>,
    pub sighted: &'a mut ChunkWriter<'list, Sighted>,
    pub faction: u32,
    pub feet: Vec3,
    pub heading: [f32; 2],
    /// Awareness gained since the last look, of a close target dead ahead and in full view.
    pub full_gain: f32,
    /// The prominence lost with each metre.
    pub fading: f32,
}

impl Recorder<'_, '_> {
    #[inline]
    pub fn record(&mut self, watch: &mut Watch, outcome: Outcome, priority: bool) {
        let Outcome { agent, visible, points, blocker } = outcome;
        if visible == 0 {
            if watch.is_seen() {
                self.look.lose(watch, priority, LostReason::Blocked);
            }
            *watch = Watch::hidden(watch.target, points, blocker);
            return;
        }
        let position = self.subjects.feet(agent as usize);
        let awareness = if watch.is_seen() {
            let fraction = f32::from(visible) * PER_POINT[usize::from(points) % 8];
            watch.awareness.get() + self.full_gain * fraction * self.prominence(position)
        } else {
            self.look.tell(watch.target, SightEventKind::Seen);
            self.look.memories.take(watch.target, self.look.now)
        };
        watch.set_position(position);
        watch.velocity = PackedVelocity::new(self.subjects.velocity[agent as usize].to_array());
        (watch.awareness, watch.visible, watch.points) = (Awareness::new(awareness), visible, points);
        self.sighted.push(Sighted { agent_row: agent, faction: self.faction });
    }

    /// Falls from 1 to a quarter at the lose-sight range, and again from dead ahead to 120 degrees off.
    #[inline]
    fn prominence(&self, target: Vec3) -> f32 {
        let to = target - self.feet;
        let distance = libm::sqrtf(to.length_squared()) + 1e-6;
        let cosine = (to.x * self.heading[0] + to.z * self.heading[1] + 1e-6) / distance;
        let nearness = 1.0 - distance * self.fading;
        let at_least_a_quarter = |share: f32| throng_kernels::lanes::max(share, 0.25);
        at_least_a_quarter(nearness) * at_least_a_quarter(0.5 + 0.5 * cosine)
    }
}
