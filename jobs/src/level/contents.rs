//! What a level holds, and how an edit changes it: wholly, or not at all.

use alloc::vec::Vec;

use throng_kernels::bvh::{Arena, Tree};
use throng_runtime::{Heap, HeapVec, OutOfMemory};

use super::ground::{GroundMap, Triangles};
use super::{Piece, PieceInfo};
use crate::base::{GeometryError, PieceId};

#[derive(Default)]
pub(super) struct Contents {
    pub arena: Arena<Heap>,
    /// By slot.
    pub pieces: HeapVec<Option<PieceInfo>>,
    /// By slot, then by a triangle's index: which of the piece's leaves holds it.
    pub triangle_leaves: HeapVec<HeapVec<u32>>,
    pub last_serial: u32,
    pub hash: u64,
    pub ground: GroundMap,
}

impl Contents {
    pub fn empty_in(heap: &Heap) -> Self {
        let arena = Arena::new(heap.clone());
        Self { arena, pieces: HeapVec::new(heap), triangle_leaves: HeapVec::new(heap), ..Self::default() }
    }

    pub fn heap(&self) -> &Heap {
        self.pieces.heap()
    }

    /// With room in its hierarchy for the `coming` pieces.
    pub fn copy_in(&self, heap: &Heap, coming: &[Piece]) -> Result<Self, GeometryError> {
        let coming: Vec<&Tree> = coming.iter().map(|piece| &*piece.tree).collect();
        let tables = self.triangle_leaves.iter().map(|leaves| HeapVec::copy_of(leaves, heap));
        Ok(Self {
            arena: self.arena.copy_in(heap.clone(), &coming)?,
            pieces: HeapVec::copy_of(&self.pieces, heap)?,
            triangle_leaves: HeapVec::collect(tables, heap)?,
            ground: self.ground.copy_in(heap)?,
            ..*self
        })
    }

    /// Empties the slots in `remove`, and puts each piece in the first free one.
    pub fn edit(&mut self, remove: &[u16], add: &[Piece]) -> Result<Vec<PieceId>, GeometryError> {
        let heap = self.heap().clone();
        let mut kept = HeapVec::copy_of(&self.pieces, &Heap::GLOBAL)?;
        remove.iter().for_each(|&slot| kept[usize::from(slot)] = None);
        let ids = self.ids_for(&kept, add.len());
        let slots = ids.last().map_or(0, |id| id.slot as usize + 1).max(kept.len());
        let mut pieces = HeapVec::filled(None, slots, &heap)?;
        pieces[..kept.len()].copy_from_slice(&kept);
        ids.iter().zip(add).for_each(|(&id, piece)| pieces[id.slot as usize] = Some(piece.info(id)));

        let triangles = Triangles { arena: &self.arena, kept: &kept, added: add };
        let ground = self.ground.updated(&triangles, &heap)?;
        let mut tables =
            HeapVec::collect(add.iter().map(|piece| leaves_by_triangle(piece, &heap)), &Heap::GLOBAL)?;
        self.triangle_leaves.resize_with(slots, HeapVec::default)?;
        let trees: Vec<_> = ids.iter().zip(add).map(|(id, piece)| (id.slot(), &*piece.tree)).collect();
        self.arena.edit(remove, &trees)?;

        // Nothing below can be refused.
        remove.iter().for_each(|&slot| self.triangle_leaves[usize::from(slot)] = HeapVec::default());
        for (id, table) in ids.iter().zip(&mut *tables) {
            self.triangle_leaves[id.slot as usize] = core::mem::take(table);
        }
        self.last_serial = ids.last().map_or(self.last_serial, |id| id.serial);
        self.hash = pieces.iter().flatten().fold(0, |sum, piece| sum.wrapping_add(piece.hash));
        self.pieces = pieces;
        self.ground = ground;
        Ok(ids)
    }

    fn ids_for(&self, kept: &[Option<PieceInfo>], count: usize) -> Vec<PieceId> {
        let free_slots = (0..).filter(|&slot| kept.get(slot as usize).is_none_or(Option::is_none));
        let mut serial = self.last_serial;
        let id = |slot| {
            serial = serial.checked_add(1).unwrap_or(1);
            PieceId { slot, serial }
        };
        free_slots.take(count).map(id).collect()
    }
}

fn leaves_by_triangle(piece: &Piece, heap: &Heap) -> Result<HeapVec<u32>, OutOfMemory> {
    let mut table = HeapVec::filled(0, piece.triangles, heap)?;
    for (number, leaf) in (0..).zip(piece.tree.bvh().leaves) {
        (0..leaf.len.into()).for_each(|lane| table[leaf.index(lane) as usize] = number);
    }
    Ok(table)
}
