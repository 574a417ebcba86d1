//! Saved and captured vectors.

use throng_kernels::KernelTable;
use throng_kernels::conform::{self, Capture, Origin, Vectors, VectorsError};
use throng_kernels::probes::ProbeParams;

use crate::faults::{mismatch, with_fault};

/// One call of `probe_moves`, with the arguments that `call_probe` gives it.
const VERSION_1: &[u8] = include_bytes!("../data/probe-v1.vectors");

fn call_probe(table: &KernelTable, len: usize) -> u32 {
    let values: Vec<i32> = (0..len as i32).collect();
    let [mut a, mut b, mut c, mut d, mut e] = [(); 5].map(|()| vec![0; len]);
    table.probes.probe_moves(
        &ProbeParams { shift: 0 },
        &values,
        &values,
        &vec![-1; len],
        &mut a,
        &mut b,
        &mut c,
        &mut d,
        &mut e,
    )
}

#[test]
fn exported_vectors_cover_every_kernel_and_catch_a_fault() {
    let bytes = conform::export_vectors();
    assert_eq!(
        conform::check_vectors(&KernelTable::best(), &bytes).unwrap().kernels,
        KernelTable::signatures().count()
    );
    let faulty = with_fault("any_hit", |_, outputs, _| outputs[0].fill(0));
    assert_eq!(mismatch(conform::check_vectors(&faulty, &bytes)).kernel, "any_hit");
}

#[test]
fn version_1_is_still_written_and_read() {
    let capture = Capture::default();
    call_probe(&capture.table(&KernelTable::best()), 16);
    assert_eq!(capture.vectors().to_bytes(), VERSION_1);
    assert_eq!(conform::check_vectors(&KernelTable::best(), VERSION_1).unwrap().cases, 1);
}

/// The file has one call each of `cull`, `notice` and `probe_moves`.
#[test]
fn calls_to_retired_kernels_are_kept_and_the_rest_replayed() {
    let bytes = include_bytes!("../data/retired-v1.vectors");
    let vectors = Vectors::from_bytes(bytes).unwrap();
    assert_eq!((vectors.len(), vectors.retired(), vectors.to_bytes().len()), (3, 2, bytes.len()));
    assert_eq!(conform::check_vectors(&KernelTable::best(), bytes).unwrap().cases, 1);
}

#[test]
fn every_truncation_and_changed_byte_is_refused() {
    for at in 0..VERSION_1.len() {
        assert!(Vectors::from_bytes(&VERSION_1[..at]).is_err(), "cut at {at}");
        let mut changed = VERSION_1.to_vec();
        changed[at] ^= 2;
        let expected = match at {
            ..8 => VectorsError::NotVectors,
            8..12 => VectorsError::Version(1 ^ 2 << (8 * (at - 8))),
            _ => VectorsError::Damaged,
        };
        assert_eq!(Vectors::from_bytes(&changed).unwrap_err(), expected);
    }
}

#[test]
fn a_capture_samples_calls_and_blames_the_smallest() {
    let capture = Capture::default();
    let table = capture.table(&KernelTable::best());
    for vectors in (1..=10).rev() {
        assert_eq!(call_probe(&table, 16 * vectors), 8 * vectors as u32);
    }
    let vectors = capture.vectors();
    assert_eq!((vectors.len(), vectors.of_kernel("any_hit").len()), (4, 0));
    let faulty = with_fault("probe_moves", |_, _, count| *count += 1);
    assert_eq!(mismatch(vectors.check(&faulty)).origin, Origin::Recorded { index: 3 });
}

#[test]
fn a_speed_up_is_the_reference_time_over_the_table_time() {
    let vectors = Vectors::from_bytes(VERSION_1).unwrap();
    // Three timings of the reference take 6 ticks each, then three of the table take 2.
    let mut ticks = [0, 6, 0, 6, 0, 6, 0, 2, 0, 2, 0, 2].into_iter();
    assert_eq!(vectors.speed_up(&KernelTable::best(), || ticks.next().unwrap()), Some(3.0));
    assert_eq!(vectors.speed_up(&KernelTable::best(), || 0), None);
}
