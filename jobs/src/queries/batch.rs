//! Many queries in one call. Each gives what it would alone; one that is refused finds nothing.

use super::cast::check_sweep;
use super::{Filter, Hit, Neighbour, Queries, Search};
use crate::base::{Error, check, each_row, standard_floats};
use crate::level::{CapsuleSweep, Ray, RayPhysics, SweepHit, SweepPhysics};

/// Rays or sweeps that go through the level's kernels together.
const BATCH: usize = 64;

impl Queries<'_> {
    /// [`within`](Self::within) for many. Search `i` has the `each` elements of `room` from `i * each`, and
    /// `totals[i]` is how many it found, which may be more. Bad searches are refused alone, in [`Error::Rows`].
    pub fn within_each(
        &self,
        searches: &[Search],
        each: usize,
        room: &mut [Neighbour],
        totals: &mut [usize],
    ) -> Result<(), Error> {
        check::same_length("totals", totals.len(), searches.len())?;
        search_each(searches, each, room, totals, |search, room| Ok(self.within(search, room)?.total()))
    }

    /// [`nearest`](Self::nearest) for many, laid out as by [`within_each`](Self::within_each). No count is over `each`.
    pub fn nearest_each(
        &self,
        searches: &[Search],
        each: usize,
        room: &mut [Neighbour],
        counts: &mut [usize],
    ) -> Result<(), Error> {
        check::same_length("counts", counts.len(), searches.len())?;
        search_each(searches, each, room, counts, |search, room| Ok(self.nearest(search, room)?.len()))
    }

    /// [`cast_ray`](Self::cast_ray) for many, with a filter for each. Bad rays are refused alone, in [`Error::Rows`].
    pub fn cast_rays(&self, rays: &[Ray], filters: &[Filter], hits: &mut [Option<Hit>]) -> Result<(), Error> {
        cast_each(
            rays,
            filters,
            hits,
            Ray::check,
            None,
            |rays, walls| self.scene.closest_hits(rays, walls),
            |ray, filter, wall| self.ray_hit(ray, filter, wall),
        )
    }

    /// [`sweep`](Self::sweep) for many, with a filter for each. Bad sweeps are refused alone, in [`Error::Rows`].
    pub fn sweeps(
        &self,
        sweeps: &[CapsuleSweep],
        filters: &[Filter],
        hits: &mut [Option<Hit>],
    ) -> Result<(), Error> {
        cast_each(
            sweeps,
            filters,
            hits,
            check_sweep,
            SweepHit::MISS,
            |sweeps, walls| self.scene.sweep_capsules(sweeps, walls),
            |sweep, filter, wall| self.sweep_hit(sweep, filter, wall),
        )
    }
}

fn search_each(
    searches: &[Search],
    each: usize,
    room: &mut [Neighbour],
    counts: &mut [usize],
    run: impl Fn(&Search, &mut [Neighbour]) -> Result<usize, Error>,
) -> Result<(), Error> {
    check::same_length("room", room.len(), searches.len().saturating_mul(each))?;
    each_row(searches.len(), |row| {
        counts[row] = 0;
        counts[row] = run(&searches[row], &mut room[row * each..][..each])?;
        Ok(())
    })
}

/// Traces runs of good casts through the geometry, which so never sees a bad one, and then each through the bodies.
fn cast_each<Cast, Wall: Copy>(
    casts: &[Cast],
    filters: &[Filter],
    hits: &mut [Option<Hit>],
    check: impl Fn(&Cast) -> Result<(), Error>,
    miss: Wall,
    trace: impl Fn(&[Cast], &mut [Wall]),
    finish: impl Fn(&Cast, Filter, Wall) -> Option<Hit>,
) -> Result<(), Error> {
    standard_floats(|| {
        check::same_length("filters", filters.len(), casts.len())?;
        check::same_length("hits", hits.len(), casts.len())?;
        let mut walls = [miss; BATCH];
        let mut traced = 0..0;
        each_row(casts.len(), |row| {
            hits[row] = None;
            if !traced.contains(&row) {
                check(&casts[row])?;
                let len = casts[row..].iter().take(BATCH).take_while(|cast| check(cast).is_ok()).count();
                traced = row..row + len;
                walls.fill(miss);
                trace(&casts[traced.clone()], &mut walls[..len]);
            }
            filters[row].check()?;
            hits[row] = finish(&casts[row], filters[row], walls[row - traced.start]);
            Ok(())
        })
    })
}
