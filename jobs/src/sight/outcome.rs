//! Turns the answers of a look's rays into sightings, awareness and events.

use throng_kernels::cull::{Glimpse, NoticeParams, PackedVelocity};

use super::cull::Look;
use super::packed::Awareness;
use super::pairs::Pair;
use super::records::Watch;
use super::{LostReason, SightEventKind, Sighted};
use crate::base::{AgentId, Faction};
use crate::level::Blocker;

/// Distance and angle each leave a quarter of the gain at least. The greatest is a full one from a sixth of a target.
pub(super) const NOTICE: NoticeParams = NoticeParams { least_share: 0.25, most_gain: 6.0 * Awareness::STEPS };

/// One look's pairs, and what is known of each once the batch is traced.
pub(super) struct Outcomes<'a> {
    pub pairs: &'a [Pair],
    pub glimpses: &'a [Glimpse],
    /// Steps of awareness, if the whole target is in view.
    pub gains: &'a [u32],
    pub velocities: &'a [PackedVelocity],
    /// For each ray of these pairs, and then those of later looks.
    pub answers: &'a [Blocker],
}

/// Lists what a chunk's looks see. Neighbours see the same targets, and most of those repeats are left out.
pub(super) struct Sightings<'a> {
    list: &'a mut [Sighted],
    pub len: usize,
    recent: [Sighted; 256],
}

impl<'a> Sightings<'a> {
    /// `list` has room for every pair.
    #[inline]
    pub fn new(list: &'a mut [Sighted]) -> Self {
        Self { list, len: 0, recent: [Sighted(u32::MAX); 256] }
    }

    #[inline]
    fn push(&mut self, agent: u32, faction: u32) {
        let sighted = Sighted(agent * Faction::COUNT as u32 + faction);
        self.list[self.len] = sighted;
        self.len +=
            usize::from(core::mem::replace(&mut self.recent[agent as usize % 256], sighted) != sighted);
    }
}

/// Writes one look's results into its watches.
pub(super) struct Recorder<'a, 'list> {
    pub look: Look<'a, 'list>,
    pub watches: &'a mut [Watch],
    pub sighted: &'a mut Sightings<'list>,
    pub faction: u32,
    /// Slots from here on are for priority targets.
    pub ordinary_slots: u32,
    /// The clear points of the pair that an earlier frame began, if any. Afterwards, those of one left unfinished.
    pub visible: u8,
}

impl Recorder<'_, '_> {
    /// Records each pair whose points have all been traced.
    #[inline(never)]
    pub fn record(&mut self, outcomes: &Outcomes) {
        let (pairs, mut answers, len) = (outcomes.pairs, outcomes.answers, outcomes.pairs.len());
        let (glimpses, gains, velocities) =
            (&outcomes.glimpses[..len], &outcomes.gains[..len], &outcomes.velocities[..len]);
        let carried = self.visible;
        for (index, &Pair { slot, points, traced, rays }) in pairs.iter().enumerate() {
            let own;
            (own, answers) = answers.split_at(rays.into());
            let (mut visible, mut gain) = (u8::from(!own[0].is_blocked()), gains[index]);
            if points > 1 {
                // Nothing is carried over unless an earlier frame began the pair.
                visible = carried.min(traced - rays)
                    + own.iter().filter(|answer| !answer.is_blocked()).count() as u8;
                (gain, self.visible) = (gain * u32::from(visible) / u32::from(points), visible);
                if traced < points {
                    continue;
                }
            }

            let watch = &mut self.watches[usize::from(slot)];
            if visible == 0 {
                if watch.is_seen() {
                    self.look.lose(watch, u32::from(slot) >= self.ordinary_slots, LostReason::Blocked);
                }
                *watch = Watch::hidden(watch.target, points, own[0]);
                continue;
            }
            watch.awareness =
                if watch.is_seen() { watch.awareness.raised(gain) } else { self.look.see(watch.target) };
            watch.set_position(glimpses[index].feet.into());
            (watch.velocity, watch.visible, watch.points) = (velocities[index], visible, points);
            self.sighted.push(glimpses[index].key >> 8, self.faction);
        }
    }
}

impl Look<'_, '_> {
    /// Reports a target as seen, and returns what is left of the awareness of it.
    #[inline(never)]
    fn see(&mut self, target: AgentId) -> Awareness {
        self.tell(target, SightEventKind::Seen);
        Awareness::new(self.memories.take(target, self.now))
    }
}
