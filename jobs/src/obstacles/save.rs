//! What a save holds of the obstacles and the level.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use glam::Vec3;
use throng_runtime::Store;

use super::Obstacles;
use super::shapes::Shapes;
use super::state::{ObstacleRow, Placement};
use crate::base::{Capacity, Columns, DAMAGED, Error, Loading, ObstacleId, ShapeId, record};

record! {
    pub struct SavedObstacle in "obstacles" {
        id: ObstacleId,
        shape: ShapeId,
        position: Vec3,
        rotation: [f32; 4],
        layers: u32,
        user_data: u64,
    }

    /// For an obstacle that has been given a pose since the last frame: the one that it had.
    pub struct SavedMove in "obstacles.moves" {
        id: ObstacleId,
        position: Vec3,
        rotation: [f32; 4],
    }

    pub struct NextObstacle in "obstacles.next" {
        id: ObstacleId,
    }

    /// By id, so that a shape can be found again in a game that adds its shapes in another order.
    pub struct SavedShape in "shapes" {
        hash: u64,
    }

    pub struct SavedLevel in "level" {
        offset: Vec3,
    }
}

impl Obstacles {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        for (&id, row) in self.ids(store).iter().zip(store.get(self.rows)) {
            let ObstacleRow { shape, now, last, layers, user_data, .. } = *row;
            let Placement { position, rotation, .. } = now;
            columns.push(SavedObstacle { id, shape, position, rotation, layers, user_data });
            if !now.has_pose_of(&last) {
                columns.push(SavedMove { id, position: last.position, rotation: last.rotation });
            }
        }
        columns.extend(self.keys.next_handles(store).map(|handle| NextObstacle { id: ObstacleId(handle) }));
        columns.push(SavedLevel { offset: store.get(self.level_offset)[0] });
    }

    pub(super) fn room_for_rows(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        capacity.obstacles = columns.count::<SavedObstacle>() + columns.count::<NextObstacle>();
        Ok(())
    }

    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let obstacles: Vec<SavedObstacle> = loading.columns.rows()?;
        let live: Vec<_> = obstacles.iter().map(|obstacle| obstacle.id.0).collect();
        let next: Vec<_> =
            loading.columns.rows::<NextObstacle>()?.iter().map(|obstacle| obstacle.id.0).collect();
        self.keys.fill(store, &live, &next).ok_or(DAMAGED)?;
        for (row, obstacle) in store.get_mut(self.rows).iter_mut().zip(obstacles) {
            let SavedObstacle { shape, position, rotation, layers, user_data, .. } = obstacle;
            let now = Placement::new(position, rotation);
            *row = ObstacleRow { shape, now, last: now, layers, user_data, ..*row };
        }
        for SavedMove { id, position, rotation } in loading.columns.rows()? {
            let row = self.keys.row(store, id.0).ok_or(DAMAGED)?;
            store.get_mut(self.rows)[row].last = Placement::new(position, rotation);
        }
        store.get_mut(self.level_offset)[0] = loading.columns.one::<SavedLevel>()?.offset;
        Ok(())
    }

    /// After a load. An obstacle takes the shape that it had, wherever that now is. Failing that it takes a new
    /// shape that has the old one's id, and failing that it goes.
    pub fn find_shapes(
        &self,
        store: &mut Store,
        shapes: &Shapes,
        loading: &mut Loading<'_>,
    ) -> Result<(), Error> {
        let saved: Vec<u64> = loading.columns.rows::<SavedShape>()?.iter().map(|shape| shape.hash).collect();
        let present: Vec<u64> = shapes.hashes().collect();
        let place_of = |hashes: &[u64]| -> BTreeMap<u64, u32> { hashes.iter().copied().zip(0..).collect() };
        let saved_places = place_of(&saved);
        let present_places = place_of(&present);
        for row in (0..store.rows(self.keys.table)).rev() {
            let id = store.get(self.rows)[row].shape;
            let was = saved.get(id.0 as usize);
            let now = shapes.get(id).and(present.get(id.0 as usize));
            let moved = was.filter(|_| was != now).and_then(|hash| present_places.get(hash));
            let in_place = now.filter(|&hash| Some(hash) == was || !saved_places.contains_key(hash));
            match moved.map(|&place| ShapeId(place)).or(in_place.map(|_| id)) {
                Some(shape) => store.get_mut(self.rows)[row].shape = shape,
                None => {
                    self.remove(store, self.ids(store)[row])?;
                    loading.report.add(1, "obstacles", "set of shapes");
                }
            }
        }
        self.update_bounds(store, shapes);
        Ok(())
    }
}
