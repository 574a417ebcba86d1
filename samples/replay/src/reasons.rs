//! The library's answers to why one agent does not see another.
//!
//! There are too many pairs to keep them all. Watched observers are explained in every recorded frame, at that frame's
//! expense, and the others take turns as far as the budget goes.

use std::mem::{Discriminant, discriminant};

use serde_json::json;
use throng::{AgentId, Decision, Error, RayPhysics, Surface, World};

use crate::FrameNumber;
use crate::def::Limits;
use crate::names::Names;
use crate::pacer::Pacer;
use crate::record::{Record, fixed, gaps};
use crate::roster::Roster;

/// About what one answer takes of the page.
const ANSWER_BYTES: f64 = 2.5;
/// Looking through this many agents is charged as a byte, so that the budget bounds the time too.
const AGENTS_PER_BYTE: usize = 500;
/// A shorter run gets no more for each frame.
const LEAST_FRAMES: u64 = 200;
/// The least that a watched observer is allowed in a frame.
const WATCHED_BYTES: f64 = 1000.0;

/// Whose answers an observer's record lists.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Everyone,
    InRange,
    /// Leaves out those of an unwanted faction, out of range, or to one side.
    InView,
}

struct Answer {
    target: i64,
    phrase: i64,
    value: i64,
}

/// What decides a sentence, but for its one varying number.
type PhraseKey = (Discriminant<Decision>, i64, Option<Discriminant<Surface>>);

pub struct Reasons {
    pacer: Pacer,
    /// The place of the observer whose turn is next.
    next: usize,
    pub phrases: Names<PhraseKey>,
    /// Whether some observer was left out of a recorded frame.
    pub takes_turns: bool,
}

/// One frame, as the answers need it.
pub struct Scene<'a> {
    pub world: &'a World,
    pub physics: &'a dyn RayPhysics,
    pub roster: &'a Roster,
    pub present: &'a [Option<AgentId>],
}

impl Reasons {
    pub fn new(limits: &Limits) -> Self {
        let pacer = Pacer::new(limits.reason_bytes, limits.frames.max(LEAST_FRAMES));
        Self { pacer, next: 0, phrases: Names::default(), takes_turns: false }
    }

    /// A deflated record, and the part of its bytes that the frame must pay for the watched.
    pub fn record(&mut self, frame: FrameNumber, scene: &Scene<'_>) -> Result<(Vec<u8>, usize), Error> {
        let places = (self.next..scene.present.len()).chain(0..self.next);
        let observers = places.filter_map(|place| Some((place, scene.present[place]?)));
        let (watched, others): (Vec<_>, Vec<_>) = observers
            .filter(|&(_, agent)| scene.world.sight(agent).is_ok())
            .partition(|&(_, agent)| scene.roster.is_watched(agent));
        let observers = watched.len() + others.len();
        let share = self.pacer.earn(frame) / observers.max(1) as f64;

        let mut explained = Vec::new();
        for &(place, observer) in &watched {
            let (scope, answers) = self.explain(scene, observer, share.max(WATCHED_BYTES))?;
            explained.push((place, scope, answers));
        }
        let mut work = 0;
        let mut spent = 0.0;
        for &(place, observer) in &others {
            if self.pacer.surplus() <= spent {
                break;
            }
            let (scope, answers) = self.explain(scene, observer, share)?;
            let scan = 1 + scene.world.agent_count() / AGENTS_PER_BYTE;
            work += scan + answers.len();
            spent += scan as f64 + ANSWER_BYTES * answers.len() as f64;
            explained.push((place, scope, answers));
            self.next = place + 1;
        }
        self.takes_turns |= explained.len() < observers;

        let mut record = Record::default();
        let answers = || explained.iter().flat_map(|(.., answers)| answers);
        record.list(gaps(explained.iter().map(|&(place, ..)| place as i64)));
        record.section(explained.iter().map(|&(_, scope, _)| scope as i64));
        record.section(explained.iter().map(|(.., answers)| answers.len() as i64));
        record.section(explained.iter().flat_map(|(.., answers)| gaps(answers.iter().map(|it| it.target))));
        record.section(answers().map(|answer| answer.phrase));
        record.section(answers().map(|answer| answer.value));
        let bytes = record.deflate();
        let for_watched: usize = explained[..watched.len()].iter().map(|(.., answers)| answers.len()).sum();
        let watched_bytes = bytes.len() * for_watched / answers().count().max(1);
        self.pacer.spend((bytes.len() - watched_bytes).max(work));
        Ok((bytes, watched_bytes))
    }

