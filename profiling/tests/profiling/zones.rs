//! Every job of a real world opens and closes its zones, the host's own jobs too.

use std::sync::Arc;

use throng::{Executor, JobDef, Serial, Threaded, World};
use throng_profiling::Both;
use throng_runtime::Profiler;
use throng_scenes::{SceneOptions, Simulation, builtin};

use crate::ledger::Ledger;

const AGENTS: usize = 1500;

/// The town, watched through `Both` by two ledgers whose tokens differ.
fn watched_town() -> (Simulation, [Arc<Ledger>; 2]) {
    let options = SceneOptions::default().agents(AGENTS);
    let mut town = Simulation::new(builtin("town", &options).unwrap()).unwrap();
    let ledgers = [0, 1 << 63].map(|first| Arc::new(Ledger::counting_from(first)));
    town.world_mut().set_profiler(Some(Arc::new(Both::new(ledgers[0].clone(), ledgers[1].clone()))));
    (town, ledgers)
}

fn assert_every_chunk_had_one_zone(world: &World, ledger: &Ledger) {
    let entries = ledger.entries();
    assert!(entries.open.is_empty() && entries.faults.is_empty(), "{:?} {:?}", entries.open, entries.faults);
    assert_eq!(entries.closed.len(), world.jobs().len());
    for job in world.jobs() {
        let mut zones = entries.closed[&job.name].clone();
        zones.sort_unstable();
        assert!(zones.iter().map(|zone| zone.0).eq(0..zones[0].1.max(1)), "{}: {zones:?}", job.name);
    }
}

#[test]
fn every_job_opens_and_closes_its_zones() {
    let executors: [&dyn Executor; 2] = [&Serial, &Threaded::with_threads(4)];
    for executor in executors {
        let (mut town, ledgers) = watched_town();
        let world = town.world_mut();
        world
            .add_job(JobDef::new("game.rows").per_rows(world.agent_columns().table, 100, |_, _| {}))
            .unwrap();
        world.add_job(JobDef::new("game.whole").once(|_, _| {})).unwrap();
        world.add_job(JobDef::new("game.idle").chunked(|_, _| 0, |_, _| {})).unwrap();
        for _ in 0..25 {
            town.step(executor).unwrap();
            ledgers.iter().for_each(|ledger| assert_every_chunk_had_one_zone(town.world(), ledger));
        }
        assert_eq!(
            ledgers[1].entries().closed["game.rows"].iter().map(|zone| zone.2).sum::<u32>(),
            AGENTS as u32
        );
    }
}

#[test]
fn a_job_that_panics_closes_its_zone() {
    let (mut town, ledgers) = watched_town();
    town.world_mut().add_job(JobDef::new("game.bug").once(|_, _| panic!("on purpose"))).unwrap();
    assert!(town.step(&Threaded::with_threads(2)).is_err());
    let entries = ledgers[0].entries();
    assert!(entries.open.is_empty() && entries.faults.is_empty() && entries.closed.contains_key("game.bug"));
}

#[test]
fn counters_become_plots() {
    let (mut town, ledgers) = watched_town();
    town.step(&Serial).unwrap();
    for ledger in ledgers {
        let plots = &ledger.entries().plots;
        assert_eq!(plots["agents"], AGENTS as f64);
        town.world().counters(|name, value| assert_eq!(plots[name], value));
    }
}

#[test]
fn both_profilers_get_a_message_and_their_own_tokens_when_workers_share_a_number() {
    let ledgers = [0, 1000].map(|first| Arc::new(Ledger::counting_from(first)));
    let both = Both::new(ledgers[0].clone(), ledgers[1].clone());
    both.begin_frame(&[]);
    let tokens: Vec<_> = (0..300).map(|_| both.begin_wait(u32::MAX)).collect();
    assert_eq!(ledgers[1].entries().open.len(), 256);
    tokens.into_iter().for_each(|token| both.end_wait(u32::MAX, token));
    both.message(format_args!("{} rays", 3));
    for ledger in ledgers {
        let entries = ledger.entries();
        assert!(entries.open.is_empty() && entries.faults.is_empty());
        assert_eq!(entries.messages, ["3 rays"]);
    }
}
