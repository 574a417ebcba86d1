//! Kernels for cover: the threats in range of a point, and those of them that its walls may not hide it from.

mod shadow;
mod shell;

pub use shadow::{Shadow, ShadowParams};
pub use shell::Shell;

use crate::table::kernels;

kernels! {
    /// The kernels of cover checks.
    pub struct CoverKernels;

    /// Lists in order the points whose tag is not 0 and whose squared distance, `(dx * dx + dy * dy) + dz * dz`, is
    /// above `inner_squared` and at most `outer_squared`. Returns how many.
    ///
    /// The inputs have one length, without padding. Each output has room for 16 more than that.
    fn points_in_shell(Shell) reads(tags: u32, x: f32, y: f32, z: f32)
        writes(numbers: u32 as Counted, found_x: f32 as Counted, found_y: f32 as Counted, found_z: f32 as Counted) -> u32
    {
        lanes: shell::lanes, reference: shell::reference, case: shell::case
    }

    /// Lists in rising order the index of each point that lies in none of `shadows`, and returns how many.
    ///
    /// `x`, `y` and `z` have one length, without padding. `found` has room for 16 more than that. The arithmetic,
    /// with its order, is that of the reference.
    fn outside_shadows(ShadowParams) reads(shadows: Shadow, x: f32, y: f32, z: f32)
        writes(found: u32 as Counted) -> u32
    {
        lanes: shadow::lanes, reference: shadow::reference, case: shadow::case
    }
}
