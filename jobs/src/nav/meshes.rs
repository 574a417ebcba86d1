//! All of a world's navigation meshes, joined into one graph.

use alloc::sync::Arc;
use alloc::vec::Vec;

use throng_runtime::Heap;

use super::NavMesh;
use super::graph::Graph;
use super::part::MAX_POLYGONS;
use crate::base::{Error, GeometryError, NavMeshId, PieceId, standard_floats};

const MAX_SIZES: usize = 16;

#[derive(Clone)]
pub(crate) struct Entry {
    pub id: NavMeshId,
    pub mesh: NavMesh,
    /// It goes when this does.
    pub piece: Option<PieceId>,
}

#[derive(Clone, Default)]
pub(crate) struct NavMeshes {
    pub entries: Vec<Entry>,
    pub graph: Arc<Graph>,
    added: u32,
}

impl NavMeshes {
    pub fn with(
        &self,
        mesh: &NavMesh,
        piece: Option<PieceId>,
        heap: &Heap,
    ) -> Result<(Self, NavMeshId), Error> {
        if self.graph.cells.len() + mesh.graph.cells.len() > MAX_POLYGONS {
            return Err(GeometryError::TooManyPolygons.into());
        }
        if self.graph.sizes.len() == MAX_SIZES && !self.graph.sizes.contains(&mesh.part.size) {
            return Err(GeometryError::TooManyBodySizes.into());
        }
        let id = NavMeshId(self.added + 1);
        let mut entries = self.entries.clone();
        entries.push(Entry { id, mesh: mesh.held_in(heap).map_err(GeometryError::from)?, piece });
        Ok((Self::joined(entries, id.0, heap)?, id))
    }

    pub fn without(&self, id: NavMeshId, heap: &Heap) -> Result<Self, Error> {
        self.entries.iter().find(|entry| entry.id == id).ok_or(Error::UnknownNavMesh(id))?;
        Ok(self.keeping(|entry| entry.id != id, heap)?)
    }

    /// Without the meshes of the pieces that `is_gone` names.
    pub fn without_pieces(
        &self,
        is_gone: impl Fn(PieceId) -> bool,
        heap: &Heap,
    ) -> Result<Self, GeometryError> {
        self.keeping(|entry| !entry.piece.is_some_and(&is_gone), heap)
    }

    /// The ids that it gave are not given again.
    pub fn emptied(&self) -> Self {
        Self { added: self.added, ..Self::default() }
    }

    /// Whether they are clones, and neither has changed since.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        self.added == other.added && Arc::ptr_eq(&self.graph, &other.graph)
    }

    fn keeping(&self, keep: impl Fn(&Entry) -> bool, heap: &Heap) -> Result<Self, GeometryError> {
        if self.entries.iter().all(&keep) {
            return Ok(self.clone());
        }
        Self::joined(self.entries.iter().filter(|entry| keep(entry)).cloned().collect(), self.added, heap)
    }

    fn joined(entries: Vec<Entry>, added: u32, heap: &Heap) -> Result<Self, GeometryError> {
        let graph = match entries.as_slice() {
            [] => Arc::default(),
            [only] => only.mesh.graph.clone(),
            all => {
                let parts: Vec<_> = all.iter().map(|entry| &*entry.mesh.part).collect();
                Arc::new(standard_floats(|| Graph::new(&parts))?.copy_in(heap)?)
            }
        };
        Ok(Self { entries, graph, added })
    }
}
