//! Neither queries nor their jobs allocate.

use throng::{Contact, Filter, Neighbour, Serial};

use crate::allocators::ALLOCATIONS;
use crate::casts::{any_ray, any_sweep};
use crate::crowd::{Crowd, DT};

#[test]
fn a_steady_frame_of_queries_allocates_nothing() {
    let mut crowd = Crowd::new(6);
    crowd.world.step(DT, &Serial).unwrap();
    let before = ALLOCATIONS.get();
    assert!(before > 0, "the allocator is not counting");
    for _ in 0..30 {
        let searches = [crowd.search(), crowd.search()];
        let (ray, filter) = any_ray(&mut crowd);
        let (sweep, _) = any_sweep(&mut crowd);
        crowd.world.step(DT, &Serial).unwrap();
        let queries = crowd.world.queries().unwrap();
        let room = &mut [Neighbour::default(); 200];
        queries.within_each(&searches, 100, room, &mut [0; 2]).unwrap();
        queries.nearest_each(&searches, 100, room, &mut [0; 2]).unwrap();
        queries.cast_rays(&[ray], &[filter], &mut [None]).unwrap();
        queries.sweeps(&[sweep], &[filter], &mut [None]).unwrap();
        queries.contacts(Filter::ALL, filter, &mut [Contact::default(); 500]).unwrap();
    }
    assert_eq!(ALLOCATIONS.get(), before);
}
