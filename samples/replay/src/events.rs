//! The events since the last recorded frame, by agent.

use throng::{AgentId, CoverEventKind, LostReason, SightEventKind, World};

use crate::FrameNumber;
use crate::names::Names;
use crate::record::{Record, gaps};
use crate::roster::{Roster, number_or_none};

/// An agent keeps this many of its latest from frames that are not recorded.
const MAX_WAITING: usize = 4;
const MAX_WAITING_IF_WATCHED: usize = 64;

#[derive(Clone, Copy)]
struct Event {
    frame: FrameNumber,
    kind: i64,
    other: i64,
}

#[derive(Default)]
pub struct Events {
    /// By place.
    waiting: Vec<Vec<Event>>,
    /// `{}` stands for the other agent.
    pub kinds: Names<&'static str>,
}

fn sight_text(kind: SightEventKind) -> &'static str {
    match kind {
        SightEventKind::Seen => "saw {}",
        SightEventKind::Forgotten => "forgot {}",
        SightEventKind::Heard => "heard {}",
        SightEventKind::Hurt => "hurt by {}",
        SightEventKind::Lost(LostReason::Blocked) => "lost {}: blocked",
        SightEventKind::Lost(LostReason::OutOfCone) => "lost {}: out of the cone",
        SightEventKind::Lost(LostReason::OutOfRange) => "lost {}: out of range",
        SightEventKind::Lost(LostReason::Despawned) => "lost {}: no longer a target",
        SightEventKind::Lost(LostReason::NoLongerWanted) => "lost {}: no longer wanted",
        SightEventKind::Lost(LostReason::Displaced) => "lost {}: displaced by nearer ones",
        SightEventKind::Lost(_) => "lost {}",
        other => other.name(),
    }
}

impl Events {
    /// Sight's are so many that they are taken only from frames that are recorded, and from watched agents.
    pub fn gather(&mut self, frame: FrameNumber, world: &World, roster: &Roster, is_recorded: bool) {
        self.waiting.resize(roster.numbers.len(), Vec::new());
        let mut add = |agent: AgentId, text: &'static str, other: Option<AgentId>| {
            let Some(place) = roster.place(agent) else { return };
            let waiting = &mut self.waiting[place];
            let most = || if roster.is_watched(agent) { MAX_WAITING_IF_WATCHED } else { MAX_WAITING };
            if !is_recorded && waiting.len() >= most() {
                waiting.remove(0);
            }
            waiting.push(Event {
                frame,
                kind: self.kinds.place(text, || text),
                other: number_or_none(other),
            });
        };
        world.movement_events().for_each(|event| add(event.agent, event.kind.name(), None));
        for event in world.cover_events() {
            if let CoverEventKind::Exposed(threat) = event.kind {
                add(event.agent, "cover exposed to {}", Some(threat));
            }
        }
        for event in world.sight_events().filter(|event| is_recorded || roster.is_watched(event.observer)) {
            add(event.observer, sight_text(event.kind), Some(event.target));
        }
    }

    pub fn write(&mut self, frame: FrameNumber, record: &mut Record) {
        let places = self.waiting.iter_mut().zip(0..);
        let events: Vec<_> =
            places.flat_map(|(events, place)| events.drain(..).map(move |it| (place, it))).collect();
        record.list(gaps(events.iter().map(|&(place, _)| place)));
        record.section(events.iter().map(|(_, event)| frame - event.frame));
        record.section(events.iter().map(|(_, event)| event.kind));
        record.section(events.iter().map(|(_, event)| event.other));
    }
}
