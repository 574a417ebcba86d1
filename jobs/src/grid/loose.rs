//! A grid that is kept from frame to frame. Its items stay in their cells until one has moved further than the *skin*.
//!
//! Whoever moves an item also moves the grid's copy of its position, and a search looks a skin further.

use alloc::format;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use throng_kernels::lanes::max;
use throng_runtime::{Buffer, Environment, JobContext, JobDef, Layout, Scatter, Store, Table};

use super::Grid;
use crate::base::{Error, ensure};

/// The skin, as a part of a cell's side. A crowd that walks needs a new grid three times a second.
const SKIN: f32 = 0.125;

/// Where a row's item is in the grid.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Seat {
    /// One more than its index, or 0 if it is left out.
    pub(super) number: u32,
    /// Metres that it may have moved along an axis since it got its cell.
    pub(super) drift: f32,
}

impl Seat {
    pub(crate) const NONE: Self = Self { number: 0, drift: 0.0 };

    #[inline]
    fn index(self) -> Option<usize> {
        (self.number as usize).checked_sub(1)
    }

    #[inline]
    fn add_drift(&mut self, by: Vec2) {
        self.drift += max(by.x.abs(), by.y.abs());
    }
}

/// What a loose grid has besides a [`Grid`]'s buffers.
#[derive(Clone, Copy)]
pub(crate) struct Upkeep {
    /// A column of the grid's table.
    pub(crate) seats: Buffer<Seat>,
    /// Rows that are not 0 here are left out.
    pub(super) hidden: Buffer<u8>,
    /// 0 if the next frame must build the grid anew.
    is_fresh: Buffer<u32>,
    /// 1 if this frame does.
    pub(super) builds: Buffer<u32>,
    pub(crate) skin: f32,
}

/// Moves items, in a job that [declares so](Upkeep::moved_by).
pub(crate) struct Follower<'a> {
    axes: [Scatter<'a, f32>; 2],
    is_fresh: Scatter<'a, u32>,
    skin: f32,
}

impl Follower<'_> {
    #[inline]
    pub(crate) fn follow(&self, seat: &mut Seat, from: Vec2, to: Vec2) {
        let Some(index) = seat.index() else { return };
        self.axes[0].set(index, to.x);
        self.axes[1].set(index, to.y);
        seat.add_drift(to - from);
        if seat.drift > self.skin {
            self.discard();
        }
    }

    /// Has the grid built anew. Every chunk writes the same value.
    #[inline]
    pub(crate) fn discard(&self) {
        if self.is_fresh.get(0) != 0 {
            self.is_fresh.set(0, 0);
        }
    }
}

impl Upkeep {
    pub(crate) fn declare(
        layout: &mut Layout,
        name: &str,
        table: Table,
        cell_size: f32,
        hidden: Buffer<u8>,
    ) -> Self {
        Self {
            seats: layout.column(table, format!("{name}.seats")),
            hidden,
            is_fresh: layout.state(format!("{name}.is_fresh"), 1),
            builds: layout.scratch(format!("{name}.builds"), 1),
            skin: SKIN * cell_size,
        }
    }

    /// Has the grid built anew, after its items have changed.
    pub(crate) fn discard(&self, store: &mut Store) {
        store.get_mut(self.is_fresh)[0] = 0;
    }

    pub(crate) fn moved_by<E: Environment>(&self, grid: &Grid, job: JobDef<E>) -> JobDef<E> {
        job.scatters(grid.x).scatters(grid.z).scatters(self.is_fresh)
    }

    pub(crate) fn follower<'a>(&self, grid: &Grid, job: &'a JobContext<'_>) -> Follower<'a> {
        let axes = [job.scatter(grid.x), job.scatter(grid.z)];
        Follower { axes, is_fresh: job.scatter(self.is_fresh), skin: self.skin }
    }

    /// [`Follower::follow`] between frames.
    pub(crate) fn follow(&self, grid: &Grid, store: &mut Store, row: usize, from: Vec2, to: Vec2) {
        let seat = &mut store.get_mut(self.seats)[row];
        let Some(index) = seat.index() else { return };
        seat.add_drift(to - from);
        if seat.drift > self.skin {
            self.discard(store);
        }
        store.get_mut(grid.x)[index] = to.x;
        store.get_mut(grid.z)[index] = to.y;
    }

    /// Comes before the grid's own jobs, and decides whether they run. `swapped` is a count, and then the rows that
    /// have changed places in this frame, if it has room for them.
    pub(crate) fn job<E: Environment>(self, grid: &Grid, swapped: Buffer<u32>) -> JobDef<E> {
        let rows = grid.rows;
        let job = JobDef::default().reads(swapped).reads(self.seats);
        job.writes(rows).writes(self.is_fresh).writes(self.builds).once(move |job, _| {
            let was_fresh = core::mem::replace(&mut job.write(self.is_fresh)[0], 1) != 0;
            let swapped = job.read(swapped);
            let swapped = swapped.get(1..=swapped[0] as usize).filter(|_| was_fresh);
            job.write(self.builds)[0] = swapped.is_none().into();
            let seats = job.read(self.seats);
            let rows = job.write(rows);
            for &row in swapped.unwrap_or(&[]) {
                seats[row as usize].index().into_iter().for_each(|index| rows[index] = row);
            }
        })
    }

    pub(crate) fn validate(&self, grid: &Grid, store: &Store) -> Result<(), Error> {
        if store.get(self.is_fresh)[0] == 0 {
            return Ok(());
        }
        let places = store.get(grid.source.places);
        let hidden = store.get(self.hidden);
        let items = store.get(grid.rows);
        let axes = [(grid.x, grid.source.x), (grid.z, grid.source.z)];
        let axes = axes.map(|(copy, source)| (store.get(copy), store.get(source)));
        for (row, seat) in store.get(self.seats).iter().enumerate() {
            let is_at = |index: usize| {
                items.get(index) == Some(&(row as u32))
                    && axes.iter().all(|(copy, source)| copy[index] == source[places[row] as usize])
            };
            ensure(seat.index().map_or(hidden[row] != 0, is_at), "a kept grid holds each item where it is")?;
        }
        Ok(())
    }
}
