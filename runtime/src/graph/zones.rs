//! A chunk's zone and the zones inside it. They close in order, whatever a job does with its guards.

use core::cell::Cell;
use core::panic::Location;

use crate::{Detail, FloatMode, InnerZone, Profiler, Zone, ZoneToken};

#[derive(Clone, Copy)]
struct Inner {
    name: &'static str,
    location: &'static Location<'static>,
    detail: Detail,
    token: ZoneToken,
    items: u32,
    /// Tells it from earlier zones at its depth.
    serial: u32,
}

/// Closes when dropped, so a panic closes it too.
pub(super) struct ChunkZone<'a> {
    profiler: &'a dyn Profiler,
    zone: Zone<'a>,
    token: ZoneToken,
    pub(super) detail: Detail,
    /// The profiler is the host's code.
    host_mode: FloatMode,
    pub(super) items: Cell<u32>,
    /// The open inner zones, outermost first.
    inner: [Cell<Option<Inner>>; InnerZone::MAX_DEPTH],
    opened: Cell<u32>,
}

impl<'a> ChunkZone<'a> {
    pub(super) fn open(profiler: &'a dyn Profiler, zone: Zone<'a>) -> Self {
        let detail = profiler.detail();
        let token = profiler.begin_zone(&zone);
        Self {
            profiler,
            zone,
            token,
            detail,
            host_mode: FloatMode::current(),
            items: Cell::new(0),
            inner: Default::default(),
            opened: Cell::new(0),
        }
    }

    pub(super) fn open_inner(
        &self,
        name: &'static str,
        location: &'static Location<'static>,
        detail: Detail,
    ) -> ZoneGuard<'_> {
        let Some(depth) = self.inner.iter().position(|inner| inner.get().is_none()) else {
            return ZoneGuard::NONE;
        };
        let serial = self.opened.replace(self.opened.get().wrapping_add(1));
        let zone = InnerZone { name, location, detail, depth: depth as u32, chunk: self.zone };
        let token = self.host_mode.run(|| self.profiler.begin_inner_zone(&zone));
        self.inner[depth].set(Some(Inner { name, location, detail, token, items: 0, serial }));
        ZoneGuard { chunk: Some(self), depth: depth as u32, serial }
    }

    /// The inner zone, if it is still open.
    fn find(&self, depth: u32, serial: u32) -> Option<Inner> {
        self.inner[depth as usize].get().filter(|inner| inner.serial == serial)
    }

    fn close_inner(&self, depth: u32, serial: u32) {
        if self.find(depth, serial).is_some() {
            self.close_from(depth);
        }
    }

    fn close_from(&self, outermost: u32) {
        for depth in (outermost..InnerZone::MAX_DEPTH as u32).rev() {
            if let Some(Inner { name, location, detail, token, items, .. }) =
                self.inner[depth as usize].take()
            {
                let zone = InnerZone { name, location, detail, depth, chunk: self.zone };
                self.host_mode.run(|| self.profiler.end_inner_zone(&zone, token, items));
            }
        }
    }
}

impl Drop for ChunkZone<'_> {
    fn drop(&mut self) {
        self.close_from(0);
        self.profiler.end_zone(&self.zone, self.token, self.items.get());
    }
}

/// A zone from [`JobContext::zone`](crate::JobContext::zone). Dropping it closes the zone, and any that
/// are still open inside it.
#[must_use = "the zone closes when its guard is dropped"]
pub struct ZoneGuard<'a> {
    chunk: Option<&'a ChunkZone<'a>>,
    depth: u32,
    serial: u32,
}

impl ZoneGuard<'_> {
    pub(super) const NONE: Self = Self { chunk: None, depth: 0, serial: 0 };

    /// Tells the profiler how many things the zone worked on.
    #[inline]
    pub fn set_items(&self, items: usize) {
        if let Some(chunk) = self.chunk
            && let Some(inner) = chunk.find(self.depth, self.serial)
        {
            chunk.inner[self.depth as usize].set(Some(Inner { items: items as u32, ..inner }));
        }
    }

    /// As [`set_items`](Self::set_items), for a count that is known when the zone opens.
    #[inline]
    pub fn with_items(self, items: usize) -> Self {
        self.set_items(items);
        self
    }
}

impl Drop for ZoneGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(chunk) = self.chunk {
            chunk.close_inner(self.depth, self.serial);
        }
    }
}
