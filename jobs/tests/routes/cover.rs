//! Cover that can be walked to.

use throng::{BodyDef, CoverDef, Faction, Stance};

use crate::plan::Plan;
use crate::rig::at;

#[test]
fn the_nearest_is_by_walking_and_what_is_walled_in_is_left_out() {
    let cell =
        [[-4.0, -1.0, -1.0, -0.9], [-4.0, 1.0, -1.0, 1.1], [-4.1, -1.0, -4.0, 1.1], [-1.0, -1.0, -0.9, 1.1]];
    let plan = Plan::new(20.0, &[&cell[..], &[[1.0, -8.0, 1.2, 8.0]]].concat());
    let mut rig = plan.rig();
    let agent = rig.add(at(0.0, 0.0), BodyDef::default());
    let places = [at(-2.0, 0.0), at(2.5, 0.0), at(0.0, 7.0)];
    let [walled_in, behind, open] = places.map(|place| rig.world.add_cover(&CoverDef::at(place)).unwrap());
    rig.run(1.0);
    let world = &rig.world;
    let (side, stance, feet) = (Faction(0), Stance::Crouched, rig.feet(agent));
    assert_eq!(world.nearest_cover(side, stance, feet, 10.0), Ok(Some(open)));
    assert_eq!(world.nearest_cover_for(agent, stance, 5.0), Ok(Some(behind)));
    assert_eq!(world.nearest_cover_for(agent, stance, 3.0), Ok(None));
    assert!(world.free_cover_near(side, stance, feet, 10.0).unwrap().all(|cover| cover.id != walled_in));
    assert_eq!(world.free_cover_in_radius(side, stance, feet, 10.0).unwrap().count(), 3);
    let walks: Vec<_> = world.cover_in_reach(agent, stance, 10.0).unwrap().collect();
    assert_eq!(walks.len(), 2);
    for (cover, cost) in walks {
        let shortest = plan.shortest(feet, cover.position).unwrap();
        assert!((cost / shortest - 1.0).abs() < 0.03, "{cost} for {shortest}");
    }
}
