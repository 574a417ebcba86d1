//! Rays against a level: against f64 brute force, and on geometry that breaks naive tracers.

use fastrand::Rng;
use throng::{Aabb, Blocker, KernelTable, Level, Mesh, Piece, Ray, RayPhysics, Surface, TriangleId, Vec3};

use crate::{blocked, point, random_rays, soup};

/// By Cramer's rule in f64: the fraction at which the ray's line crosses, and by how much it is a hit.
fn crossing(ray: &Ray, [a, b, c]: [Vec3; 3]) -> (f64, f64) {
    let between = |from: Vec3, to: Vec3| [0, 1, 2].map(|i| f64::from(to[i]) - f64::from(from[i]));
    let det = |p: [f64; 3], q: [f64; 3], r: [f64; 3]| {
        (0..3)
            .map(|i| p[i] * (q[(i + 1) % 3] * r[(i + 2) % 3] - q[(i + 2) % 3] * r[(i + 1) % 3]))
            .sum::<f64>()
    };
    let e = between(a, b);
    let f = between(a, c);
    let back = between(ray.to, ray.from);
    let start = between(a, ray.from);
    let [u, v, t] = [det(start, f, back), det(e, start, back), det(e, f, start)].map(|x| x / det(e, f, back));
    (t, [u, v, 1.0 - u - v, t, 1.0 - t].into_iter().fold(f64::INFINITY, f64::min))
}

#[test]
fn hits_match_brute_force_near_and_far_from_the_origin() {
    for (seed, centre, size) in
        [(1, Vec3::ZERO, 3.0), (2, Vec3::new(5e3, 40.0, -5e3), 3.0), (3, Vec3::ZERO, 9.0)]
    {
        let mut rng = Rng::with_seed(seed);
        let meshes: Vec<_> = (0..12).map(|_| soup(&mut rng, 100, centre, size)).collect();
        let layers = |piece: usize| 1 << (piece % 3);
        let mut level = Level::default();
        let pieces = meshes.iter().enumerate().map(|(piece, mesh)| Piece::new(mesh, layers(piece)));
        let ids = level.replace_pieces(&[], pieces.collect()).unwrap();
        let rays: Vec<_> =
            random_rays(&mut rng, 1000, centre).iter().map(|ray| ray.layers(rng.u32(..8))).collect();
        let mut hits = vec![None; rays.len()];
        level.rays(&KernelTable::best()).closest_hits(&rays, &mut hits);

        let mut hit_count = 0;
        let mut clear_count = 0;
        for ((ray, hit), blocked) in rays.iter().zip(hits).zip(blocked(&level, &rays)) {
            assert_eq!((hit, hit.is_some()), (level.cast_ray(ray), blocked));
            let mut crossings = Vec::new();
            for (piece, mesh) in
                meshes.iter().enumerate().filter(|piece| layers(piece.0) & ray.level_layers != 0)
            {
                let id = |index| TriangleId { piece: ids[piece], index };
                crossings.extend(
                    mesh.corners().zip(0..).map(|(corners, i)| (crossing(ray, corners), id(i), corners)),
                );
            }
            if crossings.iter().any(|((_, margin), ..)| margin.abs() < 1e-4) {
                continue;
            }
            crossings.retain(|((_, margin), ..)| *margin > 0.0);
            let first = crossings.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0));
            assert_eq!(hit.map(|hit| hit.surface), first.map(|first| Surface::Level(first.1)));
            let (Some(hit), Some(((fraction, _), id, [a, b, c]))) = (hit, first) else {
                clear_count += 1;
                continue;
            };
            hit_count += 1;
            assert_eq!(level.triangle(id).map(|triangle| triangle.corners), Some([a, b, c]));
            assert!((hit.distance - fraction as f32 * ray.from.distance(ray.to)).abs() < 2e-3);
            assert!(hit.position.distance(ray.from.lerp(ray.to, fraction as f32)) < 4e-3);
            assert!(hit.normal.dot(b - a).abs() < 1e-3 && hit.normal.dot(c - a).abs() < 1e-3);
            assert!(hit.normal.dot(ray.to - ray.from) < 0.0 && hit.normal.is_normalized());
        }
        assert!(hit_count > 50 && clear_count > 50, "{hit_count} hits, {clear_count} clear");
    }
}

