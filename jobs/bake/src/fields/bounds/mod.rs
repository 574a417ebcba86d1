//! The exact kind: conservative rasterisation of the level around a source.
//!
//! Each texel of the map is a pyramid with four flat sides. Every triangle is clipped, in f64, to
//! every pyramid that it enters. The nearest piece gives the near bound. The far bound is the
//! nearest distance by which the pyramid is provably sealed, by one triangle or by several.

mod clip;
mod cover;
mod point;
mod soup;

use std::ops::Range;

use glam::Vec3;
use throng_kernels::fields::{BEYOND_RANGE, DirectionMap};

use clip::Polygon;
use cover::{Cover, Fragment};
use point::Point;
pub use soup::Soup;

/// How far each pyramid is widened, as a slope. It absorbs f32 rounding in queries and rays.
const PAD: f64 = 1e-4;
/// Bounds move outwards by this share of their distance, and by as many metres again.
const MARGIN: f64 = 1e-3;
/// A triangle whose plane passes closer than this to the source, in metres, is too nearly edge-on
/// to be trusted to block.
const EDGE_ON: f64 = 0.01;
/// Inward normals of a quadrant's sides.
const QUADRANT: [Point; 2] = [Point::new(1.0, 0.0, 0.0), Point::new(0.0, 0.0, 1.0)];

/// `[near, far]` for each texel: a target at a lower level than `near` is clear, and one at a
/// higher level than `far` is blocked.
pub fn rasterise(soup: &Soup, map: &DirectionMap, source: Vec3) -> Vec<[u8; 2]> {
    let mut raster = Raster {
        pyramids: Pyramids::new(map),
        bounds: vec![[BEYOND_RANGE; 2]; (map.columns * map.rows) as usize],
        fragments: Vec::new(),
        polygons: Default::default(),
    };
    for triangle in soup.near(source, map.range * 1.01) {
        let corners = soup.corners[triangle].map(|corner| Point::widen(corner) - Point::widen(source));
        raster.draw(triangle as u32, corners);
    }

    let Raster { mut bounds, mut fragments, .. } = raster;
    fragments.retain(|fragment| fragment.far < bounds[fragment.texel as usize][1]);
    fragments.sort_unstable_by_key(|fragment| u64::from(fragment.texel) << 8 | u64::from(fragment.far));
    let mut cover = Cover::default();
    for texel in fragments.chunk_by(|a, b| a.texel == b.texel).filter(|texel| texel.len() > 1) {
        if let Some(far) = cover.nearest(texel, &soup.vertices) {
            bounds[texel[0].texel as usize][1] = far;
        }
    }
    bounds
}

/// The texels of one quadrant, turned so that it lies between +x and +z.
struct Pyramids {
    columns: usize,
    rows: usize,
    stretch: f64,
    range: f64,
    /// The unit vector through the middle of each.
    axes: Vec<Point>,
}

impl Pyramids {
    fn new(map: &DirectionMap) -> Self {
        let columns = map.columns as usize / 4;
        let rows = map.rows as usize;
        let axis = |texel: usize| {
            let u = (columns + texel % columns) as f32 + 0.5;
            let v = (texel / columns) as f32 + 0.5;
            Point::widen(map.direction(u, v))
        };
        let axes = (0..columns * rows).map(axis).collect();
        Self { columns, rows, stretch: map.stretch.into(), range: map.range.into(), axes }
    }

    /// The level of a distance, rounded down.
    fn level(&self, distance: f64) -> u8 {
        (f64::from(BEYOND_RANGE) * (distance.max(0.0) / self.range).sqrt()) as u8
    }

    fn near_level(&self, distance: f64) -> u8 {
        self.level(distance * (1.0 - MARGIN) - MARGIN)
    }

    /// Inward normals of the planes below and above a row.
    fn row_planes(&self, row: usize) -> [Point; 2] {
        let above = |e: f64| Point::new(-e, self.stretch * (1.0 - e.abs()), -e);
        let elevation = |row: usize| 2.0 * row as f64 / self.rows as f64 - 1.0;
        let pad = PAD * self.stretch;
        [above(elevation(row) - pad), above(elevation(row + 1) + pad) * -1.0]
    }

    /// Inward normals of the planes on either side of a texel. They lean, to pad the pole too.
    fn column_planes(&self, column: usize, row: usize) -> [Point; 2] {
        let lean = f64::from((2 * row as i32 + 1 - self.rows as i32).signum());
        let pad = Point::new(PAD, PAD * lean, PAD);
        let after = |column: usize| {
            let turn = column as f64 / self.columns as f64;
            Point::new(-turn, 0.0, 1.0 - turn)
        };
        [after(column) + pad, pad - after(column + 1)]
    }

