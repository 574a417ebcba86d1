//! The grid against brute force.

use alloc::vec::Vec;
use std::sync::{Arc, Mutex};

use bytemuck::Zeroable;
use throng_kernels::crowd::{Circles, Near, NearbyParams};

use super::{Grid, GridSource};
use crate::runtime::{Graph, Layout, Store};
use crate::{AgentDef, JobDef, Serial, Vec3, World, WorldDef};

/// Runs the grid's jobs inside a world's frame, on its targets.
fn found_in_circles(points: &[[f32; 2]], circles: &[[f32; 3]]) -> Vec<Vec<[u32; 2]>> {
    let mut world = World::new(&WorldDef::with_capacity(points.len() as u32 + 1)).unwrap();
    for (index, &[x, z]) in points.iter().enumerate() {
        // One chunk has a gap in its rows.
        if index == 3000 {
            world.spawn(&AgentDef::default()).unwrap();
        }
        world.spawn(&AgentDef::at(Vec3::new(x, 0.0, z)).target(Default::default())).unwrap();
    }
    let agents = world.buffers.agents;
    let places = world.buffers.agents.targets.agent_row;
    let mut layout: Layout = world.store.layout().clone();
    let grid = Grid::declare(&mut layout, "test.grid", agents.targets.table, 2.0, 0.5);
    let store: &mut Store = &mut world.store;
    store.grow(layout).unwrap();
    store.fill_scratch(0xA5);

    let found = Arc::new(Mutex::new(Vec::new()));
    let circles = circles.to_vec();
    let results = found.clone();
    let query = grid
        .read_by(JobDef::new("query").after("test.grid").reads(agents.x).reads(agents.z).reads(places))
        .once(move |job, frame| {
            let rows = job.read(grid.rows);
            let mut near = alloc::vec![Near::zeroed(); rows.len() + 16];
            for &[centre_x, centre_z, range] in &circles {
                let params = NearbyParams { grid: grid.shape(job), searched: 1, limit: 1 << 20 };
                let circle = Circles {
                    x: [centre_x; 16],
                    z: [centre_z; 16],
                    range: [range; 16],
                    own_key: [u32::MAX; 16],
                };
                let [x, z] = [grid.x, grid.z].map(|axis| job.read_padded(axis));
                let rows = job.read_padded(grid.rows);
                let count = frame.kernels.crowd.nearby_points(
                    &params,
                    &[circle],
                    grid.starts(job),
                    x,
                    z,
                    rows,
                    &mut near,
                    &mut [0],
                );
                let point = |near: &Near| {
                    [agents.x, agents.z]
                        .map(|axis| job.read(axis)[job.read(places)[near.key()] as usize].to_bits())
                };
                let mut inside: Vec<_> = near[..count as usize].iter().map(point).collect();
                inside.sort_unstable();
                results.lock().unwrap().push(inside);
            }
        });
    let mut jobs = Vec::from(grid.jobs(GridSource { x: agents.x, z: agents.z, places }, &[]));
    jobs.push(query);
    world.graph = Graph::compile(jobs, &world.store).unwrap();
    world.step(0.0, &Serial).unwrap();
    core::mem::take(&mut found.lock().unwrap())
}

#[test]
fn a_search_finds_each_point_once_however_far_the_grid_wraps() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (count, spread, centre) in
        [(0, 1.0, 0.0), (1, 9.0, 0.0), (700, 40.0, 5000.0), (9000, 900.0, -300.0), (5000, 0.0, 2.0)]
    {
        // Whole metres put many points exactly on the edges of cells and circles.
        let mut coordinate = || libm::roundf(centre + (rng.f32() - 0.5) * spread);
        let points: Vec<[f32; 2]> = (0..count).map(|_| [coordinate(), coordinate()]).collect();
        let sizes = [0.0, 1.0, 7.0, 60.0, 3000.0].into_iter().cycle().take(60);
        let circles: Vec<[f32; 3]> = sizes.map(|size| [coordinate(), coordinate(), size]).collect();
        for (found, [x0, z0, range]) in found_in_circles(&points, &circles).into_iter().zip(circles) {
            let inside =
                points.iter().filter(|[x, z]| (x - x0) * (x - x0) + (z - z0) * (z - z0) < range * range);
            let mut expected: Vec<_> = inside.map(|point| point.map(f32::to_bits)).collect();
            expected.sort_unstable();
            assert_eq!(found, expected);
        }
    }
}
