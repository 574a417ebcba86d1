//! The lane back ends, the kernel table and the conformance suite.

#[test]
fn every_lane_operation_conforms() {
    for kernel in ["probe_floats", "probe_integers", "probe_moves"] {
        throng_kernels::conform::assert_conforms(kernel);
    }
}

#[test]
fn ray_kernels_conform() {
    throng_kernels::conform::assert_conforms("any_hit");
    throng_kernels::conform::assert_conforms("closest_hit");
}
