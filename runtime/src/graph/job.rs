//! A job's definition: its name, its place in the order, what it touches, and its code.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::JobContext;
use crate::{Buffer, Store, Table};

/// Names what every job of a graph can see beside its buffers. It may borrow for the frame.
pub trait Environment: 'static {
    /// The value given to [`Graph::run`](crate::Graph::run).
    type Shared<'a>: Sync;
}

/// An environment that holds a smaller one, so that it can run [that one's jobs](JobDef::within).
pub trait Extends<E: Environment>: Environment {
    /// What the smaller one's jobs see.
    fn part<'a, 's>(shared: &'a Self::Shared<'s>) -> &'a E::Shared<'s>;
}

impl Environment for () {
    type Shared<'a> = ();
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Mode {
    Read,
    Write,
    Chunks { rows: usize },
    Ranges { offsets: Buffer<u32> },
    Scatter,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub(super) buffer: u32,
    pub(super) mode: Mode,
}

impl Access {
    pub(super) fn is_write(&self) -> bool {
        !matches!(self.mode, Mode::Read)
    }
}

type ChunkFn<E, R> = Arc<dyn Fn(&JobContext<'_>, &<E as Environment>::Shared<'_>) -> R + Send + Sync>;
type ExclusiveFn<E> = Arc<dyn Fn(&mut Store, &<E as Environment>::Shared<'_>) + Send + Sync>;

pub(super) enum Body<E: Environment> {
    Empty,
    Once(ChunkFn<E, ()>),
    Chunked { count: ChunkFn<E, usize>, run: ChunkFn<E, ()> },
    Exclusive(ExclusiveFn<E>),
}

/// Defines a job: its order, the buffers it touches, and last its code.
///
/// A job can reach only what it declares here. The crate's front page has an example.
#[must_use]
pub struct JobDef<E: Environment> {
    pub(super) name: String,
    pub(super) after: Vec<String>,
    pub(super) before: Vec<String>,
    pub(super) accesses: Vec<Access>,
    pub(super) body: Arc<Body<E>>,
    pub(super) standard_floats: bool,
}

impl<E: Environment> Clone for JobDef<E> {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            after: self.after.clone(),
            before: self.before.clone(),
            accesses: self.accesses.clone(),
            body: self.body.clone(),
            standard_floats: self.standard_floats,
        }
    }
}

impl<E: Environment> Default for JobDef<E> {
    /// A job that is yet to be [`named`](Self::named).
    fn default() -> Self {
        Self::new("")
    }
}

impl<E: Environment> JobDef<E> {
    /// A job that does nothing yet. What precedes the first `.` in its name is its stage.
    pub fn new(name: impl Into<String>) -> Self {
        let body = Arc::new(Body::Empty);
        Self {
            name: name.into(),
            after: Vec::new(),
            before: Vec::new(),
            accesses: Vec::new(),
            body,
            standard_floats: false,
        }
    }

    /// Gives it another name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Its unique name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Starts only once `job` has finished.
    pub fn after(mut self, job: impl Into<String>) -> Self {
        self.after.push(job.into());
        self
    }

    /// Finishes before `job` starts.
    pub fn before(mut self, job: impl Into<String>) -> Self {
        self.before.push(job.into());
        self
    }

    /// Runs in [`FloatMode::STANDARD`](crate::FloatMode::STANDARD). Otherwise each chunk has the mode of its thread.
    pub fn standard_floats(self) -> Self {
        Self { standard_floats: true, ..self }
    }

    /// Takes the name and the edges of `other`, so as to stand in for it.
    pub fn in_place_of(mut self, other: &Self) -> Self {
        self.name.clone_from(&other.name);
        self.after.extend_from_slice(&other.after);
        self.before.extend_from_slice(&other.before);
        self
    }

    /// Drops its edges to `job`.
    pub fn apart_from(mut self, job: &str) -> Self {
        self.after.retain(|name| name != job);
        self.before.retain(|name| name != job);
        self
    }

