//! The cull against a brute-force search that works in f64 and in angles.

use fastrand::Rng;
use glam::Vec3;
use throng_kernels::cells::GridParams;
use throng_kernels::cull::{Cone, CullParams, Found, Tag, View};
use throng_kernels::{Backend, KernelTable};

#[test]
fn the_nearest_wanted_targets_are_those_of_brute_force() {
    let mut rng = Rng::with_seed(7);
    // The grid covers 32 x 16 m of a world 80 m across, so it wraps.
    let params = CullParams {
        grid: GridParams { cells_per_metre: 0.25, columns: 8, rows: 4 },
        cell_limit: u32::MAX,
        keep: 8,
    };
    let point =
        |rng: &mut Rng| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * Vec3::new(80.0, 8.0, 80.0);
    let cell = |p: Vec3| ((p.z / 4.0).floor() as i32 & 3) * 8 + ((p.x / 4.0).floor() as i32 & 7);
    let mut targets: Vec<_> = (0..1500).map(|_| (point(&mut rng), rng.u32(..64), rng.u32(..16))).collect();
    targets.sort_by_key(|target| cell(target.0));
    let starts: Vec<u32> = (0..=32).map(|c| targets.partition_point(|t| cell(t.0) < c) as u32).collect();
    let padded = || targets.iter().chain(&targets[..16]);
    let [x, y, z] = [0, 1, 2].map(|axis| padded().map(|target| target.0[axis]).collect::<Vec<_>>());
    let tags: Vec<u32> = padded().map(|target| Tag::new(target.1, target.2).0).collect();
    let keys: Vec<u32> = (0..tags.len() as u32).collect();
    let tables: Vec<_> = Backend::available().map(|backend| KernelTable::new(backend).unwrap()).collect();

    let mut full = 0;
    for own in 0..1000 {
        let heading = rng.f32() * 7.0;
        let range = 3.0 + rng.f32() * 50.0;
        let near = rng.f32() * 3.0;
        let fov = (rng.f32() * 400.0).min(360.0);
        let vertical = (rng.f32() * 300.0).min(180.0);
        let factions = rng.u64(..);
        let kinds = u32::from(rng.u16(..));
        let view = View {
            eye: targets[own].0.to_array(),
            facing: [heading.cos(), heading.sin()],
            cone: Cone::new(range, near, fov),
            elevations: [-1.0, 1.0].map(|sign| sign * (vertical / 2.0).to_radians().sin().powi(2)),
            first_radius: rng.f32() * 20.0,
            own_key: own as u32,
            factions: [factions as u32, (factions >> 32) as u32],
            kinds,
        };
        let offset =
            |key: usize| [0, 1, 2].map(|axis| f64::from(targets[key].0[axis]) - f64::from(view.eye[axis]));
        let distance = |key: usize| offset(key).iter().map(|part| part * part).sum::<f64>().sqrt();
        let mut expected: Vec<usize> = (0..targets.len())
            .filter(|&key| {
                key != own && factions >> targets[key].1 & 1 == 1 && kinds >> targets[key].2 & 1 == 1
            })
            .filter(|&key| {
                let [x, y, z] = offset(key);
                let distance = distance(key);
                let off_axis = (z.atan2(x) - f64::from(heading)).cos().acos();
                let across = off_axis.to_degrees() * 2.0 <= fov.into();
                let up = (y / distance).asin().abs().to_degrees() * 2.0 <= vertical.into();
                distance <= range.into() && (distance <= near.into() || across && up)
            })
            .collect();
        expected.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        expected.truncate(8);
        full += usize::from(expected.len() == 8);
        for table in &tables {
            let mut kept = [0; 8];
            let mut found = [Found::default()];
            table.sight.cull(&params, &[view], &starts, &x, &y, &z, &tags, &keys, &mut kept, &mut found);
            let kept: Vec<usize> = kept[..found[0].count as usize].iter().map(|&key| key as usize).collect();
            assert_eq!(kept, expected, "{} for {view:?}", table.name());
        }
    }
    assert!((200..900).contains(&full), "{full} views were full: the test needs both kinds");
}
