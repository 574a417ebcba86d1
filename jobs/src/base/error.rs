//! Every way in which a call can be refused.

use alloc::vec::Vec;
use core::fmt;

use throng_runtime::wire::FormatError;
use throng_runtime::{GraphError, JobFailure, StoreError};

use super::check;
use super::field_error::FieldError;
use super::floats::standard_floats;
use super::geometry_error::GeometryError;
use super::ids::{AgentId, CoverId, NavMeshId, ObstacleId, ShapeId};

/// Why a call was refused. Except for [`JobPanicked`](Self::JobPanicked), the call changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    /// The agent has been despawned, or never was in this world.
    #[error("{0} does not exist")]
    StaleAgent(AgentId),
    /// The agent lacks the body, sight or target that the call needs.
    #[error("{agent} has no {part}")]
    MissingPart { agent: AgentId, part: &'static str },
    /// A number is NaN or out of range.
    #[error("{}`{field}` is {value}, but must be {expected}", Whose(*agent))]
    InvalidValue { agent: Option<AgentId>, field: &'static str, value: f32, expected: &'static str },
    /// Two slices that go together differ in length.
    #[error("`{field}` has {found} elements, but {expected} are needed")]
    LengthMismatch { field: &'static str, found: usize, expected: usize },
    /// There is no room for one more.
    #[error("the world is full: raise `{setting}` from {capacity}")]
    Full { setting: &'static str, capacity: u32 },
    /// A bulk write took its good rows and refused these.
    #[error(transparent)]
    Rows(RefusedRows),
    /// The buffer is not one that the host added to this world.
    #[error("the buffer was not added to this world by the host")]
    ForeignBuffer,
    /// No job has this name.
    #[error("no job is named `{0}`")]
    UnknownJob(alloc::string::String),
    /// The edited graph has a cycle or a conflict.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// Memory ran out, or a snapshot does not fit.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Saved bytes are damaged, or of another format.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// A job panicked part-way through the frame. The world is now [`Poisoned`](Self::Poisoned).
    #[error(transparent)]
    JobPanicked(#[from] JobFailure),
    /// An earlier frame was cut short.
    #[error("a job panicked in an earlier frame; restore a snapshot before stepping again")]
    Poisoned,
    /// A mesh or a change to the level was refused.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    /// The obstacle has been removed, or never was in this world.
    #[error("{0} does not exist")]
    StaleObstacle(ObstacleId),
    /// The shape has been removed, or never was in this world.
    #[error("shape {} is not in this world", .0.0)]
    UnknownShape(ShapeId),

    /// The cover point has been removed, or never was in this world.
    #[error("{0} does not exist")]
    StaleCover(CoverId),
    /// Another agent holds the cover point.
    #[error("{cover} is claimed by {claimant}")]
    CoverTaken { cover: CoverId, claimant: AgentId },

    /// The field is not for this level.
    #[error(transparent)]
    Field(#[from] FieldError),
    /// An obstacle still has the shape.
    #[error("shape {} is in use by {obstacle}", shape.0)]
    ShapeInUse { shape: ShapeId, obstacle: ObstacleId },
    /// Only a job that the host added or replaced can be removed.
    #[error("job `{0}` is built in: it can be replaced, but not removed")]
    BuiltInJob(alloc::string::String),
    /// [`World::validate`](crate::World::validate) found that this does not hold.
    #[error("the world's state is inconsistent: it should hold that {0}")]
    BrokenInvariant(&'static str),
    /// A snapshot or recording does not belong with this world.
    #[error("the snapshot or recording was made with a different {what}")]
    OtherWorld { what: &'static str },

    /// The call needs walkable ground.
    #[error("the world has no navigation mesh: give it one with `add_nav_mesh`")]
    NoNavMesh,
    /// The mesh has been removed, or never was in this world.
    #[error("navigation mesh {} is not in this world", .0.0)]
    UnknownNavMesh(NavMeshId),
    /// An agent was told to follow itself.
    #[error("{0} cannot follow itself")]
    FollowsItself(AgentId),
    /// The world keeps no index of its agents.
    #[error("queries are not enabled: call `enable_queries` first")]
    QueriesDisabled,
}

impl Error {
    /// Whether the cause is that an allocator had no room, for whatever it was.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(
            self,
            Self::Store(StoreError::OutOfMemory { .. })
                | Self::Geometry(GeometryError::OutOfMemory(_))
                | Self::Field(FieldError::OutOfMemory(_))
        )
    }

    /// Names the agent whose value was refused.
    pub(crate) fn for_agent(mut self, id: AgentId) -> Self {
        if let Self::InvalidValue { agent, .. } = &mut self {
            *agent = Some(id);
        }
        self
    }
}

struct Whose(Option<AgentId>);

impl fmt::Display for Whose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |agent| write!(f, "{agent}: "))
    }
}

/// The rows that a bulk write refused. The others were written.
#[derive(Clone, Debug, PartialEq)]
pub struct RefusedRows {
    rows: Vec<(usize, Error)>,
    count: usize,
}

impl RefusedRows {
    /// Each refused row's place in the input, and why. There is at least one. If memory runs out, the list ends early.
    pub fn rows(&self) -> &[(usize, Error)] {
        &self.rows
    }
}

impl fmt::Display for RefusedRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (index, first) = &self.rows[0];
        write!(f, "{} of the rows refused, the first at index {index}: {first}", self.count)
    }
}

impl core::error::Error for RefusedRows {}

/// Calls `write` for each pair, in the standard floating-point mode, and carries on past those that it refuses.
pub(crate) fn write_each<T: Copy>(
    ids: &[AgentId],
    (field, values): (&'static str, &[T]),
    mut write: impl FnMut(AgentId, T) -> Result<(), Error>,
) -> Result<(), Error> {
    check::same_length(field, values.len(), ids.len())?;
    standard_floats(|| each_row(ids.len(), |index| write(ids[index], values[index])))
}

/// Calls `work` for each index below `len`, and carries on past those that it refuses.
pub(crate) fn each_row(len: usize, mut work: impl FnMut(usize) -> Result<(), Error>) -> Result<(), Error> {
    let mut rows = Vec::new();
    let mut count = 0;
    for row in (0..len).filter_map(|index| Some((index, work(index).err()?))) {
        if count == 0 || (rows.len() == count && rows.try_reserve(1).is_ok()) {
            rows.push(row);
        }
        count += 1;
    }
    if count == 0 { Ok(()) } else { Err(Error::Rows(RefusedRows { rows, count })) }
}
