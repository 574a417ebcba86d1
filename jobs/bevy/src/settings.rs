//! The world's settings that can change while it runs.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use throng::{Faction, SightBudget};

use crate::inputs::Inputs;
#[cfg(feature = "reflect")]
use crate::reflect::*;

/// Settings that take effect at the next step. Only what changes here is set, so the same calls on
/// [`Throng`](crate::Throng) work beside it.
#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Resource, Default))]
#[serde(default)]
pub struct ThrongSettings {
    /// Stops the steps. Components are still read, and queries answered.
    pub paused: bool,
    /// Each pair is a faction of perceivers, and one that they look and listen for.
    pub wants_to_see: Vec<(Faction, Faction)>,
    /// What sight may spend. `None` is the budget of the `WorldDef`.
    pub sight_budget: Option<SightBudget>,
    /// How many bodies a step moves on average. `None` is as many as the tiers say.
    pub move_budget: Option<u32>,
    /// Areas of the navigation meshes, and what a metre of each counts for. Any other costs 1.
    pub area_costs: Vec<(u8, f32)>,
}

impl ThrongSettings {
    /// Drops those that the world lacks, so that they are read again.
    pub(crate) fn keep_those_of(&mut self, world: &throng::World) {
        self.wants_to_see.retain(|&(observers, targets)| world.wants_to_see(observers, targets));
        self.sight_budget.take_if(|budget| *budget != world.sight_budget());
        self.move_budget.take_if(|budget| Some(*budget) != world.move_budget());
        self.area_costs.retain(|&(area, cost)| world.area_cost(area) == Ok(cost));
    }
}

impl Inputs<'_> {
    pub fn read_settings(&mut self, new: &ThrongSettings) {
        // By their bits, so that a cost that is not a number is refused once.
        let costs = |settings: &ThrongSettings| -> Vec<_> {
            settings.area_costs.iter().map(|&(area, cost)| (area, cost.to_bits())).collect()
        };
        let throng = &mut *self.throng;
        if throng.settings == *new {
            return;
        }
        let old = std::mem::replace(&mut throng.settings, new.clone());
        let mut outcomes = Vec::new();
        for (pairs, others, wanted) in
            [(&old.wants_to_see, &new.wants_to_see, false), (&new.wants_to_see, &old.wants_to_see, true)]
        {
            for &(observers, targets) in pairs.iter().filter(|pair| !others.contains(pair)) {
                let outcome = throng.set_wants_to_see(observers, targets, wanted);
                outcomes.extend(wanted.then_some(outcome));
            }
        }
        if old.sight_budget != new.sight_budget {
            let budget = new.sight_budget.unwrap_or(throng.def().perception.budget);
            outcomes.push(throng.set_sight_budget(budget));
        }
        if old.move_budget != new.move_budget {
            throng.set_move_budget(new.move_budget);
        }
        if costs(&old) != costs(new) {
            old.area_costs.iter().for_each(|&(area, _)| _ = throng.set_area_cost(area, 1.0));
            outcomes.extend(new.area_costs.iter().map(|&(area, cost)| throng.set_area_cost(area, cost)));
        }
        outcomes.into_iter().for_each(|outcome| _ = self.check(None, outcome));
    }
}
