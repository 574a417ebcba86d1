//! The fields' own jobs, in a crowd: with an exact field, everything is as it is with rays alone.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex};

use glam::Vec3;
use throng::fields::{Field, FieldKind};
use throng::runtime::{InnerZone, Zone, ZoneToken};
use throng::*;
use throng_bake::fields::bake;

use crate::{YARD, quick};

const THIEVES: Faction = Faction(1);

/// Cover points and guard posts, on a lattice over the yard.
fn posts() -> impl Iterator<Item = Vec3> {
    (0..100).map(|cell| Vec3::new((cell % 10) as f32 * 6.0 - 28.5, 0.0, (cell / 10) as f32 * 6.0 - 26.5))
}

/// A fine map and a coarse one, which decides little. One post in seven is not baked.
static EXACT: LazyLock<[Field; 2]> = LazyLock::new(|| {
    let rules = WorldDef::default().blackboard.cover;
    let baked = posts().enumerate().filter(|(index, _)| index % 7 != 0);
    let sources: Vec<Vec3> = baked.flat_map(|(_, post)| rules.sources(post)).collect();
    [31, 3].map(|rows| {
        let mut def = quick(FieldKind::Exact);
        def.resolution = Some(rows);
        bake(&YARD, &sources, &def).unwrap()
    })
});

struct Game {
    world: World,
    guards: Vec<AgentId>,
    thieves: Vec<AgentId>,
    door: ObstacleId,
    lines: Vec<QueryId>,
    rng: fastrand::Rng,
}

impl Game {
    fn new(thieves: u32, field: Option<&Field>) -> Self {
        let mut def = WorldDef::with_capacity(thieves + 100);
        def.capacity.cover_points = 100;
        def.perception.aware_at = 0.0;
        let mut world = World::new(&def).unwrap();
        world.set_level(YARD.clone());
        field.into_iter().for_each(|field| world.set_field(field.clone()).unwrap());
        world.set_wants_to_see(Faction(0), THIEVES, true).unwrap();
        posts().for_each(|post| _ = world.add_cover(&CoverDef::at(post)).unwrap());
        let guard = |post| world.spawn(&AgentDef::at(post).sight(SightDef::new(35.0, 200.0))).unwrap();
        let guards = posts().map(guard).collect();
        let thief = |index| {
            let mut target =
                TargetDef::new(TargetPoints::heights(&[1.7, 0.4, 1.0][..1 + index % 3]).unwrap());
            target.priority = index % 50 == 0;
            world.spawn(&AgentDef::at(Vec3::ZERO).faction(THIEVES).target(target)).unwrap()
        };
        let thieves = (0..thieves as usize).map(thief).collect();
        let slab = world.add_shape(Shape::cuboid(Vec3::new(0.1, 3.0, 20.0)).unwrap());
        let door = world.add_obstacle(&ObstacleDef::new(slab, Vec3::X)).unwrap();
        Self { world, guards, thieves, door, lines: Vec::new(), rng: fastrand::Rng::with_seed(7) }
    }

    /// Every ninth frame, the thieves and the door jump.
    fn step(&mut self, executor: &dyn Executor) {
        let mut anywhere = || Vec3::new(self.rng.f32() - 0.5, 0.0, self.rng.f32() - 0.5) * 58.0;
        if self.world.frame().is_multiple_of(9) {
            self.thieves.iter().for_each(|&thief| self.world.set_position(thief, anywhere()).unwrap());
            self.world.set_obstacle_pose(self.door, anywhere(), Quat::IDENTITY).unwrap();
        }
        let rays = posts().map(|post| Ray::new(post + Vec3::Y * 1.6, anywhere() + Vec3::Y));
        self.lines = rays.map(|ray| self.world.queue_line_of_sight(&ray).unwrap()).collect();
        self.world.step(1.0 / 60.0, executor).unwrap();
    }

    fn cover(&self) -> Vec<Validity> {
        let of_point = |&point| {
            [Stance::Crouched, Stance::Standing]
                .map(|stance| self.world.cover_status(point, Faction(0), stance).unwrap().validity)
        };
        self.world.cover_ids().iter().flat_map(of_point).collect()
    }

