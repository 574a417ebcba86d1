//! The host's own jobs and buffers.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use bytemuck::Pod;
use throng_runtime::{Buffer, Graph, JobInfo, Layout, Table};

use super::World;
use crate::base::{Error, check};
use crate::frame::{JobDef, OPENING_JOB};

/// Declares one of the host's buffers again, given the agents table, when the world grows.
pub(super) type HostBuffer = Box<dyn Fn(&mut Layout, Table) + Send + Sync>;

impl World {
    /// The frame's jobs, each after all that it waits for.
    pub fn jobs(&self) -> &[JobInfo] {
        self.graph.jobs()
    }

    /// Adds a job to the frame. It is refused, with the jobs and the buffer named, unless it is
    /// ordered against every job that it conflicts with.
    ///
    /// ```
    /// use throng::{AgentDef, JobDef, Serial, Vec3, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default())?;
    /// let agents = world.agent_columns();
    /// let hunger = world.add_column::<f32>("game.hunger")?;
    /// world.add_job(JobDef::new("game.starve").writes_chunks(hunger, 1024).per_rows(
    ///     agents.table,
    ///     1024,
    ///     move |job, frame| job.write(hunger).iter_mut().for_each(|hunger| *hunger += frame.dt),
    /// ))?;
    ///
    /// let agent = world.spawn(&AgentDef::at(Vec3::ZERO))?;
    /// world.step(0.5, &Serial)?;
    /// assert_eq!(world.buffer(hunger)?[world.row(agent)?], 0.5);
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn add_job(&mut self, job: JobDef) -> Result<(), Error> {
        let mut defs = self.graph.defs();
        defs.push(job.after(OPENING_JOB));
        self.compile(defs)?;
        self.note_host_jobs();
        Ok(())
    }

    /// Puts `job` in place of the job called `name`, whose name and edges it takes. The jobs after
    /// it rely on it to write what the old one wrote.
    pub fn replace_job(&mut self, name: &str, job: JobDef) -> Result<(), Error> {
        let mut defs = self.graph.defs();
        let old =
            defs.iter_mut().find(|def| def.name() == name).ok_or_else(|| Error::UnknownJob(name.into()))?;
        *old = job.in_place_of(old);
        self.compile(defs)?;
        self.replaced_jobs.insert(name.into());
        self.note_host_jobs();
        Ok(())
    }

    /// Removes a job that the host added. Those that waited for it now wait for all that it did. For a job that was
    /// [replaced](Self::replace_job), it brings the built-in one back.
    pub fn remove_job(&mut self, name: &str) -> Result<(), Error> {
        let jobs = self.graph.jobs();
        let place =
            jobs.iter().position(|job| job.name == name).ok_or_else(|| Error::UnknownJob(name.into()))?;
        if let Some(built_in) = self.stages.jobs().into_iter().find(|job| job.name() == name) {
            if !self.replaced_jobs.contains(name) {
                return Err(Error::BuiltInJob(name.into()));
            }
            self.replace_job(name, built_in)?;
            self.replaced_jobs.remove(name);
            self.note_host_jobs();
            return Ok(());
        }
        let bypass = |(def, job): (JobDef, &JobInfo)| {
            let waits = job.after.iter().any(|earlier| earlier.index() == place);
            let inherited = if waits { &jobs[place].after[..] } else { &[] };
            inherited.iter().fold(def.apart_from(name), |def, earlier| def.after(&jobs[earlier.index()].name))
        };
        let defs = self.graph.defs().into_iter().zip(jobs).filter(|(_, job)| job.name != name);
        self.compile(defs.map(bypass).collect())?;
        self.note_host_jobs();
        Ok(())
    }

    fn note_host_jobs(&mut self) {
        let agents = &self.stages.agents;
        let built_in = self.stages.jobs();
        let is_hosts = |job: &&JobInfo| {
            self.replaced_jobs.contains(&job.name) || built_in.iter().all(|def| def.name() != job.name)
        };
        let written = self.graph.jobs().iter().filter(is_hosts).flat_map(|job| &job.writes);
        let writes = |index: usize| {
            written
                .clone()
                .any(|buffer| buffer == "*" || buffer == self.store.layout().buffers()[index].name())
        };
        self.host_moves_agents = writes(agents.x.index()) || writes(agents.z.index());
        self.host_edits_agents =
            self.host_moves_agents || writes(agents.y.index()) || writes(agents.faction.index());
    }

    pub(super) fn compile(&mut self, defs: Vec<JobDef>) -> Result<(), Error> {
        self.graph = Graph::compile(defs, &self.store)?;
        Ok(())
    }

    /// Adds a column to the agents table. It is zero for a new agent, follows the agent's row, and
    /// is part of snapshots and hashes.
    pub fn add_column<T: Pod>(&mut self, name: &str) -> Result<Buffer<T>, Error> {
        self.add_wide_column(name, 1)
    }

    /// As [`add_column`](Self::add_column), with `per_row` elements for each agent, up to 65,536.
    pub fn add_wide_column<T: Pod>(&mut self, name: &str, per_row: u32) -> Result<Buffer<T>, Error> {
        check::count("per_row", per_row, 1..=65_536, "from 1 to 65536")?;
        self.add_buffer(name, move |layout, agents, name| layout.wide_column(agents, name, per_row as usize))
    }

    /// Adds `len` zeroed elements that are part of snapshots and hashes.
    pub fn add_state<T: Pod>(&mut self, name: &str, len: usize) -> Result<Buffer<T>, Error> {
        self.add_buffer(name, move |layout, _, name| layout.state(name, len))
    }

    /// Adds `len` elements that jobs write before they read them, every frame. Snapshots leave them out.
    pub fn add_scratch<T: Pod>(&mut self, name: &str, len: usize) -> Result<Buffer<T>, Error> {
        self.add_buffer(name, move |layout, _, name| layout.scratch(name, len))
    }

    fn add_buffer<T: Pod>(
        &mut self,
        name: &str,
        declare: impl Fn(&mut Layout, Table, &str) -> Buffer<T> + Send + Sync + 'static,
    ) -> Result<Buffer<T>, Error> {
        let mut layout = self.store.layout().clone();
        let buffer = declare(&mut layout, self.stages.agents.table(), name);
        self.store.grow(layout)?;
        let name = String::from(name);
        self.host_buffers.push(Box::new(move |layout, agents| _ = declare(layout, agents, &name)));
        Ok(buffer)
    }

    /// Any buffer by its name in [`buffers`](Self::buffers), if its elements are `T`, or as `u8`. Only those in
    /// [`AgentColumns`](crate::AgentColumns) and in docs/extending.md keep their meaning between releases.
    pub fn find_buffer<T: Pod>(&self, name: &str) -> Option<Buffer<T>> {
        self.store.find(name)
    }

    /// A buffer's elements. A column is in the order of [`agent_ids`](Self::agent_ids).
    pub fn buffer<T: Pod>(&self, buffer: Buffer<T>) -> Result<&[T], Error> {
        self.store.holds(buffer).then(|| self.store.get(buffer)).ok_or(Error::ForeignBuffer)
    }

    pub(super) fn first_host_buffer(&self) -> usize {
        self.buffers().len() - self.host_buffers.len()
    }

    /// The elements of a buffer that the host added, for writing.
    pub fn buffer_mut<T: Pod>(&mut self, buffer: Buffer<T>) -> Result<&mut [T], Error> {
        let hosts = self.store.holds(buffer) && buffer.index() >= self.first_host_buffer();
        hosts.then(|| self.store.get_mut(buffer)).ok_or(Error::ForeignBuffer)
    }
}