    /// The widest scope that `bytes` pay for.
    fn explain(
        &mut self,
        scene: &Scene<'_>,
        observer: AgentId,
        bytes: f64,
    ) -> Result<(Scope, Vec<Answer>), Error> {
        let Scene { world, physics, roster, present } = *scene;
        let mut decisions = world.explain_in_range(observer, physics)?;
        decisions.retain(|&(target, _)| roster.place(target).is_some());
        decisions.sort_unstable_by_key(|(target, _)| target.slot());
        let fits = |answers: usize| answers as f64 * ANSWER_BYTES <= bytes;
        let scope = if fits(present.len()) {
            let is_far =
                |far: &AgentId| decisions.binary_search_by_key(&far.slot(), |(near, _)| near.slot()).is_err();
            for target in present.iter().flatten().copied().filter(is_far).collect::<Vec<_>>() {
                decisions.push((target, world.explain_with_physics(observer, target, physics)?.decision));
            }
            decisions.sort_unstable_by_key(|(target, _)| target.slot());
            Scope::Everyone
        } else if fits(decisions.len()) || roster.is_watched(observer) {
            Scope::InRange
        } else {
            use Decision::{FactionNotWanted, Itself, OutOfCone, OutOfRange};
            decisions.retain(|(_, it)| {
                !matches!(it, Itself | FactionNotWanted { .. } | OutOfRange { .. } | OutOfCone { .. })
            });
            Scope::InView
        };
        Ok((scope, decisions.iter().map(|(target, decision)| self.answer(*target, decision)).collect()))
    }

    /// Splits the library's sentence into a phrase, which is kept once, and the number that varies.
    fn answer(&mut self, target: AgentId, decision: &Decision) -> Answer {
        let hundredths = |limit| fixed(limit, 100.0);
        let (number, rest) = match *decision {
            Decision::OutOfRange { distance, limit } => (Some((distance, 2)), hundredths(limit)),
            Decision::OutOfCone { degrees, limit } | Decision::OutOfVerticalLimit { degrees, limit } => {
                (Some((degrees, 1)), hundredths(limit))
            }
            Decision::Displaced { nearer, slots } => (Some((nearer as f32, 0)), slots.into()),
            Decision::Blocked { points, hit } => (Some((hit.distance, 2)), points.into()),
            Decision::Visible { visible, points } => (None, i64::from(visible << 8 | points)),
            Decision::FactionNotWanted { observer, target } => {
                (None, i64::from(observer.0) << 8 | i64::from(target.0))
            }
            Decision::KindNotWanted { kind } => (None, kind.into()),
            _ => (None, 0),
        };
        let surface = if let Decision::Blocked { hit, .. } = decision {
            Some(discriminant(&hit.surface))
        } else {
            None
        };
        let (value, decimals) = number.unwrap_or((0.0, 0));
        let phrase = self.phrases.place((discriminant(decision), rest, surface), || {
            let sentence = decision.to_string();
            // The map marks the place of a blocker.
            let mut text = sentence.split(", at (").next().unwrap_or_default().to_owned();
            if number.is_some() {
                text = text.replacen(&format!("{value:.decimals$}"), "{}", 1);
            }
            let is_visible = matches!(decision, Decision::Visible { .. });
            json!({
                "text": text,
                "decimals": decimals,
                "stage": decision.stage(),
                "is_blocked": surface.is_some(),
                "is_visible": is_visible,
            })
        });
        Answer { target: target.slot() as i64, phrase, value: fixed(value, 10f64.powi(decimals as i32)) }
    }
}
