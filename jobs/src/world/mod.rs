//! The world: creation, growth and what it is made of.

mod agent_def;
mod agents;
mod arenas;
mod blackboard;
mod cover;
mod extend;
mod field;
mod level;
mod level_edit;
mod lod;
mod movement;
mod obstacles;
mod poses;
mod profiler;
mod queries;
mod quota;
mod report;
mod routes;
mod saves;
mod sight;
mod sight_results;
mod step;

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use arenas::ArenaUse;
use extend::HostBuffer;
use throng_kernels::KernelTable;
use throng_runtime::{Allocator, BufferInfo, Graph, Store};

use crate::base::{Capacity, Error, standard_floats};
use crate::fields::Field;
use crate::frame::{Extras, FrameEnvironment, Stages, WorldDef};
use crate::level::Level;
use crate::nav::NavMeshes;
use crate::obstacles::Shapes;
use crate::saves::Fingerprints;

pub use agent_def::AgentDef;
pub use level_edit::LevelEdit;
pub use quota::TimeQuota;

/// A crowd of agents and the frame that simulates them.
///
/// Change it between frames, call [`step`](Self::step), then read positions and events. It has no
/// threads or globals of its own, so a process may hold many.
///
/// ```
/// use throng::{AgentDef, Serial, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::with_capacity(100))?;
/// let agent = world.spawn(&AgentDef::at(Vec3::new(1.0, 0.0, 2.0)))?;
/// world.step(1.0 / 60.0, &Serial)?;
/// assert_eq!(world.position(agent)?, Vec3::new(1.0, 0.0, 2.0));
/// # Ok::<(), throng::Error>(())
/// ```
pub struct World {
    pub(crate) store: Store,
    pub(crate) stages: Stages,
    pub(crate) def: WorldDef,
    pub(crate) kernels: KernelTable,
    /// The stamp of the last frame's chunk lists.
    pub(crate) stamp: u64,
    pub(crate) graph: Graph<FrameEnvironment>,
    pub(crate) poisoned: bool,
    /// Whether frames hash each job's output, for a recording.
    pub(crate) digests: bool,
    pub(crate) fingerprints: Fingerprints,
    host_buffers: Vec<HostBuffer>,
    replaced_jobs: BTreeSet<String>,
    /// Whether a job of the host's may write positions, so that no grid can be kept.
    host_moves_agents: bool,
    /// Whether one may write any column that queries index.
    host_edits_agents: bool,
    profiler: Option<profiler::Attached>,
    denormals_flushed: bool,
    arena_use: ArenaUse,
    pub(crate) level: Level,
    pub(crate) shapes: Shapes,
    nav: NavMeshes,
    pub(crate) field: Option<Field>,
}

impl World {
    /// An empty world, on the fastest kernels that this CPU can run.
    pub fn new(def: &WorldDef) -> Result<Self, Error> {
        Self::create(def, None)
    }

    /// As [`new`](Self::new), with its buffers, level, navigation meshes, shapes and field held in `allocator`.
    /// A call that it refuses fails, and changes nothing.
    pub fn with_allocator(def: &WorldDef, allocator: Allocator) -> Result<Self, Error> {
        Self::create(def, Some(allocator))
    }

    fn create(def: &WorldDef, allocator: Option<Allocator>) -> Result<Self, Error> {
        standard_floats(|| {
            let (layout, stages) = def.layout()?;
            let fingerprints = Fingerprints::new(def, &layout);
            let store = Store::new(layout, allocator)?;
            let graph = Graph::compile(stages.jobs(), &store)?;
            let level = Level::empty_in(&store.heap());
            let mut world = Self {
                store,
                stages,
                def: def.clone(),
                kernels: KernelTable::best(),
                stamp: 1,
                graph,
                poisoned: false,
                digests: false,
                fingerprints,
                host_buffers: Vec::new(),
                replaced_jobs: BTreeSet::new(),
                host_moves_agents: false,
                host_edits_agents: false,
                profiler: None,
                denormals_flushed: false,
                arena_use: ArenaUse::default(),
                level,
                shapes: Shapes::default(),
                nav: NavMeshes::default(),
                field: None,
            };
            world.stages.each().for_each(|stage| stage.created(&mut world.store));
            Ok(world)
        })
    }

    /// The world's settings and present capacity.
    pub fn def(&self) -> &WorldDef {
        &self.def
    }

    /// Makes room for more. Ids, state and the last frame's events are kept. Nothing can shrink.
    /// Since steps raise `workers`, a lower count than the present one is no error, and keeps that.
    pub fn grow(&mut self, capacity: Capacity) -> Result<(), Error> {
        self.redeclare(WorldDef { capacity: capacity.keeping_raised(&self.def.capacity), ..self.def.clone() })
    }

    /// Grows if a stage has asked for more than there is.
    fn make_room(&mut self, capacity: Capacity) -> Result<(), Error> {
        if capacity == self.def.capacity { Ok(()) } else { self.grow(capacity) }
    }

    /// Moves to a definition that has the same buffers, none of them smaller. The jobs are kept.
    pub(crate) fn redeclare(&mut self, def: WorldDef) -> Result<(), Error> {
        self.redeclare_with(def, self.stages.extras())
    }

    fn redeclare_with(&mut self, def: WorldDef, extras: Extras) -> Result<(), Error> {
        standard_floats(|| {
            let (mut layout, stages) = def.layout_with(extras)?;
            self.host_buffers.iter().for_each(|declare| declare(&mut layout, stages.agents.table()));
            self.store.grow(layout)?;
            self.def = def;
            self.def.capacity.workers = self.store.layout().arenas();
            self.stages = stages;
            Ok(())
        })
    }

    /// The kernels in use.
    pub fn kernels(&self) -> &KernelTable {
        &self.kernels
    }

    /// Uses another back end, or a table with hand-written entries. Results do not change.
    pub fn set_kernels(&mut self, kernels: KernelTable) {
        self.kernels = kernels;
    }

    /// Every buffer of the world, with its name and size.
    pub fn buffers(&self) -> &[BufferInfo] {
        self.store.layout().buffers()
    }

    /// Bytes that the buffers and arenas take from the world's allocator. See [`WorldDef::memory_needs`].
    pub fn memory_used(&self) -> usize {
        self.store.layout().allocated_bytes()
    }

    /// Checks every invariant of the world's state, in time proportional to it. With debug assertions on, each
    /// step ends with this.
    pub fn validate(&self) -> Result<(), Error> {
        standard_floats(|| self.stages.each().try_for_each(|stage| stage.validate(&self.store)))
    }

    /// A hash of all that affects future frames, assets aside. The same calls give the same hash
    /// on any thread count, executor, back end and CPU.
    pub fn state_hash(&self) -> u64 {
        self.store.hash()
    }
}

impl core::fmt::Debug for World {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("World")
            .field("agents", &self.agent_count())
            .field("frame", &self.frame())
            .finish_non_exhaustive()
    }
}
