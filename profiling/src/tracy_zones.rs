//! Zones whose names are known only at run time, at the cost of ones that are compiled in.
//!
//! tracy-client's own way allocates a copy of the name for every zone and sends it again each time.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Mutex, PoisonError};

use tracy_client::{Client, sys};

/// A zone's name, stage, source line and colour. The viewer reads them by address at any later time, so each is
/// kept for good.
pub struct Location {
    name: String,
    data: sys::___tracy_source_location_data,
}

// SAFETY: its pointers are to leaked text that nothing writes.
unsafe impl Sync for Location {}

type Source = &'static std::panic::Location<'static>;

static LOCATIONS: Mutex<BTreeMap<(&str, Option<Source>), &Location>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The location that this thread last used at each place, which spares it the lock.
    static RECENT: RefCell<Vec<Option<&'static Location>>> = const { RefCell::new(Vec::new()) };
    /// The same for inner zones, by the addresses of the source line and the name, and the name's length.
    static IN_SOURCE: RefCell<BTreeMap<(usize, usize, usize), &'static Location>> = const { RefCell::new(BTreeMap::new()) };
}

impl Location {
    /// The one location of this name. `place` is a small number that usually goes with the name, and `describe` gives
    /// the stage and colour of a new one.
    pub fn named<'a>(name: &str, place: usize, describe: impl Fn() -> (&'a str, u32)) -> &'static Self {
        let recent = RECENT.try_with(|recent| {
            let mut recent = recent.borrow_mut();
            if recent.len() <= place {
                recent.resize(place + 1, None);
            }
            let known = recent[place].filter(|location| location.name == name);
            *recent[place].insert(known.unwrap_or_else(|| Self::shared(name, None, describe())))
        });
        recent.unwrap_or_else(|_| Self::shared(name, None, describe()))
    }

    /// The one location of this name and source line. It keeps the stage and colour that it first had.
    pub fn in_source<'a>(
        name: &'static str,
        source: Source,
        describe: impl Fn() -> (&'a str, u32),
    ) -> &'static Self {
        let shared = || Self::shared(name, Some(source), describe());
        let addresses = (std::ptr::from_ref(source).addr(), name.as_ptr().addr(), name.len());
        IN_SOURCE
            .try_with(|known| *known.borrow_mut().entry(addresses).or_insert_with(shared))
            .unwrap_or_else(|_| shared())
    }

    #[cold]
    fn shared(name: &str, source: Option<Source>, (stage, color): (&str, u32)) -> &'static Self {
        let mut locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        locations.get(&(name, source)).copied().unwrap_or_else(|| {
            let leak = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default().into_raw();
            let function = leak(stage);
            let file = source.map_or(c"throng".as_ptr(), |source| leak(source.file()));
            let line = source.map_or(0, |source| source.line());
            let data = sys::___tracy_source_location_data { name: leak(name), function, file, line, color };
            let location: &Self = Box::leak(Box::new(Self { name: name.into(), data }));
            locations.insert((&location.name, source), location);
            location
        })
    }
}

/// An open zone, which closes when it is dropped. It stays on its thread.
pub struct Span {
    context: sys::___tracy_c_zone_context,
    _on_one_thread: std::marker::PhantomData<*mut ()>,
}

impl Span {
    pub fn begin(_: &Client, location: &'static Location) -> Self {
        // SAFETY: the client is running, and the location is never freed.
        let context = unsafe { sys::___tracy_emit_zone_begin(&location.data, 1) };
        Self { context, _on_one_thread: std::marker::PhantomData }
    }

    pub fn emit_value(&self, value: u64) {
        // SAFETY: the zone is open, on this thread.
        unsafe { sys::___tracy_emit_zone_value(self.context, value) }
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        // SAFETY: the zone is open, on this thread, and is closed only here.
        unsafe { sys::___tracy_emit_zone_end(self.context) }
    }
}
