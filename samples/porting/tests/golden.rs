//! The golden hashes on this machine. After a change that is meant to alter results, run `.ci/golden`.

use throng::{Backend, KernelTable};
use throng_porting::{GOLDEN, expect_golden, reference_hashes, scene_hashes};

#[test]
fn every_back_end_gives_the_golden_hashes() {
    let references = reference_hashes();
    for table in Backend::available().flat_map(KernelTable::new) {
        assert_eq!(scene_hashes(&table).unwrap() + &references, GOLDEN, "on {}", table.name());
    }
}

#[test]
fn a_fault_in_the_network_changes_the_neural_hash() {
    let mut table = KernelTable::best();
    table.fields.field_dense.replace(|_, _, _, _, output| output.fill(0.0));
    let sound = scene_hashes(&KernelTable::best()).unwrap();
    let faulty = scene_hashes(&table).unwrap();
    let neural = |lines: &str| lines.lines().find(|line| line.starts_with("neural-field")).map(str::to_owned);
    assert_ne!(neural(&sound), neural(&faulty));
    assert!(expect_golden(&faulty).unwrap_err().contains("neural-field"));
}
