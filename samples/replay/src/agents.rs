//! One frame's tables of agents. page/moment.js names their columns.

use throng::{
    Activity, AgentId, Barrier, Error, MovementExplainer, RayPhysics, RouteStatus, Surface, Visibility, World,
};

use crate::FrameNumber;
use crate::names::Names;
use crate::props::obstacle_number;
use crate::record::{fixed, fixed_point};
use crate::roster::number_or_none;
use crate::rows::Rows;

/// For one agent. Those that it sees come first.
const MAX_SIGHTINGS: usize = 32;
/// For one agent: the next ones.
const MAX_WAYPOINTS: usize = 24;
/// A seen target's visible part is in 60ths, which is exact for any number of points. A hidden one's is 0.
const WHOLE_TARGET: f64 = 60.0;
const NOT_CHECKED: i64 = -1;

#[derive(Default)]
pub struct AgentTables {
    poses: Rows,
    traits: Rows,
    motions: Rows,
    routes: Rows,
    looks: Rows,
}

/// What the library's words are kept under.
#[derive(PartialEq, Eq, Hash)]
pub enum Word {
    Activity(Activity),
    Barrier(String),
    Route(RouteStatus),
}

/// Reads the agents of one frame.
pub struct AgentReader<'a> {
    frame: FrameNumber,
    world: &'a World,
    movement: MovementExplainer<'a>,
    words: &'a mut Names<Word>,
}

impl AgentTables {
    pub fn each(&self) -> [&Rows; 5] {
        [&self.poses, &self.traits, &self.motions, &self.routes, &self.looks]
    }
}

impl<'a> AgentReader<'a> {
    pub fn new(
        frame: FrameNumber,
        world: &'a World,
        physics: &'a dyn RayPhysics,
        words: &'a mut Names<Word>,
    ) -> Self {
        Self { frame, world, movement: world.movement_explainer(physics), words }
    }

    pub fn read(mut self, present: &[Option<AgentId>], earlier: &AgentTables) -> Result<AgentTables, Error> {
        let mut tables = AgentTables::default();
        let AgentTables { poses, traits, motions, routes, looks } = &mut tables;
        for (place, &agent) in present.iter().enumerate() {
            if let Some(agent) = agent {
                self.pose(agent, poses)?;
                self.traits(agent, traits)?;
                if self.world.body(agent).is_ok() {
                    self.motion(agent, poses, motions)?;
                    self.route(agent, routes)?;
                }
                self.look(agent, earlier.looks.row(place), looks);
            }
            [&mut *poses, traits, motions, routes, looks].into_iter().for_each(Rows::end_row);
        }
        Ok(tables)
    }

    fn pose(&self, agent: AgentId, poses: &mut Rows) -> Result<(), Error> {
        let facing = self.world.facing(agent)?;
        poses.extend(fixed_point(self.world.position(agent)?, 100.0));
        poses.extend([fixed(facing.z.atan2(facing.x).to_degrees(), 1.0)]);
        Ok(())
    }

    fn traits(&self, agent: AgentId, traits: &mut Rows) -> Result<(), Error> {
        let world = self.world;
        traits.extend([
            world.faction(agent)?.0.into(),
            world.lod(agent)?.tier.into(),
            world.body(agent).map_or(0, |body| fixed(body.radius, 1e3)),
            world.target(agent).is_ok().into(),
        ]);
        if let Ok(sight) = world.sight(agent) {
            let vertical = sight.vertical_fov_degrees.unwrap_or(180.0);
            traits.extend(
                [sight.range, sight.fov_degrees, vertical, sight.near_radius].map(|it| fixed(it, 100.0)),
            );
        }
        Ok(())
    }

    /// The frame of the last move goes with the pose, since they change together.
    fn motion(&mut self, agent: AgentId, poses: &mut Rows, motions: &mut Rows) -> Result<(), Error> {
        let state = self.world.body_state(agent)?;
        let why = self.movement.explain(agent)?;
        poses.extend([self.frame - FrameNumber::from(state.frames_since_move)]);
        // A free walker's progress and the last digit of its speed change at every step, and say little.
        let is_free = why.activity == Activity::Walking;
        let parts = if is_free { 10 } else { 100 };
        let speed = |speed| fixed(speed, parts as f64);
        motions.extend([
            self.words.place(Word::Activity(why.activity), || why.activity.to_string()),
            parts,
            speed(why.wanted_speed),
            speed(why.speed),
            if is_free { 0 } else { speed(why.speed) - speed(why.progress) },
            state.grounded.into(),
        ]);
        if why.body.is_some() || why.barrier.is_some() {
            motions.extend([number_or_none(why.body)]);
        }
        if let Some(barrier) = why.barrier {
            let (text, obstacle) = match barrier {
                Barrier::Surface(Surface::Obstacle(id)) => ("obstacle".to_owned(), obstacle_number(id) + 1),
                other => (other.to_string(), 0),
            };
            motions.extend([self.words.place(Word::Barrier(text.clone()), || text), obstacle]);
        }
        Ok(())
    }

    /// The waypoints are last first, so that passing one changes no other.
    fn route(&mut self, agent: AgentId, routes: &mut Rows) -> Result<(), Error> {
        let route = self.world.route_state(agent)?;
        let path: Vec<_> = self.world.path(agent)?.collect();
        let Some(goal) = route.map(|route| route.goal).or(path.last().copied()) else { return Ok(()) };
        let status = route.map_or(-1, |route| {
            self.words.place(Word::Route(route.status), || format!("{:?}", route.status).to_lowercase())
        });
        routes.extend([status, number_or_none(route.and_then(|route| route.following)), path.len() as i64]);
        routes.extend(fixed_point(goal, 100.0));
        routes.extend(
            path.iter().take(MAX_WAYPOINTS).rev().flat_map(|&point| fixed_point(point - goal, 100.0)),
        );
        Ok(())
    }

    /// The frame of the last look, and then pairs of a target and its result. A target keeps its column from `earlier`.
    fn look(&self, agent: AgentId, earlier: &[i64], looks: &mut Rows) {
        let Ok(sightings) = self.world.sightings(agent) else { return };
        let Some(age) = self.world.sighting(agent, agent).ok().and_then(|itself| itself.age_frames) else {
            return;
        };
        let mut sightings: Vec<_> = sightings.collect();
        sightings.sort_by_key(|sighting| sighting.visibility != Visibility::Seen);
        let pairs = sightings.iter().take(MAX_SIGHTINGS).map(|sighting| {
            let result =
                sighting.age_frames.map_or(NOT_CHECKED, |_| fixed(sighting.visible_fraction, WHOLE_TARGET));
            [number_or_none(Some(sighting.target)), result]
        });
        let earlier = earlier.get(1..).unwrap_or_default().as_chunks::<2>().0;
        let mut columns = vec![[0; 2]; earlier.len()];
        let mut newcomers = Vec::new();
        for pair in pairs {
            match earlier.iter().position(|old| old[0] == pair[0]) {
                Some(column) => columns[column] = pair,
                None => newcomers.push(pair),
            }
        }
        for free in columns.iter_mut().filter(|column| column[0] == 0) {
            *free = newcomers.pop().unwrap_or_default();
        }
        looks.extend([self.frame - FrameNumber::from(age)]);
        looks.extend(columns.into_iter().chain(newcomers).flatten());
    }
}
