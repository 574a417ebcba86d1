//! Agents: what all of them have, the links to their optional parts, and the order of their rows.

mod hooks;
mod order;
mod part;
pub(crate) mod save;
mod state;
mod validate;

pub(crate) use order::RowOrder;
pub(crate) use part::NO_ROW;
pub use state::AgentColumns;
pub(crate) use state::Agents;