    fn seen(&self) -> Vec<(AgentId, AgentId, f32)> {
        let of_guard = |&guard| {
            let seen = self.world.sightings(guard).unwrap().filter(|it| it.visibility == Visibility::Seen);
            seen.map(move |it| (guard, it.target, it.visible_fraction))
        };
        self.guards.iter().flat_map(of_guard).collect()
    }

    fn lines(&self) -> Vec<bool> {
        self.lines.iter().map(|&line| self.world.queued_line_of_sight(line).unwrap()).collect()
    }
}

/// The large crowd overflows what the fields' jobs can hand on.
#[test]
fn sight_cover_and_queued_lines_are_those_of_rays() {
    let threads = Threaded::with_threads(2);
    for thieves in [6, 80, 2000] {
        for field in EXACT.iter() {
            let [mut rays, mut one, mut two] =
                [None, Some(field), Some(field)].map(|it| Game::new(thieves, it));
            let (mut hits, mut by_field, mut valid, mut exposed) = (0, 0, 0, 0);
            for frame in 0..40 {
                rays.step(&Serial);
                one.step(&Serial);
                two.step(&threads);
                let case = format!("{thieves} thieves, frame {frame}");
                assert!(rays.seen() == one.seen(), "{case}");
                assert!(rays.world.sight_events().eq(one.world.sight_events()), "{case}");
                assert_eq!((rays.cover(), rays.lines()), (one.cover(), one.lines()), "{case}");
                assert_eq!(one.world.state_hash(), two.world.state_hash(), "{case}");
                hits += one.world.sight_stats().field_hits;
                by_field += one.world.blackboard_stats().answered_by_field;
                valid += one.cover().iter().filter(|&&it| it == Validity::Valid).count();
                exposed += one.cover().iter().filter(|&&it| it == Validity::Exposed).count();
            }
            assert!(by_field > 0 && valid > 0 && exposed > 0 && hits > 0);
        }
    }
}

#[test]
fn under_a_budget_of_rays_a_still_crowd_is_seen_as_without_one() {
    let [free, rationed] = [None, Some(&EXACT[0])].map(|field| {
        let mut game = Game::new(80, field);
        game.step(&Serial);
        if field.is_some() {
            game.world.set_sight_budget(SightBudget::RaysPerFrame(150)).unwrap();
        }
        (0..200).for_each(|_| game.world.step(1.0 / 60.0, &Serial).unwrap());
        game.seen()
    });
    assert!(!free.is_empty() && free == rationed);
}

/// The jobs that have had items to work on, and those in which lines have been looked up.
#[derive(Default)]
struct Jobs {
    busy: Mutex<BTreeSet<String>>,
    looking_up: Mutex<BTreeSet<String>>,
}

impl Profiler for Jobs {
    fn begin_zone(&self, _: &Zone<'_>) -> ZoneToken {
        ZoneToken::default()
    }

    fn end_zone(&self, zone: &Zone<'_>, _: ZoneToken, items: u32) {
        self.busy.lock().unwrap().extend((items > 0).then(|| zone.job.name.clone()));
    }

    fn end_inner_zone(&self, zone: &InnerZone<'_>, _: ZoneToken, _: u32) {
        let job = (zone.name == "fields.look_up").then(|| zone.chunk.job.name.clone());
        self.looking_up.lock().unwrap().extend(job);
    }
}

#[test]
fn look_ups_run_in_the_fields_jobs_alone() {
    let mut game = Game::new(80, Some(&EXACT[0]));
    let jobs = Arc::new(Jobs::default());
    game.world.set_profiler(Some(jobs.clone()));
    (0..20).for_each(|_| game.step(&Serial));
    let busy = jobs.busy.lock().unwrap();
    assert!(
        ["fields.cover", "fields.queries", "fields.sight"].iter().all(|&job| busy.contains(job)),
        "{busy:?}"
    );
    assert_eq!(Vec::from_iter(&*jobs.looking_up.lock().unwrap()), ["fields.cover", "fields.sight"]);
}
