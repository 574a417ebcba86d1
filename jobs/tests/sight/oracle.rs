//! Sight against brute force: every pair, in f64, with angles, and slab tests against the level's boxes.

use std::collections::{BTreeMap, BTreeSet};

use throng::{AgentDef, AgentId, Decision, Serial, SightBudget, Vec3, Visibility};

use crate::random_world::{Pair, RandomWorld};
use crate::stage::EVERY_FRAME;

type Point = [f64; 3];

fn offset(from: Point, to: Point) -> Point {
    [0, 1, 2].map(|axis| to[axis] - from[axis])
}

fn raised(feet: Vec3, height: f32) -> Point {
    [feet.x.into(), f64::from(feet.y) + f64::from(height), feet.z.into()]
}

fn wide(vector: Vec3) -> Point {
    raised(vector, 0.0)
}

fn yaw_and_pitch([x, y, z]: Point) -> [f64; 2] {
    [z.atan2(x), y.atan2(x.hypot(z))]
}

/// Whether the segment crosses a box's surface.
fn crosses(from: Point, to: Point, corners: &[Vec3; 2]) -> bool {
    let step = offset(from, to);
    let [low, high] = corners.map(|corner| offset(from, wide(corner)));
    let mut enter = f64::MIN;
    let mut leave = f64::MAX;
    for axis in 0..3 {
        let a = low[axis] / step[axis];
        let b = high[axis] / step[axis];
        enter = enter.max(a.min(b));
        leave = leave.min(a.max(b));
    }
    enter <= leave && [enter, leave].iter().any(|at| (0.0..1.0).contains(at))
}

/// The distance to a target that the observer wants and covers.
fn covered(scene: &RandomWorld, own: &AgentDef, other: &AgentDef, was_seen: bool) -> Option<f64> {
    let sight = own.sight?;
    let target = other.target?;
    let aim = raised(other.position, target.points.as_slice()[0].y);
    let to = offset(raised(own.position, sight.eye_height), aim);
    let distance = to[0].hypot(to[1]).hypot(to[2]);
    let range = if was_seen { sight.lose_range.unwrap_or(sight.range * 1.1) } else { sight.range };
    if distance > (range * other.visibility).into() || sight.kinds >> target.kind & 1 == 0 {
        return None;
    }
    let [yaw, pitch] = yaw_and_pitch(to);
    let [own_yaw, own_pitch] = yaw_and_pitch(wide(own.facing));
    let in_cone = 2.0 * (yaw - own_yaw).cos().acos().to_degrees() <= sight.fov_degrees.into()
        && sight
            .vertical_fov_degrees
            .is_none_or(|fov| 2.0 * (pitch - own_pitch).abs().to_degrees() <= fov.into());
    let wanted = scene.wants.contains(&(own.faction, other.faction));
    (wanted && (in_cone || distance <= sight.near_radius.into())).then_some(distance)
}

fn visible_fraction(scene: &RandomWorld, own: &AgentDef, other: &AgentDef) -> f32 {
    let eye = raised(own.position, own.sight.unwrap().eye_height);
    let points = other.target.unwrap().points;
    let (sine, cosine) = yaw_and_pitch(wide(other.facing))[0].sin_cos();
    let feet = wide(other.position);
    let clear = points.as_slice().iter().filter(|&&point| {
        let [x, y, z] = wide(point);
        let point = [feet[0] + x * cosine - z * sine, feet[1] + y, feet[2] + x * sine + z * cosine];
        !scene.boxes.iter().any(|corners| crosses(eye, point, corners))
    });
    clear.count() as f32 / points.as_slice().len() as f32
}

fn has_priority(scene: &RandomWorld, target: AgentId) -> bool {
    let def = scene.agents.get(&target).and_then(|agent| agent.target);
    def.is_some_and(|def| def.priority) && scene.world.def().perception.priority_targets > 0
}

