//! The exact kind is never wrong.

use glam::Vec3;
use throng::fields::{FieldAnswer, FieldKind, FieldQuery, SourceId};
use throng::{Level, Mesh, Piece};
use throng_bake::fields::{BakeDef, bake, report, test_pairs};

use crate::ask;

/// Brute force in f64, by signed volumes. Touching a triangle's edge counts as blocked.
fn blocked(triangles: &[[Vec3; 3]], from: Vec3, to: Vec3) -> bool {
    let volume = |points: [Vec3; 4]| {
        let [o, a, b, c] = points.map(|point| point.to_array().map(f64::from));
        let [a, b, c] = [a, b, c].map(|p| [p[0] - o[0], p[1] - o[1], p[2] - o[2]]);
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f64>()
    };
    triangles.iter().any(|&[a, b, c]| {
        volume([from, a, b, c]) * volume([to, a, b, c]) < 0.0 && {
            let sides = [(a, b), (b, c), (c, a)].map(|(p, q)| volume([from, to, p, q]));
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
        }
    })
}

/// Checks every decided answer, and returns the shares that were clear and blocked.
fn check(triangles: &[[Vec3; 3]], source: Vec3, rows: u32, targets: &[Vec3]) -> [f32; 2] {
    let level = Level::new(&Mesh::from_triangles(triangles).unwrap());
    let mut def = BakeDef::new(FieldKind::Exact).resolution(rows).range(30.0);
    def.threads = 1;
    let queries: Vec<_> = targets.iter().map(|&target| FieldQuery { source: SourceId(0), target }).collect();
    let answers = ask(&bake(&level, &[source], &def).unwrap(), &queries);
    for (&target, &answer) in
        targets.iter().zip(&answers).filter(|(_, answer)| **answer != FieldAnswer::Undecided)
    {
        assert_eq!(
            answer == FieldAnswer::Blocked,
            blocked(triangles, source, target),
            "{source} to {target}"
        );
    }
    let share =
        |wanted| answers.iter().filter(|&&answer| answer == wanted).count() as f32 / targets.len() as f32;
    [share(FieldAnswer::Clear), share(FieldAnswer::Blocked)]
}

fn random(rng: &mut fastrand::Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

#[test]
fn random_soups_agree_with_brute_force() {
    let mut decided = [0.0; 2];
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let source = if seed % 3 == 0 { Vec3::splat(5000.0) } else { Vec3::ZERO };
        // Whole coordinates put edges on the poles, the seams and the source itself.
        let place = |point: Vec3| source + if seed % 2 == 0 { point.round() } else { point };
        let mut triangles = Vec::new();
        for size in [0.01, 1.0, 3.0, 12.0].repeat(5) {
            let centre = random(&mut rng, 10.0);
            let [a, b, c, d] = [(); 4].map(|()| place(centre + random(&mut rng, size)));
            // A pair that shares an edge, and may fold back on itself.
            triangles.extend([[a, b, c], [b, a, d]]);
        }
        let mut targets: Vec<_> = (0..2000).map(|_| place(random(&mut rng, 22.0))).collect();
        targets.extend((-35..35).flat_map(|step| Vec3::AXES.map(|axis| source + axis * step as f32)));
        for &[a, b, _] in triangles.iter().cycle().take(1000) {
            let near_edge = a.lerp(b, rng.f32()) + random(&mut rng, 0.02);
            targets.push(source.lerp(near_edge, 0.8 + rng.f32()));
        }
        let shares = check(&triangles, source, 3 + rng.u32(..40), &targets);
        decided = [decided[0] + shares[0] / 60.0, decided[1] + shares[1] / 60.0];
    }
    assert!(decided[0] > 0.2 && decided[1] > 0.05, "{decided:?}");
}

/// A wall at x = 5 of 10 cm squares, far smaller than a texel. `gap` parts it along z = 0.
fn tiled_wall(gap: f32) -> Vec<[Vec3; 3]> {
    let square = |(y, z): (i32, i32)| {
        let shift = if z >= 0 { gap } else { 0.0 };
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(dy, dz)| Vec3::new(5.0, (y + dy) as f32 * 0.1, (z + dz) as f32 * 0.1 + shift));
        [[a, b, c], [a, d, c]]
    };
    (-20..20).flat_map(|y| (-20..20).map(move |z| (y, z))).flat_map(square).collect()
}

#[test]
fn small_triangles_seal_a_texel_together_unless_there_is_a_crack() {
    let mut rng = fastrand::Rng::with_seed(1);
    let source = Vec3::new(0.0, 0.03, 0.00005);
    let behind: Vec<_> = (0..200).map(|_| Vec3::X * 10.0 + random(&mut rng, 0.5)).collect();
    assert_eq!(check(&tiled_wall(0.0), source, 15, &behind), [0.0, 1.0]);
    let through = [source + Vec3::X * 10.0];
    assert!(!blocked(&tiled_wall(0.0001), source, through[0]));
    assert_eq!(check(&tiled_wall(0.0001), source, 15, &through), [0.0, 0.0]);
}

#[test]
fn only_the_chosen_layers_block() {
    let mut level = Level::default();
    for (x, layers) in [(5.0, 2), (10.0, 1)] {
        let wall = Mesh::cuboid(Vec3::new(x, -9.0, -9.0), Vec3::new(x + 1.0, 9.0, 9.0)).unwrap();
        level.add_piece(Piece::new(&wall, layers)).unwrap();
    }
    for kind in [FieldKind::Exact, FieldKind::Depth] {
        let mut def = BakeDef::new(kind);
        def.layers = 1;
        let queries = [8.0, 13.0].map(|x| FieldQuery { source: SourceId(0), target: Vec3::X * x });
        let field = bake(&level, &[Vec3::ZERO], &def).unwrap();
        assert_eq!(ask(&field, &queries), [FieldAnswer::Clear, FieldAnswer::Blocked]);
    }
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn real_levels_have_no_wrong_answer() {
    let folder = std::path::PathBuf::from(std::env::var_os("THRONG_TEST_DATA").unwrap()).join("levels");
    for name in ["nav_test", "undulating", "dive", "truck_town", "tdm_yard", "pandora", "zdm2"] {
        let file =
            throng_bake::import::load_level(folder.join(format!("{name}.obj")), &Default::default()).unwrap();
        let vertices = file.vertices.into_iter().map(Vec3::from).collect();
        let level = Level::new(&Mesh::new(vertices, file.triangles).unwrap());
        // The targets of a first field serve as the sources of the real one.
        let middle = level.bounds().map(|bounds| (bounds.min + bounds.max) / 2.0).unwrap();
        let first = bake(&level, &[middle], &BakeDef::new(FieldKind::Depth)).unwrap();
        let sources: Vec<_> =
            test_pairs(&level, &first, 16, 1).unwrap().iter().map(|pair| pair.target).collect();

        let field = bake(&level, &sources, &BakeDef::new(FieldKind::Exact)).unwrap();
        let score = report(&level, &field, &test_pairs(&level, &field, 500_000, 2).unwrap()).unwrap().hybrid;
        assert_eq!((score.false_clear, score.false_blocked), (0, 0), "{name}");
        assert!(score.ray_rate() < 0.35, "{name}: {score:?}");
    }
}
