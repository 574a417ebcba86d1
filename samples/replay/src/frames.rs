//! The world in each recorded frame. page/history.js reads it.

use serde_json::{Value, json};
use throng::glam::Vec2;
use throng::{AgentId, Error, RayPhysics, World};

use crate::FrameNumber;
use crate::agents::{AgentReader, AgentTables, Word};
use crate::def::Limits;
use crate::events::Events;
use crate::names::Names;
use crate::pacer::Pacer;
use crate::props::{PropReader, PropTables};
use crate::reasons::{Reasons, Scene};
use crate::record::{self, Record, gaps};
use crate::roster::Roster;
use crate::shapes::Shapes;
use crate::track::Track;

pub struct Frames {
    limits: Limits,
    pacer: Pacer,
    track: Track,
    roster: Roster,
    /// Those of the last record, from which the next is stored as changes.
    agents: AgentTables,
    props: PropTables,
    words: Names<Word>,
    shapes: Shapes,
    events: Events,
    reasons: Reasons,
    /// A bit for each that has had a member.
    factions: u64,
    most_props: usize,
    has_skipped: bool,
}

impl Frames {
    pub fn new(limits: &Limits, watched: &[AgentId]) -> Self {
        Self {
            limits: *limits,
            pacer: Pacer::new(limits.state_bytes, limits.frames),
            track: Track::new(limits.state_bytes + limits.reason_bytes),
            roster: Roster::new(limits.agents, watched),
            agents: AgentTables::default(),
            props: PropTables::default(),
            words: Names::default(),
            shapes: Shapes::new(limits.props),
            events: Events::default(),
            reasons: Reasons::new(limits),
            factions: 0,
            most_props: 0,
            has_skipped: false,
        }
    }

    /// Records the frame if the budget allows, or if it `is_last`.
    pub fn record(
        &mut self,
        frame: FrameNumber,
        world: &World,
        physics: &dyn RayPhysics,
        is_last: bool,
    ) -> Result<(), Error> {
        self.pacer.earn(frame);
        if !self.pacer.is_due() && !is_last {
            self.has_skipped = true;
            self.events.gather(frame, world, &self.roster, false);
            return Ok(());
        }
        let present = self.roster.call(world);
        for &agent in present.iter().flatten() {
            self.factions |= 1 << world.faction(agent)?.0;
        }
        self.most_props = self.most_props.max(world.cover_ids().len()).max(world.obstacle_ids().len());
        let agents = AgentReader::new(frame, world, physics, &mut self.words).read(&present, &self.agents)?;
        let centre = self.roster.centre(world);
        let props = PropReader { frame, world, limit: self.limits.props, centre, factions: self.factions };
        let props = props.read(&mut self.shapes)?;
        let (reasons, watched_bytes) =
            self.reasons.record(frame, &Scene { world, physics, roster: &self.roster, present: &present })?;
        self.events.gather(frame, world, &self.roster, true);
        let bytes = self.store(frame, agents, props);
        self.pacer.spend(bytes + watched_bytes);
        self.track.append(&reasons);
        Ok(())
    }

    /// Returns the bytes that it took.
    fn store(&mut self, frame: FrameNumber, agents: AgentTables, props: PropTables) -> usize {
        let stands_alone = self.track.is_segment_full(frame, self.limits.frames);
        if stands_alone {
            self.track.start_segment(frame);
            self.agents = AgentTables::default();
            self.props = PropTables::default();
        }
        let mut record = Record::default();
        record.section([frame, stands_alone.into()]);
        let earlier = self.agents.each().into_iter().chain(self.props.each());
        for (now, earlier) in agents.each().into_iter().chain(props.each()).zip(earlier) {
            now.write_changes(earlier, &mut record);
        }
        self.events.write(frame, &mut record);
        let bytes = record.deflate();
        self.track.append(&bytes);
        self.agents = agents;
        self.props = props;
        bytes.len()
    }

    pub fn forget_before(&mut self, frame: FrameNumber) {
        self.track.forget_before(frame);
    }

    pub fn first_frame(&self) -> Option<FrameNumber> {
        self.track.first_frame()
    }

    /// Where the agents started, in the level's own x and z.
    pub fn area(&self) -> Option<[Vec2; 2]> {
        self.roster.area
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let limit = self.limits.props;
        let notes = [
            self.has_skipped.then(|| {
                "Some frames were skipped, with the events of sight of agents that are not watched.".into()
            }),
            self.reasons
                .takes_turns
                .then(|| "Agents take turns at having their sight explained, unless watched.".into()),
            self.roster.note(),
            (self.most_props > limit)
                .then(|| format!("The nearest {limit} cover points and obstacles are shown.")),
            self.shapes.is_simplified.then(|| "Some obstacles are drawn as boxes.".into()),
        ];
        notes.into_iter().flatten()
    }

    pub fn to_json(&self) -> Value {
        let mut numbers = Record::default();
        numbers.list(gaps(self.roster.numbers.iter().copied()));
        json!({
            "numbers": numbers.to_base64(),
            "records": record::stream(self.track.records()),
            "shapes": self.shapes.to_base64(),
            "words": self.words.values,
            "event_kinds": self.events.kinds.values,
            "phrases": self.reasons.phrases.values,
        })
    }
}
