//! Walls, steps, slopes and falls. The character is 0.3 m in radius and 1.8 m tall unless stated.

use throng::controller::{MoveFlags, Moved};
use throng::glam::vec3;
use throng::{Mesh, Vec3};

use crate::{DT, assert_near, cuboid, floor, on_every_path, quad};

/// From a crawl to the slowest tier at a run.
const PACES: [(f32, f32); 4] = [(0.3, DT), (1.5, DT), (1.5, 8.0 * DT), (6.0, 0.25)];

fn all(steps: &[Moved], flags: MoveFlags) -> bool {
    steps.iter().all(|step| step.flags.contains(flags))
}

/// Rises from x = 1 for 8 m of x.
fn ramp(degrees: f32) -> Mesh {
    let top = 8.0 * degrees.to_radians().tan();
    quad([vec3(1.0, 0.0, -30.0), vec3(9.0, top, -30.0), vec3(9.0, top, 30.0), vec3(1.0, 0.0, 30.0)])
}

#[test]
fn sliding_along_twenty_boxes_never_catches_on_a_seam() {
    let boxes = (0..20).map(|at| cuboid([at as f32, 0.0, 1.0], [at as f32 + 1.0, 2.0, 2.0]));
    on_every_path(boxes.chain([floor()]), |walker| {
        for (push, dt) in [(0.05, DT), (1.0, DT), (6.0, DT), (1.0, 0.2)] {
            walker.place(vec3(0.5, 0.0, 0.69));
            let steps = walker.walk(vec3(1.875, 0.0, push), dt, 10.0);
            for pair in steps.windows(2) {
                assert!(pair[1].feet.x - pair[0].feet.x > 0.95 * 1.875 * dt, "caught: {pair:?}");
            }
            assert_near(walker.feet(), [19.25, 0.0, 0.7], 0.02);
            assert!(steps.iter().any(|step| step.wall_normal.abs_diff_eq(Vec3::NEG_Z, 1e-3)));
        }
    });
}

#[test]
fn a_floor_of_boxes_side_by_side_is_smooth() {
    let boxes = (0..20).map(|at| cuboid([at as f32, -1.0, -0.4], [at as f32 + 1.0, 0.0, 0.4]));
    on_every_path(boxes, |walker| {
        let steps = walker.walk(Vec3::X * 1.875, DT, 10.0);
        assert!(all(&steps, MoveFlags::GROUNDED) && steps.iter().all(|step| step.feet.y.abs() < 1e-3));
        assert_near(walker.feet(), [18.75, 0.0, 0.0], 0.01);
    });
}

#[test]
fn forty_degrees_is_climbed_and_descended_at_full_speed() {
    on_every_path([floor(), ramp(40.0)], |walker| {
        for (speed, dt) in PACES {
            walker.place(Vec3::ZERO);
            let up = walker.walk(Vec3::X * speed, dt, 6.0 / speed);
            let x = walker.feet().x;
            // A ball rests on a slope with its lowest point r (1 / cos - 1) above it.
            assert_near(walker.feet(), [x, (x - 1.0) * 0.8391 + 0.0916, 0.0], 0.003);
            assert!((x - 6.0).abs() < 0.15, "{x}");
            let down = walker.walk(Vec3::X * -speed, dt, 6.0 / speed);
            assert_near(walker.feet().with_x(0.0), [0.0; 3], 0.002);
            assert!(all(&up, MoveFlags::GROUNDED) && all(&down, MoveFlags::GROUNDED));
        }
    });
}

#[test]
fn fifty_degrees_is_refused_head_on_and_aslant() {
    on_every_path([floor(), ramp(50.0)], |walker| {
        for (speed, dt) in PACES {
            for direction in [Vec3::X, vec3(0.6, 0.0, 0.8)] {
                walker.place(Vec3::ZERO);
                let steps = walker.walk(direction * speed, dt, 6.0 / speed);
                assert!(
                    steps.iter().all(|step| step.feet.y < 0.01 && step.feet.x < 0.87),
                    "{}",
                    walker.feet()
                );
                assert!((walker.feet().z - 6.0 * direction.z).abs() < 0.3);
            }
        }
    });
}

#[test]
fn a_character_dropped_on_a_steep_slope_slides_to_its_foot() {
    on_every_path([floor(), ramp(50.0)], |walker| {
        walker.place(vec3(4.0, 5.0, 0.0));
        let steps = walker.walk(Vec3::ZERO, DT, 4.0);
        assert_near(walker.feet(), [0.86, 0.0, 0.0], 0.02);
        assert!(steps.iter().all(|step| step.feet.y < 0.01 || !step.state.is_grounded()));
    });
}

