//! An NPC runtime: budgeted sight, a faction blackboard, LOD movement and hard crowd collision.
//!
//! Start at [`World`]. Units are metres and seconds, Y is up, and a position is the feet.
#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod agents;
mod check;
mod debug;
mod def;
mod environment;
mod error;
mod frame;
mod grid;
mod rollback;
mod stages;
mod world;

pub use agents::{AgentColumns, AgentDef, AgentId, Faction};
pub use check::MAX_COORDINATE;
pub use debug::{DebugKind, DebugLine};
pub use def::{Capacity, MAX_AGENTS, WorldDef};
pub use environment::{Frame, FrameEnvironment, JobDef};
pub use error::{Error, RefusedRows};
pub use rollback::{Divergence, Recorder, Recording, Snapshot};
pub use world::{MAX_DT, Overflow, World};

mod level;
mod obstacles;
mod scene;
pub use level::{
    Aabb, Blocker, GeometryError, Level, LevelRays, LevelTriangle, Mesh, Piece, PieceId, PieceInfo, Ray,
    RayHit, RayPhysics, Surface, TriangleId,
};
pub use obstacles::{ObstacleDef, ObstacleId, Shape, ShapeId};
pub use parry3d;
pub use scene::{HostPhysics, Scene, SceneAccess};

pub mod controller;

mod lod;
mod movement;
pub use lod::{AgentLod, LodColumns, LodDef, LodTier, MAX_TIERS, MAX_VIEWERS, RankedAgent, TimeQuota};
pub use movement::{
    BodyDef, BodyState, CollisionMode, MovementDef, MovementEvent, MovementEventKind, MovementStats,
};

mod sight;
pub use sight::{
    Decision, Explanation, LostReason, Memory, MemorySource, PerceptionDef, QueryId, SightBudget, SightDef,
    SightEvent, SightEventKind, SightPriority, SightStats, SightTotals, Sighting, TargetDef, TargetPoints,
    Visibility,
};

mod blackboard;
pub use blackboard::{
    BlackboardDef, BlackboardStats, Cover, CoverDef, CoverEvent, CoverEventKind, CoverId, CoverRules,
    CoverStatus, Stance, Threat, Validity,
};

pub mod fields;

pub use glam::{self, Quat, Vec3};
pub use throng_kernels::{self as kernels, Backend, KernelTable};
#[cfg(feature = "std")]
pub use throng_runtime::Threaded;
pub use throng_runtime::{self as runtime, Buffer, Executor, JobContext, JobInfo, Profiler, Serial};
