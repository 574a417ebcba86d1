//! What routes need to know of an obstacle: whether it has moved, and the boxes that a body cannot get through.

use glam::Vec3;
use throng_runtime::{Buffer, Slot, Source};

use super::Obstacles;
use super::view::{NearObstacle, ObstacleView};
use crate::base::ObstacleId;
use crate::level::Aabb;

/// Metres. A surface that is wider than this both ways may be a deck or a room.
const THICKEST: f32 = 4.0;
const SAMPLES: u32 = 32;

/// Whether a shape that is only a surface fills its box, as a door or a vehicle does and an arch does not.
pub(super) fn fills_its_box(bounds: Aabb, is_hit_between: impl Fn(Vec3, Vec3) -> bool) -> bool {
    let size = bounds.max - bounds.min;
    let [through, along] = if size.x < size.z { [Vec3::X, Vec3::Z] } else { [Vec3::Z, Vec3::X] };
    let blocks = |sample: u32| {
        let share = 0.05 + 0.9 * (sample as f32 + 0.37) / SAMPLES as f32;
        let start = bounds.min + size * (along * share + Vec3::Y * 0.41) - through;
        is_hit_between(start, start + through * (THICKEST + 2.0))
    };
    size.dot(through) <= THICKEST && (0..SAMPLES).all(blocks)
}

impl Obstacles {
    /// What [`find`](Self::find) reads.
    pub fn slots(self) -> Buffer<Slot> {
        self.keys.slots
    }

    pub fn find(self, source: &impl Source, obstacle: ObstacleId) -> Option<usize> {
        obstacle.0.row_in(source.slice(self.keys.slots))
    }
}

impl<'a> ObstacleView<'a> {
    pub(crate) fn ids(&self) -> &'a [ObstacleId] {
        bytemuck::cast_slice(self.handles)
    }

    /// Its id, its box, and two points that any move of it shifts.
    pub(crate) fn pose_of(&self, row: usize) -> (ObstacleId, Aabb, [Vec3; 2]) {
        let now = &self.rows[row].now;
        let bounds = Aabb { min: now.bounds.min.into(), max: now.bounds.max.into() };
        let own = self.shapes.get(self.rows[row].shape).and_then(|shape| shape.parts.first());
        let pins = own.map_or([Vec3::ZERO; 2], |part| [part.bounds.min.into(), part.bounds.max.into()]);
        let place = now.rigid();
        (self.ids()[row], bounds, pins.map(|pin| place.point(pin)))
    }
}

impl NearObstacle<'_> {
    /// The corners of each solid part's box. The first and the last are opposite.
    pub(crate) fn solid_boxes(&self) -> impl Iterator<Item = [Vec3; 8]> {
        let place = self.place();
        self.parts.iter().filter(|part| part.is_solid).map(move |part| {
            // A flat part has a little width, so that its shadow has an inside.
            let margin = part.margin.max(0.01);
            let ends = [Vec3::from(part.bounds.min) - margin, Vec3::from(part.bounds.max) + margin];
            core::array::from_fn(|corner| {
                place.point(Vec3::new(ends[corner & 1].x, ends[corner >> 1 & 1].y, ends[corner >> 2].z))
            })
        })
    }
}
