//! Snapshots, patches and their envelope.

use throng_runtime::wire::{Format, FormatError, Reader, Writer};
use throng_runtime::{Buffer, KeyedTable, Layout, Patch, Snapshot, Store, StoreError};

const FORMAT: Format = Format { name: "test file", magic: *b"TESTFILE", version: 2 };

struct Fixture {
    store: Store,
    keys: KeyedTable,
    value: Buffer<u64>,
    tally: Buffer<u32>,
}

impl Fixture {
    fn new(capacity: u32) -> Self {
        let mut layout = Layout::new();
        let keys = KeyedTable::declare(&mut layout, "things", capacity);
        layout.scratch::<u32>("scratch", 9);
        let value = layout.column(keys.table, "value");
        let tally = layout.state("tally", capacity as usize);
        Self { store: Store::new(layout, None).unwrap(), keys, value, tally }
    }

    fn churn(&mut self, seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let store = &mut self.store;
        for _ in 0..40 {
            let rows = store.rows(self.keys.table);
            if rows > 0 && (rows >= 30 || rng.u8(..5) < 2) {
                let handle = store.get(self.keys.handles)[rng.usize(..rows)];
                self.keys.remove(store, handle);
            } else {
                let (_, row) = self.keys.insert(store).unwrap();
                store.get_mut(self.value)[row] += rng.u64(..1 << 40);
            }
            store.get_mut(self.tally)[rng.usize(..30)] += 1;
        }
    }

    fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.store.save(&mut snapshot).unwrap();
        snapshot
    }
}

#[test]
fn a_restored_store_has_the_same_future_at_any_capacity() {
    for seed in 0..50 {
        let mut original = Fixture::new(30);
        let mut other = Fixture::new(30 + 9 * seed as u32);
        original.churn(seed);
        other.churn(seed + 100);
        other.churn(seed + 200);
        assert_ne!(original.store.hash(), other.store.hash());
        other.store.restore(&original.snapshot()).unwrap();
        other.store.fill_scratch(0xA5);
        original.churn(7);
        other.churn(7);
        assert_eq!(original.store.hash(), other.store.hash());
        assert_eq!(original.snapshot().first_difference(&other.snapshot()), None);
        other.store.get_mut(other.tally)[29] += 1;
        assert_eq!(original.snapshot().first_difference(&other.snapshot()), Some("tally"));
    }
}

#[test]
fn a_patch_repeats_the_changes() {
    for seed in 0..50 {
        let mut original = Fixture::new(30);
        let mut follower = Fixture::new(30);
        original.churn(seed);
        follower.churn(seed);
        let before = original.snapshot();
        original.churn(seed + 1);
        let mut writer = Writer::new(&FORMAT);
        original.store.changes_since(&before).write(&mut writer);
        let patch = Patch::read(&mut Reader::open(&FORMAT, &writer.finish()).unwrap()).unwrap();
        follower.store.apply(&patch).unwrap();
        assert_eq!(follower.snapshot(), original.snapshot());
    }
}

#[test]
fn a_snapshot_that_does_not_fit_changes_nothing() {
    let mut small = Fixture::new(30);
    let mut large = Fixture::new(60);
    small.churn(1);
    large.churn(2);
    let hash = small.store.hash();
    assert_eq!(small.store.restore(&large.snapshot()), Err(StoreError::DoesNotFit("things.slots".into())));
    assert!(matches!(small.store.restore(&Snapshot::default()), Err(StoreError::Mismatch(_))));
    assert_eq!(small.store.hash(), hash);
}

#[test]
fn every_truncation_and_every_flipped_byte_is_refused() {
    let mut fixture = Fixture::new(30);
    fixture.churn(3);
    let mut writer = Writer::new(&FORMAT);
    fixture.snapshot().write(&mut writer);
    let bytes = writer.finish();
    let read = |bytes: &[u8]| Snapshot::read(&mut Reader::open(&FORMAT, bytes)?);
    assert_eq!(read(&bytes), Ok(fixture.snapshot()));
    for place in 0..bytes.len() {
        assert_eq!(read(&bytes[..place]), Err(FormatError::Damaged("test file")));
        let mut flipped = bytes.clone();
        flipped[place] ^= 0x10;
        assert!(read(&flipped).is_err());
    }
    let refusal = Reader::open(&Format { version: 1, ..FORMAT }, &bytes).err();
    assert_eq!(refusal, Some(FormatError::Version { format: "test file", found: 2, newest: 1 }));
}
