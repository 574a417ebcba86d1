//! The grid against brute force.

use alloc::vec::Vec;
use std::sync::{Arc, Mutex};

use super::{Grid, GridSource};
use crate::runtime::{Graph, Layout, Store};
use crate::{AgentDef, JobDef, Serial, Vec3, World, WorldDef};

/// Runs the grid's jobs inside a world's frame, on its targets.
fn found_in_boxes(points: &[[f32; 2]], boxes: &[[f32; 4]]) -> Vec<Vec<[u32; 2]>> {
    let mut world = World::new(&WorldDef::with_capacity(points.len() as u32 + 1)).unwrap();
    for (index, &[x, z]) in points.iter().enumerate() {
        // One chunk has a gap in its rows.
        if index == 3000 {
            world.spawn(&AgentDef::default()).unwrap();
        }
        world.spawn(&AgentDef::at(Vec3::new(x, 0.0, z)).target(Default::default())).unwrap();
    }
    let (agents, places) = (world.buffers.agents, world.buffers.agents.targets.agent_row);
    let mut layout: Layout = world.store.layout().clone();
    let grid = Grid::declare(&mut layout, "test.grid", agents.targets.table, 2.0, 0.5);
    let store: &mut Store = &mut world.store;
    store.grow(layout).unwrap();
    store.fill_scratch(0xA5);

    let (found, boxes) = (Arc::new(Mutex::new(Vec::new())), boxes.to_vec());
    let results = found.clone();
    let query = grid.read_by(JobDef::new("query").after("test.grid").reads(agents.x).reads(places)).once(
        move |job, _| {
            let (x, z, rows) = (job.read(grid.x), job.read(grid.z), job.read(grid.rows));
            assert!(
                rows.iter()
                    .zip(x)
                    .all(|(&row, &x)| job.read(agents.x)[job.read(places)[row as usize] as usize] == x)
            );
            for &[x0, z0, x1, z1] in &boxes {
                let mut inside = Vec::new();
                grid.view(job).runs([x0, z0], [x1, z1], |run| {
                    let places =
                        run.filter(|&place| (x0..=x1).contains(&x[place]) && (z0..=z1).contains(&z[place]));
                    inside.extend(places.map(|place| [x[place].to_bits(), z[place].to_bits()]));
                });
                inside.sort_unstable();
                results.lock().unwrap().push(inside);
            }
        },
    );
    let mut jobs = Vec::from(grid.jobs(GridSource { x: agents.x, z: agents.z, places }, &[]));
    jobs.push(query);
    world.graph = Graph::compile(jobs, &world.store).unwrap();
    world.step(0.0, &Serial).unwrap();
    core::mem::take(&mut found.lock().unwrap())
}

#[test]
fn a_box_query_finds_each_point_once_however_far_the_grid_wraps() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (count, spread, centre) in
        [(0, 1.0, 0.0), (1, 9.0, 0.0), (700, 40.0, 5000.0), (9000, 900.0, -300.0), (5000, 0.0, 2.0)]
    {
        // Whole metres put many points exactly on the edges of cells and boxes.
        let mut coordinate = || libm::roundf(centre + (rng.f32() - 0.5) * spread);
        let points: Vec<[f32; 2]> = (0..count).map(|_| [coordinate(), coordinate()]).collect();
        let sizes = [0.0, 1.0, 7.0, 60.0, 3000.0].into_iter().cycle().take(60);
        let boxes: Vec<[f32; 4]> = sizes
            .map(|size| (coordinate(), coordinate(), size))
            .map(|(x, z, size)| [x - size, z - size, x + size, z + size])
            .collect();
        for (found, [x0, z0, x1, z1]) in found_in_boxes(&points, &boxes).into_iter().zip(boxes) {
            let inside = points.iter().filter(|[x, z]| (x0..=x1).contains(x) && (z0..=z1).contains(z));
            let mut expected: Vec<_> = inside.map(|point| point.map(f32::to_bits)).collect();
            expected.sort_unstable();
            assert_eq!(found, expected);
        }
    }
}
