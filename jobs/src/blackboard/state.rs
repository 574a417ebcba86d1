//! The blackboard's columns, in two groups.

use super::cover::CoverBuffers;
use super::threats::Threats;

#[derive(Clone, Copy)]
pub(super) struct BlackboardState {
    pub threats: Threats,
    pub cover: CoverBuffers,
}
