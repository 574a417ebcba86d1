//! Who touched whom.

use fastrand::Rng;
use throng::{AgentDef, AgentId, BodyDef, Contact, Filter, MovementEventKind, Serial, Vec3, World, WorldDef};

use crate::crowd::{Crowd, DT, Known, everyone, yard};

/// Metres that count as no gap.
const SLACK: f32 = 0.02;
/// The same for bodies that press: the default `personal_space` more.
const GAP: f32 = 0.1 + SLACK;

fn contacts(world: &World, agents: Filter, others: Filter) -> Vec<Contact> {
    let queries = world.queries().unwrap();
    let mut room = vec![Contact::default(); queries.contacts(agents, others, &mut []).unwrap().total()];
    queries.contacts(agents, others, &mut room).unwrap().to_vec()
}

fn pairs(world: &World) -> Vec<[AgentId; 2]> {
    contacts(world, Filter::ALL, Filter::ALL).iter().map(|contact| [contact.agent, contact.other]).collect()
}

fn add(world: &mut World, x: f32, body: BodyDef) -> AgentId {
    world.spawn(&AgentDef::at(Vec3::X * x).body(body)).unwrap()
}

fn gap(a: &Known, b: &Known) -> f32 {
    (a.feet - b.feet).with_y(0.0).length() - (a.radius() + b.radius())
}

/// Whether they collide, and are no more than `across` apart at the sides and `up` in height.
fn are_within(a: &Known, b: &Known, across: f32, up: f32) -> bool {
    let meets = |a: &Known, b: &Known| {
        a.body.zip(b.body).is_some_and(|(mine, theirs)| mine.groups & theirs.collides_with != 0)
            && b.feet.y - a.feet.y <= a.height() + up
    };
    a.id != b.id && gap(a, b) <= across && meets(a, b) && meets(b, a)
}

/// Between `SLACK` and `GAP` it depends on who presses, which the walkers' tests cover.
#[test]
fn the_close_pairs_are_those_of_brute_force() {
    const ROUNDING: f32 = 1e-5;
    let mut seen = 0;
    Crowd::through_changes(|crowd| {
        // A restore drops the last frame's stops, which leaves the pairs that are close.
        let mut world = World::new(crowd.world.def()).unwrap();
        world.set_level(crowd.world.level().clone());
        world.enable_queries().unwrap();
        world.restore(&crowd.world.snapshot().unwrap()).unwrap();
        let mut agents = everyone(&world);
        agents.sort_by_key(|agent| agent.id);
        let first = crowd.filter();
        let second = crowd.filter();
        let fits = |a: &Known, b: &Known| a.passes(first) && b.passes(second);
        let all = agents.iter().flat_map(|a| agents.iter().map(move |b| (a, b)));
        let mut found = contacts(&world, first, second).into_iter().peekable();
        for (a, b) in all.filter(|(a, b)| fits(a, b) && (a.id < b.id || !fits(b, a))) {
            let Some(contact) = found.next_if(|contact| [contact.agent, contact.other] == [a.id, b.id])
            else {
                assert!(!are_within(a, b, SLACK - ROUNDING, SLACK - ROUNDING), "{} misses {}", a.id, b.id);
                continue;
            };
            assert!(are_within(a, b, GAP + ROUNDING, SLACK + ROUNDING), "{contact:?}");
            assert!((contact.gap - gap(a, b)).abs() < ROUNDING);
            assert!(contact.normal.abs_diff_eq((b.feet - a.feet).with_y(0.0).normalize_or_zero(), ROUNDING));
            seen += 1;
        }
        assert_eq!(found.next(), None);
    });
    assert!(seen > 0);
}

#[test]
fn bodies_that_stand_near_each_other_touch_only_with_no_gap() {
    for (gap, touches) in [(0.5 * SLACK, true), (0.5 * GAP, false)] {
        let mut world = yard(&WorldDef::default(), &[]);
        let both = [0.0, 1.0 + gap].map(|x| add(&mut world, x, BodyDef::default().size(0.5, 2.0)));
        world.step(DT, &Serial).unwrap();
        assert_eq!(pairs(&world) == [both], touches);
    }
}

#[test]
fn one_agents_contacts_are_its_share_of_all() {
    Crowd::through_changes(|crowd| {
        let filter = crowd.filter();
        let all = pairs(&crowd.world);
        assert!(all.is_sorted_by(|a, b| a < b));
        let agents = everyone(&crowd.world);
        let passes = |id: &AgentId| agents[crowd.world.row(*id).unwrap()].passes(filter);
        let mut room = vec![Contact::default(); agents.len()];
        for me in agents.iter().filter(|agent| agent.body.is_some()).step_by(7) {
            let mine = all.iter().filter(|pair| pair.contains(&me.id));
            let expected = mine.map(|pair| pair[usize::from(pair[0] == me.id)]).filter(passes);
            let found = crowd.world.queries().unwrap().touching(me.id, filter, &mut room).unwrap();
            assert!(found.iter().map(|contact| contact.other).eq(expected));
        }
    });
}

/// Too narrow for two bodies to pass.
fn corridor() -> World {
    yard(
        &WorldDef::default(),
        &[[[-50.0, 0.0, 0.4], [50.0, 3.0, 1.0]], [[-50.0, 0.0, -1.0], [50.0, 3.0, -0.4]]],
    )
}

