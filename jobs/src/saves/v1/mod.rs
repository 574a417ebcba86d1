//! The migration from version 1, which holds a world's buffers as the first release laid them out.
//!
//! The structs under here are that layout, frozen. A field that starts with `_` is derived state, and is left behind.

mod blackboard;
mod movement;
mod sight;

use alloc::format;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::Handle;

use crate::agents::save::{NextAgent, SavedAgent};
use crate::base::{AgentId, Column, Columns, DAMAGED, Error, ObstacleId, SavedClock, ShapeId};
use crate::frame::WorldDef;
use crate::lod::save::{SavedLod, SavedNearest, SavedRank, SavedViewer};
use crate::obstacles::save::{NextObstacle, SavedLevel, SavedObstacle};

/// The host's buffers follow it.
const LAST_BUILT_IN: &str = "cover.cursors";

struct Buffers<'a>(&'a throng_runtime::Snapshot);

impl Buffers<'_> {
    fn get<T: Pod>(&self, name: &str) -> Result<Vec<T>, Error> {
        let (_, size, bytes) = self.0.buffers().find(|buffer| buffer.0 == name).ok_or(DAMAGED)?;
        let elements = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned);
        (size as usize == size_of::<T>()).then(|| elements.collect()).ok_or(DAMAGED)
    }

    fn one<T: Pod>(&self, name: &str) -> Result<T, Error> {
        at(&self.get(name)?, 0)
    }

    /// A list with its length beside it.
    fn list<T: Pod>(&self, name: &str) -> Result<Vec<T>, Error> {
        let mut items = self.get(name)?;
        items.truncate(self.one::<u32>(&format!("{name}.len"))? as usize);
        Ok(items)
    }

    /// The agent of each row of a part's table.
    fn owners(&self, part: &str) -> Result<Vec<AgentId>, Error> {
        let ids = self.get("agents.handles")?;
        self.get::<u32>(&format!("{part}.agent_row"))?.iter().map(|&row| at(&ids, row as usize)).collect()
    }

    /// The handles that a table's free slots will give.
    fn next_handles(&self, table: &str) -> Result<Vec<Handle>, Error> {
        let slots: Vec<[u32; 2]> = self.get(&format!("{table}.slots"))?;
        let [mut link, _used]: [u32; 2] = self.one(&format!("{table}.free"))?;
        let mut handles = Vec::new();
        while let Some(slot) = link.checked_sub(1).filter(|_| handles.len() < slots.len()) {
            let [generation, next] = at(&slots, slot as usize)?;
            handles.push(Handle { slot, generation: generation | 1 });
            link = next;
        }
        Ok(handles)
    }
}

fn at<T: Copy>(items: &[T], index: usize) -> Result<T, Error> {
    items.get(index).copied().ok_or(DAMAGED)
}

/// A wide column's rows.
fn rows_of<T>(items: &[T], rows: usize) -> core::slice::ChunksExact<'_, T> {
    items.chunks_exact((items.len() / rows.max(1)).max(1))
}

/// Version 1 holds no settings, so the few that give its buffers their meaning are taken from `def`.
pub(super) fn migrate(state: &throng_runtime::Snapshot, def: &WorldDef) -> Result<Columns, Error> {
    let old = &Buffers(state);
    let mut columns = Columns::default();
    let clock = SavedClock { frame: old.one("world.frame")?, time: old.one("world.time")? };
    columns.push(clock);
    agents(old, &mut columns)?;
    obstacles(old, &mut columns)?;
    lod(old, &mut columns)?;
    movement::migrate(old, &mut columns)?;
    sight::migrate(old, clock, &mut columns)?;
    blackboard::migrate(old, clock, def.blackboard.cover.factions, &mut columns)?;
    columns.host =
        state.buffers().skip_while(|buffer| buffer.0 != LAST_BUILT_IN).skip(1).map(Column::new).collect();
    Ok(columns)
}

fn agents(old: &Buffers<'_>, columns: &mut Columns) -> Result<(), Error> {
    let [x, y, z] = [old.get("agents.x")?, old.get("agents.y")?, old.get("agents.z")?];
    let facings = old.get("agents.facing")?;
    let velocities = old.get("agents.velocity")?;
    let factions = old.get("agents.faction")?;
    let user_data = old.get("agents.user_data")?;
    for (row, id) in old.get("agents.handles")?.into_iter().enumerate() {
        columns.push(SavedAgent {
            id,
            position: Vec3::new(at(&x, row)?, at(&y, row)?, at(&z, row)?),
            facing: at(&facings, row)?,
            velocity: at(&velocities, row)?,
            faction: at(&factions, row)?,
            user_data: at(&user_data, row)?,
        });
    }
    columns.extend(old.next_handles("agents")?.into_iter().map(|handle| NextAgent { id: AgentId(handle) }));
    Ok(())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Obstacle {
    user_data: u64,
    _bounds: [f32; 6],
    position: Vec3,
    rotation: [f32; 4],
    shape: ShapeId,
    layers: u32,
    _padding: u32,
}

fn obstacles(old: &Buffers<'_>, columns: &mut Columns) -> Result<(), Error> {
    for (id, obstacle) in old.get("obstacles.handles")?.into_iter().zip(old.get("obstacles.poses")?) {
        let Obstacle { user_data, position, rotation, shape, layers, .. } = obstacle;
        columns.push(SavedObstacle { id, shape, position, rotation, layers, user_data });
    }
    columns.extend(
        old.next_handles("obstacles")?.into_iter().map(|handle| NextObstacle { id: ObstacleId(handle) }),
    );
    columns.push(SavedLevel { offset: old.one("level.offset")? });
    Ok(())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ranked {
    agent: AgentId,
    distance: f32,
}

fn lod(old: &Buffers<'_>, columns: &mut Columns) -> Result<(), Error> {
    let [_, _, viewers, budget]: [u32; 4] = old.one("lod.control")?;
    columns.push(SavedLod { move_budget: (budget != u32::MAX).then_some(budget) });
    let positions = old.get("lod.viewers")?;
    columns.extend(positions.iter().take(viewers as usize).map(|&position| SavedViewer { position }));
    let nearest: Vec<Ranked> = old.get("lod.nearest")?;
    let lists = rows_of(&nearest, positions.len()).zip(old.get::<[u32; 9]>("lod.rankings")?);
    for (viewer, (list, [len, ..])) in (0..viewers).zip(lists) {
        let listed = list.iter().take(len as usize);
        columns.extend(listed.map(|&Ranked { agent, distance }| SavedNearest { viewer, agent, distance }));
    }
    let [tiers, pins, viewers]: [Vec<u8>; 3] =
        [old.get("lod.tier")?, old.get("lod.pinned")?, old.get("lod.viewer")?];
    for (row, (agent, distance)) in
        old.get("agents.handles")?.into_iter().zip(old.get("lod.distance")?).enumerate()
    {
        columns.push(SavedRank {
            agent,
            tier: at(&tiers, row)?,
            pinned: at(&pins, row)? != 0,
            viewer: at(&viewers, row)?.into(),
            distance,
        });
    }
    Ok(())
}
