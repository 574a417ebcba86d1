//! The stated worst ages.

use throng::glam::vec3;
use throng::{AgentDef, CoverDef, CoverId, Stance, Validity, Vec3};

use crate::{HIDERS, Yard};

fn age(yard: &Yard, cover: CoverId) -> Option<u32> {
    yard.world.cover_status(cover, HIDERS, Stance::Standing).unwrap().age_frames
}

#[test]
fn the_worst_age_holds_with_10_000_threats_in_range_and_one_more_is_noticed() {
    const MAX_AGE: u32 = 8;
    let mut yard = Yard::new(&[(vec3(0.9, 0.0, -99.0), vec3(1.1, 9.0, 99.0))], |def| {
        def.capacity.agents = 10_002;
        def.perception.reports_per_frame = 10_001;
        def.blackboard.cover.max_age_frames = MAX_AGE;
        def.blackboard.cover.nearby_per_frame = 0;
    });
    for index in 0..10_000 {
        yard.guard(vec3(2.0 + (index % 100) as f32 * 0.2, 0.0, (index / 100) as f32 * 0.2 - 10.0));
    }
    let points: Vec<_> =
        (0..16).map(|z| yard.world.add_cover(&CoverDef::at(Vec3::Z * (z as f32 * 0.1))).unwrap()).collect();
    let all = |yard: &Yard, validity| {
        let mut statuses =
            points.iter().map(|&id| yard.world.cover_status(id, HIDERS, Stance::Standing).unwrap());
        statuses.all(|status| status.validity == validity && status.age_frames.unwrap() < MAX_AGE)
    };
    yard.run(MAX_AGE - 1);
    for _ in 0..MAX_AGE + 2 {
        yard.run(1);
        let stats = yard.world.blackboard_stats();
        assert_eq!((stats.threats, stats.cover_checks), (10_000, 2));
        assert!(all(&yard, Validity::Valid));
    }
    yard.guard(Vec3::X * -29.0);
    yard.run(MAX_AGE);
    assert!(all(&yard, Validity::Exposed));
}

#[test]
fn boosts_keep_to_their_budgets_and_starve_nothing() {
    let mut yard = Yard::new(&[], |def| {
        let rules = &mut def.blackboard.cover;
        rules.max_age_frames = 50;
        rules.claimed_per_frame = 5;
        rules.nearby_per_frame = 2;
    });
    let points: Vec<_> =
        (0..200).map(|x| yard.world.add_cover(&CoverDef::at(Vec3::X * (x as f32 * 10.0))).unwrap()).collect();
    for &cover in &points[..10] {
        let agent = yard.world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
        yard.world.claim_cover(agent, cover, Stance::Crouched).unwrap();
    }
    // Each has three points within 15 m.
    yard.world.set_viewers(&[Vec3::X * 500.0]).unwrap();
    let seeker = yard.world.spawn(&AgentDef::at(Vec3::X * 1500.0)).unwrap();
    yard.world.set_seeks_cover(seeker, true).unwrap();

    let worst_ages = |yard: &mut Yard| {
        let mut worst = vec![0; points.len()];
        for _ in 0..100 {
            yard.run(1);
            assert!(yard.world.blackboard_stats().cover_checks <= 4 + 5 + 2);
            worst
                .iter_mut()
                .zip(&points)
                .for_each(|(worst, &id)| *worst = age(yard, id).unwrap().max(*worst));
        }
        worst
    };
    yard.run(55);
    for (index, worst) in worst_ages(&mut yard).into_iter().enumerate() {
        let expected = match index {
            0..10 => 1,
            49..=51 | 149..=151 => 2,
            _ => 49,
        };
        assert_eq!(worst, expected, "point {index}");
    }
    yard.world.despawn(seeker).unwrap();
    yard.world.spawn(&AgentDef::at(Vec3::X * 1500.0)).unwrap();
    assert_eq!(worst_ages(&mut yard)[150], 49);
}
