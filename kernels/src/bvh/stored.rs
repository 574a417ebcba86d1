//! A tree as bytes, so that a game can load one in place of building it.

use alloc::vec::Vec;

use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};

use super::build::{Summary, TOP_DEPTH};
use super::memory::{self, OutOfMemory};
use super::{Child, Leaf, MAX_DEPTH, Tree};

fn read_all<T: Pod>(bytes: &[u8]) -> Result<Vec<T>, OutOfMemory> {
    memory::collect(bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned))
}

impl Tree {
    /// Its summary, its nodes and its leaves, as they lie in memory.
    pub fn sections(&self) -> [&[u8]; 3] {
        [bytes_of(&self.summary), cast_slice(&self.nodes), cast_slice(&self.leaves)]
    }

    /// Reads [`sections`](Self::sections). `None` unless they are a tree over so many triangles that kernels can walk.
    pub fn from_sections(
        [summary, nodes, leaves]: [&[u8]; 3],
        triangles: usize,
    ) -> Result<Option<Self>, OutOfMemory> {
        if summary.len() != size_of::<Summary>() {
            return Ok(None);
        }
        let tree =
            Self { nodes: read_all(nodes)?, leaves: read_all(leaves)?, summary: pod_read_unaligned(summary) };
        let mut visited = 0;
        let is_sound = tree.is_sound_below(0, MAX_DEPTH - TOP_DEPTH as usize, &mut visited)
            && visited == tree.nodes.len()
            && tree.leaves.iter().all(|leaf| leaf.is_sound(triangles))
            && tree.leaves.iter().map(|leaf| usize::from(leaf.len)).sum::<usize>() == triangles;
        Ok(is_sound.then_some(tree))
    }

    /// `visited` counts nodes, which ends the walk if they form a cycle or share children.
    fn is_sound_below(&self, index: usize, depth_left: usize, visited: &mut usize) -> bool {
        *visited += 1;
        let Some(node) = self.nodes.get(index).filter(|_| depth_left > 0 && *visited <= self.nodes.len())
        else {
            return false;
        };
        node.children.into_iter().zip(node.layers).all(|(child, layers)| match Child(child) {
            Child(0) => layers == 0,
            leaf if leaf.is_leaf() => leaf.index() < self.leaves.len(),
            inner => self.is_sound_below(inner.index(), depth_left - 1, visited),
        })
    }
}

impl Leaf {
    fn is_sound(&self, triangles: usize) -> bool {
        let is_in_range = |value: &f32| value.abs() <= crate::rays::MAX_COORDINATE;
        (1..=8).contains(&self.len)
            && (0..self.len.into()).all(|lane| (self.index(lane) as usize) < triangles)
            && self.corners.as_flattened().as_flattened().iter().all(is_in_range)
    }
}
