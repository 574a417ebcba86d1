//! Guards patrol, and search where they have heard or seen something. A thief throws a stone, leaves the shadows,
//! and runs for cover once noticed.
//!
//! `cargo run --release --example stealth [level.obj]`

mod setting;

use std::path::PathBuf;

use anyhow::Result;
use setting::Setting;
use throng::{
    AgentDef, AgentId, BodyDef, CoverDef, Faction, MemorySource, Quat, RouteStatus, Serial, SightDef, Stance,
    TargetDef, Vec3, World, WorldDef,
};
use throng_bake::cover::{CoverSearch, find_cover};

use self::Deed::*;

const GUARDS: Faction = Faction(0);
const THIEVES: Faction = Faction(1);
/// The awareness at which a guard leaves its round.
const SUSPICIOUS: f32 = 0.3;
/// Where the stone falls, for `Setting::place`.
const STONE: f32 = 0.1;
/// In frames, at 60 a second.
const STONE_AT: u32 = 30 * 60;
const THIEF_AT: u32 = 60 * 60;
const END: u32 = 100 * 60;
const LOOK_ROUND: u32 = 3 * 60;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Deed {
    ReachesPost,
    HearsNoise,
    GlimpsesThief,
    Searches,
    GivesUp,
    RunsForCover,
    Hides,
}

struct Guard {
    agent: AgentId,
    /// It makes for the first.
    posts: [Vec3; 2],
    /// Its last deed, and the frame of it.
    last: (Deed, u32),
}

/// Whether it has got as far as it will.
fn is_there(world: &World, agent: AgentId) -> Result<bool> {
    let route = world.route_state(agent)?;
    Ok(route.is_some_and(|route| matches!(route.status, RouteStatus::Arrived | RouteStatus::Unreachable)))
}

impl Guard {
    fn think(&mut self, world: &mut World, frame: u32) -> Result<Option<Deed>> {
        let clue = world.memories(self.agent)?.find(|it| it.awareness >= SUSPICIOUS && it.age_seconds < 0.5);
        let deed = match (self.last, clue) {
            ((ReachesPost | GivesUp, _), Some(clue)) => {
                world.set_goal(self.agent, clue.position)?;
                if clue.source == MemorySource::Noise { HearsNoise } else { GlimpsesThief }
            }
            ((Searches, start), _) if frame < start + LOOK_ROUND => {
                let turn = Quat::from_rotation_y(std::f32::consts::TAU / LOOK_ROUND as f32);
                world.set_facing(self.agent, turn * world.facing(self.agent)?)?;
                return Ok(None);
            }
            ((Searches, _), _) => GivesUp,
            _ if !is_there(world, self.agent)? => return Ok(None),
            ((HearsNoise | GlimpsesThief, _), _) => Searches,
            _ => ReachesPost,
        };
        if matches!(deed, ReachesPost | GivesUp) {
            self.posts.reverse();
            world.set_goal(self.agent, self.posts[0])?;
        }
        self.last = (deed, frame);
        Ok(Some(deed))
    }
}

/// Once noticed, it keeps to cover that hides it from the guards that it knows of.
fn sneak(world: &mut World, thief: AgentId) -> Result<Option<Deed>> {
    let has_cover = world.claimed_cover(thief)?.is_some();
    if world.cover_events().any(|event| event.agent == thief) {
        world.release_cover(thief)?;
    } else if has_cover && is_there(world, thief)? {
        world.stop(thief)?;
        return Ok(Some(Hides));
    } else if !has_cover
        && world.threat(GUARDS, thief)?.is_some()
        && let Some(cover) = world.nearest_cover_for(thief, Stance::Standing, 25.0)?
    {
        world.claim_cover(thief, cover, Stance::Standing)?;
        world.set_goal(thief, world.cover(cover)?.position)?;
        return Ok(Some(RunsForCover));
    }
    Ok(None)
}

