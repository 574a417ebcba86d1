//! The 8-wide bounding volume hierarchy that rays and sweeps read.
//!
//! A tree is a slice of [`Node`]s, a slice of [`Leaf`]s and a root. An [`Arena`] keeps many trees in the same two
//! slices under a top level whose children are their roots, so one loop walks both levels.

mod arena;
mod bounds;
mod build;
mod collapse;
mod layout;
mod memory;
mod ranges;
mod split;
mod stored;
mod walk;

pub use arena::{Arena, MAX_PIECES};
pub use bounds::Bounds;
pub use build::Tree;
pub use layout::{Bvh, Child, Leaf, MAX_DEPTH, MAX_PIECE_TRIANGLES, Node, STACK_LEN};
pub use memory::OutOfMemory;
pub use walk::{BoxProbe, Probe, SegmentProbe, Walk};
