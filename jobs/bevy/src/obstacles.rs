//! Doors, platforms and other things that move with their transforms.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use throng::{Error, Mesh, ObstacleDef, ObstacleId, Shape, ShapeId, Vec3};

use crate::Throng;
use crate::changes::Changes;
use crate::inputs::{Inputs, Subject};
use crate::placement::stepped_transform;
#[cfg(feature = "reflect")]
use crate::reflect::*;

/// A door, a platform or a vehicle: a shape that follows the entity's place in the world, its scale included.
///
/// It blocks sight and bodies, carries those who stand on it, and pushes those in its way. Routes go round it once it
/// stands still. It is absent while the entity is disabled, or has a scale of 0.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its form, around the entity's origin.
    pub shape: ObstacleShape,
    /// It blocks the rays and bodies whose masks share one of these bits. All by default.
    pub layers: u32,
}

/// Sizes are in metres, and are those that Bevy's shapes of the same names take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect))]
#[non_exhaustive]
pub enum ObstacleShape {
    /// A box.
    Cuboid {
        /// The full length of each side.
        size: Vec3,
    },
    /// A sphere. It takes the largest of an uneven scale.
    Sphere {
        /// From the centre.
        radius: f32,
    },
    /// An upright capsule. Its radius takes the larger of the scales across.
    Capsule {
        /// From the axis.
        radius: f32,
        /// Between the centres of its two ends.
        length: f32,
    },
    /// A surface, as the corners of each triangle.
    Triangles(Vec<[Vec3; 3]>),
}

impl Obstacle {
    /// On every layer.
    pub fn new(shape: ObstacleShape) -> Self {
        Self { shape, layers: u32::MAX }
    }

    /// A box with sides of these full lengths.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::new(ObstacleShape::Cuboid { size: Vec3::new(x, y, z) })
    }

    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self::new(ObstacleShape::Sphere { radius })
    }

    /// An upright capsule, with `length` between the centres of its ends.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::new(ObstacleShape::Capsule { radius, length })
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

impl Default for Obstacle {
    /// A cube of 1 m.
    fn default() -> Self {
        Self::cuboid(1.0, 1.0, 1.0)
    }
}

impl ObstacleShape {
    fn scaled(&self, scale: Vec3) -> Result<Shape, Error> {
        let stretch = scale.abs();
        match *self {
            Self::Cuboid { size } => Shape::cuboid(0.5 * size * stretch),
            Self::Sphere { radius } => Shape::ball(radius * stretch.max_element()),
            Self::Capsule { radius, length } => {
                Shape::capsule(0.5 * length * stretch.y, radius * stretch.x.max(stretch.z))
            }
            Self::Triangles(ref triangles) => {
                let scaled: Vec<_> = triangles.iter().map(|corners| corners.map(|at| at * scale)).collect();
                Shape::from_mesh(&Mesh::from_triangles(&scaled)?)
            }
        }
    }
}

/// An entity's obstacle as the world has it. Each has a shape of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PlacedObstacle {
    pub id: ObstacleId,
    pub shape: ShapeId,
    /// What the shape was made from.
    #[serde(serialize_with = "write_form", deserialize_with = "read_form")]
    form: Arc<ObstacleShape>,
    scale: Vec3,
}

fn write_form<S: serde::Serializer>(form: &ObstacleShape, serializer: S) -> Result<S::Ok, S::Error> {
    form.serialize(serializer)
}

fn read_form<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Arc<ObstacleShape>, D::Error> {
    ObstacleShape::deserialize(deserializer).map(Arc::new)
}

impl PlacedObstacle {
    pub fn make_shape(&self) -> Result<Shape, Error> {
        self.form.scaled(self.scale)
    }

    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.shape == other.shape && self.scale == other.scale && self.form == other.form
    }
}

pub(crate) fn has_moved(ecs: &World, throng: &Throng, entity: Entity) -> bool {
    let link = throng.links.by_entity.get(&entity).filter(|_| ecs.get::<Obstacle>(entity).is_some());
    link.is_some_and(|link| link.obstacle_read_at != bits(&stepped_transform(ecs, throng, entity)))
}

