//! The host's floating-point mode changes no result, and is its own again in its callbacks and after each call.
#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code)]

use std::arch::asm;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use throng::controller::{
    CapsuleSweep, CharacterLimits, FloorQuery, Moved, Mover, SweepHit, SweepPhysics, capsule_fits,
    find_floor, step_characters,
};
use throng::fields::{Field, FieldAnswer, FieldQuery, SourceId};
use throng::glam::Affine3A;
use throng::runtime::{InnerZone, Run, Zone, ZoneToken};
use throng::*;

use crate::yard::{FIELD, terrain, walkable, wall};

/// Values of MXCSR.
const STANDARD: u32 = 0x1F80;
const FLAGS: u32 = 0x3F;
const FLUSH: u32 = STANDARD | 1 << 15 | 1 << 6;
const ROUND_DOWN: u32 = STANDARD | 1 << 13;
const ROUND_UP: u32 = STANDARD | 2 << 13;
const TRUNCATE: u32 = STANDARD | 3 << 13;
const TRAP_ALL: u32 = 0;

/// Sets the register, and returns what it held.
fn swap_mode(mode: u32) -> u32 {
    let before = read_mode();
    // SAFETY: the tests do no arithmetic of their own until they have put the standard mode back.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &mode) };
    before
}

fn read_mode() -> u32 {
    let mut mode = 0;
    // SAFETY: it writes only `mode`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut mode) };
    mode
}

/// Returns whether the register is as it was. Its flags stay clear only if all arithmetic was done in another mode.
#[inline(never)]
fn in_mode(mode: u32, call: &mut dyn FnMut()) -> bool {
    swap_mode(mode);
    std::hint::black_box(call)();
    let after = swap_mode(STANDARD);
    after == mode || (mode == STANDARD && after & !FLAGS == mode)
}

/// Two workers that both have the mode, and callbacks that note which they are called in.
struct Host {
    mode: u32,
    seen: Mutex<BTreeSet<(&'static str, u32)>>,
}

impl Host {
    fn note(&self, callback: &'static str) {
        self.seen.lock().unwrap().insert((callback, read_mode() & !FLAGS));
    }
}

impl Executor for Host {
    fn execute(&self, run: &Run<'_>) {
        self.note("executor");
        std::thread::scope(|scope| {
            scope.spawn(|| assert!(in_mode(self.mode, &mut || run.work(1))));
            run.work(0);
        });
    }
}

impl RayPhysics for Host {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        self.note("rays");
        rays.iter()
            .zip(hits)
            .for_each(|(ray, hit)| *hit = Some(RayHit::new(ray, 0.3, Vec3::ONE, Surface::Host(1))));
    }
}

impl SweepPhysics for Host {
    fn sweep_capsules(&self, _: &[CapsuleSweep], _: &mut [SweepHit]) {
        self.note("sweeps");
    }
}

impl Profiler for Host {
    fn begin_zone(&self, _: &Zone<'_>) -> ZoneToken {
        self.note("zone");
        ZoneToken(0)
    }