/// Tells of each deed in the frame of it.
fn play(setting: &Setting, mut tell: impl FnMut(&World, AgentId, Deed)) -> Result<()> {
    let spots = find_cover(&setting.level, &CoverSearch::default())?;
    let mut def = WorldDef::default();
    def.capacity.cover_points = spots.len() as u32;
    let mut world = World::new(&def)?;
    world.set_level(setting.level.clone());
    world.add_nav_mesh(&setting.ground)?;
    spots.iter().try_for_each(|spot| world.add_cover(&CoverDef::at(spot.position)).map(drop))?;
    world.set_wants_to_see(GUARDS, THIEVES, true)?;
    world.set_wants_to_see(THIEVES, GUARDS, true)?;

    let person =
        |place, speed| AgentDef::at(place).body(BodyDef::default().speed(speed)).target(TargetDef::default());
    let mut guards = Vec::new();
    for shares in [[0.0, 0.3], [0.5, 0.2]] {
        let posts = shares.map(|share| setting.place(share));
        let agent = world.spawn(&person(posts[1], 2.0).faction(GUARDS).sight(SightDef::new(20.0, 120.0)))?;
        world.set_goal(agent, posts[0])?;
        guards.push(Guard { agent, posts, last: (ReachesPost, 0) });
    }
    let thief =
        world.spawn(&person(setting.place(1.0), 4.0).faction(THIEVES).sight(SightDef::new(30.0, 360.0)))?;
    world.set_visibility(thief, 0.0)?;

    for frame in 0..END {
        if frame == STONE_AT {
            world.report_noise(AgentId::NONE, setting.place(STONE), 30.0)?;
        } else if frame == THIEF_AT {
            world.set_visibility(thief, 1.0)?;
            world.set_goal(thief, setting.place(0.01))?;
        }
        world.step(1.0 / 60.0, &Serial)?;
        for guard in &mut guards {
            guard.think(&mut world, frame)?.inspect(|&deed| tell(&world, guard.agent, deed));
        }
        sneak(&mut world, thief)?.inspect(|&deed| tell(&world, thief, deed));
    }
    Ok(())
}

fn main() -> Result<()> {
    let file = std::env::args_os().nth(1).map(PathBuf::from);
    let mut last = [None; 3];
    play(&Setting::new(file.as_deref())?, |world, agent, deed| {
        if last[agent.slot()].replace(deed) != Some(deed) {
            let who = ["first guard", "second guard", "thief"][agent.slot()];
            println!("{:5.1} s  {who}: {deed:?}", world.frame() as f32 / 60.0);
        }
    })
}

#[test]
fn guards_search_where_the_stone_fell_and_the_thief_gets_out_of_sight() -> Result<()> {
    let setting = Setting::new(None)?;
    let mut deeds: [Vec<Deed>; 3] = Default::default();
    let mut has_hidden = false;
    play(&setting, |world, agent, deed| {
        let own = &mut deeds[agent.slot()];
        if deed == Searches && own.last() == Some(&HearsNoise) {
            // The other guard may be standing on the spot.
            assert!(world.position(agent).unwrap().distance(setting.place(STONE)) < 1.0);
        } else if deed == Hides {
            let head = world.eye(agent).unwrap();
            let is_blocked =
                |feet: Vec3| !world.line_of_sight(&throng::Ray::new(feet + Vec3::Y * 1.6, head)).unwrap();
            let known: Vec<Vec3> = world.threats(THIEVES).unwrap().map(|guard| guard.position).collect();
            has_hidden |= !known.is_empty() && known.into_iter().all(is_blocked);
        }
        own.push(deed);
    })?;
    let [first, second, thief] = deeds.map(|mut own| {
        own.dedup();
        own
    });
    for guard in [&first, &second] {
        assert!(guard.starts_with(&[ReachesPost, HearsNoise, Searches, GivesUp, ReachesPost]), "{guard:?}");
    }
    assert!([first, second].concat().windows(2).any(|pair| pair == [GlimpsesThief, Searches]));
    assert!(thief.starts_with(&[RunsForCover, Hides]) && has_hidden, "{thief:?}");
    Ok(())
}
