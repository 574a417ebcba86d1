//! What movement does between frames.

use glam::Vec3;

use super::body::{Flags, Order, level};
use crate::stages::Stage;
use crate::{AgentDef, DebugKind, DebugLine, Error, Overflow, World, WorldDef, check};

pub(crate) struct MovementStage;

impl Stage for MovementStage {
    fn check_def(&self, def: &WorldDef) -> Result<(), Error> {
        check::count("capacity.waypoints", def.capacity.waypoint_slots(), 0..=1 << 27, "134217728 at most")?;
        def.movement.validate()
    }

    fn created(&self, world: &mut World) {
        world.store.get_mut(world.buffers.movement.shared)[0].kill_height = world.def.movement.kill_height;
    }

    fn check_spawn(&self, world: &World, def: &AgentDef) -> Result<(), Error> {
        let Some(body) = &def.body else { return Ok(()) };
        body.validate()?;
        world.buffers.agents.bodies.check_room(&world.store)
    }

    fn spawned(&self, world: &mut World, row: usize, def: &AgentDef) {
        if let Some(body) = &def.body {
            world.attach_body(row, body).expect("the spawn was checked for room");
        }
    }

    fn despawning(&self, world: &mut World, row: usize) {
        world.detach_body(row);
    }

    fn moved(&self, world: &mut World, row: usize, _: Vec3) {
        if let Some(body) = world.buffers.agents.bodies.row(&world.store, row) {
            world.body_was_moved(body, level(world.buffers.agents.position(&world.store, row)));
        }
    }

    fn check_shift(&self, world: &World, origin: Vec3) -> Result<(), Error> {
        let walkers = world.store.get(world.buffers.movement.walkers).iter();
        let mut proposals = walkers.filter(|walker| walker.order == Order::PROPOSAL);
        proposals.try_for_each(|walker| check::position("shifted proposal", walker.target - origin))
    }

    fn shift_origin(&self, world: &mut World, origin: Vec3) {
        let (movement, store) = (world.buffers.movement, &mut world.store);
        let shared = &mut store.get_mut(movement.shared)[0];
        shared.kill_height -= origin.y;
        let touched = shared.pool.touched as usize;
        store.get_mut(movement.waypoints)[..touched]
            .iter_mut()
            .for_each(|waypoint| waypoint.at -= level(origin));
        for walker in store.get_mut(movement.walkers) {
            walker.leg_start -= level(origin);
            if matches!(walker.order, Order::PATH | Order::PROPOSAL) {
                walker.target -= origin;
            }
        }
    }

    fn counters(&self, world: &World, report: &mut dyn FnMut(&'static str, f64)) {
        let counters = world.movement_stats();
        for (name, count) in [
            ("movement.moves", counters.moves),
            ("movement.ground_shortcuts", counters.ground_shortcuts),
            ("movement.sweeps", counters.sweeps),
            ("movement.collisions", counters.collisions),
            ("movement.propagated", counters.propagated),
            ("movement.propagation_depth", counters.propagation_depth),
        ] {
            report(name, count.into());
        }
    }

    fn overflows(&self, world: &World, report: &mut dyn FnMut(Overflow)) {
        let counters = world.movement_stats();
        report(Overflow {
            what: "bodies had too many others round them to move",
            count: counters.over_search_limit.into(),
            setting: "movement.search_limit",
        });
        report(Overflow {
            what: "bodies were sent back for lack of room to note whom they follow",
            count: counters.over_dependency_limit.into(),
            setting: "movement.dependencies_per_body",
        });
    }

    /// A ring round the feet of each body that was sent back (orange) or overlaps another (red).
    fn draw(&self, world: &World, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        const D: f32 = core::f32::consts::FRAC_1_SQRT_2;
        const RING: [[f32; 2]; 8] =
            [[1.0, 0.0], [D, D], [0.0, 1.0], [-D, D], [-1.0, 0.0], [-D, -D], [0.0, -1.0], [D, -D]];
        if kind != DebugKind::Contacts {
            return;
        }
        let (agents, movement, store) = (&world.buffers.agents, &world.buffers.movement, &world.store);
        for (row, walker) in store.get(movement.walkers).iter().enumerate() {
            let color = match walker.flags {
                flags if flags.has(Flags::OVERLAPPING) => [230, 40, 40, 255],
                flags if flags.has(Flags::SENT_BACK) && store.get(movement.clocks)[row].frames == 0 => {
                    [250, 150, 30, 255]
                }
                _ => continue,
            };
            let feet = agents.position(store, store.get(agents.bodies.agent_row)[row] as usize);
            let corners =
                RING.map(|[x, z]| feet + Vec3::new(x, 0.0, z) * store.get(movement.presence)[row].radius);
            for (index, &from) in corners.iter().enumerate() {
                line(DebugLine { from, to: corners[(index + 1) % RING.len()], color });
            }
        }
    }
}
