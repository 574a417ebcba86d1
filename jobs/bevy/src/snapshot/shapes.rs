//! The shapes of entities' obstacles, which a world's own snapshot leaves out.

use throng::{Error, LoadReport, Shape, ShapeId};

use super::ThrongSnapshot;
use crate::Throng;
use crate::obstacles::PlacedObstacle;

impl ThrongSnapshot {
    fn placed_obstacles(&self) -> impl Iterator<Item = &PlacedObstacle> {
        self.saved.entities.iter().filter_map(|saved| saved.link.obstacle.as_deref())
    }

    /// The game's own shapes as they are, with the entities' as they were; and the id of each of those. It is the id that
    /// it had, unless a shape of the game's has that now.
    fn shapes(&self, throng: &Throng) -> Result<(Vec<Option<Shape>>, Vec<ShapeId>), Error> {
        let mut shapes = throng.shapes().to_vec();
        let mut present = vec![None; shapes.len()];
        for placed in throng.links.by_entity.values().filter_map(|link| link.obstacle.as_deref()) {
            let index = placed.shape.0 as usize;
            present[index] = shapes[index].take().map(|shape| (placed, shape));
        }
        let in_use = shapes.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        shapes.resize(in_use.max(self.saved.shapes), None);
        let mut ids = Vec::new();
        for placed in self.placed_obstacles() {
            let mut index = placed.shape.0 as usize;
            let same = present.get(index).and_then(Option::as_ref).filter(|(it, _)| it.has_shape_of(placed));
            let shape = same.map_or_else(|| placed.make_shape(), |(_, shape)| Ok(shape.clone()))?;
            if shapes.get(index).is_none_or(Option::is_some) {
                index = shapes.len();
                shapes.push(None);
            }
            shapes[index] = Some(shape);
            ids.push(ShapeId(index as u32));
        }
        Ok((shapes, ids))
    }

    /// Returns the id of each saved obstacle's shape.
    pub(super) fn restore_world(&self, throng: &mut Throng) -> Result<Vec<ShapeId>, Error> {
        let (shapes, ids) = self.shapes(throng)?;
        throng.restore_with_shapes(&self.world, shapes).map(|()| ids)
    }

    pub(super) fn load_world(&self, throng: &mut Throng) -> Result<(Vec<ShapeId>, LoadReport), Error> {
        let (shapes, ids) = self.shapes(throng)?;
        let report = throng.load_with_shapes(&self.world, shapes)?;
        // Of shapes that are alike, a load takes any.
        for (placed, &shape) in self.placed_obstacles().zip(&ids) {
            if let Some(mut def) = throng.obstacle(placed.id).ok().filter(|def| def.shape != shape) {
                def.shape = shape;
                throng.set_obstacle(placed.id, &def)?;
            }
        }
        Ok((ids, report))
    }
}
