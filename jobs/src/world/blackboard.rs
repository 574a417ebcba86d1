//! What factions believe.

use glam::Vec3;

use super::World;
use crate::base::{AgentId, Error, Faction, StandardItems, standard_floats};
use crate::blackboard::{BlackboardStats, Threat};

impl World {
    /// What `faction` believes about `target`, if anything.
    pub fn threat(&self, faction: Faction, target: AgentId) -> Result<Option<Threat>, Error> {
        standard_floats(|| self.stages.blackboard.threat(&self.store, faction, target))
    }

    /// Every threat that `faction` knows of, in row order.
    pub fn threats(&self, faction: Faction) -> Result<impl Iterator<Item = Threat> + '_, Error> {
        standard_floats(|| self.stages.blackboard.threats(&self.store, faction)).map(StandardItems::new)
    }

    /// The threats that `faction` believes to be within `radius` of `point`, in row order.
    pub fn threats_near(
        &self,
        faction: Faction,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Threat> + '_, Error> {
        standard_floats(|| self.stages.blackboard.threats_near(&self.store, faction, point, radius))
            .map(StandardItems::new)
    }

    /// What the blackboard did in the last frame.
    pub fn blackboard_stats(&self) -> BlackboardStats {
        self.stages.blackboard.blackboard_stats(&self.store, self.stamp)
    }
}
