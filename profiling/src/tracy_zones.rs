//! Zones whose names are known only at run time, at the cost of ones that are compiled in.
//!
//! tracy-client's own way allocates a copy of the name for every zone and sends it again each time.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Mutex, PoisonError};

use tracy_client::{Client, sys};

/// A zone's name, stage and colour. The viewer reads them by address at any later time, so each is kept for good.
pub struct Location {
    name: String,
    data: sys::___tracy_source_location_data,
}

// SAFETY: its pointers are to leaked text that nothing writes.
unsafe impl Sync for Location {}

static LOCATIONS: Mutex<BTreeMap<&str, &Location>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The location that this thread last used at each place, which spares it the lock.
    static RECENT: RefCell<Vec<Option<&'static Location>>> = const { RefCell::new(Vec::new()) };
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
            *recent[place].insert(known.unwrap_or_else(|| Self::shared(name, describe())))
        });
        recent.unwrap_or_else(|_| Self::shared(name, describe()))
    }

    #[cold]
    fn shared(name: &str, (stage, color): (&str, u32)) -> &'static Self {
        let mut locations = LOCATIONS.lock().unwrap_or_else(PoisonError::into_inner);
        locations.get(name).copied().unwrap_or_else(|| {
            let leak = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default().into_raw();
            let function = leak(stage);
            let file = c"throng".as_ptr();
            let data =
                sys::___tracy_source_location_data { name: leak(name), function, file, line: 0, color };
            let location: &Self = Box::leak(Box::new(Self { name: name.into(), data }));
            locations.insert(&location.name, location);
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
