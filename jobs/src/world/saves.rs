//! Saving and restoring.

use super::World;
use crate::base::Error;
use crate::fields::Field;
use crate::saves::{Context, Snapshot};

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
        snapshot.context = self.context();
        self.store.save(&mut snapshot.state);
        Ok(())
    }

    /// Goes back to a snapshot, and drops the last frame's events. It allocates nothing, unless the
    /// world has less capacity than the saved one had and must grow.
    ///
    /// The world must have the snapshot's level, shapes, field, settings and host buffers. If not,
    /// its state is left as it was.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.prepare_for(&snapshot.context)?;
        self.store.restore(&snapshot.state)?;
        self.poisoned = false;
        self.state_replaced();
        Ok(())
    }

    pub(crate) fn context(&self) -> Context {
        Context::new(self.geometry_hash(), self.field().map_or(0, Field::hash), &self.def)
    }

    pub(crate) fn prepare_for(&mut self, context: &Context) -> Result<(), Error> {
        context.needs(&self.context())?.map_or(Ok(()), |capacity| self.grow(capacity))
    }

    pub(crate) fn state_replaced(&mut self) {
        self.stamp += 1;
        self.sync_level_offset();
    }
}
