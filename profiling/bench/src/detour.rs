//! DetourCrowd as a peer, through detour.cpp.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use throng::{BodyDef, Mesh, Vec3};
use throng_scenes::Trip;

use crate::trips::{DT, Walkers};

/// Metres from a waypoint at which an agent is sent on to the next. Nearer, it would brake.
const PASSED: f32 = 0.8;
/// Metres from its goal, across, at which an agent has arrived.
const THERE: f32 = 0.3;
/// Metres of level that are baked round the routes.
const MARGIN: f32 = 5.0;

unsafe extern "C" {
    fn peer_new(
        vertices: *const Vec3,
        vertex_count: c_int,
        triangles: *const [u32; 3],
        triangle_count: c_int,
        min: &Vec3,
        max: &Vec3,
        agents: c_int,
    ) -> *mut c_void;
    fn peer_free(peer: NonNull<c_void>);
    fn peer_add(peer: NonNull<c_void>, feet: &Vec3, speed: f32);
    fn peer_aim(peer: NonNull<c_void>, agent: c_int, target: *const Vec3);
    fn peer_step(peer: NonNull<c_void>, dt: f32);
    fn peer_feet(peer: NonNull<c_void>, agent: c_int, feet: &mut Vec3);
}

/// A crowd on a navigation mesh. Each agent is given its waypoints in turn, or only the last.
pub struct Detour<'a> {
    peer: NonNull<c_void>,
    /// What is left of each route.
    routes: Vec<&'a [Vec3]>,
}

impl<'a> Detour<'a> {
    /// `None` if Recast cannot bake the level.
    pub fn new(mesh: &Mesh, trips: &'a [Trip], only_goals: bool) -> Option<Self> {
        let given = |trip: &'a Trip| &trip.route[if only_goals { trip.route.len() - 1 } else { 0 }..];
        let points = || trips.iter().flat_map(|trip| trip.route.iter().copied().chain([trip.start]));
        let min = points().reduce(Vec3::min)? - MARGIN;
        let max = points().reduce(Vec3::max)? + MARGIN;
        let vertices = mesh.vertices();
        let triangles = mesh.triangles();
        // SAFETY: the counts are the slices', a mesh's indices are in range, and every route has a waypoint.
        unsafe {
            let peer = NonNull::new(peer_new(
                vertices.as_ptr(),
                vertices.len() as c_int,
                triangles.as_ptr(),
                triangles.len() as c_int,
                &min,
                &max,
                trips.len() as c_int,
            ))?;
            for (trip, agent) in trips.iter().zip(0..) {
                peer_add(peer, &trip.start, BodyDef::default().speed);
                peer_aim(peer, agent, &given(trip)[0]);
            }
            Some(Self { peer, routes: trips.iter().map(given).collect() })
        }
    }
}

impl Walkers for Detour<'_> {
    fn step(&mut self) {
        // SAFETY: the peer is alive.
        unsafe { peer_step(self.peer, DT) }
    }

    fn look(&mut self, agent: usize) -> (Vec3, bool) {
        let route = &mut self.routes[agent];
        let mut feet = Vec3::ZERO;
        // SAFETY: the peer is alive, and has an agent for each route.
        unsafe { peer_feet(self.peer, agent as c_int, &mut feet) };
        if let [next, rest @ ..] = *route
            && (*next - feet).with_y(0.0).length() < if rest.is_empty() { THERE } else { PASSED }
            && (next.y - feet.y).abs() < 1.5
        {
            *route = rest;
            // SAFETY: as above. The target may be null.
            unsafe { peer_aim(self.peer, agent as c_int, rest.first().map_or(ptr::null(), ptr::from_ref)) };
        }
        (feet, true)
    }

    fn has_arrived(&self, agent: usize) -> bool {
        self.routes[agent].is_empty()
    }
}

impl Drop for Detour<'_> {
    fn drop(&mut self) {
        // SAFETY: the peer is alive, and is not used again.
        unsafe { peer_free(self.peer) }
    }
}
