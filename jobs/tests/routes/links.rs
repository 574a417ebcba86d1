//! Jumps, drops and ladders.

use throng::MovementEventKind::{Arrived, LinkEnded, LinkStarted, Unreachable};
use throng::{LinkKind, NavLink, NavMesh, NavMeshDef, Vec3, WorldDef};

use crate::plan::{corners, send, send_some};
use crate::rig::{DT, Rig, at, yard};

pub const ROOF: Vec3 = Vec3::new(5.0, 3.0, 0.0);

/// The ground where x is below 0, and a roof 3 m up where it is above.
pub fn cliff(links: &[NavLink]) -> Rig {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[0.0, 0.0, -20.0], [20.0, 3.0, 20.0]]]));
    let mut def = NavMeshDef::default();
    def.push_polygon(&corners([-20.0, -19.7, -0.3, 19.7], 0.0), 0);
    def.push_polygon(&corners([0.3, -19.7, 19.7, 19.7], 3.0), 0);
    def.links = links.to_vec();
    rig.world.add_nav_mesh(&NavMesh::new(&def).unwrap()).unwrap();
    rig.unchecked = true;
    rig
}

pub fn link(kind: LinkKind, z: f32) -> NavLink {
    let mut link = NavLink::new(kind, Vec3::new(0.5, 3.0, z), at(-0.5, z));
    link.user_data = 1 << 40;
    link
}

#[test]
fn each_kind_is_reported_and_crossed_without_a_leap_or_a_way_through_the_wall() {
    for (kind, is_up) in
        [(LinkKind::Ladder, true), (LinkKind::Ladder, false), (LinkKind::Drop, false), (LinkKind::Jump, true)]
    {
        let mut rig = cliff(&[link(kind, 6.0)]);
        let [from, goal] = if is_up { [at(-5.0, 0.0), ROOF] } else { [ROOF, at(-5.0, 0.0)] };
        let agent = send(&mut rig, from, goal);
        rig.run_until(10.0, |rig| rig.count(LinkStarted) == 1);
        let link = rig.world.route_state(agent).unwrap().unwrap().link.unwrap();
        assert_eq!((link.kind, link.user_data, link.to.z), (kind, 1 << 40, 6.0));
        let started = rig.world.time() as f32;
        while rig.count(LinkEnded) == 0 {
            let before = rig.feet(agent);
            rig.step(DT);
            let feet = rig.feet(agent);
            assert!(feet.distance(before) < 0.15, "{kind:?}: {before} to {feet}");
            assert!(feet.x < 0.0 || feet.y > 2.9 || kind == LinkKind::Jump, "{kind:?}: {feet}");
        }
        assert!((rig.world.time() as f32 - started - link.seconds).abs() < 2.0 * DT);
        rig.run_until_all_arrive(25.0);
        assert!(rig.feet(agent).distance(goal) < 0.01 && rig.events.len() == 3, "{:?}", rig.events);
    }
}

#[test]
fn a_drop_leads_one_way_and_a_closed_link_none() {
    let mut closed = link(LinkKind::Ladder, -6.0);
    closed.area = 2;
    for count in [1, 12] {
        let mut rig = cliff(&[link(LinkKind::Drop, 0.0), closed]);
        rig.world.set_area_cost(2, f32::INFINITY).unwrap();
        send_some(&mut rig, count, at(-5.0, 0.0), ROOF);
        rig.run(10.0);
        assert_eq!([Unreachable, LinkStarted].map(|kind| rig.count(kind)), [count, 0]);
        rig.world.set_area_cost(2, 1.0).unwrap();
        rig.run_until_all_arrive(80.0);
        assert_eq!(rig.count(LinkEnded), count);
    }
}

#[test]
fn a_ladder_works_both_ways_at_once() {
    let mut rig = cliff(&[link(LinkKind::Ladder, 0.0)]);
    send_some(&mut rig, 12, at(-5.0, -6.0), ROOF + Vec3::X * 8.0);
    send_some(&mut rig, 12, ROOF.with_z(-6.0), at(-13.0, 0.0));
    rig.run_until_all_arrive(120.0);
    assert_eq!(rig.count(LinkEnded), 24);
}

#[test]
fn one_that_is_knocked_off_a_ladder_falls_and_tries_again() {
    let mut rig = cliff(&[link(LinkKind::Ladder, 0.0)]);
    let agent = send(&mut rig, at(-3.0, 0.0), ROOF);
    rig.run_until(10.0, |rig| rig.feet(agent).y > 1.5);
    rig.world.add_impulse(agent, Vec3::NEG_X * 4.0).unwrap();
    rig.run_until(10.0, |rig| rig.feet(agent).y < 0.01);
    rig.run_until_all_arrive(25.0);
    assert_eq!([LinkStarted, LinkEnded, Arrived].map(|kind| rig.count(kind)), [2, 2, 1]);
}
