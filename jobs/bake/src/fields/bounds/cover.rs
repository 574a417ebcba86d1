//! Proves that several triangles together hide a whole texel.
//!
//! Seen from the source, a set of triangles can have a hole or an outline only along an edge that
//! has a triangle on one side and none on the other. So a set that touches a texel, and has no
//! such edge inside it, covers all of it. Edges match only when their vertices are equal, so a
//! crack of any width counts as an opening.

/// The part of a triangle inside one texel.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub texel: u32,
    pub triangle: u32,
    /// The level of its farthest point.
    pub far: u8,
    /// A bit for each edge of the triangle that enters the texel.
    pub edges: u8,
    /// The triangle's winding, as seen from the source.
    pub clockwise: bool,
}

/// Buffers reused from texel to texel.
#[derive(Default)]
pub struct Cover {
    /// Edge, side of the edge, fragment; sorted.
    links: Vec<(u64, bool, u32)>,
    /// The distinct edges.
    seams: Vec<Seam>,
    /// For each fragment, its seams and which side of each it lies on.
    fragment_seams: Vec<[Option<(u32, bool)>; 3]>,
    removed: Vec<bool>,
    doomed: Vec<u32>,
}

struct Seam {
    links: std::ops::Range<usize>,
    /// Fragments left on each side.
    sides: [u32; 2],
}

impl Cover {
    /// The lowest level within which `fragments`, sorted near to far, cover their texel.
    /// `vertices` gives each triangle's welded vertex numbers.
    pub fn nearest(&mut self, fragments: &[Fragment], vertices: &[[u32; 3]]) -> Option<u8> {
        self.link(fragments, vertices);
        for seam in 0..self.seams.len() {
            if self.seams[seam].sides.contains(&0) {
                self.doom_seam(seam);
            }
        }
        self.remove_doomed();
        // What remains covers the texel. Take away the farthest until nothing does.
        let mut nearest = None;
        for (index, fragment) in fragments.iter().enumerate().rev() {
            if !self.removed[index] {
                nearest = Some(fragment.far);
                self.doomed.push(index as u32);
                self.remove_doomed();
            }
        }
        nearest
    }

    fn link(&mut self, fragments: &[Fragment], vertices: &[[u32; 3]]) {
        self.links.clear();
        for (index, fragment) in fragments.iter().enumerate() {
            let corners = vertices[fragment.triangle as usize];
            for edge in (0..3).filter(|edge| fragment.edges & (1 << edge) != 0) {
                let from = corners[edge];
                let to = corners[(edge + 1) % 3];
                let key = u64::from(from.min(to)) << 32 | u64::from(from.max(to));
                self.links.push((key, fragment.clockwise != (from < to), index as u32));
            }
        }
        self.links.sort_unstable();

        self.seams.clear();
        self.removed.clear();
        self.removed.resize(fragments.len(), false);
        self.fragment_seams.clear();
        self.fragment_seams.resize(fragments.len(), [None; 3]);
        let mut start = 0;
        for links in self.links.chunk_by(|a, b| a.0 == b.0) {
            let mut sides = [0; 2];
            for &(_, side, fragment) in links {
                sides[usize::from(side)] += 1;
                let slots = &mut self.fragment_seams[fragment as usize];
                slots.rotate_right(1);
                slots[0] = Some((self.seams.len() as u32, side));
            }
            self.seams.push(Seam { links: start..start + links.len(), sides });
            start += links.len();
        }
    }

    fn doom_seam(&mut self, seam: usize) {
        self.doomed.extend(self.links[self.seams[seam].links.clone()].iter().map(|link| link.2));
    }

    /// Removes the doomed fragments, and every fragment that this leaves with an open edge.
    fn remove_doomed(&mut self) {
        while let Some(fragment) = self.doomed.pop() {
            if std::mem::replace(&mut self.removed[fragment as usize], true) {
                continue;
            }
            for (seam, side) in self.fragment_seams[fragment as usize].into_iter().flatten() {
                let left = &mut self.seams[seam as usize].sides[usize::from(side)];
                *left -= 1;
                if *left == 0 {
                    self.doom_seam(seam as usize);
                }
            }
        }
    }
}
