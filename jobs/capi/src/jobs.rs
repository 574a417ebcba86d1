//! The host's own jobs and buffers.

use alloc::vec::Vec;
use core::ffi::{c_char, c_void};

use throng::{Buffer, Frame, JobContext, JobDef, World};

use crate::queries::ThrongQueries;
use crate::space::Space;
use crate::status::{Outcome, ThrongError, ThrongStatus, answer, array, invalid, need, text};
use crate::types::Context;
use crate::world::{ThrongWorld, edit, read};

/// The most buffers that one of the host's jobs may touch.
pub const THRONG_MAX_ACCESSES: usize = 32;

/// A buffer's bytes, 64-byte aligned.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongSpan {
    pub data: *mut c_void,
    pub size: usize,
}

impl From<&[u8]> for ThrongSpan {
    fn from(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr().cast_mut().cast(), size: bytes.len() }
    }
}

impl From<&mut [u8]> for ThrongSpan {
    fn from(bytes: &mut [u8]) -> Self {
        Self { data: bytes.as_mut_ptr().cast(), size: bytes.len() }
    }
}

unsafe fn find(world: &World, name: *const c_char) -> Outcome<Buffer<u8>> {
    // SAFETY: the header's contract.
    let name = unsafe { text(name, "name") }?;
    world.find_buffer(name).ok_or_else(|| invalid(format_args!("no buffer is named `{name}`")))
}

/// Adds a column to the agents table. It is zero for a new agent, and part of snapshots and hashes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_add_column(
    world: Option<&mut ThrongWorld>,
    name: *const c_char,
    bytes_per_agent: u32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        // SAFETY: the header's contract.
        Ok(world.add_wide_column::<u8>(unsafe { text(name, "name") }?, bytes_per_agent).map(drop)?)
    })
}

/// Adds zeroed bytes outside any table. Unless they are `scratch`, they are part of snapshots and hashes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_add_buffer(
    world: Option<&mut ThrongWorld>,
    name: *const c_char,
    size: usize,
    scratch: bool,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let add = if scratch { World::add_scratch::<u8> } else { World::add_state::<u8> };
    // SAFETY: the header's contract.
    edit(world, error, |world| Ok(add(world, unsafe { text(name, "name") }?, size).map(drop)?))
}

/// Any buffer, only for reading, until the world next changes. A column is in row order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_buffer(
    world: Option<&ThrongWorld>,
    name: *const c_char,
    span: Option<&mut ThrongSpan>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    read(world, error, |world| answer(span, || Ok(world.buffer(unsafe { find(world, name) }?)?.into())))
}

/// One of the host's own buffers, for writing, until the next call that changes the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_buffer_mut(
    world: Option<&mut ThrongWorld>,
    name: *const c_char,
    span: Option<&mut ThrongSpan>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    edit(world, error, |world| answer(span, || Ok(world.buffer_mut(unsafe { find(world, name) }?)?.into())))
}

#[repr(C)]
pub struct ThrongAccess {
    pub buffer: *const c_char,
    /// A chunk that only reads gets the whole buffer. One that writes gets its own rows.
    pub writes: bool,
}

/// What one call of a host's job works on.
#[repr(C)]
pub struct ThrongChunk {
    pub dt: f32,
    pub frame: u64,
    /// This chunk's rows of the agents table.
    pub first_row: usize,
    pub row_count: usize,
    /// One for each access, in the order of their declaration.
    pub spans: *const ThrongSpan,
    /// For a job that set `queries`.
    pub queries: ThrongQueries,
}

/// Start from zeros. Names are copied.
#[repr(C)]
pub struct ThrongJobDef {
    pub name: *const c_char,
    pub after: *const *const c_char,
    pub after_count: usize,
    pub before: *const *const c_char,
    pub before_count: usize,
    pub accesses: *const ThrongAccess,
    pub access_count: usize,
    /// Agents for each chunk. With 0 the job runs once, and gets the whole of what it writes.
    pub rows_per_chunk: usize,
    pub context: *mut c_void,
    /// Called from any thread, several at once. Returning false fails the frame.
    pub run: Option<unsafe extern "C" fn(context: *mut c_void, chunk: *const ThrongChunk) -> bool>,
    /// Whether it makes queries. It then comes after `movement.commit`, and needs `throng_enable_queries`.
    pub queries: bool,
}

