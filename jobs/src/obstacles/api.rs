//! The host's calls for moving obstacles.

use core::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use throng_runtime::Handle;

use super::{ObstacleRow, ObstacleView, Shape, ShapeId};
use crate::{Error, World, check};

/// Names a moving obstacle until it is removed. The default names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ObstacleId(pub(super) Handle);

impl ObstacleId {
    /// The id as a number, for the host to store. The default is 0.
    pub fn to_bits(self) -> u64 {
        bytemuck::cast(self)
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        bytemuck::cast(bits)
    }
}

impl fmt::Display for ObstacleId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "obstacle {}v{}", self.0.slot, self.0.generation.div_ceil(2))
    }
}

/// Defines a moving obstacle.
///
/// ```
/// use throng::{ObstacleDef, Quat, Ray, Shape, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let slab = world.add_shape(Shape::cuboid(Vec3::new(0.05, 1.0, 0.5))?);
/// let door = world.add_obstacle(&ObstacleDef::new(slab, Vec3::new(2.0, 1.0, 0.0)))?;
/// let look = Ray::new(Vec3::new(0.0, 1.6, 0.0), Vec3::new(4.0, 1.6, 0.0));
/// assert!(!world.line_of_sight(&look)?);
/// world.set_obstacle_pose(door, Vec3::new(2.0, 1.0, 1.0), Quat::IDENTITY)?;
/// assert!(world.line_of_sight(&look)?);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObstacleDef {
    /// Its form.
    pub shape: ShapeId,
    /// Where the shape's origin is.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// It blocks the rays and bodies whose masks share one of these bits. All by default.
    pub layers: u32,
    /// If not 0, it blocks nothing for an agent with the same user data, such as a vehicle's driver.
    pub user_data: u64,
}

impl Default for ObstacleDef {
    fn default() -> Self {
        Self::new(ShapeId(0), Vec3::ZERO)
    }
}

impl ObstacleDef {
    /// Unrotated, and on every layer.
    pub fn new(shape: ShapeId, position: Vec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY, layers: u32::MAX, user_data: 0 }
    }

    fn to_row(self, shapes: &[Shape]) -> Result<ObstacleRow, Error> {
        let Self { shape, position, rotation, layers, user_data } = self;
        if shape.0 as usize >= shapes.len() {
            return Err(Error::UnknownShape(shape));
        }
        check::position("obstacle.position", position)?;
        // By hand, since the order of glam's sum differs between its SIMD back ends.
        let [x, y, z, w] = rotation.to_array();
        let length = libm::sqrtf(x * x + y * y + z * z + w * w);
        check::range("obstacle.rotation", length, 0.99..=1.01, "a quaternion of length 1")?;
        let scale = if (length - 1.0).abs() < 1e-6 { 1.0 } else { length };
        let rotation = [x, y, z, w].map(|part| part / scale);
        let mut row = ObstacleRow { user_data, position, rotation, shape, layers, ..ObstacleRow::zeroed() };
        row.update_bounds(shapes);
        Ok(row)
    }
}

impl World {
    /// Keeps a shape for obstacles to use, for as long as the world lives.
    pub fn add_shape(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        ShapeId(self.shapes.len() as u32 - 1)
    }

    /// A shape that was added.
    pub fn shape(&self, id: ShapeId) -> Option<&Shape> {
        self.shapes.get(id.0 as usize)
    }

    /// Adds a moving obstacle.
    pub fn add_obstacle(&mut self, def: &ObstacleDef) -> Result<ObstacleId, Error> {
        let obstacles = self.buffers.obstacles;
        let contents = def.to_row(&self.shapes)?;
        let full = Error::Full { setting: "capacity.obstacles", capacity: self.def.capacity.obstacles };
        let (handle, row) = obstacles.keys.insert(&mut self.store).or(Err(full))?;
        self.store.get_mut(obstacles.rows)[row] = contents;
        Ok(ObstacleId(handle))
    }

    /// Removes a moving obstacle.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<(), Error> {
        self.buffers.obstacles.keys.remove(&mut self.store, id.0).map(drop).ok_or(Error::StaleObstacle(id))
    }

    /// An obstacle as it is now.
    pub fn obstacle(&self, id: ObstacleId) -> Result<ObstacleDef, Error> {
        let row = self.store.get(self.buffers.obstacles.rows)[self.obstacle_row(id)?];
        let ObstacleRow { shape, position, layers, user_data, .. } = row;
        Ok(ObstacleDef { shape, position, rotation: Quat::from_array(row.rotation), layers, user_data })
    }

    /// Changes anything about an obstacle.
    pub fn set_obstacle(&mut self, id: ObstacleId, def: &ObstacleDef) -> Result<(), Error> {
        let row = self.obstacle_row(id)?;
        let contents = def.to_row(&self.shapes)?;
        self.store.get_mut(self.buffers.obstacles.rows)[row] = contents;
        Ok(())
    }

    /// Moves an obstacle. It jumps there; in the next frame it pushes out the bodies that it overlaps.
    pub fn set_obstacle_pose(&mut self, id: ObstacleId, position: Vec3, rotation: Quat) -> Result<(), Error> {
        self.set_obstacle(id, &ObstacleDef { position, rotation, ..self.obstacle(id)? })
    }

    /// Every moving obstacle.
    pub fn obstacle_ids(&self) -> &[ObstacleId] {
        bytemuck::cast_slice(self.store.get(self.buffers.obstacles.keys.handles))
    }

    fn obstacle_row(&self, id: ObstacleId) -> Result<usize, Error> {
        self.buffers.obstacles.keys.row(&self.store, id.0).ok_or(Error::StaleObstacle(id))
    }

    pub(crate) fn obstacle_view(&self) -> ObstacleView<'_> {
        let obstacles = self.buffers.obstacles;
        let rows = self.store.get(obstacles.rows);
        let handles = self.store.get(obstacles.keys.handles);
        ObstacleView { shapes: &self.shapes, rows, handles, tree: None }
    }

    /// A hash of the level and the shapes, which a snapshot leaves out. A parry3d shape counts by its kind and bounds.
    pub fn geometry_hash(&self) -> u64 {
        self.shapes.iter().fold(self.level.hash(), |hash, shape| shape.hash(hash))
    }
}
