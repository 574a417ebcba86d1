//! What 2,000 valid cover points add to the frame of a crowd of 10,000.

use fastrand::Rng;
use throng::glam::vec3;
use throng::{
    AgentDef, BodyDef, CoverDef, Faction, Level, Mesh, Serial, SightDef, Stance, TargetDef, Validity, Vec3,
    World, WorldDef,
};
use throng_bench::run::{percentile, seconds, size};

use crate::Outcome;

const DT: f32 = 1.0 / 60.0;
const AGENTS: u32 = 10_000;
const POINTS: u32 = 2_000;
const FACTIONS: [Faction; 2] = [Faction(0), Faction(1)];

/// Where the points lie on a square of `side` metres.
fn spots(side: f32) -> impl Iterator<Item = Vec3> {
    (0..POINTS).map(move |index| {
        vec3((index % 50) as f32 + 0.5, 0.0, ((index / 50) as f32 + 0.5) * 1.25) * side / 50.0
    })
}

/// Two hostile factions that walk across a floor. With `booths`, each spot has four walls round it.
fn crowd(side: f32, booths: bool, points: Option<Vec3>) -> Outcome<World> {
    let mut boxes = vec![(vec3(-50.0, -1.0, -50.0), vec3(side + 50.0, 0.0, side + 50.0))];
    for spot in spots(side).filter(|_| booths) {
        for at in [-0.4, 0.3] {
            boxes.push((spot + vec3(at, 0.0, -0.4), spot + vec3(at + 0.1, 2.5, 0.4)));
            boxes.push((spot + vec3(-0.4, 0.0, at), spot + vec3(0.4, 2.5, at + 0.1)));
        }
    }
    let mut triangles = Vec::new();
    for (min, max) in boxes {
        triangles.extend(Mesh::cuboid(min, max)?.corners());
    }
    let mut def = WorldDef::with_capacity(AGENTS);
    def.capacity.cover_points = POINTS;
    let mut world = World::new(&def)?;
    world.set_level(Level::new(&Mesh::from_triangles(&triangles)?));
    world.set_wants_to_see(FACTIONS[0], FACTIONS[1], true)?;
    world.set_wants_to_see(FACTIONS[1], FACTIONS[0], true)?;
    // The viewer puts most of the crowd in slow tiers, so the plain frame is a cheap one.
    world.set_viewers(&[vec3(side, 0.0, side) / 2.0])?;

    let mut rng = Rng::with_seed(1);
    for index in 0..AGENTS as usize {
        // In the lanes between the rows of booths.
        let lane = rng.u32(1..40) as f32 * side / 40.0;
        let feet = vec3(rng.f32() * side, 0.0, lane + (rng.f32() - 0.5) * (side / 40.0 - 1.6));
        let heading = if rng.bool() { Vec3::X } else { -Vec3::X };
        let def = AgentDef::at(feet).facing(heading).faction(FACTIONS[index % 2]).body(BodyDef::default());
        let agent = world.spawn(&def.sight(SightDef::default()).target(TargetDef::default()))?;
        world.set_desired_velocity(agent, heading * 1.4)?;
    }
    if let Some(shift) = points {
        spots(side).try_for_each(|spot| world.add_cover(&CoverDef::at(spot + shift)).map(drop))?;
    }
    Ok(world)
}

pub fn report() -> Outcome<()> {
    println!(
        "\n| 2,000 points | ground | valid | threats in range of each | rays a check | plain frame, ms | with them, over that |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let cases = [
        ("Beside the crowd", 200.0, false, Vec3::X * 300.0),
        ("35 m over it", 200.0, false, Vec3::Y * 35.0),
        ("In booths", 400.0, true, Vec3::ZERO),
        ("In booths", 200.0, true, Vec3::ZERO),
        ("In booths", 120.0, true, Vec3::ZERO),
    ];
    for (name, side, booths, shift) in cases {
        let mut worlds = [crowd(side, booths, None)?, crowd(side, booths, Some(shift))?];
        let mut times = [Vec::new(), Vec::new()];
        for frame in 0..size(260, 2) {
            for (world, times) in worlds.iter_mut().zip(&mut times) {
                let mut outcome = Ok(());
                let taken = seconds(|| outcome = world.step(DT, &Serial));
                outcome?;
                times.extend((frame >= size(60, 0)).then_some(taken));
            }
        }
        let [_, world] = &worlds;
        let mut valid = 0;
        let mut threats = 0;
        for (&id, faction) in world.cover_ids().iter().flat_map(|id| FACTIONS.map(|faction| (id, faction))) {
            valid +=
                u32::from(world.cover_status(id, faction, Stance::Standing)?.validity == Validity::Valid);
            threats += world.threats_near(faction, world.cover(id)?.position, 30.0)?.count() as u32;
        }
        let stats = world.blackboard_stats();
        let [plain, with_cover] = times.map(|times| percentile(&times, 50));
        println!(
            "| {name} | {side} m | {}% | {} | {:.1} | {:.2} | {:.2} |",
            50 * valid / POINTS,
            threats / POINTS,
            stats.cover_queries as f64 / stats.cover_checks as f64,
            plain * 1e3,
            with_cover / plain,
        );
    }
    Ok(())
}
