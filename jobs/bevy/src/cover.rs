//! Cover points as entities.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use throng::CoverDef;

use crate::Throng;
use crate::changes::Changes;
use crate::inputs::{Inputs, Subject};
use crate::orders::OrderKind;
use crate::placement::Pose;
#[cfg(feature = "reflect")]
use crate::reflect::*;

/// The user data of the plugin's points, by which it knows them from the game's after a plain restore.
pub(crate) const OF_AN_ENTITY: u64 = u64::from_be_bytes(*b"bevy.ent");

/// Metres that a point may be from its entity. One that moves further is made anew, and has to be checked again.
const SLACK: f32 = 0.05;

/// A place to hide, at the entity's place in the world. Find one with
/// [`ThrongQuery::nearest_cover`](crate::ThrongQuery::nearest_cover), and send an agent there with
/// [`TakeCover`](crate::TakeCover). It is absent while the entity is disabled.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
#[require(Transform)]
pub struct CoverPoint;

/// Marks an agent that may soon want cover: the points near it are checked more often.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct SeeksCover;

/// Whether the entity's point is missing, or no longer where the entity is.
pub(crate) fn has_moved(ecs: &World, throng: &Throng, entity: Entity) -> bool {
    let cover = throng.cover_id(entity).and_then(|id| throng.cover(id).ok());
    ecs.entity(entity).contains::<CoverPoint>()
        && cover.is_none_or(|cover| {
            !cover.position.abs_diff_eq(Pose::stepped(ecs, throng, entity).position, SLACK)
        })
}

impl Inputs<'_> {
    pub fn read_cover_point(&mut self, subject: &Subject) {
        let entity = subject.id();
        if !subject.changed(Changes::COVER_POINT | Changes::PLACE | Changes::SLEEP) {
            return;
        }
        if subject.is_disabled {
            self.throng.remove_cover_of(entity);
        } else if has_moved(self.ecs, self.throng, entity) {
            self.throng.remove_cover_of(entity);
            let mut def = CoverDef::at(Pose::stepped(self.ecs, self.throng, entity).position);
            def.user_data = OF_AN_ENTITY;
            let outcome = self.growing(|world| world.add_cover(&def));
            if let Some(cover) = self.check(entity, outcome) {
                self.throng.links.cover.insert(cover, entity);
                self.throng.links.of(entity).cover = Some(cover);
            }
        }
    }
}

impl Throng {
    fn remove_cover_of(&mut self, entity: Entity) {
        let Some(cover) = self.links.by_entity.get_mut(&entity).and_then(|link| link.cover.take()) else {
            return;
        };
        self.links.cover.remove(&cover);
        if let Ok(Some(claimant)) = self.remove_cover(cover) {
            self.retry_order(claimant, OrderKind::TakeCover, Changes::empty());
        }
    }
}

pub(crate) fn remove_cover_point(removed: On<Remove<CoverPoint>>, throng: Option<ResMut<Throng>>) {
    throng.into_iter().for_each(|mut throng| throng.remove_cover_of(removed.entity));
}
