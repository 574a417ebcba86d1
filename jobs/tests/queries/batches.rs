//! A batch gives what its queries give alone.

use throng::{Error, Faction, Filter, Neighbour, Vec3};

use crate::casts::{any_ray, any_sweep};
use crate::crowd::Crowd;

/// More than the level's kernels take at once.
const LEN: usize = 200;

fn refused(outcome: Result<(), Error>) -> Vec<usize> {
    let Err(Error::Rows(refused)) = outcome else { panic!("{outcome:?}") };
    refused.rows().iter().map(|row| row.0).collect()
}

#[test]
fn of_searches() {
    const EACH: usize = 3;
    let mut crowd = Crowd::new(1);
    let mut searches = [(); LEN].map(|()| crowd.search());
    searches[7].radius = -1.0;
    let queries = crowd.world.queries().unwrap();
    let mut rooms = [[Neighbour::default(); LEN * EACH]; 2];
    let mut totals = [9; LEN];
    let mut counts = [9; LEN];
    assert_eq!(refused(queries.within_each(&searches, EACH, &mut rooms[0], &mut totals)), [7]);
    assert_eq!(refused(queries.nearest_each(&searches, EACH, &mut rooms[1], &mut counts)), [7]);
    for (row, search) in searches.iter().enumerate() {
        let mut room = [Neighbour::default(); EACH];
        let alone = queries.within(search, &mut room).ok();
        assert_eq!(totals[row], alone.map_or(0, |found| found.total()));
        for room in &rooms {
            assert_eq!(&room[row * EACH..][..counts[row]], alone.as_deref().unwrap_or(&[]));
        }
    }
}

#[test]
fn of_rays() {
    let mut crowd = Crowd::new(2);
    let (mut rays, mut filters): (Vec<_>, Vec<_>) = (0..LEN).map(|_| any_ray(&mut crowd)).unzip();
    rays[0].to = Vec3::NAN;
    rays[90].from = Vec3::INFINITY;
    filters[100] = Filter::only(Faction(64));
    let queries = crowd.world.queries().unwrap();
    let mut hits = [None; LEN];
    assert_eq!(refused(queries.cast_rays(&rays, &filters, &mut hits)), [0, 90, 100]);
    for row in 0..LEN {
        assert_eq!(hits[row], queries.cast_ray(&rays[row], filters[row]).unwrap_or(None));
    }
}

#[test]
fn of_sweeps() {
    let mut crowd = Crowd::new(3);
    let (mut sweeps, filters): (Vec<_>, Vec<_>) = (0..LEN).map(|_| any_sweep(&mut crowd)).unzip();
    sweeps[70].radius = 0.0;
    let queries = crowd.world.queries().unwrap();
    let mut hits = [None; LEN];
    assert_eq!(refused(queries.sweeps(&sweeps, &filters, &mut hits)), [70]);
    for row in 0..LEN {
        assert_eq!(hits[row], queries.sweep(&sweeps[row], filters[row]).unwrap_or(None));
    }
}
