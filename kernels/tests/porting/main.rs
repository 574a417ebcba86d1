//! The lane back ends, the kernel table and the conformance suite.

mod faults;
mod vectors;

use std::collections::HashSet;

use throng_kernels::lanes::Scalar;
use throng_kernels::{Backend, BackendError, KernelTable, conform};

#[test]
fn every_kernel_conforms_on_every_back_end() {
    for table in Backend::available().flat_map(KernelTable::new) {
        let passed = conform::check(&table).unwrap_or_else(|failure| panic!("{failure}"));
        assert_eq!(passed.kernels, KernelTable::signatures().count());
    }
}

#[test]
fn every_kernel_conforms_on_four_plain_lanes() {
    let passed =
        conform::check(&KernelTable::from_lanes::<Scalar<4>>()).unwrap_or_else(|failure| panic!("{failure}"));
    assert_eq!(passed.kernels, KernelTable::signatures().count());
}

#[test]
fn kernel_names_are_unique() {
    let names: HashSet<_> = KernelTable::signatures().map(|kernel| kernel.name).collect();
    assert_eq!(names.len(), KernelTable::signatures().count());
}

#[test]
fn back_ends_are_found_by_name() {
    for backend in Backend::available() {
        assert_eq!(KernelTable::new(backend.name().parse().unwrap()).unwrap().name(), backend.name());
    }
    assert_eq!("neon".parse::<Backend>(), Err(BackendError::Unknown("neon".into())));
}

#[test]
fn untyped_calls_refuse_what_does_not_fit() {
    let table = KernelTable::best();
    let params = [0u8; 4];
    let call = |name, params: &[u8], inputs: &[&[u8]]| {
        table.call_untyped(name, params, inputs, &mut [&mut [], &mut [], &mut [], &mut [], &mut []])
    };
    assert_eq!(call("probe_moves", &params, &[&[], &[], &[]]), Some(0));
    assert_eq!(call("probe_move", &params, &[&[], &[], &[]]), None);
    assert_eq!(call("probe_moves", &params[..3], &[&[], &[], &[]]), None);
    assert_eq!(call("probe_moves", &params, &[&[], &[]]), None);
    assert_eq!(call("probe_moves", &params, &[&[0; 3], &[], &[]]), None);
}
