//! Saving, restoring, loading and clearing.

use alloc::vec::Vec;

use super::World;
use crate::base::{Error, LoadReport, Loading, standard_floats};
use crate::fields::Field;
use crate::level::Level;
use crate::obstacles::Shape;
use crate::saves::{Context, Snapshot, load_host_buffers};

impl World {
    /// A new snapshot. To take one every frame, reuse it with [`save`](Self::save).
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut snapshot = Snapshot::default();
        self.save(&mut snapshot)?;
        Ok(snapshot)
    }

    /// Overwrites `snapshot`. It allocates only if the state is larger than it has held before.
    pub fn save(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        if self.poisoned {
            return Err(Error::Poisoned);
        }
        snapshot.fill(self.context(), &self.store, &self.def, &self.shapes)
    }

    /// Goes back to a snapshot, and drops the last frame's events. It is exact to the bit, and allocates nothing
    /// unless the world has less capacity than the saved one had and must grow.
    ///
    /// The world must have the snapshot's level, shapes, field, settings and host buffers. If not, its state is left
    /// as it was; [`load`](Self::load) is for that case.
    ///
    /// A snapshot of an earlier release comes back whole too, but is converted, which allocates. Its settings are
    /// not compared: it is refused only if `load` would drop something.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.prepare_for(&snapshot.context)?;
        if snapshot.context.fingerprints.layout != self.fingerprints.layout {
            return self.convert(snapshot, false).map(drop);
        }
        self.store.restore(&snapshot.state)?;
        self.state_replaced();
        Ok(())
    }

    /// As [`restore`](Self::restore), for a world whose shapes have changed since the snapshot. They become `shapes`,
    /// which is what [`shapes`](Self::shapes) gave then.
    pub fn restore_with_shapes(
        &mut self,
        snapshot: &Snapshot,
        shapes: Vec<Option<Shape>>,
    ) -> Result<(), Error> {
        let before = core::mem::replace(&mut self.shapes.0, shapes);
        self.restore(snapshot).inspect_err(|_| self.shapes.0 = before)
    }

    /// Loads a saved game into a world that may have been patched since: it keeps its own settings, level, shapes,
    /// field and host buffers, takes all of the snapshot that still applies, and reports the rest. It grows if it
    /// must. Schedules start afresh, so the frames that follow are right, but not those that the saved world would
    /// have had.
    ///
    /// ```
    /// use throng::{AgentDef, Vec3, World, WorldDef};
    ///
    /// let mut old = World::new(&WorldDef::default())?;
    /// old.add_column::<f32>("game.mana")?;
    /// let agent = old.spawn(&AgentDef::at(Vec3::X))?;
    ///
    /// let mut def = WorldDef::default();
    /// def.perception.tracked_targets = 4;
    /// let mut patched = World::new(&def)?;
    /// let report = patched.load(&old.snapshot()?)?;
    /// assert_eq!(patched.position(agent)?, Vec3::X);
    /// assert_eq!(report.dropped[0].what, "game.mana");
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn load(&mut self, snapshot: &Snapshot) -> Result<LoadReport, Error> {
        self.convert(snapshot, true)
    }

    /// As [`load`](Self::load), with `shapes` in place of the world's, as in [`restore_with_shapes`](Self::restore_with_shapes).
    pub fn load_with_shapes(
        &mut self,
        snapshot: &Snapshot,
        shapes: Vec<Option<Shape>>,
    ) -> Result<LoadReport, Error> {
        let before = core::mem::replace(&mut self.shapes.0, shapes);
        self.load(snapshot).inspect_err(|_| self.shapes.0 = before)
    }

    /// Empties the world for a new level, with no events. Agents, obstacles, cover, viewers, the level, its meshes and the field
    /// go, and their ids stay stale. Settings, capacity, the clock, who wants to see whom, shapes, jobs and the
    /// host's buffers stay.
    pub fn clear(&mut self) {
        standard_floats(|| {
            (0..self.agent_count()).rev().for_each(|row| self.remove_agent(row));
            self.stages.each().for_each(|stage| stage.cleared(&mut self.store));
            self.level = Level::empty_in(&self.store.heap());
            self.nav = self.nav.emptied();
            self.field = None;
            self.stamp += 1;
        })
    }

    /// Rebuilds the state from the snapshot's columns. Unless it is `tolerant`, nothing may be dropped.
    fn convert(&mut self, snapshot: &Snapshot, tolerant: bool) -> Result<LoadReport, Error> {
        standard_floats(|| {
            let columns = snapshot.columns(&self.def)?;
            let mut needed = snapshot.context.capacity();
            self.stages.each().try_for_each(|stage| stage.room_to_load(&columns, &mut needed))?;
            self.make_room(self.def.capacity.at_least(&needed))?;

            let mut before = throng_runtime::Snapshot::default();
            self.store.save(&mut before)?;
            let report = LoadReport {
                geometry_changed: snapshot.context.geometry != self.geometry_hash(),
                ..LoadReport::default()
            };
            let mut loading = Loading { columns: &columns, new_settings: tolerant, report };
            let outcome =
                self.load_columns(&mut loading).and_then(|()| match loading.report.dropped.first() {
                    Some(dropped) if !tolerant => Err(Error::OtherWorld { what: dropped.cause }),
                    _ => Ok(loading.report),
                });
            match outcome {
                Ok(_) => self.state_replaced(),
                Err(_) => {
                    self.store.restore(&before)?;
                    self.stages.queries.rebuild(&mut self.store);
                }
            }
            outcome
        })
    }

    fn load_columns(&mut self, loading: &mut Loading<'_>) -> Result<(), Error> {
        self.store.clear();
        self.stages.each().for_each(|stage| stage.created(&mut self.store));
        self.stages.each().try_for_each(|stage| stage.load(&mut self.store, loading))?;
        self.stages.obstacles.find_shapes(&mut self.store, &self.shapes, loading)?;
        let first = self.first_host_buffer();
        load_host_buffers(&mut self.store, first, self.stages.agents.table(), loading);
        self.make_room(self.stages.blackboard.room_for_beliefs(&self.store, self.def.capacity, None))?;
        self.validate()
    }

    pub(crate) fn context(&self) -> Context {
        Context::new(
            self.geometry_hash(),
            self.field().map_or(0, Field::hash),
            self.fingerprints,
            &self.def.capacity,
        )
    }

    /// Refuses other assets or settings, and grows a world that is too small.
    pub(crate) fn prepare_for(&mut self, context: &Context) -> Result<(), Error> {
        context.check_matches(&self.context())?;
        self.make_room(self.def.capacity.at_least(&context.capacity()))
    }

    pub(crate) fn state_replaced(&mut self) {
        standard_floats(|| {
            self.poisoned = false;
            self.stamp += 1;
            self.sync_level_offset();
            self.stages.queries.rebuild(&mut self.store);
        })
    }
}
