//! Shapes and moving obstacles.

use glam::{Quat, Vec3};

use super::World;
use crate::base::{Error, GeometryError, ObstacleId, ShapeId, standard_floats};
use crate::obstacles::{ObstacleDef, Shape};

impl World {
    /// Keeps a shape for obstacles to use. If the world's allocator has no room for it, it stays in the memory that it has.
    pub fn add_shape(&mut self, shape: Shape) -> ShapeId {
        self.try_add_shape(&shape).unwrap_or_else(|_| self.shapes.add(shape))
    }

    /// As [`add_shape`](Self::add_shape), with an error if the world's allocator has no room.
    pub fn try_add_shape(&mut self, shape: &Shape) -> Result<ShapeId, Error> {
        Ok(self.shapes.add(shape.held_in(&self.store.heap()).map_err(GeometryError::from)?))
    }

    /// Takes back a shape that no obstacle has. Its id is never used again.
    pub fn remove_shape(&mut self, id: ShapeId) -> Result<Shape, Error> {
        if let Some(obstacle) = self.stages.obstacles.user_of(&self.store, id) {
            return Err(Error::ShapeInUse { shape: id, obstacle });
        }
        self.shapes.remove(id).ok_or(Error::UnknownShape(id))
    }

    /// A shape that was added.
    pub fn shape(&self, id: ShapeId) -> Option<&Shape> {
        self.shapes.get(id)
    }

    /// Every shape that has been added, by id. A removed one is `None`.
    pub fn shapes(&self) -> &[Option<Shape>] {
        &self.shapes.0
    }

    /// Adds a moving obstacle.
    pub fn add_obstacle(&mut self, def: &ObstacleDef) -> Result<ObstacleId, Error> {
        standard_floats(|| self.stages.obstacles.add(&mut self.store, &self.shapes, def))
    }

    /// Removes a moving obstacle.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<(), Error> {
        self.stages.obstacles.remove(&mut self.store, id)
    }

    /// An obstacle as it is now.
    pub fn obstacle(&self, id: ObstacleId) -> Result<ObstacleDef, Error> {
        self.stages.obstacles.get(&self.store, id)
    }

    /// Changes anything about an obstacle.
    pub fn set_obstacle(&mut self, id: ObstacleId, def: &ObstacleDef) -> Result<(), Error> {
        standard_floats(|| self.stages.obstacles.set(&mut self.store, &self.shapes, id, def))
    }

    /// Moves an obstacle. In the next frame it carries the bodies that stand on it, and pushes those in its way.
    ///
    /// A move of more than 1 m plus 100 m/s is a teleport: it only pushes out the bodies that it then overlaps.
    pub fn set_obstacle_pose(&mut self, id: ObstacleId, position: Vec3, rotation: Quat) -> Result<(), Error> {
        self.set_obstacle(id, &ObstacleDef { position, rotation, ..self.obstacle(id)? })
    }

    /// Every moving obstacle.
    pub fn obstacle_ids(&self) -> &[ObstacleId] {
        self.stages.obstacles.ids(&self.store)
    }

    /// A hash of the level, the navigation meshes and the shapes, which a snapshot leaves out. A parry3d shape counts by its kind and bounds.
    pub fn geometry_hash(&self) -> u64 {
        self.shapes.hash(self.level.hash()) ^ self.nav.graph.hash
    }
}
