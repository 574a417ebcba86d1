//! The grid against brute force.

use alloc::vec::Vec;
use std::sync::{Arc, Mutex};

use bytemuck::Zeroable;
use throng_kernels::KernelTable;
use throng_kernels::crowd::{Circles, Near, NearbyParams};
use throng_runtime::{Graph, JobDef, Layout, RunOptions, Serial, Store};

use super::{Grid, GridSource};

/// Runs the grid's jobs on the points, and then a search for each circle.
fn found_in_circles(points: &[[f32; 2]], circles: &[[f32; 3]]) -> Vec<Vec<[u32; 2]>> {
    let mut layout = Layout::new();
    let table = layout.table("items", points.len() as u32);
    let places = layout.column(table, "places");
    let [x, z] = ["x", "z"].map(|name| layout.state(name, points.len() + 1));
    let source = GridSource { x, z, places, factions: None };
    let grid = Grid::declare(&mut layout, "grid", table, source, 2.0, 0.5, None);
    let store = &mut Store::new(layout, None).unwrap();
    for (row, point) in points.iter().enumerate() {
        // One chunk has a gap in its places.
        let place = row + usize::from(row >= 3000);
        store.push_row(table).unwrap();
        store.get_mut(places)[row] = place as u32;
        store.get_mut(x)[place] = point[0];
        store.get_mut(z)[place] = point[1];
    }
    store.fill_scratch(0xA5);

    let found = Arc::new(Mutex::new(Vec::new()));
    let circles = circles.to_vec();
    let results = found.clone();
    let query = grid.read_by(JobDef::<()>::new("query").after("fill").reads(x).reads(z).reads(places)).once(
        move |job, _| {
            let rows = job.read(grid.rows);
            let mut near = alloc::vec![Near::zeroed(); rows.len() + 16];
            for &[centre_x, centre_z, range] in &circles {
                let params = NearbyParams { grid: grid.shape(job), searched: 1, skin: 0.0 };
                let circle = Circles {
                    x: [centre_x; 16],
                    z: [centre_z; 16],
                    range: [range; 16],
                    own_key: [u32::MAX; 16],
                };
                let [x, z] = [grid.x, grid.z].map(|axis| job.read_padded(axis));
                let rows = job.read_padded(grid.rows);
                let count = KernelTable::best().crowd.nearby_bodies(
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
                    [source.x, source.z]
                        .map(|axis| job.read(axis)[job.read(places)[near.key()] as usize].to_bits())
                };
                let mut inside: Vec<_> = near[..count as usize].iter().map(point).collect();
                inside.sort_unstable();
                results.lock().unwrap().push(inside);
            }
        },
    );
    let bin = grid.bin_job().named("bin");
    let offsets = grid.offsets_job().named("offsets").after("bin");
    let fill = grid.fill_job().named("fill").after("offsets");
    let mut graph = Graph::compile(alloc::vec![bin, offsets, fill, query], store).unwrap();
    graph.run(store, &(), &Serial, RunOptions::default()).unwrap();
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