    fn end_zone(&self, _: &Zone<'_>, _: ZoneToken, _: u32) {}

    fn end_inner_zone(&self, _: &InnerZone<'_>, _: ZoneToken, _: u32) {
        self.note("inner zone");
    }

    fn plot(&self, _: &'static str, _: f64) {
        self.note("plot");
    }
}

/// Plays a game with every call made in `mode`, and returns what each gave.
fn play(mode: u32) -> Vec<String> {
    let mut log = Vec::new();
    macro_rules! call {
        ($call:expr) => {{
            let mut result = None;
            let is_kept = in_mode(mode, &mut || result = Some($call));
            log.push(format!("{} keeps the mode: {is_kept}, and gives {result:?}", stringify!($call)));
            result.unwrap()
        }};
    }
    macro_rules! ask {
        ($($call:expr),* $(,)?) => { $(call!($call.unwrap());)* };
    }
    macro_rules! list {
        ($($call:expr),* $(,)?) => { $(call!($call.collect::<Vec<_>>());)* };
    }
    const A: Vec3 = Vec3::new(1.1, 0.1, 2.3);
    const B: Vec3 = Vec3::new(9.7, 0.1, 1.9);
    const RAY: Ray = Ray::new(Vec3::new(0.3, 1.1, 0.7), Vec3::new(11.3, 0.9, 3.1));
    const TURN: Quat = Quat::from_xyzw(0.0, 0.281, 0.0, 0.961);
    let host = Arc::new(Host { mode, seen: Mutex::default() });
    let ground = terrain(Vec3::new(-2.1, 0.0, -5.3), 14);
    let wall = wall();
    let nav = [walkable(Vec3::new(-2.1, 0.0, -5.3), 14), walkable(Vec3::new(11.9, 0.0, -5.3), 3)];
    let tilt = Affine3A::from_rotation_z(0.3);
    let def = WorldDef::with_capacity(40);
    let body = BodyDef::default().size(0.31, 1.77).speed(1.3);
    let sight = SightDef::new(27.3, 301.7);
    let target = TargetDef::default();
    let sweep = CapsuleSweep::new(A, B - A, 0.3, 1.7);
    let search = Search::cone(A, B, 19.1, 171.0);
    let floor = FloorQuery::new(A + Vec3::Y);
    let limits = CharacterLimits::default();
    let mover = Mover { feet: A, displacement: B, ..Mover::default() };

    ask!(
        def.memory_needs(),
        Mesh::from_height_field(A, 0.7, 2, &[0.1; 4]),
        ground.transformed(tilt),
        ground.bounds()
    );
    call!(ground.area());
    let mut world = call!(World::new(&def).unwrap());
    world.set_profiler(Some(host.clone()));
    let noting = host.clone();
    world.add_job(JobDef::new("game.note").once(move |_, _| noting.note("job"))).unwrap();
    call!(world.set_level(Level::new(&wall)));
    ask!(world.set_field(Field::from_bytes(FIELD).unwrap()), world.enable_queries());
    let mut answers = [FieldAnswer::Undecided];
    ask!(world.field().unwrap().query(
        world.kernels(),
        &[FieldQuery { source: SourceId(0), target: B }],
        &mut answers
    ));
    let piece = call!(world.add_piece(Piece::new(&ground, u32::MAX)).unwrap());
    nav.iter()
        .for_each(|nav| _ = call!(world.add_piece_nav_mesh(piece, &NavMesh::new(nav).unwrap()).unwrap()));
    let shapes = call!([Shape::cuboid(A), Shape::capsule(0.7, 0.3), Shape::from_mesh(&wall)]);
    let shapes = shapes.map(|shape| world.add_shape(shape.unwrap()));
    let door = call!(world.add_obstacle(&ObstacleDef::new(shapes[1], Vec3::new(3.1, 1.0, 1.3))).unwrap());
    let cover = call!(world.add_cover(&CoverDef::at(Vec3::new(6.7, 0.1, 0.3))).unwrap());
    ask!(
        world.set_viewers(&[B]),
        world.set_wants_to_see(Faction(0), Faction(0), true),
        world.set_area_cost(1, 0.3)
    );
    let mut agents = Vec::new();
    for index in 0..12 {
        let def = AgentDef::at(A + Vec3::Z * (0.43 * index as f32 - 4.0))
            .facing(B)
            .body(body)
            .sight(sight)
            .target(target);
        agents.push(call!(world.spawn(&def).unwrap()));
    }
    let [first, second, third, fourth, ..] = agents[..] else { unreachable!() };
    let player_def = AgentDef::at(B).body(BodyDef::host_moved());
    let player = call!(world.spawn(&player_def).unwrap());
    ask!(world.set_goals(&agents, &[B; 12]), world.set_seeks_cover(first, true));

    for _ in 0..3 {
        for _ in 0..8 {
            ask!(world.step(0.07, &*host));
        }
        ask!(
            world.set_obstacle_pose(door, Vec3::new(3.3, 1.0, 1.1), TURN),
            world.set_position(first, A),
            world.set_facing(first, B),
            world.set_velocity(second, A),
            world.set_positions(&[player], &[B]),
            world.set_facings(&[second], &[A]),
            world.set_velocities(&[player], &[A]),
            world.propose_position(player, Vec3::new(9.6, 0.1, 1.8)),
            world.propose_positions(&[player], &[B]),
            world.set_path(third, &[B, A]),
            world.set_desired_velocity(fourth, B),
            world.set_desired_velocities(&[fourth], &[A]),
            world.add_impulse(fourth, A),
            world.set_speed(third, 1.7),
            world.stop(second),
            world.follow(second, player),
            world.set_goal(first, B),
            world.set_body(third, &body),
            world.set_sight(third, &sight),
            world.set_target(third, &target),
            world.set_visibility(third, 0.7),
            world.set_visibilities(&[fourth], &[0.3]),
            world.set_faction(fourth, Faction(0)),
            world.pin_tier(fourth, Some(2)),
            world.report_noise(first, B, 13.1),
            world.report_damage(first, second, B),
            world.queue_line_of_sight(&RAY),
            world.claim_cover(first, cover, Stance::Standing),
            world.release_cover(first),
        );
        ask!(
            world.body(first),
            world.body_state(first),
            world.sight(first),
            world.target(first),
            world.visibility(third),
            world.eye(first),
            world.lod(first),
            world.route_state(first),
            world.drawn_position(third, 0.013),
            world.sighting(first, second),
            world.memory(first, second),
            world.explain(first, third),
            world.threat(Faction(0), second),
            world.cover_status(cover, Faction(0), Stance::Crouched),
            world.nearest_cover(Faction(1), Stance::Crouched, A, 30.1),
            world.nearest_cover_for(first, Stance::Crouched, 30.1),
            world.line_of_sight(&RAY),
            world.cast_ray(&RAY),
            world.find_route(A, B, &body),
            world.nearest_walkable(B, 3.1, &body),
            world.agents_by_distance(0, &mut Vec::new()),
            world
                .queries()
                .unwrap()
                .within(&search, &mut [Neighbour::default(); 4])
                .map(|found| found.to_vec()),
            world.queries().unwrap().nearest(&search, &mut [Neighbour::default(); 4]).map(<[_]>::to_vec),
            world.queries().unwrap().cast_ray(&RAY, Filter::ALL),
            world.queries().unwrap().sweep(&sweep, Filter::ALL),
            world.queries().unwrap().sweeps(&[sweep], &[Filter::ALL], &mut [None]),
            world.queries().unwrap().contacts(Filter::ALL, Filter::ALL, &mut []).map(|found| found.total()),
            world.validate(),
        );
        list!(
            world.drawn_positions(0.013).unwrap(),
            world.drawn_positions_due(0.013, 0).unwrap(),
            world.path(third).unwrap(),
            world.movement_events(),
            world.sight_events(),
            world.sightings(first).unwrap(),
            world.memories(first).unwrap(),
            world.threats(Faction(0)).unwrap(),
            world.threats_near(Faction(0), A, 5.1).unwrap(),
            world.nearest_agents(0).unwrap(),
            world.free_cover_near(Faction(1), Stance::Crouched, A, 30.1).unwrap(),
            world.level().triangles().take(3),
            world.level().triangles_in(Aabb { min: Vec3::ZERO, max: A }, 1),
        );
        call!((
            world.sight_stats(),
            world.movement_stats(),
            world.blackboard_stats(),
            world.level().bounds()
        ));
        call!((find_floor(world.level(), &floor), capsule_fits(world.level(), A, 0.3, 1.7)));
        call!(step_characters(&world.scene(), &limits, &[mover], &mut [Moved::default()]));
        call!(world.scene().any_hits(&[RAY; 20], &mut [Blocker::NONE; 20]));
        DebugKind::ALL.iter().for_each(|&kind| call!(world.debug_lines(kind, |_| host.note("line"))));
        ask!(world.shift_origin(Vec3::new(0.1, 0.0, 0.03)));
        call!(world.sort_rows());
        call!(world.state_hash());
    }
    let physics = HostPhysics::default().rays(&*host).sweeps(&*host);
    for _ in 0..8 {
        ask!(world.step_with_physics(0.07, &*host, physics));
    }
    let saved = call!(world.snapshot().unwrap().to_bytes());
    ask!(
        world.despawn(second),
        world.remove_body(third),
        world.restore(&Snapshot::from_bytes(&saved).unwrap()),
        world.load(&Snapshot::from_bytes(&saved).unwrap()),
        world.remove_piece(piece),
        world.step(0.07, &Serial),
    );
    call!(world.state_hash());
    call!(world.clear());

    let callbacks = ["executor", "inner zone", "job", "line", "plot", "rays", "sweeps", "zone"];
    assert_eq!(*host.seen.lock().unwrap(), callbacks.map(|name| (name, mode)).into());
    log
}

#[test]
fn every_call_gives_the_usual_result_in_any_mode() {
    let usual = play(STANDARD);
    for mode in [FLUSH, ROUND_DOWN, ROUND_UP, TRUNCATE, TRAP_ALL] {
        let wrong: Vec<_> =
            play(mode).into_iter().zip(&usual).filter(|(found, usual)| found != *usual).collect();
        assert!(wrong.is_empty(), "in mode {mode:#x}: {wrong:#?}");
    }
}

#[test]
fn only_the_hosts_own_jobs_are_reported_as_flushing() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    assert!(in_mode(FLUSH, &mut || world.step(0.1, &Serial).unwrap()));
    assert!(!world.denormals_flushed());
    world.add_job(JobDef::new("game.any").once(|_, _| {})).unwrap();
    assert!(in_mode(FLUSH, &mut || world.step(0.1, &Serial).unwrap()));
    assert!(world.denormals_flushed());
}
