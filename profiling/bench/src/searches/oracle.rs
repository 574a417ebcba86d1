//! The shortest routes, by polyanya.

use polyanya::{Coords, Mesh, Polygon, Vertex};
use throng::Vec3;

use super::polygons::edges;
use super::{Polygons, REACH};

/// The largest region, as one layer with heights.
pub struct Oracle(Mesh);

/// polyanya has a glam of another version.
fn flat<T: From<[f32; 2]>>(point: Vec3) -> T {
    [point.x, point.z].into()
}

impl Oracle {
    /// It panics if polyanya refuses the polygons.
    pub fn new(polygons: &Polygons) -> Self {
        let owners = polygons.owners();
        let mut around = vec![Vec::new(); polygons.vertices.len()];
        let mut outlines = Vec::new();
        for outline in polygons.largest_region() {
            for [a, b] in edges(outline) {
                around[a].push(outlines.len() as u32);
                around[a].extend((!owners.contains_key(&[b, a])).then_some(u32::MAX));
            }
            outlines.push(Polygon::new(outline.iter().map(|&vertex| vertex as u32).collect(), false));
        }
        let vertices =
            polygons.vertices.iter().zip(around).map(|(at, around)| Vertex::new(flat(*at), around));
        let mut mesh = Mesh::new(vertices.collect(), outlines).expect("polygons that polyanya takes");
        mesh.layers[0].height = polygons.vertices.iter().map(|vertex| vertex.y).collect();
        // It gives up after ten steps for each polygon, so these let it go on.
        mesh.layers[0].polygons.extend(vec![Polygon::EMPTY; 100_000]);
        Self(mesh)
    }

    /// Metres, seen from above. `None` if polyanya finds no route, or puts an end on another floor.
    pub fn shortest(&self, pair: [Vec3; 2]) -> Option<f32> {
        let layer = &self.0.layers[0];
        let [from, to] = pair.map(|end| {
            let found = self.0.get_closest_point_at_height(Coords::on_mesh(flat(end)), end.y)?;
            let corners = &layer.polygons[found.polygon() as usize].vertices;
            let mut rises = corners.iter().map(|&vertex| layer.height[vertex as usize] - end.y);
            let is_level = rises.clone().any(|rise| rise < REACH.y) && rises.any(|rise| rise > -REACH.y);
            (is_level && found.position().distance(flat(end)) < REACH.x).then_some(found)
        });
        Some(self.0.path(from?, to?)?.length)
    }
}
