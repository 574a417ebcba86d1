//! Cover among many threats, where walls' shadows settle most lines, against a ray for every line.

use fastrand::Rng;
use throng::glam::vec3;
use throng::{CoverDef, CoverId, Mesh, Piece, Ray, Stance, Validity, Vec3};

use crate::{HIDERS, Yard};

/// Returns how many of the answers are valid.
fn assert_as_traced(yard: &Yard, points: &[CoverId]) -> usize {
    let world = &yard.world;
    let rules = world.def().blackboard.cover;
    let mut valid = 0;
    for &id in points {
        let feet = world.cover(id).unwrap().position;
        let mut exposed = false;
        for (stance, from) in [Stance::Crouched, Stance::Standing].into_iter().zip(rules.sources(feet)) {
            exposed |= world.threats_near(HIDERS, feet, rules.threat_range).unwrap().any(|threat| {
                let ray = Ray::new(from, threat.position + Vec3::Y * rules.threat_eye_height);
                world.line_of_sight(&ray.layers(rules.layers)).unwrap()
            });
            let validity = world.cover_status(id, HIDERS, stance).unwrap().validity;
            assert_eq!(
                validity,
                if exposed { Validity::Exposed } else { Validity::Valid },
                "{feet} {stance:?}"
            );
            valid += usize::from(!exposed);
        }
    }
    valid
}

/// Four walls round `centre`. The last stops `slit` metres short of its corner.
fn booth(centre: Vec3, slit: f32) -> Mesh {
    let walls = [
        (vec3(-0.6, 0.0, -0.6), vec3(-0.5, 3.0, 0.6)),
        (vec3(-0.6, 0.0, -0.6), vec3(0.6, 3.0, -0.5)),
        (vec3(-0.6, 0.0, 0.5), vec3(0.6, 3.0, 0.6)),
        (vec3(0.5, 0.0, -0.6), vec3(0.6, 3.0, 0.5 - slit)),
    ];
    let boxes = walls.map(|(min, max)| Mesh::cuboid(centre + min, centre + max).unwrap());
    Mesh::from_triangles(&boxes.iter().flat_map(Mesh::corners).collect::<Vec<_>>()).unwrap()
}

fn besieged(rng: &mut Rng, centre: Vec3) -> Yard {
    let mut yard = Yard::new(&[], |def| {
        def.capacity.agents = 402;
        def.perception.reports_per_frame = 401;
        def.blackboard.cover.max_age_frames = 1;
        def.blackboard.cover.layers = 1;
    });
    yard.world.set_position(yard.lookout, centre).unwrap();
    for _ in 0..400 {
        let (sin, cos) = (rng.f32() * std::f32::consts::TAU).sin_cos();
        yard.guard(centre + vec3(cos, 0.0, sin) * (2.0 + rng.f32() * 30.0) + Vec3::Y * rng.f32());
    }
    yard
}

#[test]
fn one_threat_of_400_is_found_through_a_slit() {
    let mut rng = Rng::with_seed(1);
    let mut valid = 0;
    for round in 0..12 {
        let centre = Vec3::X * [0.0, 4500.0][round % 2];
        let mut yard = besieged(&mut rng, centre);
        yard.world.add_piece(Piece::new(&booth(centre, 0.06 + round as f32 * 0.01), 1)).unwrap();
        let mut add = |_| {
            let feet = centre + vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 0.9;
            yard.world.add_cover(&CoverDef::at(feet)).unwrap()
        };
        let points: Vec<_> = (0..20).map(&mut add).collect();
        for frame in 0..4 {
            yard.run(1);
            valid += assert_as_traced(&yard, &points);
            if frame == 1 {
                yard.world.shift_origin(vec3(700.3, 2.1, -40.7)).unwrap();
            }
        }
    }
    assert!(valid > 100 && valid < 12 * 20 * 4 * 2 - 100, "{valid}");
}

#[test]
fn a_closed_booth_needs_few_rays_and_its_walls_count_only_while_they_give_cover() {
    let mut yard = besieged(&mut Rng::with_seed(2), Vec3::ZERO);
    let points = [yard.world.add_cover(&CoverDef::at(Vec3::ZERO)).unwrap()];
    let closed = |layers| Piece::new(&booth(Vec3::ZERO, 0.0), layers);
    for replacement in [vec![], vec![closed(2)], vec![Piece::new(&booth(Vec3::X * 9.0, 0.0), 1)]] {
        let piece = yard.world.add_piece(closed(1)).unwrap();
        yard.run(8);
        assert_eq!(assert_as_traced(&yard, &points), 2);
        assert!(yard.world.blackboard_stats().cover_queries < 16, "fewer than 8 a stance, of 400");

        yard.world.replace_pieces(&[piece], replacement).unwrap();
        yard.run(1);
        assert_eq!(assert_as_traced(&yard, &points), 0);
    }
}