    fn rows_of(&self, polygon: &Polygon) -> Range<usize> {
        span(polygon, self.rows, |point, across| {
            let up = self.stretch * point.y;
            (0.5 + 0.5 * up / (across + up.abs()), PAD * self.stretch)
        })
    }

    fn columns_of(&self, polygon: &Polygon) -> Range<usize> {
        span(polygon, self.columns, |point, across| {
            (point.z / across, 2.0 * PAD * (1.0 + point.y.abs() / across))
        })
    }
}

/// The cells that a polygon may touch, given each corner's place (0 to 1) and its padding.
fn span(polygon: &Polygon, cells: usize, place: impl Fn(Point, f64) -> (f64, f64)) -> Range<usize> {
    let mut low = f64::MAX;
    let mut high = f64::MIN;
    for point in polygon.points() {
        let across = point.x + point.z;
        if across <= 0.0 {
            // It reaches the vertical through the source, where every column meets.
            return 0..cells;
        }
        let (at, pad) = place(point, across);
        low = low.min(at - pad);
        high = high.max(at + pad);
    }
    (low * cells as f64) as usize..((high.min(1.0) * cells as f64) as usize + 1).min(cells)
}

struct Raster {
    pyramids: Pyramids,
    bounds: Vec<[u8; 2]>,
    /// Pieces that might seal a texel together with their neighbours.
    fragments: Vec<Fragment>,
    polygons: [Polygon; 5],
}

/// What all of a triangle's pieces share.
struct Face {
    triangle: u32,
    /// No point of it is nearer than this, in metres.
    nearest: f64,
    /// Its winding as seen from the source, unless it is edge-on.
    clockwise: Option<bool>,
}

impl Raster {
    /// `corners` are relative to the source.
    fn draw(&mut self, triangle: u32, mut corners: [Point; 3]) {
        let [a, b, c] = corners;
        let min = a.zip(b, f64::min).zip(c, f64::min);
        let max = a.zip(b, f64::max).zip(c, f64::max);
        let reach = min.zip(max, |min, max| max.max(-min)).length();
        let normal = (b - a).cross(c - a);
        let volume = normal.dot(a);
        // A sliver's plane is mostly rounding error.
        let solid = volume.abs() > 1e-11 * reach * reach * reach;
        let plane = if solid { volume.abs() / normal.length() } else { 0.0 };
        let nearest = min.zip(max, |min, max| min.max(-max).max(0.0)).length().max(plane);
        if self.pyramids.near_level(nearest) == BEYOND_RANGE {
            return;
        }

        let face = Face { triangle, nearest, clockwise: (plane > EDGE_ON).then_some(volume > 0.0) };
        let slack = 4.0 * PAD * reach;
        for quadrant in [1, 2, 3, 0] {
            if corners.iter().any(|p| p.x >= -slack) && corners.iter().any(|p| p.z >= -slack) {
                let [whole, part, spare, ..] = &mut self.polygons;
                whole.set_triangle(corners);
                if part.set_between(whole, QUADRANT, slack, spare) {
                    self.draw_part(&face, quadrant);
                }
            }
            corners = corners.map(|p| Point::new(p.z, p.y, -p.x));
        }
    }

    fn draw_part(&mut self, face: &Face, quadrant: usize) {
        let pyramids = &self.pyramids;
        let [_, part, spare, strip, piece] = &mut self.polygons;
        let face_level = pyramids.near_level(face.nearest);
        for row in pyramids.rows_of(part) {
            if !strip.set_between(part, pyramids.row_planes(row), 0.0, spare) {
                continue;
            }
            for column in pyramids.columns_of(strip) {
                let texel = (row * 4 + quadrant) * pyramids.columns + column;
                let [near, far] = &mut self.bounds[texel];
                if face_level >= *far
                    || !piece.set_between(strip, pyramids.column_planes(column, row), 0.0, spare)
                {
                    continue;
                }
                // Distance along the axis is linear, so it is least at a corner; and it never
                // exceeds true distance, which is greatest at a corner.
                let axis = pyramids.axes[row * pyramids.columns + column];
                let least = piece.points().map(|p| p.dot(axis)).fold(f64::MAX, f64::min);
                *near = pyramids.near_level(least.max(face.nearest)).min(*near);

                let Some(clockwise) = face.clockwise else { continue };
                let most = piece.points().map(|p| p.dot(p)).fold(0.0, f64::max).sqrt();
                let level = pyramids.level(most * (1.0 + MARGIN) + MARGIN);
                match piece.edges() {
                    _ if level >= *far => {}
                    0 => *far = level,
                    edges => {
                        let texel = texel as u32;
                        let triangle = face.triangle;
                        self.fragments.push(Fragment { texel, triangle, far: level, edges, clockwise });
                    }
                }
            }
        }
    }
}
