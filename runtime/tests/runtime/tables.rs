//! Tables and handles, against a map.

use std::alloc::{GlobalAlloc, System};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use throng_runtime::{Buffer, Handle, KeyedTable, LANE_PADDING, Layout, Store, StoreError};

struct Things {
    keys: KeyedTable,
    value: Buffer<u32>,
    triple: Buffer<u16>,
}

fn things(capacity: u32) -> (Layout, Things) {
    let mut layout = Layout::new();
    let keys = KeyedTable::declare(&mut layout, "things", capacity);
    let value = layout.column(keys.table, "value");
    let triple = layout.wide_column(keys.table, "triple", 3);
    (layout, Things { keys, value, triple })
}

#[test]
fn random_edits_agree_with_a_map() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (layout, Things { keys, value, triple }) = things(40);
    let mut store = Store::new(layout, None).unwrap();
    let mut living = BTreeMap::new();
    let mut dead = vec![Handle::default()];
    for step in 0..5000 {
        let rows = store.rows(keys.table);
        if step == 2500 {
            store.grow(things(90).0).unwrap();
        }
        match rng.u8(..5) {
            0 | 1 => match keys.insert(&mut store) {
                Ok((handle, row)) => {
                    assert_eq!((store.get(value)[row], &store.get(triple)[3 * row..]), (0, &[0; 3][..]));
                    store.get_mut(value)[row] = step;
                    store.get_mut(triple)[3 * row..].fill(step as u16);
                    assert!(living.insert(handle, step).is_none() && !dead.contains(&handle));
                }
                Err(error) => {
                    assert_eq!(error, StoreError::Full { table: "things".into(), capacity: rows as u32 })
                }
            },
            2 if rows > 0 => {
                let handle = store.get(keys.handles)[rng.usize(..rows)];
                assert!(
                    keys.remove(&mut store, handle).is_some() && keys.remove(&mut store, handle).is_none()
                );
                living.remove(&handle);
                dead.push(handle);
            }
            _ if rows > 0 => keys.swap_rows(&mut store, rng.usize(..rows), rng.usize(..rows)),
            _ => {}
        }
        assert_eq!(store.rows(keys.table), living.len());
        for (&handle, &expected) in &living {
            let row = keys.row(&store, handle).unwrap();
            assert_eq!((store.get(value)[row], store.get(triple)[3 * row + 2]), (expected, expected as u16));
        }
        assert_eq!(keys.row(&store, dead[rng.usize(..dead.len())]), None);
    }
    assert!(living.len() > 40 && dead.len() > 500);
}

#[test]
fn a_cursor_over_slots_visits_each_row_once_while_rows_move() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (layout, Things { keys, value, .. }) = things(100);
    let mut store = Store::new(layout, None).unwrap();
    (0..100).for_each(|_| _ = keys.insert(&mut store).unwrap());
    for cursor in 0..keys.slots_used(&store) {
        let row = store.get(keys.slots)[cursor].row().unwrap();
        store.get_mut(value)[row] += 1;
        keys.swap_rows(&mut store, rng.usize(..100), rng.usize(..100));
    }
    assert_eq!(store.get(value), [1; 100]);
}

#[test]
fn columns_are_aligned_and_padded_with_zeros() {
    for capacity in [0, 1, 17, 20_000] {
        let (layout, Things { keys, value, .. }) = things(capacity);
        let mut store = Store::new(layout, None).unwrap();
        let handles: Vec<_> = (0..capacity).map(|_| keys.insert(&mut store).unwrap().0).collect();
        store.get_mut(value).fill(7);
        handles.iter().take(3).for_each(|&handle| _ = keys.remove(&mut store, handle));
        let rows = store.rows(keys.table);
        let padded = store.get_padded(value);
        assert_eq!((padded.as_ptr() as usize % 64, padded.len() % LANE_PADDING), (0, 0));
        assert!(padded.len() >= rows + LANE_PADDING && padded[rows..].iter().all(|&pad| pad == 0));
    }
}

struct Metered {
    live: AtomicUsize,
    limit: usize,
}

#[allow(unsafe_code)]
// SAFETY: it forwards to the system allocator, or returns null.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: std::alloc::Layout) -> *mut u8 {
        if self.live.load(Relaxed) + layout.size() > self.limit {
            return std::ptr::null_mut();
        }
        self.live.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: std::alloc::Layout) {
        self.live.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn the_allocator_gives_what_the_layout_said_and_a_refusal_loses_nothing() {
    let (layout, Things { keys, value, .. }) = things(50_000);
    let bytes = layout.allocated_bytes();
    let allocator = Arc::new(Metered { live: AtomicUsize::new(0), limit: 2 * bytes });
    let mut store = Store::new(layout, Some(allocator.clone())).unwrap();
    assert_eq!(allocator.live.load(Relaxed), bytes);
    keys.insert(&mut store).unwrap();
    store.get_mut(value)[0] = 5;

    assert!(matches!(store.grow(things(100_000).0), Err(StoreError::OutOfMemory { .. })));
    assert_eq!(store.grow(things(10).0), Err(StoreError::DoesNotFit("things".into())));
    assert_eq!((store.get(value), allocator.live.load(Relaxed)), (&[5][..], bytes));
    drop(store);
    assert_eq!(allocator.live.load(Relaxed), 0);
}

#[test]
fn names_are_unique() {
    let mut layout = things(1).0;
    layout.scratch::<u8>("value", 1);
    assert_eq!(Store::new(layout, None).err(), Some(StoreError::DuplicateName("value".into())));
}
