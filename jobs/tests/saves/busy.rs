//! A small world that uses every feature at once. The version 1 files in ../data were saved from it.

use throng::{
    AgentDef, AgentId, BodyDef, Buffer, CoverDef, Faction, Level, Mesh, ObstacleDef, Quat, Ray, Serial,
    Shape, ShapeId, SightBudget, SightDef, Stance, TargetDef, TargetPoints, Vec3, World, WorldDef,
};

pub const DT: f32 = 1.0 / 60.0;
pub const FACTIONS: [Faction; 3] = [Faction(0), Faction(1), Faction(40)];

pub fn def() -> WorldDef {
    let mut def = WorldDef::with_capacity(48);
    def.capacity.waypoints = Some(200);
    def.capacity.obstacles = 4;
    def.capacity.cover_points = 8;
    def.capacity.sight_definitions = 16;
    def.capacity.departure_events = 64;
    def.lod.max_viewers = 4;
    def.movement.kill_height = -20.0;
    def.perception.reports_per_frame = 8;
    def.perception.queries_per_frame = 8;
    def
}

pub fn level() -> Level {
    let mut mesh = Mesh::cuboid(Vec3::new(-60.0, -1.0, -60.0), Vec3::new(60.0, 0.0, 60.0)).unwrap();
    mesh.append(&Mesh::cuboid(Vec3::new(-0.2, 0.0, -3.0), Vec3::new(0.2, 3.0, 3.0)).unwrap()).unwrap();
    Level::new(&mesh)
}

/// The game's own buffers.
#[derive(Clone, Copy)]
pub struct Host {
    pub health: Buffer<f32>,
    pub ammunition: Buffer<u16>,
    pub score: Buffer<u64>,
}

/// The level, the shapes and the game's buffers, with no agents.
pub fn empty(def: &WorldDef) -> (World, Host) {
    let mut world = World::new(def).unwrap();
    world.set_level(level());
    world.add_shape(Shape::cuboid(Vec3::new(0.1, 1.5, 1.0)).unwrap());
    world.add_shape(Shape::ball(0.8).unwrap());
    let host = Host {
        health: world.add_column("game.health").unwrap(),
        ammunition: world.add_wide_column("game.ammunition", 3).unwrap(),
        score: world.add_state("game.score", 2).unwrap(),
    };
    (world, host)
}

/// Two ranks that walk at each other, past a wall.
fn spawn_ranks(world: &mut World) -> Vec<AgentId> {
    let spawn = |index: u8| {
        let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        let start = Vec3::new(side * (6.0 + f32::from(index % 3)), 0.0, f32::from(index / 2) * 1.3 - 9.0);
        let mut sight = SightDef::new(25.0 + f32::from(index % 2), 100.0 + 20.0 * f32::from(index % 3));
        sight.eye_height = 1.5;
        sight.notice_seconds = 3.0;
        sight.lose_range = index.is_multiple_of(5).then_some(33.0);
        sight.vertical_fov_degrees = index.is_multiple_of(7).then_some(80.0);
        let mut target =
            TargetDef::new(TargetPoints::heights(&[1.7, 0.9][..1 + usize::from(index % 2)]).unwrap());
        target.kind = index % 3;
        target.priority = index == 5;
        let mut body = BodyDef::default().size(0.25 + 0.05 * f32::from(index % 3), 1.8).speed(1.2);
        body.makes_way = index == 4;
        body.groups = 1 << (index % 2);
        let faction = FACTIONS[if index % 11 == 10 { 2 } else { usize::from(index % 2) }];
        let def =
            AgentDef::at(start).facing(Vec3::X * -side).faction(faction).user_data(100 + u64::from(index));
        let agent = world.spawn(&def.body(body).sight(sight).target(target)).unwrap();
        let path = [1.0, 2.0, 4.0, 5.0].map(|metres| start + Vec3::new(-side * metres, 0.0, 0.2 * metres));
        world.set_path(agent, &path).unwrap();
        agent
    };
    (0..28).map(spawn).collect()
}

