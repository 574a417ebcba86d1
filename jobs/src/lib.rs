//! An NPC runtime: budgeted sight, a faction blackboard, LOD movement and hard crowd collision.
//!
//! Start at [`World`]. Units are metres and seconds, Y is up, and a position is the feet.
#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// A module imports only from the groups above its own. docs/architecture.md draws the layers.
mod base;

mod agents;
mod grid;

mod level;

mod obstacles;

pub mod controller;
pub mod fields;
mod nav;

mod inputs;

mod lod;

mod movement;
mod sight;

mod routes;

mod blackboard;
mod queries;

mod frame;

mod saves;

mod world;

mod rollback;

pub use agents::AgentColumns;
pub use base::{
    AgentId, Axes, Capacity, Convention, CoverId, DebugKind, DebugLine, Dropped, Error, Faction,
    GeometryError, LoadReport, MAX_AGENTS, MAX_COORDINATE, MAX_DT, NavMeshId, ObstacleId, Overflow, PieceId,
    RefusedRows, ShapeId,
};
pub use blackboard::{
    BlackboardDef, BlackboardStats, Cover, CoverDef, CoverEvent, CoverEventKind, CoverRules, CoverStatus,
    Stance, Threat, Validity,
};
pub use frame::{
    Frame, FrameEnvironment, JobDef, QueryAccess, SceneAccess, SightAccess, SightResults, WorldDef,
};
pub use level::{
    Aabb, Blocker, Level, LevelRays, LevelTriangle, Mesh, Piece, PieceInfo, Ray, RayHit, RayPhysics, Surface,
    TriangleId,
};
pub use lod::{AgentLod, LodColumns, LodDef, LodTier, MAX_TIERS, MAX_VIEWERS, RankedAgent};
pub use movement::{
    Activity, Barrier, BodyDef, BodyState, CollisionMode, MovementDef, MovementEvent, MovementEventKind,
    MovementExplainer, MovementExplanation, MovementStats,
};
pub use nav::{
    LinkKind, MAX_AREAS, MAX_POLYGONS, NavLink, NavMesh, NavMeshDef, NavPolygon, Route, RouteFinder,
};
pub use obstacles::{HostPhysics, ObstacleDef, Scene, Shape};
pub use queries::{Contact, Filter, Found, Hit, Neighbour, Queries, Search};
pub use rollback::{Divergence, Recorder, Recording};
pub use routes::{LinkState, RouteState, RouteStats, RouteStatus, RoutesDef};
pub use saves::Snapshot;
pub use sight::{
    Decision, Explanation, LostReason, Memory, MemorySource, PerceptionDef, QueryId, SightBudget, SightDef,
    SightEvent, SightEventKind, SightPriority, SightStats, SightTotals, Sighting, TargetDef, TargetPoints,
    Visibility,
};
pub use world::{AgentDef, LevelEdit, TimeQuota, World};

pub use glam::{self, Quat, Vec3};
pub use parry3d;
pub use throng_kernels::{Backend, KernelTable};
#[cfg(feature = "std")]
pub use throng_runtime::Threaded;
pub use throng_runtime::{Buffer, Executor, JobContext, JobInfo, Profiler, Serial};

/// For ports. The lanes and the kernels' layouts are in `throng-kernels`.
pub mod kernels {
    pub use throng_kernels::{UntypedKernel, conform};
}

/// What an executor, a profiler or a job of the host's has to name. The rest is in `throng-runtime`.
pub mod runtime {
    #[cfg(feature = "std")]
    pub use throng_runtime::bevy_tasks;
    pub use throng_runtime::wire::FormatError;
    pub use throng_runtime::{
        ARENA_BYTES, Allocation, Allocator, Arena, BufferInfo, Detail, FloatMode, GraphError, Handle,
        InnerZone, JobFailure, JobId, OutOfMemory, Progress, Role, Run, Scatter, StoreError, Table, Zone,
        ZoneGuard, ZoneToken,
    };
}
