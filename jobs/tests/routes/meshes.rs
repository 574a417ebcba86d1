//! Meshes as hosts give them, and the ways over them.

use throng::{Error, LinkKind, NavLink, NavMesh, NavMeshDef, RouteFinder, Vec3};

use crate::plan::{Plan, corners};
use crate::rig::at;

#[test]
fn routes_keep_off_walls_and_are_within_3_percent_of_the_shortest() {
    let mut finder = RouteFinder::default();
    let mut ratios = Vec::new();
    for seed in 0..12 {
        let plan = Plan::random(seed, 24.0, 50);
        let mesh = plan.mesh();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..15 {
            let [from, to] = [(); 2].map(|()| plan.spot(&mut random));
            let route = finder.find(&mesh, from, to);
            ratios.extend(plan.judge(from, to, route, seed));
        }
    }
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    println!("mean {mean}, worst {}", ratios.iter().fold(0.0f32, |a, &b| a.max(b)));
    assert!((1.0..1.03).contains(&mean), "{mean}");
}

#[test]
fn slivers_either_winding_and_gaps_of_a_centimetre_are_crossed() {
    let mut def = NavMeshDef::default();
    def.push_polygon(&corners([0.0, 0.0, 4.0, 4.0], 0.0), 0);
    def.push_polygon(&[at(4.0, 0.0), at(4.0, 2.0), at(4.0, 4.0)], 0);
    def.push_polygon(&[at(4.0, 0.0), at(4.005, 2.0), at(4.0, 4.0), at(4.0, 4.0)], 0);
    let mut backwards = corners([4.01, 1.0, 8.0, 3.0], 0.2);
    backwards.reverse();
    def.push_polygon(&backwards, 0);
    def.push_polygon(&corners([8.0, -50.0, 120.0, 50.0], 0.2), 0);
    let mesh = NavMesh::new(&def).unwrap();
    let goal = Vec3::new(110.0, 0.2, 2.0);
    let route = RouteFinder::default().find(&mesh, at(1.0, 2.0), goal).clone();
    assert!(
        route.reaches_goal && route.waypoints.len() == 1 && route.waypoints[0].distance(goal) < 1e-4,
        "{route:?}"
    );
    let area: f32 = mesh.polygons().map(|polygon| polygon.square_metres()).sum();
    assert!((area - (16.0 + 0.01 + 7.98 + 11_200.0)).abs() < 0.01, "{area}");
}

#[test]
fn floors_above_each_other_are_not_joined() {
    let mut def = NavMeshDef::default();
    def.push_polygon(&corners([0.0, 0.0, 4.0, 4.0], 0.0), 0);
    def.push_polygon(&corners([4.0, 0.0, 8.0, 4.0], 0.5), 0);
    def.push_polygon(&corners([0.0, 0.0, 4.0, 4.0], 3.0), 0);
    let mesh = NavMesh::new(&def).unwrap();
    for goal in [Vec3::new(7.0, 0.5, 2.0), Vec3::new(2.0, 3.0, 2.0)] {
        let route = RouteFinder::default().find(&mesh, at(1.0, 1.0), goal).clone();
        assert_eq!((route.reaches_goal, route.waypoints), (false, vec![at(goal.x.min(4.0), 2.0)]));
    }
}

#[test]
fn a_bad_polygon_is_named() {
    let refusal = |edit: &dyn Fn(&mut NavMeshDef)| {
        let mut def = NavMeshDef::default();
        def.push_polygon(&corners([0.0, 0.0, 4.0, 4.0], 0.0), 0);
        def.push_polygon(&corners([4.0, 0.0, 8.0, 4.0], 0.0), 0);
        edit(&mut def);
        NavMesh::new(&def).unwrap_err().to_string()
    };
    let named = |fault: &str| format!("polygon 1 of the navigation mesh {fault}");
    assert_eq!(refusal(&|def| def.indices[5] = 8), named("uses a vertex that the mesh lacks"));
    assert_eq!(
        refusal(&|def| def.vertices[6].y = f32::NAN),
        named("has a corner that is not finite, or out of range")
    );
    assert_eq!(refusal(&|def| def.vertices[6] = at(5.0, 1.0)), named("is not convex, seen from above"));
    assert_eq!(refusal(&|def| def.indices.swap(5, 6)), named("is not convex, seen from above"));
    assert_eq!(refusal(&|def| def.corner_counts[1] = 2), named("must have from 3 to 255 corners"));
    assert_eq!(refusal(&|def| def.corner_counts[1] = 5), named("runs past the end of `indices`"));
    assert_eq!(refusal(&|def| def.areas[1] = 64), named("has an area above 63"));
    let stray = NavLink::new(LinkKind::Jump, at(20.0, 0.0), at(30.0, 0.0));
    assert!(refusal(&|def| def.links.push(stray)).starts_with("link 0 of"));

    let mut vast = NavMeshDef::default();
    vast.push_polygon(&corners([-9e4, -9e4, 9e4, 9e4], 0.0), 0);
    assert!(matches!(NavMesh::new(&vast), Err(Error::Geometry(_))));
}

#[test]
fn any_soup_of_triangles_gives_a_route_or_an_error() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut def = NavMeshDef::default();
        let scale = [0.001, 0.01, 1.0, 30.0][random.usize(..4)];
        let mut point =
            || Vec3::from([(); 3].map(|()| random.i32(-3..3) as f32 * scale)) * Vec3::new(1.0, 0.1, 1.0);
        def.vertices = (0..12).map(|_| point()).collect();
        let [from, to] = [point(), point()];
        def.indices = (0..60).map(|_| random.u32(..12)).collect();
        let route = RouteFinder::default().find(&NavMesh::new(&def).unwrap(), from, to).clone();
        assert!(
            route.waypoints.iter().all(|waypoint| waypoint.abs().max_element() < 3.0 * scale + 0.1),
            "{route:?}"
        );
    }
}
