//! The invariants of movement.

use throng_runtime::Store;

use super::Movement;
use super::body::{Flags, Order};
use super::outliers::Class;
use super::paths::Link;
use crate::base::{Error, ensure};

impl Movement {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        let movement = &self.state;
        let shared = &store.get(movement.shared)[0];
        let waypoints = store.get(movement.waypoints);
        let mut in_use = 0;
        for walker in store.get(movement.walkers) {
            in_use += walker.path.walk(waypoints).take(waypoints.len() + 1).count();
            ensure(walker.order.0 <= Order::PROPOSAL.0, "every body has a known order")?;
            ensure(
                walker.order != Order::PATH || walker.path != Link::NONE,
                "a body that follows a path has one",
            )?;
            let fits = (walker.order == Order::PROPOSAL) == walker.flags.contains(Flags::HOST_MOVED);
            ensure(
                fits || walker.order == Order::STAND,
                "host-moved bodies take proposals, and others walk",
            )?;
        }
        ensure(
            in_use == shared.pool.in_use as usize,
            "the paths hold the waypoints that the pool has given out",
        )?;
        let bodies = store.get(movement.presence).iter().zip(store.get(movement.walkers));
        for ((body, walker), &class) in bodies.zip(store.get(movement.classes)) {
            let by_size = Class::of_radius(body.radius, &self.def);
            let expected = if walker.flags.contains(Flags::PILED) { Class::PILED } else { by_size };
            ensure(Class(class) == expected, "every body is in the grid that suits it")?;
            ensure(
                by_size == Class::GIANT || body.radius <= shared.largest_radius,
                "no body is wider than the search allows for",
            )?;
        }
        movement.upkeep.validate(&movement.grid, store)
    }
}
