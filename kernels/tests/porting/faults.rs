//! The suite catches faults that are planted in a table, and says where they are.

use std::sync::Arc;

use throng_kernels::bvh::{Leaf, Node};
use throng_kernels::conform::{self, Difference, Failure, Mismatch, Origin};
use throng_kernels::rays::{Nearest, RayParams, Segment};
use throng_kernels::{Extent, KernelTable};

/// The best table, with `fault` applied to the inputs, outputs and count after each call of one kernel.
pub fn with_fault(
    name: &'static str,
    fault: impl Fn(&[&[u8]], &mut [&mut [u8]], &mut u32) + Send + Sync + 'static,
) -> KernelTable {
    let sound = KernelTable::best();
    let mut faulty = KernelTable::best();
    let kernel = move |params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]| {
        let mut count = sound.call_untyped(name, params, inputs, outputs).unwrap();
        fault(inputs, outputs, &mut count);
        count
    };
    faulty.replace_untyped(name, Arc::new(kernel)).unwrap();
    faulty
}

pub fn mismatch(result: Result<conform::Passed, Failure>) -> Mismatch {
    match result {
        Err(Failure::Mismatch(mismatch)) => *mismatch,
        other => panic!("expected a mismatch, got {other:?}"),
    }
}

#[test]
fn one_flipped_bit_is_caught_in_every_kernel() {
    for kernel in KernelTable::signatures() {
        let output = kernel.outputs.iter().position(|output| output.extent != Extent::Scratch).unwrap();
        let table = with_fault(kernel.name, move |_, outputs, _| {
            outputs[output].iter_mut().take(1).for_each(|byte| *byte ^= 1);
        });
        let found = mismatch(conform::check_kernel(&table, kernel.name));
        let name = kernel.outputs[output].name;
        assert!(
            matches!(found.difference, Difference::Output { output, lane: 0, .. } if output == name),
            "{found}"
        );
    }
}

#[test]
fn a_fault_in_one_lane_is_named_with_the_shortest_input() {
    fn faulty(
        params: &RayParams,
        nodes: &[Node],
        leaves: &[Leaf],
        segments: &[Segment],
        nearest: &mut [Nearest],
    ) {
        KernelTable::best().rays.closest_hit(params, nodes, leaves, segments, nearest);
        if let Some(hit) = nearest.get_mut(17).filter(|hit| hit.leaf != 0) {
            hit.fraction = hit.fraction.next_up();
        }
    }
    let mut table = KernelTable::best();
    table.rays.closest_hit.replace(faulty);
    let found = mismatch(conform::check(&table));
    assert!(matches!(found.origin, Origin::Generated { len: 18, .. }), "{found}");
    let text = found.to_string();
    assert!(
        text.contains("`closest_hit`")
            && text.contains("`nearest` lane 17")
            && text.contains("[Segment; 18]"),
        "{text}"
    );
    assert_eq!(mismatch(found.to_vectors().check(&table)).difference, found.difference);
    assert!(found.to_vectors().check(&KernelTable::best()).is_ok());
}

/// The faults that real ports have: NEON's minimum, and denormals flushed to zero.
#[test]
fn signed_zeros_and_denormals_are_exercised() {
    let neon_minimum = with_fault("probe_floats", |inputs, outputs, _| {
        let [a, b]: [&[f32]; 2] = [inputs[0], inputs[1]].map(bytemuck::cast_slice);
        for (i, min) in bytemuck::cast_slice_mut::<_, f32>(outputs[6]).iter_mut().enumerate() {
            if a[i] == 0.0 && b[i] == 0.0 {
                *min = f32::from_bits(a[i].to_bits() | b[i].to_bits());
            }
        }
    });
    let flushed = with_fault("probe_floats", |_, outputs, _| {
        let products = bytemuck::cast_slice_mut::<_, f32>(outputs[2]).iter_mut();
        products.filter(|product| product.is_subnormal()).for_each(|product| *product *= 0.0);
    });
    for (table, name) in [(neon_minimum, "min"), (flushed, "mul")] {
        let found = mismatch(conform::check(&table));
        assert!(matches!(found.difference, Difference::Output { output, .. } if output == name), "{found}");
    }
}

#[test]
fn a_wrong_count_is_caught_and_an_unspecified_tail_is_not() {
    let short = with_fault("probe_moves", |_, _, count| *count = count.saturating_sub(1));
    assert!(matches!(mismatch(conform::check(&short)).difference, Difference::Count { .. }));
    let scribbling = with_fault("probe_moves", |_, outputs, count| outputs[4][4 * *count as usize..].fill(7));
    assert!(conform::check_kernel(&scribbling, "probe_moves").is_ok());
}

#[test]
fn an_unknown_kernel_is_an_error() {
    let failure = conform::check_kernel(&KernelTable::best(), "teleport").unwrap_err();
    assert_eq!(failure.to_string(), "no kernel is named `teleport`");
}
