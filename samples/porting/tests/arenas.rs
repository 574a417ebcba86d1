//! No result depends on what an arena held before a chunk took it.

use throng::fields::Field;
use throng::runtime::{ARENA_BYTES, Arena, JobId, Run};
use throng::{
    AgentDef, Blocker, BodyDef, Executor, Faction, HostPhysics, JobDef, KernelTable, Level, Mesh, Ray, Scene,
    SightDef, TargetDef, Vec3, World, WorldDef,
};
use throng_scenes::{SceneOptions, Simulation, builtin};

const FILL: &str = "test.fill";
/// More than the other jobs of a frame have together.
const FILLS: usize = 300;

/// Runs a chunk of the filling job, once that is ready, between all other chunks, all on one arena.
struct Interleaved;

impl Executor for Interleaved {
    fn execute(&self, run: &Run<'_>) {
        let fill = JobId(run.jobs().iter().position(|job| job.name == FILL).unwrap() as u32);
        for job in (0..run.jobs().len() as u32).map(JobId).filter(|&job| job != fill) {
            while run.run_chunk(job, 0) {
                assert!(run.run_chunk(fill, 0) || run.chunk_count(fill).is_none());
            }
        }
    }
}

fn fill_arenas(world: &mut World, byte: u8) {
    let job =
        JobDef::new(FILL).chunked(|_, _| FILLS, move |job, _| job.arena().take_dirty(ARENA_BYTES).fill(byte));
    world.add_job(job).unwrap();
}

/// The bytes read as zeros, NaNs and large numbers.
fn assert_same_for_any_fill(hash: impl Fn(u8) -> u64) {
    assert_eq!([0xFF, 0x5A].map(&hash), [hash(0); 2]);
}

#[test]
fn a_town_with_cover_and_doors() {
    assert_same_for_any_fill(|byte| {
        let mut town =
            Simulation::new(builtin("town-full", &SceneOptions::default().agents(300)).unwrap()).unwrap();
        fill_arenas(town.world_mut(), byte);
        (0..60).for_each(|_| town.step(&Interleaved).unwrap());
        town.world().state_hash()
    });
}

#[test]
fn a_pile_behind_a_neural_field_on_the_hosts_sweeps() {
    let level = Level::new(&Mesh::cuboid(Vec3::new(5.0, 0.0, -4.0), Vec3::new(6.0, 4.0, 4.0)).unwrap());
    let field = Field::from_bytes(include_bytes!("../../../jobs/tests/data/wall-compact-v1.field")).unwrap();
    let kernels = KernelTable::best();
    let scene = Scene::new(&level, &kernels);
    let mut host = HostPhysics::default();
    host.sweeps = Some(&scene);

    assert_same_for_any_fill(|byte| {
        let mut world = World::new(&WorldDef::default()).unwrap();
        world.set_level(level.clone());
        world.set_field(field.clone()).unwrap();
        for row in 0..150 {
            let feet = Vec3::new(4.0 + 0.05 * (row % 10) as f32, 0.0, 0.05 * (row / 10) as f32);
            let agent = AgentDef::at(feet).faction(Faction(1)).body(BodyDef::default());
            world.spawn(&agent.target(TargetDef::default())).unwrap();
        }
        world.spawn(&AgentDef::at(Vec3::ZERO).sight(SightDef::new(25.0, 360.0))).unwrap();
        world.set_wants_to_see(Faction(0), Faction(1), true).unwrap();
        fill_arenas(&mut world, byte);

        let sources: Vec<_> = field.sources().collect();
        let ray = |index: usize| {
            let target = Vec3::new(10.0, 1.0, 0.1 * index as f32 - 15.0);
            Ray::new(sources[index % sources.len()], target).layers(field.layers())
        };
        let rays: [_; 300] = std::array::from_fn(ray);
        let access = world.scene_access();
        let compare = access.declare(JobDef::new("test.trace")).once(move |job, frame| {
            let scene = access.scene(job, frame);
            let mut on_stack = [Blocker::NONE; 300];
            let mut in_arena = on_stack;
            let answered = frame.trace(&scene, &rays, &mut on_stack);
            // What `trace_in` says that it needs.
            let arena = Arena::new(job.arena().take_dirty(52 * 1024));
            assert_eq!(frame.trace_in(&scene, &rays, &mut in_arena, arena), answered);
            assert!(answered > 0 && in_arena == on_stack);
        });
        world.add_job(compare).unwrap();

        (0..10).for_each(|_| world.step_with_physics(0.05, &Interleaved, host).unwrap());
        world.state_hash()
    });
}
