//! What every layer shares: ids, errors, limits, capacities, debug lines and the hooks of a stage.

mod bits;
mod capacity;
pub(crate) mod check;
mod clock;
mod columns;
mod debug;
mod error;
mod field_error;
mod geometry_error;
mod ids;
mod loading;
mod record;
mod scratch;
mod settings;
mod stage;

pub(crate) use bits::{factions_in, set_bits};
pub(crate) use capacity::MAX_WAYPOINTS;
pub(crate) use capacity::MAX_WORKERS;
pub use capacity::{Capacity, MAX_AGENTS, Overflow};
pub use check::{MAX_COORDINATE, MAX_DT};
pub(crate) use clock::{SavedClock, WorldClock};
pub(crate) use columns::{Column, Columns, DAMAGED};
pub use debug::{DebugKind, DebugLine};
pub use error::{Error, RefusedRows};
pub(crate) use error::{each_row, write_each};
pub use field_error::FieldError;
pub use geometry_error::GeometryError;
pub use ids::{AgentId, CoverId, Faction, NavMeshId, ObstacleId, PartitionId, PieceId, ShapeId};
pub(crate) use loading::Loading;
pub use loading::{Dropped, LoadReport};
pub(crate) use record::{Record, Stored, TableRecord, Visitor, record};
pub(crate) use scratch::Scratch;
pub(crate) use settings::{check_setting, settings};
pub(crate) use stage::{Stage, ensure};
