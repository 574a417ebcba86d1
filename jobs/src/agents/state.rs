//! The agents table.

use glam::Vec3;
use throng_runtime::{Buffer, Handle, KeyedTable, Layout, Source, Store, Table};

use super::part::{NO_ROW, Part};
use crate::base::{AgentId, Capacity, Error, Faction};

/// The columns of the agents table, for the host's own jobs.
///
/// Rows move between frames and at the very start of one. After that, only `movement.commit` writes these
/// columns, so a job that reads one must be before it (to see the frame's start) or after it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AgentColumns {
    /// The table itself, for [`per_rows`](crate::JobDef::per_rows).
    pub table: Table,
    /// Each row's id; see [`AgentId::from_handles`](crate::AgentId::from_handles).
    pub ids: Buffer<Handle>,
    /// The feet.
    pub x: Buffer<f32>,
    /// The feet.
    pub y: Buffer<f32>,
    /// The feet.
    pub z: Buffer<f32>,
    /// A unit vector.
    pub facing: Buffer<Vec3>,
    /// Metres a second.
    pub velocity: Buffer<Vec3>,
    /// The agent's side.
    pub faction: Buffer<Faction>,
    /// The host's 64 bits.
    pub user_data: Buffer<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Agents {
    pub(crate) keys: KeyedTable,
    pub(crate) x: Buffer<f32>,
    pub(crate) y: Buffer<f32>,
    pub(crate) z: Buffer<f32>,
    pub(crate) facing: Buffer<Vec3>,
    pub(crate) velocity: Buffer<Vec3>,
    pub(crate) faction: Buffer<Faction>,
    pub(crate) user_data: Buffer<u64>,
    pub(crate) bodies: Part,
    pub(crate) perceivers: Part,
    pub(crate) targets: Part,
}

impl Agents {
    pub(crate) fn declare(layout: &mut Layout, capacity: &Capacity) -> Self {
        let keys = KeyedTable::declare(layout, "agents", capacity.agents);
        let table = keys.table;
        Self {
            keys,
            x: layout.column(table, "agents.x"),
            y: layout.column(table, "agents.y"),
            z: layout.column(table, "agents.z"),
            facing: layout.column(table, "agents.facing"),
            velocity: layout.column(table, "agents.velocity"),
            faction: layout.column(table, "agents.faction"),
            user_data: layout.column(table, "agents.user_data"),
            bodies: Part::declare(layout, table, "capacity.bodies", "body", capacity.body_rows()),
            perceivers: Part::declare(
                layout,
                table,
                "capacity.perceivers",
                "sight",
                capacity.perceiver_rows(),
            ),
            targets: Part::declare(layout, table, "capacity.targets", "target", capacity.target_rows()),
        }
    }

    pub(crate) fn table(&self) -> Table {
        self.keys.table
    }

    pub(crate) fn parts(&self) -> [Part; 3] {
        [self.bodies, self.perceivers, self.targets]
    }

    pub(crate) fn columns(&self) -> AgentColumns {
        let Self { keys, x, y, z, facing, velocity, faction, user_data, .. } = *self;
        AgentColumns { table: keys.table, ids: keys.handles, x, y, z, facing, velocity, faction, user_data }
    }

    #[inline]
    pub(crate) fn ids<'a>(&self, source: &'a impl Source) -> &'a [AgentId] {
        AgentId::from_handles(source.slice(self.keys.handles))
    }

    #[inline]
    pub(crate) fn row(&self, source: &impl Source, agent: AgentId) -> Result<usize, Error> {
        // Not `ok_or`, whose unused error costs a call to drop.
        let Some(row) = agent.0.row_in(source.slice(self.keys.slots)) else {
            return Err(Error::StaleAgent(agent));
        };
        Ok(row)
    }

    /// The agent's row in the table of `part`.
    #[inline]
    pub(crate) fn part_row(&self, source: &impl Source, part: &Part, agent: AgentId) -> Result<usize, Error> {
        let row = part.row(source, self.row(source, agent)?);
        let Some(row) = row else { return Err(Error::MissingPart { agent, part: part.noun }) };
        Ok(row)
    }

    pub(crate) fn check_room(&self, store: &Store) -> Result<(), Error> {
        let full =
            |_| Error::Full { setting: "capacity.agents", capacity: store.layout().capacity(self.table()) };
        store.check_room(self.table()).map_err(full)
    }

    /// Adds a row of zeros with no parts.
    pub(crate) fn insert(&self, store: &mut Store) -> Result<(AgentId, usize), Error> {
        let (handle, row) = self.keys.insert(store)?;
        for part in self.parts() {
            store.get_mut(part.row_of_agent)[row] = NO_ROW;
        }
        Ok((AgentId(handle), row))
    }

    /// Removes an agent whose parts are gone. The last row takes its place.
    pub(crate) fn remove(&self, store: &mut Store, row: usize) {
        debug_assert!(self.parts().iter().all(|part| part.row(store, row).is_none()));
        self.keys.remove(store, self.ids(store)[row].0);
        if row < store.rows(self.table()) {
            self.parts().iter().for_each(|part| part.follow_agent(store, row));
        }
    }

    pub(crate) fn positions<'a>(
        &self,
        store: &'a Store,
    ) -> impl ExactSizeIterator<Item = Vec3> + Clone + use<'a> {
        let [x, y, z] = [self.x, self.y, self.z].map(|axis| store.get(axis));
        x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vec3::new(x, y, z))
    }

    #[inline(always)]
    pub(crate) fn position(&self, store: &Store, row: usize) -> Vec3 {
        Vec3::new(store.get(self.x)[row], store.get(self.y)[row], store.get(self.z)[row])
    }

    /// Calls no hook.
    #[inline]
    pub(crate) fn write_position(&self, store: &mut Store, row: usize, position: Vec3) {
        store.get_mut(self.x)[row] = position.x;
        store.get_mut(self.y)[row] = position.y;
        store.get_mut(self.z)[row] = position.z;
    }
}