/// A closed, bumpy ball.
fn ball(rng: &mut Rng, centre: Vec3) -> Vec<[Vec3; 3]> {
    const SIDE: usize = 24;
    let mut ring = |row: usize| -> [Vec3; SIDE] {
        let (across, y) = (std::f32::consts::PI * row as f32 / SIDE as f32).sin_cos();
        let around = |column: usize| (std::f32::consts::TAU * column as f32 / SIDE as f32).sin_cos();
        let direction = |(x, z): (f32, f32)| Vec3::new(x * across, y, z * across);
        let ring = std::array::from_fn(|column| centre + direction(around(column)) * (4.0 + rng.f32()));
        if row.is_multiple_of(SIDE) { [ring[0]; SIDE] } else { ring }
    };
    let rings: Vec<_> = (0..=SIDE).map(&mut ring).collect();
    let quads =
        rings.windows(2).flat_map(|pair| (0..SIDE).map(move |i| (pair[0], pair[1], i, (i + 1) % SIDE)));
    quads
        .flat_map(|(upper, lower, i, j)| [[upper[i], upper[j], lower[j]], [upper[i], lower[j], lower[i]]])
        .collect()
}

#[test]
fn nothing_leaks_from_a_closed_mesh_cut_into_pieces() {
    let mut rng = Rng::with_seed(4);
    for centre in [Vec3::ZERO, Vec3::new(5000.0, -30.0, 5000.0)] {
        let cube = Mesh::cuboid(centre - 4.0, centre + 4.0).unwrap().corners().collect();
        for triangles in [ball(&mut rng, centre), cube] {
            let mut level = Level::default();
            for part in triangles.chunks(triangles.len() / 5) {
                level.add_piece(Piece::new(&Mesh::from_triangles(part).unwrap(), 1)).unwrap();
            }
            let mut rays = Vec::new();
            for &[a, b, c] in triangles.iter().cycle().take(2400) {
                for aim in [a, a.midpoint(b), b.lerp(c, rng.f32()), c.lerp(a, 0.25)] {
                    let from = if rng.bool() { centre } else { centre + point(&mut rng, 1.0) };
                    rays.push(Ray::new(from, from + (aim - from) * 4.0));
                }
            }
            assert_eq!(blocked(&level, &rays).iter().filter(|&&blocked| !blocked).count(), 0);
        }
    }
}

