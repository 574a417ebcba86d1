//! `choose` against a brute-force search that works in f64 and in angles.

use bytemuck::Zeroable;
use fastrand::Rng;
use glam::Vec3;
use throng_kernels::bvh::Leaf;
use throng_kernels::cells::GridParams;
use throng_kernels::rays::{RayParams, Segment, hit_in_leaf};
use throng_kernels::sight::{ChooseParams, Cone, Occluder, Rank, Search, Shortlist, Tag, Target, View};
use throng_kernels::{Backend, KernelTable};

fn plain(aim: Vec3, key: u32) -> Target {
    Target {
        aim: aim.into(),
        marked_key: key | Target::PLAIN,
        visibility: 1.0,
        points: 1,
        ..Target::zeroed()
    }
}

fn search(view: View, radius: f32) -> Search {
    Search {
        view,
        open_range: view.cone.range,
        after: Rank::FIRST,
        radius,
        wanted: 8,
        keep: 8,
        layers: 1,
        ..Search::zeroed()
    }
}

/// An occluder may leave a hidden target to a ray, but must never hide one that the ray would reach.
#[test]
fn a_shadow_lies_just_within_what_its_triangle_blocks() {
    let mut rng = Rng::with_seed(11);
    let table = KernelTable::best();
    let [mut hidden, mut blocked] = [0; 2];
    for case in 0..40_000 {
        let size = [0.3, 3.0, 300.0][case % 3];
        let centre = Vec3::splat([0.0, 5000.0][case / 3 % 2]);
        let mut point = |size: f32| centre + (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
        let corners = [(); 3].map(|()| point(size));
        let eye = point(10.0);
        // Through the triangle or along an edge, and ending on it or near it.
        let side = [0.0, 1e-7, -1e-7, 1e-5, 0.3, 0.3, 0.3][rng.usize(..7)];
        let through = corners[0].lerp(corners[1], rng.f32()).lerp(corners[2], side);
        let aim = eye.lerp(through, [1.0, 1.000_001, 0.999_999, 1.5, 4.0][rng.usize(..5)]);

        let leaf = Leaf {
            corners: corners.map(|corner| corner.to_array().map(|value| [value; 8])),
            layers: 1,
            len: 8,
            ..Leaf::zeroed()
        };
        let cone = Cone::new(1e4, 0.0, 360.0);
        let view = View {
            eye: eye.into(),
            facing: [1.0, 0.0],
            cone,
            elevations: View::ALL_ELEVATIONS,
            own_key: 9,
            factions: [1, 0],
            kinds: 1,
        };
        let mut search = search(view, 1e4);
        search.occluders[3] = Occluder::new(1, 5);
        let params = ChooseParams {
            grid: GridParams { cells_per_metre: 1.0, columns: 1, rows: 1 },
            planes: 1,
            cell_limit: 9,
            first_place: 0,
            level_offset: [0.0; 3],
        };
        let [x, y, z] = aim.to_array().map(|value| [value; 17]);
        let mut lists = [Shortlist::zeroed()];
        table.sight.choose(
            &params,
            &[search],
            &[0],
            &[0, 1],
            &x,
            &y,
            &z,
            &[Tag::new(0, 0).0; 17],
            &[1, 0],
            &[plain(aim, 0)],
            &[],
            &[leaf],
            &[],
            &mut lists,
        );

        let segment = Segment { from: eye.into(), layers: 1, to: aim.into(), ..Segment::default() };
        let is_blocked = hit_in_leaf(&RayParams::default(), &[leaf], 1, &segment).leaf == 1;
        assert!(is_blocked || lists[0].hidden == 0, "{corners:?} from {eye} to {aim}");
        if side == 0.3 && size == 3.0 && aim.distance(through) > 0.1 {
            hidden += lists[0].hidden;
            blocked += u32::from(is_blocked);
        }
    }
    assert!(hidden * 10 > blocked * 9, "of {blocked} plainly blocked, only {hidden} were in the shadow");
}

#[test]
fn the_nearest_wanted_targets_are_those_of_brute_force() {
    let mut rng = Rng::with_seed(7);
    // The grid covers 32 x 16 m of a world 80 m across, so it wraps.
    let params = ChooseParams {
        grid: GridParams { cells_per_metre: 0.25, columns: 8, rows: 4 },
        planes: 1,
        cell_limit: u32::MAX,
        first_place: 0,
        level_offset: [0.0; 3],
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
    let records: Vec<Target> = (0..).zip(&targets).map(|(key, target)| plain(target.0, key)).collect();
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
            let mut lists = [Shortlist::zeroed()];
            let searches = [search(view, rng.f32() * 20.0)];
            table.sight.choose(
                &params,
                &searches,
                &[0],
                &starts,
                &x,
                &y,
                &z,
                &tags,
                &[u32::MAX; 30],
                &records,
                &[],
                &[],
                &[],
                &mut lists,
            );
            let kept: Vec<usize> =
                lists[0].places[..lists[0].len as usize].iter().map(|&place| place as usize).collect();
            assert_eq!(kept, expected, "{} for {view:?}", table.name());
        }
    }
    assert!((200..900).contains(&full), "{full} views were full: the test needs both kinds");
}
