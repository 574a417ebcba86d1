//! Spheres, cones and the nearest few.

use throng::parry3d::query::PointQuery;
use throng::parry3d::shape::Cylinder;
use throng::{AgentDef, BodyDef, Faction, Filter, Neighbour, Search, Vec3, World, WorldDef};

use crate::crowd::{Crowd, Known, everyone, yard};

/// Metres. It covers rounding, and in a cone the spacing of the samples.
const TOLERANCE: f32 = 0.002;

fn distance(agent: &Known, point: Vec3) -> f32 {
    let Some(body) = agent.body else { return agent.feet.distance(point) };
    let local = point - agent.feet - Vec3::Y * (0.5 * body.height);
    Cylinder::new(0.5 * body.height, body.radius).distance_to_local_point(local.to_array().into(), true)
}

/// Metres from the agent's capsule to the cone, or 0 or less if they meet. It goes up the axis by steps that cannot
/// pass a point in the cone.
fn cone_gap(agent: &Known, search: &Search) -> f32 {
    let axis = search.direction.as_dvec3();
    let mut least = f32::INFINITY;
    let mut height = agent.radius();
    loop {
        let centre = (agent.feet + Vec3::Y * height - search.centre).as_dvec3();
        let angle = centre.cross(axis).length().atan2(centre.dot(axis)).to_degrees();
        let outside = (angle - 0.5 * f64::from(search.fov_degrees)).clamp(-90.0, 90.0);
        let gap = (centre.length() * outside.to_radians().sin()) as f32 - agent.radius();
        least = least.min(gap);
        let top = agent.height() - agent.radius();
        if height >= top || least < -TOLERANCE {
            return least;
        }
        height = top.min(height + gap.max(0.5 * TOLERANCE));
    }
}

fn all(world: &World, search: &Search) -> Vec<Neighbour> {
    let mut room = vec![Neighbour::default(); world.agent_count()];
    let found = world.queries().unwrap().within(search, &mut room).unwrap();
    assert_eq!(found.total(), found.len());
    found.to_vec()
}

#[test]
fn a_search_finds_whom_brute_force_does() {
    let mut counts = [0; 2];
    Crowd::through_changes(|crowd| {
        let agents = everyone(&crowd.world);
        for _ in 0..20 {
            let search = crowd.search();
            let found = all(&crowd.world, &search);
            assert!(found.is_sorted_by(|a, b| (a.distance, a.agent) < (b.distance, b.agent)));
            let is_cone = search.fov_degrees < 360.0;
            let mut matched = 0;
            for agent in agents.iter().filter(|agent| agent.passes(search.filter)) {
                let metres = distance(agent, search.centre);
                let beyond = metres - search.radius;
                let outside = if is_cone { beyond.max(cone_gap(agent, &search)) } else { beyond };
                if let Some(listed) = found.iter().find(|found| found.agent == agent.id) {
                    assert!(outside < TOLERANCE, "{} is {outside} m outside {search:?}", agent.id);
                    assert!((listed.distance - metres).abs() < TOLERANCE);
                    assert_eq!(listed.faction, agent.faction);
                    matched += 1;
                } else {
                    assert!(outside > -TOLERANCE, "{} is missing from {search:?}", agent.id);
                }
            }
            assert_eq!(matched, found.len());
            counts[usize::from(is_cone)] += matched;
        }
    });
    assert!(counts[0] > 0 && counts[1] > 0);
}

#[test]
fn a_short_buffer_gets_the_nearest() {
    Crowd::through_changes(|crowd| {
        for len in [0, 1, 2, 5, 16, 100] {
            let search = crowd.search();
            let everyone = all(&crowd.world, &search);
            let first = &everyone[..len.min(everyone.len())];
            let queries = crowd.world.queries().unwrap();
            let mut room = vec![Neighbour::default(); len];
            assert_eq!(queries.nearest(&search, &mut room).unwrap(), first);
            let found = queries.within(&search, &mut room).unwrap();
            assert_eq!((&*found, found.total()), (first, everyone.len()));
        }
    });
}

#[test]
fn the_order_of_rows_and_of_changes_does_not_show() {
    Crowd::through_changes(|crowd| {
        let searches = [(); 8].map(|()| crowd.search());
        let mut twin = World::new(crowd.world.def()).unwrap();
        twin.load(&crowd.world.snapshot().unwrap()).unwrap();
        twin.sort_rows();
        twin.enable_queries().unwrap();
        searches.iter().for_each(|search| assert_eq!(all(&crowd.world, search), all(&twin, search)));
    });
}

#[test]
fn the_edge_counts_even_at_the_end_of_the_world() {
    for x in [0.0, -99_990.0, 99_990.0] {
        let mut world = yard(&WorldDef::default(), &[]);
        let centre = Vec3::new(x, 0.0, x);
        let point = world.spawn(&AgentDef::at(centre + Vec3::X * 2.0)).unwrap();
        let giant = AgentDef::at(centre - Vec3::Z * 10.0).body(BodyDef::default().size(8.0, 16.0));
        let giant = world.spawn(&giant).unwrap();
        // With these, cells are cheaper than the faction's list.
        (0..100).for_each(|_| _ = world.spawn(&AgentDef::at(centre + Vec3::Z * 9.0)).unwrap());
        let ids =
            |radius| Vec::from_iter(all(&world, &Search::sphere(centre, radius)).iter().map(|it| it.agent));
        assert_eq!(ids(2.0), [point, giant]);
        assert_eq!(ids(2.0f32.next_down()), []);
    }
}

#[test]
fn filters_name_factions() {
    assert_eq!(Filter::only(Faction(2)).or(Faction(63)).factions, 4 | 1 << 63);
    assert_eq!(Filter::except(Faction(1)).factions, !2);
}