/// What a look would list now, each with its visible fraction: the nearest visible, and then the nearest hidden.
fn look(scene: &RandomWorld, observer: AgentId, seen: impl Fn(Pair) -> bool) -> BTreeMap<AgentId, f32> {
    let own = &scene.agents[&observer];
    let def = &scene.world.def().perception;
    let others = scene.agents.iter().filter(|(id, _)| **id != observer);
    let mut found: Vec<_> = others
        .filter_map(|(&id, other)| Some((covered(scene, own, other, seen((observer, id)))?, id, other)))
        .collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (special, ordinary): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|found| has_priority(scene, found.1));
    let mut listed = BTreeMap::new();
    for (group, slots) in [(special, def.priority_targets), (ordinary, def.tracked_targets)] {
        let mut group: Vec<_> =
            group.iter().map(|&(_, id, other)| (id, visible_fraction(scene, own, other))).collect();
        group.sort_by_key(|&(_, fraction)| fraction == 0.0);
        listed.extend(group.into_iter().take(slots as usize));
    }
    listed
}

/// Runs a frame, and holds each perceiver that looked to the oracle. Returns every pair that the oracle sees.
fn step_and_compare(scene: &mut RandomWorld) -> BTreeSet<Pair> {
    // Taken from the events, except where a perceiver has been replaced and its losses are still to come.
    let is_seen = |(observer, target)| {
        scene.world.sighting(observer, target).is_ok_and(|it| it.visibility == Visibility::Seen)
    };
    let before: BTreeSet<Pair> = scene.seen.iter().copied().filter(|&pair| is_seen(pair)).collect();
    scene.step(&Serial);
    let mut in_view = BTreeSet::new();
    for observer in scene.perceivers().collect::<Vec<_>>() {
        let expected = look(scene, observer, |pair| before.contains(&pair));
        let visible =
            expected.iter().filter(|(_, fraction)| **fraction > 0.0).map(|(&target, _)| (observer, target));
        let visible: Vec<_> = visible.collect();
        let sightings: Vec<_> = scene.world.sightings(observer).unwrap().collect();
        let finished_now = scene.world.sighting(observer, observer).unwrap().age_frames == Some(0);
        if finished_now {
            let found: BTreeMap<_, _> = sightings.iter().map(|it| (it.target, it.visible_fraction)).collect();
            assert_eq!(found, expected, "{observer} in frame {}", scene.world.frame());
            let told = scene.seen.range((observer, AgentId::NONE)..).take_while(|pair| pair.0 == observer);
            assert_eq!(told.copied().collect::<Vec<_>>(), visible);
        }
        in_view.extend(visible);
    }
    in_view
}

#[test]
fn with_no_limit_results_are_those_of_brute_force() {
    for seed in 0..8 {
        let budget = if seed % 2 == 0 { EVERY_FRAME } else { SightBudget::RaysPerFrame(u32::MAX) };
        // The last has enough rows to be reordered.
        let mut scene = RandomWorld::new(seed, if seed == 7 { 600 } else { 120 }, budget);
        let mut sightings = 0;
        for _ in 0..if seed == 7 { 6 } else { 30 } {
            scene.stir(15);
            assert_eq!(step_and_compare(&mut scene), scene.seen);
            sightings += scene.seen.len();
        }
        assert!(sightings > 1000, "only {sightings} sightings");
    }
}

#[test]
fn a_greatest_age_bounds_every_result_and_the_wait_for_seen() {
    for (seed, max_age) in [(10, 2), (11, 5), (12, 12)] {
        let mut scene = RandomWorld::new(seed, 120, SightBudget::MaxAgeFrames(max_age));
        let mut waits = BTreeMap::<Pair, u32>::new();
        let mut unchecked = BTreeMap::<AgentId, u32>::new();
        let mut longest_wait = 0;
        for _ in 0..70 {
            scene.stir(6);
            let in_view = step_and_compare(&mut scene);
            waits = in_view
                .difference(&scene.seen)
                .map(|&pair| (pair, waits.get(&pair).unwrap_or(&0) + 1))
                .collect();
            longest_wait = waits.values().copied().fold(longest_wait, u32::max);
            let age = |id| scene.world.sighting(id, id).unwrap().age_frames;
            let never = scene.perceivers().filter(|&id| age(id).is_none());
            unchecked = never.map(|id| (id, unchecked.get(&id).unwrap_or(&0) + 1)).collect();
            assert!(
                scene
                    .perceivers()
                    .filter_map(age)
                    .chain(unchecked.values().copied())
                    .all(|age| age < max_age)
            );
        }
        assert_eq!(longest_wait, max_age - 1);
        assert_eq!(scene.world.sight_totals().age_max, max_age - 1);
    }
}