#[test]
fn edges_block_but_ends_and_planes_do_not() {
    let wall = Mesh::from_triangles(&[[Vec3::ZERO, Vec3::Y, Vec3::Z], [Vec3::Y, Vec3::Z, Vec3::Y + Vec3::Z]]);
    let through = |y: f32, z: f32| Ray::new(Vec3::new(-1.0, y, z), Vec3::new(1.0, y, z));
    let on_wall = Vec3::new(0.0, 0.25, 0.25);
    let cases = [
        (through(1.0, 0.5), true),
        (through(0.0, 0.0), true),
        (through(1.0, 1.0), true),
        (through(1.0001, 0.5), false),
        (Ray::new(Vec3::new(1.0, 0.5, 0.5), Vec3::new(-1.0, 0.5, 0.5)), true),
        (Ray::new(on_wall, on_wall + Vec3::X), false),
        (Ray::new(on_wall + Vec3::X, on_wall), false),
        (Ray::new(on_wall, on_wall), false),
        (Ray::new(on_wall - Vec3::Z, on_wall + Vec3::Z), false),
        (through(f32::NAN, 0.5), false),
        (Ray::new(on_wall - Vec3::X, Vec3::new(f32::INFINITY, 0.25, 0.25)), false),
        (through(0.5, 0.5).layers(0), false),
    ];
    let (rays, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    assert_eq!(blocked(&Level::new(&wall.unwrap()), &rays), expected);
    assert_eq!(blocked(&Level::default(), &rays), [false; 12]);
}

#[test]
fn a_hundred_thousand_copies_of_one_triangle_are_traced() {
    let level = Level::new(&Mesh::new(vec![Vec3::ZERO, Vec3::Y, Vec3::Z], vec![[0, 1, 2]; 100_000]).unwrap());
    // The second ray enters every box and hits nothing.
    let rays = [0.25, 0.75].map(|at| Ray::new(Vec3::new(-1.0, at, at), Vec3::new(1.0, at, at))).repeat(5);
    assert_eq!(blocked(&level, &rays), [true, false].repeat(5));
    let mut hits = [None; 10];
    level.rays(&KernelTable::best()).closest_hits(&rays, &mut hits);
    assert_eq!(hits.map(|hit| hit.map(|hit| hit.distance)).to_vec(), [Some(1.0), None].repeat(5));
}

#[test]
fn triangles_of_every_scale_make_a_tree_of_bounded_depth() {
    let scales = std::iter::successors(Some(1e6f32), |scale| Some(scale * 0.98)).take(4000);
    let nested: Vec<_> = scales.map(|s| [Vec3::X * s, Vec3::new(s, s, 0.0), Vec3::new(s, 0.0, s)]).collect();
    let level = Level::new(&Mesh::from_triangles(&nested).unwrap());
    fn depth(nodes: &[throng_kernels::bvh::Node], index: usize) -> usize {
        let slots = nodes[index].children.iter().zip(nodes[index].layers);
        let inner = slots.filter(|&(&child, layers)| layers != 0 && child >> 31 == 0);
        1 + inner.map(|(&child, _)| depth(nodes, child as usize)).max().unwrap_or(0)
    }
    assert!(depth(level.bvh().nodes, 0) <= throng_kernels::bvh::MAX_DEPTH);
    let rays = [0.25, 0.75].map(|at| Ray::new(Vec3::ZERO, Vec3::new(1.0, at, at) * 2e6)).repeat(5);
    assert_eq!(blocked(&level, &rays), [true, false].repeat(5));
}

#[test]
fn degenerate_triangles_change_no_answer() {
    let mut rng = Rng::with_seed(5);
    let mut mesh = soup(&mut rng, 500, Vec3::ZERO, 4.0);
    let rays = random_rays(&mut rng, 2000, Vec3::ZERO);
    let expected = blocked(&Level::new(&mesh), &rays);
    for _ in 0..300 {
        let a = point(&mut rng, 20.0).round();
        let step = point(&mut rng, 5.0).round();
        let flat = [[a; 3], [a, a, a + step], [a, a + step, a + 2.0 * step]];
        mesh.append(&Mesh::from_triangles(&flat).unwrap()).unwrap();
    }
    assert_eq!(blocked(&Level::new(&mesh), &rays), expected);
}

#[test]
fn hints_never_change_an_answer() {
    let mut rng = Rng::with_seed(6);
    let level = Level::new(&soup(&mut rng, 1000, Vec3::ZERO, 4.0));
    let kernels = KernelTable::best();
    let rays = random_rays(&mut rng, 3000, Vec3::ZERO);
    let expected = blocked(&level, &rays);
    let mut blockers: Vec<_> = rays.iter().map(|_| Blocker(rng.u32(..) >> rng.u32(..32))).collect();
    for shift in [0, 1, 0] {
        level.rays(&kernels).any_hits(&rays, &mut blockers);
        assert!(blockers.iter().map(|blocker| blocker.is_blocked()).eq(expected.iter().copied()));
        blockers.rotate_left(shift);
    }
    let masked: Vec<_> = rays.iter().map(|ray| ray.layers(0)).collect();
    level.rays(&kernels).any_hits(&masked, &mut blockers);
    assert!(blockers.iter().all(|blocker| !blocker.is_blocked()));
}

#[test]
fn batches_of_nearby_rays_match_single_rays() {
    let mut rng = Rng::with_seed(7);
    let level = Level::new(&soup(&mut rng, 30_000, Vec3::ZERO, 1.5));
    let mut rays = Vec::new();
    for _ in 0..40 {
        let centre = point(&mut rng, 24.0);
        let range = 0.2 + 4.0 * rng.f32();
        rays.extend(
            (0..256).map(|_| Ray::new(centre + point(&mut rng, range), centre + point(&mut rng, range))),
        );
    }
    assert!((500..9000).contains(&blocked(&level, &rays).iter().filter(|&&blocked| blocked).count()));
    assert!(level.bvh_bytes() < 64 * level.triangle_count());
}

#[test]
fn box_queries_match_brute_force() {
    let mut rng = Rng::with_seed(8);
    let mut level = Level::default();
    for layers in [1, 2] {
        level.add_piece(Piece::new(&soup(&mut rng, 700, Vec3::ZERO, 4.0), layers)).unwrap();
    }
    level.set_offset(Vec3::new(8.0, 0.0, -2.0)).unwrap();
    let mut total = 0;
    for _ in 0..100 {
        let min = point(&mut rng, 20.0);
        let layers = rng.u32(1..4);
        let area = Aabb { min, max: min + point(&mut rng, 8.0).abs() };
        let overlaps =
            |[a, b, c]: [Vec3; 3]| a.min(b).min(c).cmple(area.max).all() && a.max(b).max(c).cmpge(min).all();
        let near =
            level.triangles().filter(|triangle| triangle.layers & layers != 0 && overlaps(triangle.corners));
        let mut expected: Vec<_> = near.map(|triangle| triangle.id).collect();
        let mut found: Vec<_> = level.triangles_in(area, layers).map(|triangle| triangle.id).collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
        total += found.len();
    }
    assert!(total > 100);
}