#[test]
fn a_step_of_25_cm_is_climbed_and_one_of_35_is_refused() {
    for (height, climbed) in [(0.05, true), (0.25, true), (0.3, true), (0.35, false)] {
        on_every_path([floor(), cuboid([1.0, 0.0, -20.0], [20.0, height, 20.0])], |walker| {
            for (speed, dt) in PACES {
                for (radius, direction) in
                    [(0.15, Vec3::X), (0.3, Vec3::X), (0.3, vec3(0.6, 0.0, 0.8)), (0.6, Vec3::X)]
                {
                    walker.mover.radius = radius;
                    walker.place(Vec3::ZERO);
                    let steps = walker.walk(direction * speed, dt, 3.0 / speed);
                    let feet = walker.feet();
                    let case = (height, speed, radius, direction);
                    assert!((feet.y - if climbed { height } else { 0.0 }).abs() < 2e-3, "{feet} {case:?}");
                    assert!(
                        if climbed { feet.x > 2.9 * direction.x } else { feet.x < 1.0 },
                        "{feet} {case:?}"
                    );
                    assert!(all(&steps, MoveFlags::GROUNDED), "{case:?}");
                }
            }
        });
    }
}

#[test]
fn stairs_are_walked_up_and_down_at_full_speed() {
    for (rise, run) in [(0.18, 0.25), (0.25, 0.25), (0.1, 0.4)] {
        let stairs =
            (0..12).map(|at| cuboid([1.0 + at as f32 * run, 0.0, -2.0], [20.0, (at + 1) as f32 * rise, 2.0]));
        on_every_path(stairs.chain([floor()]), |walker| {
            for (speed, dt) in PACES {
                walker.place(Vec3::ZERO);
                let up = walker.walk(Vec3::X * speed, dt, 9.0 / speed);
                assert!(
                    walker.feet().x > 8.7 && all(&up, MoveFlags::GROUNDED),
                    "{} at {speed}",
                    walker.feet()
                );
                assert!((walker.feet().y - 12.0 * rise).abs() < 2e-3);
                let down = walker.walk(Vec3::X * -speed, dt, 9.0 / speed);
                assert!(walker.feet().y.abs() < 2e-3 && all(&down, MoveFlags::GROUNDED), "{rise} at {speed}");
            }
        });
    }
}

#[test]
fn a_step_is_climbed_only_with_headroom() {
    for (ceiling, passes) in [(2.05, true), (1.9, false)] {
        let doorway =
            [cuboid([1.0, 0.0, -5.0], [3.0, 0.2, 5.0]), cuboid([0.5, ceiling, -5.0], [3.0, 3.0, 5.0])];
        on_every_path(doorway.into_iter().chain([floor()]), |walker| {
            walker.walk(Vec3::X * 1.5, DT, 3.0);
            assert_eq!(walker.feet().x > 4.0, passes, "{}", walker.feet());
            assert!(passes || walker.feet().y < 0.11);
        });
    }
}

#[test]
fn running_on_a_flat_floor_keeps_its_height_within_a_millimetre() {
    on_every_path([floor()], |walker| {
        walker.place(vec3(-40.0, 0.0, 3.0));
        let steps = walker.walk(Vec3::X * 9.0, 1.0 / 30.0, 9.0);
        assert!(steps.iter().all(|step| step.feet.y.abs() < 5e-4));
        assert_near(walker.feet(), [41.0, 0.0, 3.0], 0.1);
    });
}

#[test]
fn a_thin_wall_stops_any_speed_and_interval() {
    on_every_path([floor(), cuboid([3.0, 0.0, -50.0], [3.05, 3.0, 50.0])], |walker| {
        for (speed, dt) in [(10.0, 0.5), (10.0, 4.0), (1000.0, DT), (1e6, 10.0)] {
            walker.place(Vec3::ZERO);
            let steps = walker.walk(Vec3::X * speed, dt, 2.0 * dt);
            assert_near(walker.feet(), [2.7, 0.0, 0.0], 0.01);
            assert!(all(&steps, MoveFlags::BLOCKED | MoveFlags::GROUNDED));
        }
    });
}

