//! The triangles of obstacles' shapes.

use std::collections::HashMap;

use throng::{Aabb, Shape, ShapeId, Vec3};

use crate::record::{Record, fixed};

/// The place of a shape that is drawn as the box round it.
const BOX: i64 = -1;
const BOX_TRIANGLES: usize = 12;

/// Its corners, and the metres by which it is thickened.
type Triangle = ([Vec3; 3], f32);

pub struct Shapes {
    places: HashMap<ShapeId, i64>,
    surfaces: Vec<Vec<Triangle>>,
    triangles_left: usize,
    /// Whether some shape is drawn as a box that it is not.
    pub is_simplified: bool,
}

impl Shapes {
    pub fn new(triangles: usize) -> Self {
        Self { places: HashMap::new(), surfaces: Vec::new(), triangles_left: triangles, is_simplified: false }
    }

    pub fn place(&mut self, id: ShapeId, shape: &Shape) -> i64 {
        *self.places.entry(id).or_insert_with(|| {
            let surface: Vec<Triangle> = shape.triangles().collect();
            if is_box(&surface, shape.bounds()) {
                return BOX;
            }
            if surface.is_empty() || surface.len() > self.triangles_left {
                self.is_simplified = true;
                return BOX;
            }
            self.triangles_left -= surface.len();
            self.surfaces.push(surface);
            self.surfaces.len() as i64 - 1
        })
    }

    pub fn to_base64(&self) -> String {
        let mut record = Record::default();
        for surface in &self.surfaces {
            record.points(&surface.iter().flat_map(|&(corners, _)| corners).collect::<Vec<_>>());
            record.section(surface.iter().map(|&(_, margin)| fixed(margin, 1e3)));
        }
        record.to_base64()
    }
}

fn is_box(surface: &[Triangle], bounds: Aabb) -> bool {
    let is_corner = |point: &Vec3| (point.cmpeq(bounds.min) | point.cmpeq(bounds.max)).all();
    surface.len() == BOX_TRIANGLES && surface.iter().flat_map(|(corners, _)| corners).all(is_corner)
}
