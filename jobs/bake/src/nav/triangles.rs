//! Fills a sheet's outlines with Delaunay triangles, and adds corners where they stray from the ground
//! (Garland and Heckbert, 1995).

use glam::IVec2;
use spade::handles::{FixedFaceHandle, InnerTag};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, PositionInTriangulation, Triangulation};

use super::outline::{Point, turn};
use super::plan::Plan;
use super::sheets::Sheet;

type Delaunay = ConstrainedDelaunayTriangulation<Point>;

impl HasPosition for Point {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.at.x.into(), self.at.y.into())
    }
}

/// The corners of each triangle turn as the outlines do.
pub fn triangulate(plan: &Plan, sheet: &Sheet, outlines: &[Vec<Point>]) -> Result<Vec<[Point; 3]>, String> {
    let mut mesh = Delaunay::new();
    let insert = |mesh: &mut Delaunay, point| mesh.insert(point).map_err(|error| error.to_string());
    for ring in outlines {
        let corners = ring.iter().map(|&point| insert(&mut mesh, point)).collect::<Result<Vec<_>, _>>()?;
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            if mesh.try_add_constraint(from, to).is_empty() {
                return Err("its outline crosses itself".into());
            }
        }
    }
    let mut samples = samples(plan, sheet);
    loop {
        let inside = inside(&mesh);
        let strays = take_strays(&mesh, &inside, &mut samples, plan.sag);
        if strays.is_empty() {
            let faces = mesh.inner_faces().filter(|face| inside[face.index()]);
            return Ok(faces.map(|face| face.vertices().map(|corner| *corner.data())).collect());
        }
        for point in strays {
            insert(&mut mesh, point)?;
        }
    }
}

/// The ground's height about a radius apart, away from the rim. No walkable rise or dip is narrower than that.
fn samples(plan: &Plan, sheet: &Sheet) -> Vec<Point> {
    let stride = plan.radius.min(4);
    let spots = sheet.spots.iter().filter(|spot| spot.cell.x % stride == 0 && spot.cell.y % stride == 0);
    let around = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::NEG_ONE];
    let inland = spots.filter(|spot| around.iter().all(|&step| sheet.covers(spot.cell + step)));
    inland.map(|&spot| Point { at: spot.cell, y: sheet.voxels.corner_height(spot, 3) }).collect()
}

/// For each face, whether an odd number of outlines lie between it and the outside.
fn inside(mesh: &Delaunay) -> Vec<bool> {
    let mut inside = vec![None; mesh.num_all_faces()];
    let mut entries: Vec<_> = mesh.convex_hull().map(|edge| (edge.rev(), false)).collect();
    while let Some((edge, from_inside)) = entries.pop() {
        if !edge.face().is_outer() && inside[edge.face().index()].is_none() {
            let is_inside = from_inside != edge.is_constraint_edge();
            inside[edge.face().index()] = Some(is_inside);
            entries.extend([edge.next(), edge.prev()].map(|edge| (edge.rev(), is_inside)));
        }
    }
    inside.into_iter().map(|inside| inside == Some(true)).collect()
}

/// Removes from `samples` the one that is furthest from each face, where that is more than `sag` metres.
fn take_strays(mesh: &Delaunay, inside: &[bool], samples: &mut Vec<Point>, sag: f32) -> Vec<Point> {
    let mut worst = vec![(sag, None); inside.len()];
    for (index, sample) in samples.iter().enumerate() {
        let Some(face) = face_under(mesh, sample).filter(|face| inside[face.index()]) else { continue };
        let [a, b, c] = mesh.face(face).vertices().map(|corner| *corner.data());
        let part = |from: Point, to: Point, corner: Point| {
            turn(from.at, to.at, sample.at) as f32 * (corner.y - sample.y)
        };
        let error = ((part(b, c, a) + part(c, a, b) + part(a, b, c)) / turn(a.at, b.at, c.at) as f32).abs();
        if error > worst[face.index()].0 {
            worst[face.index()] = (error, Some(index));
        }
    }
    let mut strays: Vec<usize> = worst.into_iter().filter_map(|(_, index)| index).collect();
    strays.sort_unstable();
    strays.into_iter().rev().map(|index| samples.remove(index)).collect()
}

fn face_under(mesh: &Delaunay, point: &Point) -> Option<FixedFaceHandle<InnerTag>> {
    match mesh.locate(point.position()) {
        PositionInTriangulation::OnFace(face) => Some(face),
        PositionInTriangulation::OnEdge(edge) => mesh.directed_edge(edge).face().fix().as_inner(),
        _ => None,
    }
}