#[test]
fn a_fall_follows_gravity_and_ends_on_the_floor_at_any_interval() {
    on_every_path([floor()], |walker| {
        for dt in [DT, 0.5] {
            walker.place(Vec3::Y * 20.0);
            walker.walk(Vec3::ZERO, dt, 1.0);
            assert_near(walker.feet(), [0.0, 20.0 - 0.5 * 9.81, 0.0], 0.01);
            assert!((walker.mover.state.fall_speed() - 9.81).abs() < 0.01);
        }
        walker.place(Vec3::Y * 400.0);
        walker.walk(Vec3::ZERO, 10.0, 20.0);
        assert_near(walker.feet(), [0.0; 3], 1e-3);
        assert!(walker.mover.state.is_grounded());
    });
}

#[test]
fn walking_off_a_cliff_falls_rather_than_snaps() {
    on_every_path([floor(), cuboid([-9.0, 0.0, -9.0], [1.0, 3.0, 9.0])], |walker| {
        walker.place(Vec3::Y * 3.0);
        let steps = walker.walk(Vec3::X * 1.5, DT, 3.0);
        let airborne = steps.iter().filter(|step| !step.state.is_grounded()).count() as f32 * DT;
        assert!((0.65..0.85).contains(&airborne), "{airborne} s");
        assert_near(walker.feet(), [4.5, 0.0, 0.0], 0.1);
    });
}

#[test]
fn a_character_placed_in_the_floor_or_a_corner_comes_out() {
    let walls = [cuboid([1.0, 0.0, -5.0], [2.0, 3.0, 5.0]), cuboid([-5.0, 0.0, 1.0], [5.0, 3.0, 2.0])];
    on_every_path(walls.into_iter().chain([floor()]), |walker| {
        walker.place(vec3(-3.0, -0.6, -3.0));
        walker.walk(Vec3::ZERO, DT, DT);
        assert_near(walker.feet(), [-3.0, 0.0, -3.0], 1e-3);
        walker.place(vec3(0.9, -0.1, 0.85));
        walker.walk(Vec3::ZERO, DT, DT);
        assert_near(walker.feet(), [0.7, 0.0, 0.7], 5e-3);
    });
}

#[test]
fn with_no_room_a_character_stays_put_and_says_so() {
    on_every_path([floor(), cuboid([-9.0, 1.2, -9.0], [9.0, 9.0, 9.0])], |walker| {
        assert!(all(&walker.walk(Vec3::X, DT, 0.5), MoveFlags::SQUEEZED));
        assert_eq!(walker.feet(), Vec3::ZERO);
    });
}

#[test]
fn an_acute_corner_stops_a_character_without_trapping_it() {
    let wall = |z| quad([vec3(0.0, 0.0, z), vec3(8.0, 0.0, 0.0), vec3(8.0, 3.0, 0.0), vec3(0.0, 3.0, z)]);
    on_every_path([floor(), wall(1.0), wall(-1.0)], |walker| {
        let steps = walker.walk(vec3(3.0, 0.0, 0.4), DT, 4.0);
        // The walls are 0.3 from the middle line at 8 - 0.3 / sin(atan(1 / 8)).
        assert!(steps[200..].iter().all(|step| step.feet.abs_diff_eq(vec3(5.58, 0.0, 0.0), 0.03)));
        walker.walk(Vec3::X * -3.0, DT, 1.0);
        assert_near(walker.feet(), [2.58, 0.0, 0.0], 0.06);
    });
}

#[test]
fn a_groove_between_steep_faces_holds_a_character_that_can_still_walk_along_it() {
    let side =
        |z| quad([vec3(-9.0, 0.0, 0.0), vec3(9.0, 0.0, 0.0), vec3(9.0, 3.464, z), vec3(-9.0, 3.464, z)]);
    on_every_path([side(2.0), side(-2.0)], |walker| {
        walker.place(vec3(0.0, 3.0, 0.5));
        walker.walk(Vec3::ZERO, DT, 2.0);
        assert_near(walker.feet(), [0.0, 0.3, 0.0], 0.02);
        assert!(all(&walker.walk(Vec3::X * 1.875, DT, 2.0), MoveFlags::GROUNDED));
        assert_near(walker.feet(), [3.75, 0.3, 0.0], 0.05);
    });
}

#[test]
fn a_floating_character_keeps_its_height_and_meets_walls() {
    on_every_path([floor(), cuboid([3.0, 0.0, -5.0], [4.0, 5.0, 5.0])], |walker| {
        walker.mover.floating = 1;
        walker.place(Vec3::Y * 0.2);
        walker.walk(Vec3::X * 2.0, DT, 2.0);
        assert_near(walker.feet(), [2.7, 0.2, 0.0], 5e-3);
    });
}