fn add_props(world: &mut World, hider: AgentId) {
    let gone = world.add_obstacle(&ObstacleDef::new(ShapeId(1), Vec3::new(30.0, 1.0, 0.0))).unwrap();
    let mut door = ObstacleDef::new(ShapeId(0), Vec3::new(0.0, 1.5, 5.0));
    door.rotation = Quat::from_xyzw(0.0, 0.28, 0.0, 0.96);
    door.layers = 5;
    door.user_data = 7;
    world.add_obstacle(&door).unwrap();
    world.add_obstacle(&ObstacleDef::new(ShapeId(1), Vec3::new(0.0, 1.0, -6.0))).unwrap();
    world.remove_obstacle(gone).unwrap();

    let spots = [[-1.0, 0.0], [9.0, 9.0], [1.0, 0.0], [-3.0, 8.0], [50.0, 50.0]].map(|[x, z]| {
        let mut def = CoverDef::at(Vec3::new(x, 0.0, z));
        def.user_data = (x + 10.0) as u64;
        world.add_cover(&def).unwrap()
    });
    world.remove_cover(spots[1]).unwrap();
    world.claim_cover(hider, spots[3], Stance::Standing).unwrap();
    world.set_seeks_cover(hider, true).unwrap();
}

pub fn run(world: &mut World, frames: u32) {
    (0..frames).for_each(|_| world.step(DT, &Serial).unwrap());
}

/// Some seconds into a game, and part of the way through the host's calls for the next frame.
pub fn busy(def: &WorldDef, budget: SightBudget) -> (World, Host) {
    let (mut world, host) = empty(def);
    world.set_sight_budget(budget).unwrap();
    for (observers, targets) in [(0, 1), (1, 0), (2, 0), (0, 2)] {
        world.set_wants_to_see(FACTIONS[observers], FACTIONS[targets], true).unwrap();
    }
    world.set_viewers(&[Vec3::new(-22.0, 0.0, 0.0), Vec3::new(55.0, 0.0, 55.0)]).unwrap();
    let ranks = spawn_ranks(&mut world);
    add_props(&mut world, ranks[2]);
    let body = |feet: Vec3, body: BodyDef| AgentDef::at(feet).body(body);
    let player = world.spawn(&body(Vec3::new(-15.0, 0.0, 15.0), BodyDef::host_moved())).unwrap();
    let runner = world.spawn(&body(Vec3::new(-20.0, 0.0, -20.0), BodyDef::default())).unwrap();
    world.spawn(&body(Vec3::new(70.0, -15.0, 0.0), BodyDef::default())).unwrap();
    world.spawn(&body(Vec3::new(20.0, 90.0, 20.0), BodyDef::default())).unwrap();
    world.spawn(&AgentDef::at(Vec3::Y * 4.0).facing(Vec3::new(0.6, -0.8, 0.0))).unwrap();
    world.set_desired_velocity(runner, Vec3::new(0.0, 0.0, -2.0)).unwrap();
    world.pin_tier(ranks[6], Some(3)).unwrap();
    world.set_sight_boost(ranks[8], true).unwrap();
    world.set_move_budget(Some(500));
    run(&mut world, 60);

    world.despawn(ranks[3]).unwrap();
    world.despawn(ranks[12]).unwrap();
    let offsets = TargetPoints::offsets(&[Vec3::new(0.2, 0.3, 0.1)]).unwrap();
    world.spawn(&AgentDef::at(Vec3::Z * 9.0).faction(FACTIONS[1]).target(TargetDef::new(offsets))).unwrap();
    world.set_path(ranks[0], &[Vec3::new(-12.0, 0.0, -14.0), Vec3::new(-12.0, 0.0, -18.0)]).unwrap();
    world.report_noise(ranks[1], Vec3::new(-9.0, 0.0, -9.0), 12.0).unwrap();
    run(&mut world, 30);
    world.shift_origin(Vec3::new(8.0, 2.0, -4.0)).unwrap();
    world.report_damage(ranks[14], ranks[27], Vec3::new(3.0, -2.0, 3.0)).unwrap();
    run(&mut world, 31);

    let health: Vec<f32> = world.agent_ids().iter().map(|agent| 50.0 + agent.slot() as f32).collect();
    world.buffer_mut(host.health).unwrap().copy_from_slice(&health);
    for (rounds, number) in world.buffer_mut(host.ammunition).unwrap().iter_mut().zip(1..) {
        *rounds = number;
    }
    world.buffer_mut(host.score).unwrap().copy_from_slice(&[12, u64::MAX]);
    world.set_velocity(player, Vec3::X).unwrap();
    world.propose_position(player, world.position(player).unwrap() + Vec3::X * 0.5).unwrap();
    world.report_noise(ranks[7], world.position(ranks[2]).unwrap(), 2.0).unwrap();
    world.queue_line_of_sight(&Ray::new(Vec3::new(-10.0, -1.0, 4.0), Vec3::new(-6.0, -1.0, 4.0))).unwrap();
    world.despawn(ranks[20]).unwrap();
    (world, host)
}