#[test]
fn a_budget_of_rays_holds_and_keeps_to_its_worst_age() {
    for (seed, rays) in [(20, 7), (21, 60), (22, 400)] {
        let mut scene = RandomWorld::new(seed, 40, SightBudget::RaysPerFrame(rays));
        let def = scene.world.def().perception;
        // The stated worst case, with every agent a perceiver that follows all it can.
        let worst = (2 * 41 * 6 * (def.tracked_targets + def.priority_targets)).div_ceil(rays) + 1;
        for _ in 0..3 * worst.clamp(20, 200) {
            scene.stir(1);
            step_and_compare(&mut scene);
            assert!(scene.world.sight_stats().rays <= rays.into());
        }
        let totals = scene.world.sight_totals();
        assert!(totals.pairs_checked > 200 && totals.age_max <= worst, "{totals:?} against {worst}");
    }
}

#[test]
fn rationed_looks_end_at_the_results_of_brute_force() {
    let mut scene = RandomWorld::new(30, 60, SightBudget::RaysPerFrame(5));
    (0..600).for_each(|_| scene.step(&Serial));
    for observer in scene.perceivers() {
        let sightings = scene.world.sightings(observer).unwrap();
        let found: BTreeMap<_, _> = sightings.map(|it| (it.target, it.visible_fraction)).collect();
        assert_eq!(found, look(&scene, observer, |_| false));
    }
    assert!(scene.seen.len() > 30);
}

#[test]
fn every_seen_gets_its_lost_when_half_despawn_or_change_faction() {
    for budget in [SightBudget::default(), SightBudget::RaysPerFrame(2000)] {
        let mut scene = RandomWorld::new(40, 1500, budget);
        (0..24).for_each(|_| scene.step(&Serial));
        let before = scene.seen.len();
        let ids: Vec<_> = scene.agents.keys().copied().collect();
        let unwanted = throng::Faction(7);
        ids.iter().step_by(2).for_each(|&id| scene.despawn(id));
        ids.iter().skip(1).step_by(2).for_each(|&id| scene.set_faction(id, unwanted));
        (0..24).for_each(|_| scene.step(&Serial));
        assert!(before > 1000 && scene.seen.is_empty(), "{} of {before} are left", scene.seen.len());
    }
}

#[test]
fn explanations_agree_with_the_looks() {
    let mut scene = RandomWorld::new(50, 100, EVERY_FRAME);
    (0..5).for_each(|_| {
        scene.stir(10);
        scene.step(&Serial);
    });
    // A target beyond the range that has just been lost is settled by one more look.
    scene.step(&Serial);
    let mut kinds = std::collections::HashSet::new();
    for observer in scene.perceivers() {
        let in_range =
            BTreeMap::from_iter(scene.world.explain_in_range(observer, &scene.world.scene()).unwrap());
        for &target in scene.agents.keys() {
            let explanation = scene.world.explain(observer, target).unwrap();
            match in_range.get(&target) {
                Some(&decision) => assert_eq!(decision, explanation.decision),
                None => assert!(
                    explanation.decision.stage() == "wants"
                        || matches!(explanation.decision, Decision::OutOfRange { .. }),
                    "{explanation}"
                ),
            }
            assert!(explanation.is_up_to_date(), "{explanation}");
            if let Decision::Visible { visible, points } = explanation.decision {
                assert_eq!(visible as f32 / points as f32, explanation.sighting.visible_fraction);
            }
            kinds.insert(std::mem::discriminant(&explanation.decision));
        }
    }
    assert_eq!(kinds.len(), 10, "every kind of decision should occur");
}
