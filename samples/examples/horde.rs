//! A horde chases two survivors, who run between two refuges and cut their way through.
//!
//! `cargo run --release --example horde [level.obj]`

mod setting;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use setting::Setting;
use throng::{
    AgentDef, AgentId, BodyDef, Faction, Filter, MovementEventKind, Neighbour, Ray, Search, Serial, Vec3,
    World, WorldDef,
};

const SURVIVORS: Faction = Faction(0);
const HORDE: Faction = Faction(1);
const FRAMES_A_SECOND: u32 = 60;
const BLOWS_TO_KILL: u32 = 3;
/// Metres from the chest.
const SWORD: f32 = 1.5;
/// Metres a second.
const SHAMBLE: f32 = 2.0;
const KNOCK_BACK: f32 = 6.0;

#[derive(Debug, Default)]
struct Account {
    seconds: u32,
    zombies: usize,
    killed: usize,
    fell: usize,
    bites: usize,
    /// The most metres a second at which a zombie went the way of a blow.
    fastest_throw: f32,
}

/// Swings at the nearest zombie, and gives each that is struck with the direction of the blow.
fn swing(world: &World, survivor: AgentId) -> Result<Vec<(AgentId, Vec3)>> {
    let queries = world.queries()?;
    let chest = world.position(survivor)? + Vec3::Y;
    let towards = |zombie| Ok::<_, throng::Error>(world.position(zombie)? + Vec3::Y - chest);
    let mut room = [Neighbour::default(); 8];
    let around = Search::sphere(chest, SWORD).filter(Filter::only(HORDE));
    let [nearest] = *queries.nearest(&around, &mut room[..1])? else { return Ok(Vec::new()) };
    let arc = Search::cone(chest, towards(nearest.agent)?, SWORD, 120.0).filter(Filter::only(HORDE));
    let mut struck = Vec::new();
    for zombie in queries.within(&arc, &mut room)? {
        let line = towards(zombie.agent)?;
        if world.line_of_sight(&Ray::new(chest, chest + line))? {
            struck.push((zombie.agent, line.with_y(0.0).normalize_or_zero()));
        }
    }
    Ok(struck)
}

fn play(setting: &Setting) -> Result<Account> {
    let mut world = World::new(&WorldDef::default())?;
    world.set_level(setting.level.clone());
    world.add_nav_mesh(&setting.ground)?;
    world.enable_queries()?;

    let person =
        |place, faction, speed| AgentDef::at(place).faction(faction).body(BodyDef::default().speed(speed));
    let mut survivors = Vec::new();
    for &place in &setting.places[..2] {
        survivors.push(world.spawn(&person(place, SURVIVORS, 3.5))?);
    }
    let mut wounds = HashMap::new();
    for (&place, &prey) in setting.places[setting.places.len() / 2..].iter().zip(survivors.iter().cycle()) {
        let zombie = world.spawn(&person(place, HORDE, SHAMBLE))?;
        world.follow(zombie, prey)?;
        wounds.insert(zombie, 0);
    }

    let mut account = Account { zombies: wounds.len(), ..Account::default() };
    while !wounds.is_empty() && account.seconds < 300 {
        account.seconds += 1;
        let mut thrown = Vec::new();
        for (&survivor, refuges) in survivors.iter().zip([[0.6, 0.1], [0.9, 0.2]]) {
            world.set_goal(survivor, setting.place(refuges[account.seconds as usize / 15 % 2]))?;
            account.bites += world.queries()?.touching(survivor, Filter::only(HORDE), &mut [])?.total();
            for (zombie, direction) in swing(&world, survivor)? {
                if *wounds.entry(zombie).and_modify(|blows| *blows += 1).or_default() == BLOWS_TO_KILL {
                    world.despawn(zombie)?;
                    wounds.remove(&zombie);
                    account.killed += 1;
                } else {
                    world.add_impulse(zombie, direction * KNOCK_BACK)?;
                    thrown.push((zombie, direction));
                }
            }
        }
        for _ in 0..FRAMES_A_SECOND {
            world.step(1.0 / FRAMES_A_SECOND as f32, &Serial)?;
            let fallen = world.movement_events().filter(|event| event.kind == MovementEventKind::Fell);
            account.fell += fallen.filter_map(|event| wounds.remove(&event.agent)).count();
            for (zombie, direction) in thrown.drain(..) {
                let speed = world.velocity(zombie).map_or(0.0, |velocity| velocity.dot(direction));
                account.fastest_throw = account.fastest_throw.max(speed);
            }
        }
    }
    Ok(account)
}

fn main() -> Result<()> {
    let file = std::env::args_os().nth(1).map(PathBuf::from);
    let Account { seconds, zombies, killed, fell, bites, fastest_throw } =
        play(&Setting::new(file.as_deref())?)?;
    println!("{zombies} zombies gave chase, and bit {bites} times.");
    println!("After {seconds} s, {killed} were cut down and {fell} had fallen out of the level.");
    println!("The best blow threw one at {fastest_throw:.1} m/s.");
    Ok(())
}

#[test]
fn every_zombie_finds_its_way_to_a_sword() -> Result<()> {
    let account = play(&Setting::new(None)?)?;
    assert!(account.zombies > 0 && account.killed == account.zombies, "{account:?}");
    assert!(account.bites > 0, "{account:?}");
    // Even one that was walking straight at the sword is thrown at twice its pace, less a frame of braking.
    assert!(account.fastest_throw > 1.5 * SHAMBLE, "{account:?}");
    Ok(())
}
