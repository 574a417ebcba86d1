//! The plugin's own state, for exclusive systems that need it and the ECS world at once.

use bevy_ecs::prelude::*;

#[derive(Resource)]
struct State<T: Send + Sync + 'static>(Option<Box<T>>);

pub(crate) fn insert_state<T: Send + Sync + 'static>(ecs: &mut World, state: T) {
    ecs.insert_resource(State(Some(Box::new(state))));
}

/// As `resource_scope`, which moves the resource's entity between archetypes twice and so takes microseconds.
pub(crate) fn with_state<T: Send + Sync + 'static, R>(
    ecs: &mut World,
    work: impl FnOnce(&mut World, &mut T) -> R,
) -> R {
    let mut state = ecs.resource_mut::<State<T>>().0.take().expect("it is not in use");
    let result = work(ecs, &mut state);
    ecs.resource_mut::<State<T>>().0 = Some(state);
    result
}
