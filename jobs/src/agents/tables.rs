//! The agents table, and the tables of bodies, perceivers and targets that hang from it.

use alloc::format;

use glam::Vec3;
use throng_runtime::{Buffer, Handle, KeyedTable, Layout, Store, Table};

use crate::{Capacity, Error, Faction, World};

/// In a link column: the agent lacks this part.
pub(crate) const NO_ROW: u32 = u32::MAX;

/// The columns of the agents table, for the host's own jobs.
///
/// Rows move between frames and at the very start of one. Only `movement.commit` writes these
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

    #[inline]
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

/// A table with one row for each agent that has some part, linked both ways. Stages add the columns.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) table: Table,
    /// A column of this table: the row's agent.
    pub(crate) agent_row: Buffer<u32>,
    /// A column of the agents table: the agent's row here, or [`NO_ROW`].
    pub(crate) row_of_agent: Buffer<u32>,
    setting: &'static str,
    noun: &'static str,
}

impl Part {
    fn declare(
        layout: &mut Layout,
        agents: Table,
        setting: &'static str,
        noun: &'static str,
        rows: u32,
    ) -> Self {
        let name = setting.trim_start_matches("capacity.");
        let table = layout.table(name, rows);
        let agent_row = layout.column(table, format!("{name}.agent_row"));
        Self {
            table,
            agent_row,
            row_of_agent: layout.column(agents, format!("agents.{noun}_row")),
            setting,
            noun,
        }
    }

    #[inline]
    pub(crate) fn row(&self, store: &Store, agent_row: usize) -> Option<usize> {
        Some(store.get(self.row_of_agent)[agent_row]).filter(|&row| row != NO_ROW).map(|row| row as usize)
    }

    pub(crate) fn check_room(&self, store: &Store) -> Result<(), Error> {
        let full = |_| Error::Full { setting: self.setting, capacity: store.layout().capacity(self.table) };
        store.check_room(self.table).map_err(full)
    }

    /// The agent's row here, which is new and zeroed if it had none.
    pub(crate) fn attach(&self, store: &mut Store, agent_row: usize) -> Result<usize, Error> {
        if let Some(row) = self.row(store, agent_row) {
            return Ok(row);
        }
        self.check_room(store)?;
        let row = store.push_row(self.table)?;
        store.get_mut(self.agent_row)[row] = agent_row as u32;
        self.point_agent_at(store, row);
        Ok(row)
    }

    /// Removes the agent's row here, if it has one. The last row takes its place.
    pub(crate) fn detach(&self, store: &mut Store, agent_row: usize) {
        let Some(row) = self.row(store, agent_row) else { return };
        store.get_mut(self.row_of_agent)[agent_row] = NO_ROW;
        store.swap_remove_row(self.table, row);
        if row < store.rows(self.table) {
            self.point_agent_at(store, row);
        }
    }

    pub(super) fn swap_rows(&self, store: &mut Store, a: usize, b: usize) {
        store.swap_rows(self.table, a, b);
        self.point_agent_at(store, a);
        self.point_agent_at(store, b);
    }

    /// Mends the link after an agent has moved to `agent_row`.
    pub(super) fn follow_agent(&self, store: &mut Store, agent_row: usize) {
        if let Some(row) = self.row(store, agent_row) {
            store.get_mut(self.agent_row)[row] = agent_row as u32;
        }
    }

    fn point_agent_at(&self, store: &mut Store, row: usize) {
        let agent_row = store.get(self.agent_row)[row];
        store.get_mut(self.row_of_agent)[agent_row as usize] = row as u32;
    }
}

impl World {
    /// The ids of the agents table's columns.
    pub fn agent_columns(&self) -> AgentColumns {
        let Agents { keys, x, y, z, facing, velocity, faction, user_data, .. } = self.buffers.agents;
        AgentColumns { table: keys.table, ids: keys.handles, x, y, z, facing, velocity, faction, user_data }
    }

    /// The agent's row in the table of `part`.
    #[inline]
    pub(crate) fn part_row(&self, part: &Part, agent: crate::AgentId) -> Result<usize, Error> {
        part.row(&self.store, self.row(agent)?).ok_or(Error::MissingPart { agent, part: part.noun })
    }
}