    /// The same job in a graph that shares more.
    pub fn within<F: Extends<E>>(self) -> JobDef<F> {
        let outer = JobDef::<F> {
            name: self.name,
            after: self.after,
            before: self.before,
            accesses: self.accesses,
            body: Arc::new(Body::Empty),
            standard_floats: self.standard_floats,
        };
        match &*self.body {
            Body::Empty => outer,
            Body::Once(run) => {
                let run = run.clone();
                outer.once(move |job, shared| run(job, F::part(shared)))
            }
            Body::Chunked { count, run } => {
                let count = count.clone();
                let run = run.clone();
                outer.chunked(
                    move |job, shared| count(job, F::part(shared)),
                    move |job, shared| run(job, F::part(shared)),
                )
            }
            Body::Exclusive(run) => {
                let run = run.clone();
                outer.exclusive(move |store, shared| run(store, F::part(shared)))
            }
        }
    }

    /// Every chunk may read the whole buffer.
    pub fn reads<T>(self, buffer: Buffer<T>) -> Self {
        let repeated = self.accesses.iter().any(|access| access.buffer == buffer.index && !access.is_write());
        if repeated { self } else { self.touches(buffer, Mode::Read) }
    }

    /// The job may write the whole buffer. Only for a job that runs [`once`](Self::once).
    pub fn writes<T>(self, buffer: Buffer<T>) -> Self {
        self.touches(buffer, Mode::Write)
    }

    /// Chunk `i` may write rows `i * rows..(i + 1) * rows`, cut off at the buffer's end.
    /// Outside a wide column, a row is one element.
    pub fn writes_chunks<T>(self, buffer: Buffer<T>, rows: usize) -> Self {
        self.touches(buffer, Mode::Chunks { rows })
    }

    /// Chunk `i` may write rows `offsets[i]..offsets[i + 1]`, cut off at the buffer's end.
    /// The job fails if the offsets decrease.
    pub fn writes_ranges<T>(self, buffer: Buffer<T>, offsets: Buffer<u32>) -> Self {
        self.reads(offsets).touches(buffer, Mode::Ranges { offsets })
    }

    /// Every chunk may write any element, through a [`Scatter`](crate::Scatter).
    pub fn scatters<T>(self, buffer: Buffer<T>) -> Self {
        self.touches(buffer, Mode::Scatter)
    }

    /// Runs whole, as one chunk.
    pub fn once(self, run: impl Fn(&JobContext<'_>, &E::Shared<'_>) + Send + Sync + 'static) -> Self {
        self.with_body(Body::Once(Arc::new(run)))
    }

    /// Runs as `count` chunks, in any order and at once. `count` is asked each frame, when the jobs
    /// before this one have finished, and may read what the job reads.
    pub fn chunked(
        self,
        count: impl Fn(&JobContext<'_>, &E::Shared<'_>) -> usize + Send + Sync + 'static,
        run: impl Fn(&JobContext<'_>, &E::Shared<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.with_body(Body::Chunked { count: Arc::new(count), run: Arc::new(run) })
    }

    /// Runs as one chunk for every `rows` rows of `table`.
    pub fn per_rows(
        self,
        table: Table,
        rows: usize,
        run: impl Fn(&JobContext<'_>, &E::Shared<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.chunked(
            move |job, _| job.rows(table).div_ceil(rows),
            move |job, shared| {
                job.set_items(job.range(rows, job.rows(table)).len());
                run(job, shared);
            },
        )
    }

    /// Runs alone with the whole store, so it may move rows. Every other job must be before or after it.
    pub fn exclusive(self, run: impl Fn(&mut Store, &E::Shared<'_>) + Send + Sync + 'static) -> Self {
        self.with_body(Body::Exclusive(Arc::new(run)))
    }

    fn touches<T>(mut self, buffer: Buffer<T>, mode: Mode) -> Self {
        self.accesses.push(Access { buffer: buffer.index, mode });
        self
    }

    fn with_body(mut self, body: Body<E>) -> Self {
        self.body = Arc::new(body);
        self
    }
}
