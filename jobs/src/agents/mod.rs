//! Agents: what all of them have, and the links to their optional parts.

mod def;
mod id;
mod order;
mod pose;
mod spawn;
mod tables;

pub use def::AgentDef;
pub use id::{AgentId, Faction};
pub(crate) use order::{OrderStage, RowOrder, reorder_job};
pub use tables::AgentColumns;
#[allow(unused_imports)]
pub(crate) use tables::{Agents, NO_ROW, Part};
