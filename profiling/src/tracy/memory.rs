//! Worlds' buffers as memory events. Tracy names no single allocation, so each buffer's name is a pool.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use throng_runtime::Allocation;
use tracy_client::Client;

use super::client::{Text, Viewer, emit_allocation, emit_free};
use super::shortened;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Held {
    owner: usize,
    bytes: usize,
}

struct Pool {
    name: Text,
    by_address: BTreeMap<usize, Held>,
}

/// What every world holds, which a viewer that connects later is told at once.
pub struct Ledger {
    pools: BTreeMap<String, Pool>,
    /// The last viewer that has been told everything. Before the first, nothing is sent.
    told: Option<Viewer>,
}

pub fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { pools: BTreeMap::new(), told: None });
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    /// Sends the difference between `allocations` and what `owner` held before.
    pub fn update(&mut self, client: &Client, owner: usize, allocations: &[Allocation<'_>]) {
        let is_heard = self.told.is_some();
        let wanted: BTreeMap<_, _> = allocations
            .iter()
            .map(|new| ((new.name, new.address), Held { owner, bytes: new.bytes }))
            .collect();
        for (name, pool) in &mut self.pools {
            pool.by_address.retain(|&address, held| {
                // Another world may have let the address go, and not said so yet.
                let stays = wanted.get(&(name, address)).map_or(held.owner != owner, |new| new == held);
                if !stays && is_heard {
                    emit_free(client, pool.name, address);
                }
                stays
            });
        }
        for ((name, address), held) in wanted {
            let pool = self.pools.entry(name.into()).or_insert_with(|| Pool {
                name: Text::leak(&format!("throng: {}", shortened(name))),
                by_address: BTreeMap::new(),
            });
            if pool.by_address.insert(address, held).is_none() && is_heard {
                emit_allocation(client, pool.name, address, held.bytes);
            }
        }
    }

    /// Sends everything, unless `viewer` has it.
    pub fn tell(&mut self, client: &Client, viewer: Viewer) {
        let before = self.told.replace(viewer);
        if before == Some(viewer) {
            return;
        }
        for pool in self.pools.values() {
            for (&address, held) in &pool.by_address {
                // It may have had some that were meant for the one before. Only a client that is on demand has a
                // second viewer, and those overlook a free of what they never saw.
                if before.is_some() {
                    emit_free(client, pool.name, address);
                }
                emit_allocation(client, pool.name, address, held.bytes);
            }
        }
    }
}
