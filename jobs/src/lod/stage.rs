//! What level of detail does between frames.

use glam::Vec3;

use super::MAX_TIERS;
use crate::stages::Stage;
use crate::{AgentDef, DebugKind, DebugLine, Error, World, WorldDef, check};

const COUNTERS: [&str; MAX_TIERS] = [
    "lod.tier_0",
    "lod.tier_1",
    "lod.tier_2",
    "lod.tier_3",
    "lod.tier_4",
    "lod.tier_5",
    "lod.tier_6",
    "lod.tier_7",
];

/// From hot to cold.
const COLORS: [[u8; 4]; MAX_TIERS] = [
    [230, 60, 50, 255],
    [240, 170, 40, 255],
    [90, 190, 90, 255],
    [60, 150, 230, 255],
    [110, 100, 220, 255],
    [160, 100, 190, 255],
    [150, 150, 150, 255],
    [90, 90, 90, 255],
];

pub(crate) struct LodStage;

impl Stage for LodStage {
    fn check_def(&self, def: &WorldDef) -> Result<(), Error> {
        def.lod.validate()
    }

    fn created(&self, world: &mut World) {
        world.set_move_budget(None);
    }

    fn spawned(&self, world: &mut World, row: usize, _: &AgentDef) {
        world.rank_at_once(row, false);
    }

    fn moved(&self, world: &mut World, row: usize, _: Vec3) {
        world.rank_at_once(row, true);
    }

    fn check_shift(&self, world: &World, origin: Vec3) -> Result<(), Error> {
        world.viewers().iter().try_for_each(|&viewer| check::position("shifted viewer", viewer - origin))
    }

    fn shift_origin(&self, world: &mut World, origin: Vec3) {
        let count = world.viewers().len();
        world.store.get_mut(world.buffers.lod.viewers)[..count]
            .iter_mut()
            .for_each(|viewer| *viewer -= origin);
    }

    fn counters(&self, world: &World, report: &mut dyn FnMut(&'static str, f64)) {
        let counts = COUNTERS.into_iter().zip(world.agents_per_tier());
        counts.take(world.def.lod.tiers.len()).for_each(|(name, count)| report(name, count.into()));
    }

    fn draw(&self, world: &World, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        if kind == DebugKind::Tiers {
            for (feet, &tier) in world.positions().zip(world.tiers()) {
                line(DebugLine { from: feet, to: feet + Vec3::Y * 2.0, color: COLORS[usize::from(tier)] });
            }
        }
    }
}
