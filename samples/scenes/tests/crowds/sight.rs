//! Whom a crowd sees, against a parry3d ray to every enemy in each cone.

use glam::{DVec3, Vec3};
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;
use throng::{Serial, Visibility};
use throng_scenes::{Geometry, SceneOptions, Simulation, builtin};

/// Metres. A pair whose answer changes within this of either end, or of the cone's edge, may go either way.
const DOUBT: f32 = 2e-3;

/// Returns the looks that were checked, and how many of them passed over a hidden enemy to see a farther one.
fn compare(name: &str, options: &SceneOptions) -> (u32, u32) {
    let scene = builtin("town", options).unwrap();
    let vector = |point: Vec3| Vector::new(point.x, point.y, point.z);
    let vertices = scene.geometry.vertices.iter().map(|&vertex| vector(vertex.into())).collect();
    let level = TriMesh::new(vertices, scene.geometry.triangles.clone()).unwrap();
    let is_clear =
        |from: Vec3, to: Vec3| !level.intersects_local_ray(&Ray::new(vector(from), vector(to - from)), 1.0);
    let nudges = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| [axis * DOUBT, -axis * DOUBT]);

    let mut simulation = Simulation::new(scene).unwrap();
    (0..40).for_each(|_| simulation.step(&Serial).unwrap());
    let [mut looks, mut past_hidden] = [0; 2];
    for _ in 0..12 {
        let world = simulation.world();
        let head = |&id| (id, world.eye(id).unwrap(), world.facing(id).unwrap(), world.faction(id).unwrap());
        let heads: Vec<_> = simulation.agents().iter().map(head).collect();
        let seen_by = |world: &throng::World, id| -> Vec<_> {
            world
                .sightings(id)
                .unwrap()
                .filter(|it| it.visibility == Visibility::Seen)
                .map(|it| it.target)
                .collect()
        };
        let seen_before: Vec<_> = heads.iter().map(|head| seen_by(world, head.0)).collect();
        simulation.step(&Serial).unwrap();

        let world = simulation.world();
        for (&(observer, eye, facing, faction), before) in heads.iter().zip(&seen_before) {
            if world.sighting(observer, observer).unwrap().age_frames != Some(0) {
                continue;
            }
            // Each enemy that may be in the cone: its distance, and whether it surely is.
            let mut enemies = Vec::new();
            for &(target, head, ..) in heads.iter().filter(|head| head.3 != faction) {
                let line = head.as_dvec3() - eye.as_dvec3();
                let range = if before.contains(&target) { 33.0 } else { 30.0 };
                let level_line = line.with_y(0.0);
                let ahead = level_line.dot(DVec3::from(facing).with_y(0.0).normalize());
                let inside = f64::min(range - line.length(), ahead - level_line.length() / 2.0) as f32;
                enemies.extend((inside > -DOUBT).then_some((line.length(), inside > DOUBT, target, head)));
            }
            enemies.sort_by(|a, b| a.0.total_cmp(&b.0));

            let seen = seen_by(world, observer);
            let mut unmet = seen.len();
            let mut hidden = 0;
            let mut last = 0.0;
            for (distance, in_cone, target, head) in enemies {
                let is_seen = seen.contains(&target);
                if seen.len() == 8 && unmet == 0 {
                    break;
                }
                if is_seen != is_clear(eye, head) && (is_seen || in_cone) {
                    let grazes = nudges
                        .as_flattened()
                        .iter()
                        .any(|&nudge| is_clear(eye + nudge, head + nudge) == is_seen);
                    assert!(
                        grazes || (distance - last < 1e-5 && !is_seen),
                        "{name}: {}",
                        world.explain(observer, target).unwrap()
                    );
                }
                unmet -= usize::from(is_seen);
                hidden += usize::from(!is_seen && unmet > 0);
                last = distance;
            }
            assert_eq!(unmet, 0, "{name}: {observer} sees someone outside its cone");
            looks += 1;
            past_hidden += u32::from(hidden > 0);
        }
    }
    println!("{name}: {looks} looks agree, of which {past_hidden} saw past a hidden enemy");
    (looks, past_hidden)
}

#[test]
fn the_town_sees_what_brute_force_does() {
    let (looks, past_hidden) = compare("town", &SceneOptions::default().agents(600));
    assert!(looks >= 600 && past_hidden > 0);
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn each_level_sees_what_brute_force_does() {
    let data = std::path::PathBuf::from(std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA"));
    for name in ["dive", "nav_test", "pandora", "tdm_yard", "truck_town", "undulating", "zdm2"] {
        let path = data.join("levels").join(name).with_extension("obj");
        let level = throng_bake::import::load_level(&path, &Default::default()).unwrap();
        let geometry = Geometry { vertices: level.vertices, triangles: level.triangles };
        let (looks, past_hidden) = compare(name, &SceneOptions::default().agents(1500).level(geometry));
        assert!(looks >= 1400 && past_hidden > 0);
    }
}
