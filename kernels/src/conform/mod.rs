//! The conformance suite: proof that a table computes the same bits as the scalar references.

mod compare;

use fastrand::Rng;

pub use compare::Difference;

use crate::{Backend, KernelTable};

/// Checks one kernel on every built-in back end of this CPU. For tests.
///
/// # Panics
/// On the first difference, or if no kernel has this name.
pub fn assert_conforms(name: &str) {
    let kernel = KernelTable::signatures().find(|kernel| kernel.name == name).expect("no such kernel");
    let reference = KernelTable::reference();
    let tables: alloc::vec::Vec<_> = Backend::available().flat_map(KernelTable::new).collect();
    for len in (0..=35).chain([64, 129, 300]) {
        for seed in 0..4 {
            let case = (kernel.case)(&mut Rng::with_seed(seed << 32 | len as u64), len);
            let expected =
                compare::run(&reference, kernel, &case).expect("the case does not fit the signature");
            for table in &tables {
                let actual = compare::run(table, kernel, &case).expect("the case does not fit the signature");
                if let Some(difference) = compare::difference(kernel, &expected, &actual) {
                    panic!("{name} on {}, {len} items, seed {seed}: {difference}", table.name());
                }
            }
        }
    }
}
