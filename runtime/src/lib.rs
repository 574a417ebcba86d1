//! Structure-of-arrays tables, an explicit job graph and its executors.
//!
//! A [`Store`] owns every buffer. A [`Graph`] of jobs, each of which declares the buffers it reads
//! and writes, is checked once and then run every frame by an [`Executor`].
//!
//! ```
//! use throng_runtime::{Graph, JobDef, Layout, RunOptions, Serial, Store};
//!
//! let mut layout = Layout::new();
//! let stones = layout.table("stones", 1000);
//! let height = layout.column::<f32>(stones, "stones.height");
//! let mut store = Store::new(layout, None)?;
//! store.push_row(stones)?;
//!
//! let fall = JobDef::<()>::new("fall").writes_chunks(height, 256).per_rows(stones, 256, move |job, _| {
//!     job.write(height).iter_mut().for_each(|y| *y -= 1.0);
//! });
//! let mut graph = Graph::compile(vec![fall], &store)?;
//! graph.run(&mut store, &(), &Serial, RunOptions::default())?;
//! assert_eq!(store.get(height), [-1.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod arena;
mod chunk_list;
mod executor;
mod float_mode;
mod graph;
mod heap;
mod profiler;
mod source;
mod store;
mod sync;
pub mod wire;

pub use arena::{ARENA_BYTES, Arena};
pub use chunk_list::{ChunkList, ChunkWriter};
#[cfg(feature = "std")]
pub use executor::Threaded;
pub use executor::{Executor, Serial};
pub use float_mode::FloatMode;
pub use graph::{
    DigestPoint, Environment, Extends, Graph, GraphError, JobContext, JobDef, JobFailure, JobId, JobInfo,
    MAX_JOBS, Progress, Run, RunOptions, RunReport, Scatter, ZoneGuard,
};
pub use heap::{Heap, HeapVec, OutOfMemory};
pub use profiler::{Allocation, Detail, InnerZone, Profiler, Zone, ZoneToken};
pub use source::Source;
pub use store::{
    Allocator, Buffer, BufferInfo, Handle, KeyedTable, LANE_PADDING, Layout, Patch, Role, Slot, Snapshot,
    Store, StoreError, Table,
};

#[cfg(feature = "std")]
pub use bevy_tasks;
