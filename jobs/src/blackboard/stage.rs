//! What the blackboard does between frames: hooks, counters and drawing.

use glam::Vec3;

use super::{BlackboardBuffers, Stance};
use crate::stages::Stage;
use crate::{DebugKind, DebugLine, Error, Faction, Overflow, World, WorldDef, check};

/// What the blackboard did in the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlackboardStats {
    /// Threats known at its end, over all factions.
    pub threats: u64,
    /// Cover points checked, each for every faction and both stances.
    pub cover_checks: u64,
    /// Lines of sight that those checks asked for.
    pub cover_queries: u64,
    /// How many of them a baked field answered.
    pub answered_by_field: u64,
}

impl World {
    /// What the blackboard did in the last frame.
    pub fn blackboard_stats(&self) -> BlackboardStats {
        let BlackboardBuffers { threats, cover } = &self.buffers.blackboard;
        let known = threats.known.iter(&self.store, self.stamp).copied().map(u64::from);
        let mut stats = BlackboardStats { threats: known.sum(), ..BlackboardStats::default() };
        for tally in cover.tallies.iter(&self.store, self.stamp) {
            stats.cover_checks += tally.checks;
            stats.cover_queries += tally.queries;
            stats.answered_by_field += tally.answered_by_field;
        }
        stats
    }
}

pub(crate) struct BlackboardStage;

impl Stage for BlackboardStage {
    fn check_def(&self, def: &WorldDef) -> Result<(), Error> {
        super::def::validate(def)
    }

    fn despawning(&self, world: &mut World, row: usize) {
        let BlackboardBuffers { threats, cover } = world.buffers.blackboard;
        let agent = world.agent_ids()[row];
        threats.last_row_moves_to(&mut world.store, row);
        cover.release(&mut world.store, agent);
        cover.set_seeking(&mut world.store, agent, false);
    }

    fn faction_changed(&self, world: &mut World, row: usize, _: Faction) {
        let cover = world.buffers.blackboard.cover;
        let agent = world.agent_ids()[row];
        let faction = world.store.get(world.buffers.agents.faction)[row];
        super::threats::forget_if_unwanted(world, row, faction);
        cover.claimant_joins(&mut world.store, agent, faction);
    }

    fn rows_sorted(&self, world: &mut World) {
        world.buffers.blackboard.threats.retake_footprints(&mut world.store);
    }

    fn check_shift(&self, world: &World, origin: Vec3) -> Result<(), Error> {
        let points = world.store.get(world.buffers.blackboard.cover.points);
        points.iter().try_for_each(|point| check::position("cover.position", point.position - origin))
    }

    fn shift_origin(&self, world: &mut World, origin: Vec3) {
        let BlackboardBuffers { threats, cover } = world.buffers.blackboard;
        threats.shift(&mut world.store, origin);
        cover.shift(&mut world.store, origin);
    }

    fn counters(&self, world: &World, report: &mut dyn FnMut(&'static str, f64)) {
        let stats = world.blackboard_stats();
        report("blackboard.threats", stats.threats as f64);
        report("blackboard.cover_checks", stats.cover_checks as f64);
        report("blackboard.cover_queries", stats.cover_queries as f64);
        report("blackboard.answered_by_field", stats.answered_by_field as f64);
    }

    fn overflows(&self, world: &World, report: &mut dyn FnMut(Overflow)) {
        let lists = world.buffers.blackboard.threats.displaced;
        let counts = lists.iter().flat_map(|list| list.iter(&world.store, world.stamp));
        report(Overflow {
            what: "beliefs were dropped early, to make room for another faction's",
            count: counts.copied().map(u64::from).sum(),
            setting: "blackboard.factions_per_threat",
        });
    }

    /// A post on each point, with a part for each stance, and a line to its claimant.
    fn draw(&self, world: &World, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        const UNCHECKED: [u8; 4] = [150, 150, 150, 255];
        const VALID: [u8; 4] = [60, 200, 90, 255];
        const EXPOSED_FOR_SOME: [u8; 4] = [230, 70, 60, 255];
        const CLAIM: [u8; 4] = [80, 150, 240, 255];
        if kind != DebugKind::Cover {
            return;
        }
        let cover = &world.buffers.blackboard.cover;
        let store = &world.store;
        let rows = store.get(cover.points).iter().zip(store.get(cover.answers)).zip(store.get(cover.claims));
        for ((point, answer), claim) in rows {
            let color = |stance: Stance| match (answer.frames_run, answer.exposed[stance as usize]) {
                (0, _) => UNCHECKED,
                (_, 0) => VALID,
                _ => EXPOSED_FOR_SOME,
            };
            let [crouched, standing] = world.def.blackboard.cover.sources(point.position);
            line(DebugLine { from: point.position, to: crouched, color: color(Stance::Crouched) });
            line(DebugLine { from: crouched, to: standing, color: color(Stance::Standing) });
            if let Ok(claimant) = world.position(claim.agent) {
                line(DebugLine { from: point.position, to: claimant, color: CLAIM });
            }
        }
    }
}
