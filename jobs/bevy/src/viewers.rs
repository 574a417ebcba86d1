//! Hands the viewers to the world in an order that is the same for every peer: agents by id, and then the rest as they came.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use throng::Vec3;

use crate::inputs::Inputs;
use crate::placement::Pose;
use crate::{Throng, Viewer};

/// When the entity became a viewer, in the count of arrivals.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct ViewerSince(u64);

pub(crate) type Viewers = QueryState<(Option<&'static ViewerSince>, Entity), With<Viewer>>;

pub(crate) fn add_viewer(added: On<Add<Viewer>>, throng: Option<ResMut<Throng>>, mut commands: Commands) {
    let Some(mut throng) = throng else { return };
    throng.pending.arrivals += 1;
    commands.entity(added.entity).try_insert(ViewerSince(throng.pending.arrivals));
}

impl Inputs<'_> {
    pub fn read_viewers(&mut self, viewers: &mut Viewers) {
        let mut viewers: Vec<_> = viewers.iter(self.ecs).collect();
        viewers.sort_by_cached_key(|&(since, entity)| {
            let agent = self.throng.agent(entity);
            (agent.is_none(), agent, since, entity)
        });
        let position = |(_, viewer)| Pose::stepped(self.ecs, self.throng, viewer).position;
        let positions: Vec<Vec3> = viewers.into_iter().map(position).collect();
        if self.throng.viewers() != positions {
            let outcome = self.throng.set_viewers(&positions);
            self.check(None, outcome);
        }
    }
}
