//! Threats and cover in version 1.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Buffers, at, rows_of};
use crate::base::{AgentId, Columns, CoverId, Error, Faction, SavedClock, factions_in, set_bits};
use crate::blackboard::save::{NextCover, SavedCover, SavedExposer, SavedSeeker, SavedThreat};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Claim {
    agent: AgentId,
    _faction: u8,
    standing: u8,
    warned: u16,
}

pub(super) fn migrate(
    old: &Buffers<'_>,
    clock: SavedClock,
    cover_factions: u64,
    columns: &mut Columns,
) -> Result<(), Error> {
    let agents: Vec<AgentId> = old.get("agents.handles")?;
    // From the top: the time in 4096ths of a second in 24 bits, the faction in 6, and the source plus one in 2.
    let tags: Vec<u32> = old.get("threats.tags")?;
    let [x, z] = [old.get("threats.x")?, old.get("threats.z")?];
    let details: Vec<[f32; 4]> = old.get("threats.details")?;
    let now = ((clock.time * 4096.0) as u64 as u32) << 8 | 0xff;
    for (place, &tag) in tags.iter().enumerate().filter(|&(_, &tag)| tag != 0) {
        let [y, velocity @ ..] = at(&details, place)?;
        columns.push(SavedThreat {
            faction: Faction(tag as u8 >> 2),
            target: at(&agents, place * agents.len() / tags.len())?,
            position: Vec3::new(at(&x, place)?, y, at(&z, place)?),
            velocity: velocity.into(),
            source: (tag as u8 & 3).saturating_sub(1),
            age_seconds: (now.wrapping_sub(tag) >> 8) as f32 / 4096.0,
        });
    }

    let slots: Vec<[u32; 2]> = old.get("agents.slots")?;
    for (word, bits) in old.get("cover.seekers")?.into_iter().enumerate() {
        for bit in set_bits(bits) {
            let [_, row] = at(&slots, 64 * word + bit)?;
            columns.push(SavedSeeker { agent: at(&agents, row as usize)? });
        }
    }
    cover(old, cover_factions, columns)
}

/// A point has an exposer for each faction of `blackboard.cover.factions`, which the file does not hold. If
/// `factions` cannot be that mask, the checks are for no faction.
fn cover(old: &Buffers<'_>, factions: u64, columns: &mut Columns) -> Result<(), Error> {
    let ids: Vec<CoverId> = old.get("cover.handles")?;
    let points: Vec<[f32; 5]> = old.get("cover.points")?;
    let user_data = old.get("cover.user_data")?;
    let answers: Vec<[u64; 3]> = old.get("cover.answers")?;
    let claims: Vec<Claim> = old.get("cover.claims")?;
    let exposers: Vec<AgentId> = old.get("cover.exposers")?;
    for (row, (&id, exposers)) in ids.iter().zip(rows_of(&exposers, ids.len())).enumerate() {
        let [x, y, z, ..] = at(&points, row)?;
        let [exposed_crouched, exposed_standing, checked_frame] = at(&answers, row)?;
        let claim = at(&claims, row)?;
        let checked_factions = match exposers.len() as u32 {
            64 => u64::MAX,
            count if count == factions.count_ones() => factions,
            _ => 0,
        };
        columns.push(SavedCover {
            id,
            position: Vec3::new(x, y, z),
            user_data: at(&user_data, row)?,
            checked_frame,
            checked_factions,
            exposed_crouched,
            exposed_standing,
            claimant: claim.agent,
            claimed_standing: claim.standing != 0,
            claimant_warned: claim.warned != 0,
        });
        let exposed = factions_in(checked_factions)
            .zip(exposers)
            .filter(|(faction, _)| exposed_standing >> faction.0 & 1 == 1);
        columns.extend(exposed.map(|(faction, &threat)| SavedExposer { cover: id, faction, threat }));
    }
    columns.extend(old.next_handles("cover")?.into_iter().map(|handle| NextCover { id: CoverId(handle) }));
    Ok(())
}
