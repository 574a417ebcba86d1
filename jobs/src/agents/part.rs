//! The tables of bodies, perceivers and targets, which hang from the agents table.

use alloc::format;

use throng_runtime::{Buffer, Layout, Source, Store, Table};

use crate::base::Error;

/// In a link column: the agent lacks this part.
pub(crate) const NO_ROW: u32 = u32::MAX;

/// A table with one row for each agent that has some part, linked both ways. Stages add the columns.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) table: Table,
    /// A column of this table: the row's agent.
    pub(crate) agent_row: Buffer<u32>,
    /// A column of the agents table: the agent's row here, or [`NO_ROW`].
    pub(crate) row_of_agent: Buffer<u32>,
    setting: &'static str,
    pub(super) noun: &'static str,
}

impl Part {
    pub(super) fn declare(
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
    pub(crate) fn row(&self, source: &impl Source, agent_row: usize) -> Option<usize> {
        Some(source.slice(self.row_of_agent)[agent_row]).filter(|&row| row != NO_ROW).map(|row| row as usize)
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