unsafe fn job_from(world: &World, space: Space, def: Option<&ThrongJobDef>) -> Outcome<JobDef> {
    let def = need(def, "def")?;
    let callback = need(def.run, "run")?;
    let context = Context(def.context);
    let per_chunk = def.rows_per_chunk;
    if def.access_count > THRONG_MAX_ACCESSES {
        return Err(invalid(format_args!("`access_count` is over the limit of {THRONG_MAX_ACCESSES}")));
    }
    let mut accesses = Vec::new();
    // SAFETY: the header's contract.
    let mut job = unsafe {
        let mut job = JobDef::new(text(def.name, "name")?);
        for &name in array(def.after, def.after_count, "after")? {
            job = job.after(text(name, "after")?);
        }
        for &name in array(def.before, def.before_count, "before")? {
            job = job.before(text(name, "before")?);
        }
        for access in array(def.accesses, def.access_count, "accesses")? {
            accesses.push((find(world, access.buffer)?, access.writes));
        }
        job
    };
    for &(buffer, writes) in &accesses {
        job = match (writes, per_chunk) {
            (false, _) => job.reads(buffer),
            (true, 0) => job.writes(buffer),
            (true, rows) => job.writes_chunks(buffer, rows),
        };
    }
    let access = def.queries.then(|| world.query_access()).transpose()?;
    if let Some(access) = access {
        job = access.declare(job);
    }
    let agents = world.agent_columns().table;
    let run = move |job: &JobContext<'_>, frame: &Frame<'_>| {
        let mut spans = [ThrongSpan::from(&[0u8; 0][..]); THRONG_MAX_ACCESSES];
        for (span, &(buffer, writes)) in spans.iter_mut().zip(&accesses) {
            *span = if writes { job.write(buffer).into() } else { job.read(buffer).into() };
        }
        let rows = if per_chunk == 0 { 0..job.rows(agents) } else { job.range(per_chunk, job.rows(agents)) };
        let queries = access.as_ref().map(|access| (access.queries(job, frame), space));
        let queries = ThrongQueries::of_job(queries.as_ref());
        let dt = frame.dt;
        let frame = frame.number;
        let spans = spans.as_ptr();
        let chunk = ThrongChunk { dt, frame, first_row: rows.start, row_count: rows.len(), spans, queries };
        // Named whole, so that the closure holds the `Send` wrapper and not its pointer.
        let context: Context = context;
        // SAFETY: the header's contract.
        if !unsafe { callback(context.0, &chunk) } {
            job.fail();
        }
    };
    Ok(if per_chunk == 0 { job.once(run) } else { job.per_rows(agents, per_chunk, run) })
}

/// Refused, with the jobs and the buffer named, unless it is ordered against all that it conflicts with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_add_job(
    world: Option<&mut ThrongWorld>,
    def: Option<&ThrongJobDef>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    // SAFETY: the header's contract.
    edit(world, error, |world| Ok(world.add_job(unsafe { job_from(world, space, def) }?)?))
}

/// Puts a job in place of the one called `def->name`, whose edges it keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_replace_job(
    world: Option<&mut ThrongWorld>,
    def: Option<&ThrongJobDef>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        // SAFETY: the header's contract.
        let job = unsafe { job_from(world, space, def) }?;
        Ok(world.replace_job(job.name(), job.clone())?)
    })
}

/// Removes a job that the host added, or brings back a built-in one that it replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_remove_job(
    world: Option<&mut ThrongWorld>,
    name: *const c_char,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    edit(world, error, |world| Ok(world.remove_job(unsafe { text(name, "name") }?)?))
}