/// So that a transform that is not a number equals itself, and is refused once.
fn bits(place: &Transform) -> [u32; 10] {
    let [x, y, z] = place.translation.to_array();
    let [i, j, k, w] = place.rotation.to_array();
    let [width, height, depth] = place.scale.to_array();
    [x, y, z, i, j, k, w, width, height, depth].map(f32::to_bits)
}

impl Inputs<'_> {
    pub fn read_obstacle(&mut self, subject: &Subject) {
        if !subject.changed(Changes::OBSTACLE | Changes::PLACE | Changes::SLEEP) {
            return;
        }
        let Some(obstacle) = subject.entity.get::<Obstacle>().filter(|_| !subject.is_disabled) else {
            return self.throng.remove_obstacle_of(subject.id());
        };
        let place = stepped_transform(self.ecs, self.throng, subject.id());
        self.throng.links.of(subject.id()).obstacle_read_at = bits(&place);
        if place.scale.cmpeq(Vec3::ZERO).any() {
            return self.throng.remove_obstacle_of(subject.id());
        }
        let outcome = self.place_obstacle(subject, obstacle, place);
        self.check(subject.id(), outcome);
    }

    fn place_obstacle(
        &mut self,
        subject: &Subject,
        obstacle: &Obstacle,
        place: Transform,
    ) -> Result<(), Error> {
        /// A child's scale wavers in its last bits as its parent turns, and a new shape would drop its riders.
        const SAME_SCALE: f32 = 1e-4;
        let old = self.throng.links.of(subject.id()).obstacle.as_deref().cloned();
        let old_def = old.as_ref().and_then(|old| self.throng.obstacle(old.id).ok());
        let kept = old.as_ref().filter(|old| {
            old.scale.abs_diff_eq(place.scale, SAME_SCALE * place.scale.abs().max_element())
                && (!subject.changed(Changes::OBSTACLE) || *old.form == obstacle.shape)
        });
        let mut placed = match kept {
            Some(old) => old.clone(),
            None => PlacedObstacle {
                id: old.as_ref().map_or_else(ObstacleId::default, |old| old.id),
                shape: self.throng.add_shape(obstacle.shape.scaled(place.scale)?),
                form: Arc::new(obstacle.shape.clone()),
                scale: place.scale,
            },
        };
        let mut def: ObstacleDef = old_def.unwrap_or_default();
        def.shape = placed.shape;
        def.position = place.translation;
        def.rotation = place.rotation;
        def.layers = obstacle.layers;
        let outcome = match old_def {
            Some(old_def) if old_def == def => Ok(()),
            Some(_) => self.throng.set_obstacle(placed.id, &def),
            None => self.growing(|world| world.add_obstacle(&def)).map(|id| placed.id = id),
        };
        if kept.is_none() {
            let unused = if outcome.is_ok() { old.map(|old| old.shape) } else { Some(placed.shape) };
            _ = unused.map(|shape| self.throng.remove_shape(shape));
        }
        outcome?;
        self.throng.links.obstacles.insert(placed.id, subject.id());
        self.throng.links.of(subject.id()).obstacle = Some(Box::new(placed));
        Ok(())
    }
}

impl Throng {
    fn remove_obstacle_of(&mut self, entity: Entity) {
        if let Some(placed) = self.links.by_entity.get_mut(&entity).and_then(|link| link.obstacle.take()) {
            self.links.obstacles.remove(&placed.id);
            // The game may have removed the one by its id, or given the other to an obstacle of its own.
            _ = self.remove_obstacle(placed.id);
            _ = self.remove_shape(placed.shape);
        }
    }
}

pub(crate) fn remove_obstacle(removed: On<Remove<Obstacle>>, throng: Option<ResMut<Throng>>) {
    throng.into_iter().for_each(|mut throng| throng.remove_obstacle_of(removed.entity));
}
