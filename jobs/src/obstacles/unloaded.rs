//! The places from which pieces of the level have been streamed out, where bodies wait instead of falling.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::bvh::Bounds;
use throng_runtime::{Buffer, Layout, Source, Store};

use crate::base::{Columns, Error, record};
use crate::level::{Aabb, Level, PieceInfo};

const CAPACITY: usize = 256;

/// In the level's own space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Gap(Bounds);

impl Gap {
    /// Whether a box in the level's own space touches it.
    #[inline]
    pub fn touches(&self, area: Aabb) -> bool {
        self.0.overlaps(&Bounds { min: area.min.into(), max: area.max.into() })
    }

    /// Whether a piece with these bounds is the one that left, or another version of it.
    fn is_filled_by(&self, piece: Aabb) -> bool {
        let min = Vec3::from(self.0.min);
        let max = Vec3::from(self.0.max);
        let slack = 0.25 * (max - min) + 0.25;
        (piece.min - min).abs().max((piece.max - max).abs()).cmple(slack).all()
    }
}

record! {
    pub struct SavedGap in "level.unloaded" {
        min: Vec3,
        max: Vec3,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Unloaded {
    /// Oldest first.
    pub gaps: Buffer<Gap>,
    pub len: Buffer<u32>,
}

impl Unloaded {
    pub(super) fn declare(layout: &mut Layout) -> Self {
        Self { gaps: layout.state("level.unloaded", CAPACITY), len: layout.state("level.unloaded.len", 1) }
    }

    #[inline]
    pub fn get<'a>(&self, source: &'a impl Source) -> &'a [Gap] {
        let gaps = source.slice(self.gaps);
        &gaps[..gaps.len().min(source.slice(self.len)[0] as usize)]
    }

    pub fn forget(&self, store: &mut Store) {
        store.get_mut(self.gaps).fill(Gap::zeroed());
        store.get_mut(self.len)[0] = 0;
    }

    /// After the level that had the `old` pieces has become `level`. `is_occupied` tells whether a body is in a gap.
    pub fn note_edit(
        &self,
        store: &mut Store,
        old: &[PieceInfo],
        level: &Level,
        is_occupied: impl Fn(&Store, &Gap) -> bool,
    ) {
        for Aabb { min, max } in
            old.iter().filter(|piece| level.piece(piece.id).is_none()).flat_map(|it| it.bounds)
        {
            let mut gap = Gap(Bounds { min: min.into(), max: max.into() });
            if self.get(store).len() == CAPACITY {
                let vacant = self.get(store).iter().position(|gap| !is_occupied(store, gap));
                let dropped = self.remove(store, vacant.unwrap_or(0));
                gap.0 = if vacant.is_some() { gap.0 } else { gap.0.union(dropped.0) };
            }
            self.push(store, gap);
        }
        let newest = old.iter().map(|piece| piece.id.serial).max().unwrap_or(0);
        for bounds in level.pieces().filter(|piece| piece.id.serial > newest).flat_map(|piece| piece.bounds) {
            while let Some(index) = self.get(store).iter().position(|gap| gap.is_filled_by(bounds)) {
                self.remove(store, index);
            }
        }
    }

    fn push(&self, store: &mut Store, gap: Gap) {
        let len = self.get(store).len();
        store.get_mut(self.gaps)[len] = gap;
        store.get_mut(self.len)[0] = len as u32 + 1;
    }

    fn remove(&self, store: &mut Store, index: usize) -> Gap {
        let len = self.get(store).len();
        store.get_mut(self.len)[0] = len as u32 - 1;
        let gaps = &mut store.get_mut(self.gaps)[index..len];
        let gap = core::mem::replace(&mut gaps[0], Gap::zeroed());
        gaps.rotate_left(1);
        gap
    }

    pub(super) fn save(&self, store: &Store, columns: &mut Columns) {
        columns.extend(
            self.get(store).iter().map(|gap| SavedGap { min: gap.0.min.into(), max: gap.0.max.into() }),
        );
    }

    pub(super) fn load(&self, store: &mut Store, columns: &Columns) -> Result<(), Error> {
        for SavedGap { min, max } in columns.rows()?.into_iter().take(CAPACITY) {
            self.push(store, Gap(Bounds { min: min.into(), max: max.into() }));
        }
        Ok(())
    }
}
