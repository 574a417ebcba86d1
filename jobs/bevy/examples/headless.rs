//! Runs a crowd in a Bevy app with no window, and checks that it gives the built-in executor's hash.
//!
//! `cargo run --release -p bevy_throng --example headless`

use std::error::Error;

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_ecs::prelude::*;
use bevy_throng::throng::{Serial, SightEventKind};
use bevy_throng::{Agent, Body, Path, Perceiver, SightMessage, Target, Throng, ThrongPlugin, Viewer};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use throng_scenes::Courtyard;

#[derive(Resource, Default)]
struct Sightings(usize);

fn count_sightings(mut messages: MessageReader<SightMessage>, mut sightings: ResMut<Sightings>) {
    sightings.0 += messages.read().filter(|message| message.kind == SightEventKind::Seen).count();
}

fn main() -> Result<(), Box<dyn Error>> {
    let scene = Courtyard::default();
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, ThrongPlugin::new(scene.def())))
        // One fixed step for each update, in place of the clock.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Sightings>()
        .add_systems(Update, count_sightings);

    scene.furnish(&mut app.world_mut().resource_mut::<Throng>())?;
    app.world_mut().spawn((Viewer, Transform::from_translation(Courtyard::VIEWER)));
    for agent in scene.agents() {
        app.world_mut().spawn((
            Agent { faction: agent.def.faction },
            Transform::from_translation(agent.def.position),
            (Body::default(), Perceiver::default(), Target::default(), Path(agent.path)),
        ));
    }
    while app.world().resource::<Throng>().frame() < Courtyard::FRAMES.into() {
        app.update();
    }

    let hash = app.world().resource::<Throng>().state_hash();
    let sightings = app.world().resource::<Sightings>().0;
    println!("{sightings} sightings\nstate hash {hash:016x}");
    assert!(sightings > 0);
    assert_eq!(hash, scene.run(&Serial)?);
    Ok(())
}

#[test]
fn bevy_gives_the_built_in_hash() -> Result<(), Box<dyn Error>> {
    main()
}
