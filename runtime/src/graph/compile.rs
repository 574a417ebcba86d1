//! Checks a list of jobs and puts it in order.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::context::MAX_ACCESSES;
use super::job::{Body, Mode};
use super::{Environment, JobDef, JobId, JobInfo, MAX_JOBS};
use crate::BufferInfo;

/// Why a list of jobs is no graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum GraphError {
    /// Two jobs have one name.
    #[error("there is already a job named `{0}`")]
    DuplicateName(String),
    /// An edge names a job that does not exist.
    #[error("job `{job}` is ordered against `{missing}`, but there is no such job")]
    UnknownJob { job: String, missing: String },
    /// Each of these jobs waits for the next, and the last for the first.
    #[error("jobs wait for each other in a cycle: `{}`", .0.join("` after `"))]
    Cycle(Vec<String>),
    /// Two jobs could run at once, and one writes what the other touches.
    #[error(
        "jobs `{first}` and `{second}` both touch `{buffer}` and one writes it, but neither is after the other"
    )]
    Conflict { first: String, second: String, buffer: String },
    /// A job's declarations contradict each other or the store.
    #[error("job `{job}`, buffer `{buffer}`: {problem}")]
    BadAccess { job: String, buffer: String, problem: &'static str },
    /// There are more than [`MAX_JOBS`].
    #[error("{0} jobs are more than the limit of {MAX_JOBS}")]
    TooManyJobs(usize),
}

/// Returns the jobs in an order that respects every edge and otherwise keeps the given one.
pub(super) fn compile<E: Environment>(
    defs: Vec<JobDef<E>>,
    buffers: &[BufferInfo],
) -> Result<(Vec<JobDef<E>>, Vec<JobInfo>), GraphError> {
    if defs.len() > MAX_JOBS {
        return Err(GraphError::TooManyJobs(defs.len()));
    }
    defs.iter().try_for_each(|def| check_accesses(def, buffers))?;
    let order = sort(&defs, &predecessors(&defs)?)?;
    let defs: Vec<_> = order.iter().map(|&index| defs[index].clone()).collect();
    let after = predecessors(&defs)?;
    check_conflicts(&defs, &after, buffers)?;
    let infos = defs.iter().zip(after).map(|(def, after)| describe(def, &after, buffers)).collect();
    Ok((defs, infos))
}

fn check_accesses<E: Environment>(def: &JobDef<E>, buffers: &[BufferInfo]) -> Result<(), GraphError> {
    for (place, access) in def.accesses.iter().enumerate() {
        let info = buffers.get(access.buffer as usize);
        let problem = if info.is_none() {
            "it belongs to another store"
        } else if place >= MAX_ACCESSES {
            "a job may declare 128 buffers at most"
        } else if def.accesses[..place].iter().any(|earlier| earlier.buffer == access.buffer) {
            "it is declared twice; declare only the write, which also lets a chunk read its own part"
        } else if matches!((access.mode, &*def.body), (Mode::Write, Body::Chunked { .. })) {
            "chunks cannot each write the whole of it; use writes_chunks, writes_ranges or scatters"
        } else {
            continue;
        };
        let buffer = info.map_or("?", BufferInfo::name).into();
        return Err(GraphError::BadAccess { job: def.name.clone(), buffer, problem });
    }
    Ok(())
}

fn predecessors<E: Environment>(defs: &[JobDef<E>]) -> Result<Vec<Vec<usize>>, GraphError> {
    let mut after = vec![Vec::new(); defs.len()];
    for (index, def) in defs.iter().enumerate() {
        let find = |name: &String| {
            let found = defs.iter().position(|other| other.name == *name);
            found.ok_or_else(|| GraphError::UnknownJob { job: def.name.clone(), missing: name.clone() })
        };
        if find(&def.name)? != index {
            return Err(GraphError::DuplicateName(def.name.clone()));
        }
        for name in &def.after {
            after[index].push(find(name)?);
        }
        for name in &def.before {
            after[find(name)?].push(index);
        }
    }
    for list in &mut after {
        list.sort_unstable();
        list.dedup();
    }
    Ok(after)
}

fn sort<E: Environment>(defs: &[JobDef<E>], after: &[Vec<usize>]) -> Result<Vec<usize>, GraphError> {
    let mut placed = vec![false; defs.len()];
    let mut order = Vec::new();
    while let Some(next) = (0..defs.len()).find(|&job| !placed[job] && after[job].iter().all(|&p| placed[p]))
    {
        placed[next] = true;
        order.push(next);
    }
    let Some(mut job) = placed.iter().position(|&placed| !placed) else { return Ok(order) };
    // Every job left over waits for another, so following those waits must come round.
    let mut path = Vec::new();
    while !path.contains(&job) {
        path.push(job);
        job = after[job].iter().copied().find(|&p| !placed[p]).unwrap_or(job);
    }
    let cycle = path.iter().skip_while(|&&step| step != job);
    Err(GraphError::Cycle(cycle.map(|&step| defs[step].name.clone()).collect()))
}

/// `defs` is sorted, so a job's ancestors all precede it.
fn check_conflicts<E: Environment>(
    defs: &[JobDef<E>],
    after: &[Vec<usize>],
    buffers: &[BufferInfo],
) -> Result<(), GraphError> {
    let mut ancestors = vec![vec![false; defs.len()]; defs.len()];
    for (index, second) in defs.iter().enumerate() {
        for (earlier, first) in defs[..index].iter().enumerate() {
            ancestors[index][earlier] = after[index].iter().any(|&p| p == earlier || ancestors[p][earlier]);
            if !ancestors[index][earlier]
                && let Some(buffer) = contested(first, second, buffers)
            {
                let first = first.name.clone();
                let second = second.name.clone();
                return Err(GraphError::Conflict { first, second, buffer: buffer.into() });
            }
        }
    }
    Ok(())
}

const WHOLE_STORE: &str = "*";

fn contested<'a, E: Environment>(a: &JobDef<E>, b: &JobDef<E>, buffers: &'a [BufferInfo]) -> Option<&'a str> {
    if [a, b].iter().any(|def| matches!(*def.body, Body::Exclusive(_))) {
        return Some(WHOLE_STORE);
    }
    let clash = a.accesses.iter().find(|ours| {
        b.accesses.iter().any(|theirs| ours.buffer == theirs.buffer && (ours.is_write() || theirs.is_write()))
    });
    clash.map(|access| buffers[access.buffer as usize].name())
}

fn describe<E: Environment>(def: &JobDef<E>, after: &[usize], buffers: &[BufferInfo]) -> JobInfo {
    let names = |writes: bool| -> Vec<String> {
        let accesses = def.accesses.iter().filter(|access| access.is_write() == writes);
        accesses.map(|access| buffers[access.buffer as usize].name().into()).collect()
    };
    JobInfo {
        name: def.name.clone(),
        after: after.iter().map(|&job| JobId(job as u32)).collect(),
        reads: names(false),
        writes: if matches!(*def.body, Body::Exclusive(_)) { vec![WHOLE_STORE.into()] } else { names(true) },
        chunked: matches!(*def.body, Body::Chunked { .. }),
    }
}
