//! Cuts a face, convex or not, into triangles.

use earcut::Earcut;

use super::precise::{add, area_vector, dot, widen};

/// Scratch space that is reused from face to face.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    cut: Vec<u32>,
}

impl Triangulator {
    /// Appends `face.len() - 2` triangles that cover the face and keep its winding.
    pub fn cut(&mut self, vertices: &[[f32; 3]], face: &[u32], out: &mut Vec<[u32; 3]>) {
        let point = |index: u32| vertices[index as usize];
        let normal_of = |triangle: [u32; 3]| area_vector(triangle.map(point));
        let fan = face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]);
        if face.len() == 3 {
            return out.extend(fan);
        }
        let normal = fan.clone().map(normal_of).fold([0.0; 3], add);
        if fan.clone().all(|triangle| dot(normal_of(triangle), normal) >= 0.0) {
            return out.extend(fan);
        }

        let across = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or_default();
        let flat = face.iter().map(|&index| [1, 2].map(|axis| widen(point(index))[(across + axis) % 3]));
        self.earcut.earcut(flat, &[] as &[u32], &mut self.cut);
        let end = out.len() + face.len() - 2;
        out.extend(self.cut.as_chunks::<3>().0.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| face[corner as usize]);
            if dot(normal_of([a, b, c]), normal) < 0.0 { [a, c, b] } else { [a, b, c] }
        }));
        // Corners in a straight line yield no triangle. Empty ones stand in for them, so that a
        // triangle's id follows from the sizes of the faces before it.
        out.resize(end, [face[0]; 3]);
    }
}
