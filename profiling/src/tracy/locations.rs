//! Zones whose names are known only at run time, at the cost of ones that are compiled in.
//!
//! tracy-client's own way allocates a copy of the name for every zone and sends it again each time.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::client::{SourceLocation, Text};
use super::shortened;

type Source = &'static std::panic::Location<'static>;

/// A zone's name, stage, source line and colour, which are kept for good.
struct Location {
    name: String,
    source: Option<Source>,
    data: SourceLocation,
}

static LOCATIONS: Mutex<BTreeMap<(&str, Option<Source>), &Location>> = Mutex::new(BTreeMap::new());

const RECENT_SETS: usize = 251;

thread_local! {
    /// The two locations that this thread last used for each hint, which spare it the lock.
    static RECENT: [Cell<[Option<&'static Location>; 2]>; RECENT_SETS] =
        const { [const { Cell::new([None; 2]) }; RECENT_SETS] };
}

/// The one location of this name and source line. `hint` is any number that usually goes with the two, and `describe`
/// gives the stage and colour of a new one.
pub fn find<'a>(
    name: &str,
    source: Option<Source>,
    hint: usize,
    describe: impl FnOnce() -> (&'a str, u32),
) -> &'static SourceLocation {
    let is_it = |known: &&Location| known.name == name && known.source == source;
    let location = RECENT.with(|recent| {
        let set = &recent[hint % RECENT_SETS];
        set.get().into_iter().flatten().find(is_it).unwrap_or_else(|| {
            let location = shared(name, source, describe());
            set.set([Some(location), set.get()[0]]);
            location
        })
    });
    &location.data
}

#[cold]
fn shared(name: &str, source: Option<Source>, (stage, color): (&str, u32)) -> &'static Location {
    let mut locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
    locations.get(&(name, source)).copied().unwrap_or_else(|| {
        let data = SourceLocation {
            name: Text::leak(shortened(name)),
            function: Text::leak(shortened(stage)),
            file: Text::leak(source.map_or("throng", |source| source.file())),
            line: source.map_or(0, |source| source.line()),
            color,
        };
        let location: &Location = Box::leak(Box::new(Location { name: name.into(), source, data }));
        locations.insert((&location.name, source), location);
        location
    })
}
