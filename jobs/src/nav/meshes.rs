//! All of a world's navigation meshes, joined into one graph.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::NavMesh;
use super::graph::Graph;
use super::part::MAX_POLYGONS;
use crate::base::{Error, GeometryError, NavMeshId, PieceId};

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
    pub fn with(&self, mesh: &NavMesh, piece: Option<PieceId>) -> Result<(Self, NavMeshId), Error> {
        if self.graph.cells.len() + mesh.graph.cells.len() > MAX_POLYGONS {
            return Err(GeometryError::TooManyPolygons.into());
        }
        if self.graph.sizes.len() == MAX_SIZES && !self.graph.sizes.contains(&mesh.part.size) {
            return Err(GeometryError::TooManyBodySizes.into());
        }
        let id = NavMeshId(self.added + 1);
        let mut entries = self.entries.clone();
        entries.push(Entry { id, mesh: mesh.clone(), piece });
        Ok((Self::joined(entries, id.0), id))
    }

    /// `None` if all are kept.
    pub fn keeping(&self, keep: impl Fn(&Entry) -> bool) -> Option<Self> {
        let kept = || self.entries.iter().filter(|entry| keep(entry)).cloned().collect();
        (!self.entries.iter().all(&keep)).then(|| Self::joined(kept(), self.added))
    }

    fn joined(entries: Vec<Entry>, added: u32) -> Self {
        let graph = match entries.as_slice() {
            [] => Arc::default(),
            [only] => only.mesh.graph.clone(),
            all => Arc::new(Graph::new(&all.iter().map(|entry| &*entry.mesh.part).collect::<Vec<_>>())),
        };
        Self { entries, graph, added }
    }
}