#[test]
fn a_walker_touches_the_guard_that_holds_it_up() {
    let mut world = corridor();
    let walker = add(&mut world, -3.0, BodyDef::default());
    let guard = add(&mut world, 0.0, BodyDef::host_moved());
    world.set_desired_velocity(walker, Vec3::X * 2.0).unwrap();
    world.step(DT, &Serial).unwrap();
    assert!(pairs(&world).is_empty());
    (0..180).for_each(|_| world.step(DT, &Serial).unwrap());
    for _ in 0..300 {
        world.step(DT, &Serial).unwrap();
        assert_eq!(pairs(&world), [[walker, guard]]);
    }
}

#[test]
fn a_walker_touches_the_slower_one_that_it_cannot_pass() {
    let mut world = corridor();
    let [fast, slow] = [-2.0, 0.0].map(|x| add(&mut world, x, BodyDef::default()));
    world.set_desired_velocities(&[fast, slow], &[Vec3::X * 3.0, Vec3::X * 1.5]).unwrap();
    (0..180).for_each(|_| world.step(DT, &Serial).unwrap());
    for _ in 0..120 {
        world.step(DT, &Serial).unwrap();
        assert_eq!(pairs(&world), [[fast, slow]]);
    }
}

#[test]
fn walkers_that_meet_head_on_touch_and_those_with_room_do_not() {
    for (mut world, touches) in [(corridor(), true), (yard(&WorldDef::default(), &[]), false)] {
        let walkers = [-3.0, 3.0].map(|x| add(&mut world, x, BodyDef::default()));
        let lane = if touches { 0.0 } else { -1.0 };
        world.set_position(walkers[1], Vec3::new(3.0, 0.0, lane)).unwrap();
        world.set_desired_velocities(&walkers, &[Vec3::X * 2.0, Vec3::X * -2.0]).unwrap();
        let mut frames = (0..180).map(|_| world.step(DT, &Serial).map(|()| pairs(&world)).unwrap());
        assert_eq!(frames.any(|pairs| pairs == [walkers]), touches);
    }
}

#[test]
fn a_thrown_body_touches_the_one_that_stops_it() {
    for speed in [6.0, 20.0, 90.0] {
        let mut world = corridor();
        let thrown = add(&mut world, -2.0, BodyDef::default());
        let guard = add(&mut world, 0.0, BodyDef::host_moved());
        world.step(DT, &Serial).unwrap();
        world.add_impulse(thrown, Vec3::X * speed).unwrap();
        let mut frames = (0..60).map(|_| world.step(DT, &Serial).map(|()| pairs(&world)).unwrap());
        assert!(frames.any(|pairs| pairs == [[thrown, guard]]), "at {speed} m/s");
    }
}

#[test]
fn each_proposal_that_is_cut_short_has_a_contact() {
    let mut rng = Rng::with_seed(5);
    let mut world = yard(&WorldDef::default(), &[]);
    for cell in 0..400 {
        let feet = Vec3::new((cell % 20) as f32 + 0.5 * rng.f32(), 0.0, (cell / 20) as f32 + 0.5 * rng.f32());
        world.spawn(&AgentDef::at(feet * 2.0).body(BodyDef::host_moved())).unwrap();
    }
    let mut distant = 0;
    for _ in 0..400 {
        let mover = world.agent_ids()[rng.usize(..400)];
        let step = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 20.0;
        world.propose_position(mover, world.position(mover).unwrap() + step).unwrap();
        world.step(DT, &Serial).unwrap();
        let is_short = world.movement_events().any(|event| event.kind == MovementEventKind::SentBack);
        let all = contacts(&world, Filter::ALL, Filter::ALL);
        let is_movers = |contact: &Contact| [contact.agent, contact.other].contains(&mover);
        assert!(!is_short || all.iter().any(is_movers));
        for contact in all.iter().filter(|contact| contact.gap > GAP) {
            assert!(is_short && is_movers(contact));
            distant += 1;
        }
    }
    assert!(distant > 0);
}

#[test]
fn a_stop_names_the_first_in_the_way_and_lasts_like_an_event() {
    let stopped = || {
        let mut world = yard(&WorldDef::default(), &[]);
        let mut ghost = BodyDef::host_moved();
        ghost.collides_with = 0;
        add(&mut world, 2.0, ghost);
        let [mover, _, first] = [0.0, 8.0, 5.0].map(|x| add(&mut world, x, BodyDef::host_moved()));
        world.propose_position(mover, Vec3::X * 12.0).unwrap();
        world.step(DT, &Serial).unwrap();
        world.set_position(mover, Vec3::Z * 9.0).unwrap();
        world.sort_rows();
        assert_eq!(pairs(&world), [[mover, first]]);
        (world, first)
    };
    let endings: [fn(&mut World, AgentId); 4] = [
        |world, _| world.step(DT, &Serial).unwrap(),
        |world, _| world.restore(&world.snapshot().unwrap()).unwrap(),
        |world, first| world.despawn(first).unwrap(),
        |world, first| world.remove_body(first).unwrap(),
    ];
    for end in endings {
        let (mut world, first) = stopped();
        end(&mut world, first);
        assert!(pairs(&world).is_empty());
    }
}
