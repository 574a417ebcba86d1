//! Detour's `findNearestPoly`, `findPath` and `findStraightPath`, on one tile.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;

use throng::Vec3;

use super::polygons::edges;
use super::{Polygons, REACH, Searcher};

const MOST_WAYPOINTS: usize = 1024;
/// No vertex, or no neighbour.
const NONE: u16 = u16::MAX;

unsafe extern "C" {
    fn searcher_new(
        vertices: *const Vec3,
        vertex_count: i32,
        polygons: *const u16,
        count: i32,
    ) -> *mut c_void;
    fn searcher_free(searcher: *mut c_void);
    fn searcher_find(
        searcher: *mut c_void,
        from: &Vec3,
        to: &Vec3,
        reach: &Vec3,
        waypoints: *mut Vec3,
        room: i32,
    ) -> i32;
}

/// A `dtNavMesh` and its query.
pub struct Detour {
    searcher: NonNull<c_void>,
    waypoints: Vec<Vec3>,
}

impl Detour {
    /// It panics if the polygons do not fit one tile.
    pub fn new(polygons: &Polygons) -> Self {
        let vertices = &polygons.vertices;
        let count = polygons.outlines.len();
        assert!((1..0x8000).contains(&count) && vertices.len() < usize::from(NONE), "too much for a tile");
        let owners = polygons.owners();
        let mut rows = vec![[[NONE; Polygons::MOST_CORNERS]; 2]; count];
        for ([corners, neighbours], outline) in rows.iter_mut().zip(&polygons.outlines) {
            let clockwise: Vec<_> = outline.iter().rev().copied().collect();
            for (index, edge) in edges(&clockwise).enumerate() {
                corners[index] = edge[0] as u16;
                neighbours[index] = owners.get(&edge).map_or(NONE, |&polygon| polygon as u16);
            }
        }
        // SAFETY: The counts are those of the arrays, which are only read, and the indices are in range.
        let searcher = unsafe {
            searcher_new(vertices.as_ptr(), vertices.len() as i32, rows.as_ptr().cast(), count as i32)
        };
        let searcher = NonNull::new(searcher).expect("polygons that Detour takes");
        Self { searcher, waypoints: vec![Vec3::ZERO; MOST_WAYPOINTS] }
    }
}

impl Searcher for Detour {
    fn find(&mut self, from: Vec3, to: Vec3, waypoints: &mut Vec<Vec3>) -> bool {
        let room = self.waypoints.as_mut_ptr();
        // SAFETY: The searcher is alive, and there is room for so many waypoints.
        let count =
            unsafe { searcher_find(self.searcher.as_ptr(), &from, &to, &REACH, room, MOST_WAYPOINTS as i32) };
        waypoints.extend(&self.waypoints[..count as usize]);
        count > 0
    }
}

impl Drop for Detour {
    fn drop(&mut self) {
        // SAFETY: It came from `searcher_new`, and is not used again.
        unsafe { searcher_free(self.searcher.as_ptr()) }
    }
}
