//! The shape in which a node shows its mesh when no animation plays: morphed by its weights, then moved by its joints.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::identity;

use super::super::error::ImportError;
use super::super::precise::{Affine, Vector, add};
use super::accessor::Accessors;
use super::item;
use super::json::Whole;
use super::nodes::Placement;
use super::schema::{Attributes, Primitive, Root};

/// What decides a primitive's vertices. Primitives often share theirs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct VertexSource {
    pub positions: Whole,
    /// Accessors of offsets, each with the place of its weight.
    morphs: Vec<(Whole, usize)>,
    /// Accessors of four joints and their weights.
    influences: Vec<[Whole; 2]>,
}

impl VertexSource {
    /// How many times each vertex is moved.
    pub fn deformations(&self) -> u64 {
        (self.morphs.len() + self.influences.len()) as u64
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    weights: &'a [f32],
    skin: Option<Whole>,
}

impl<'a> Pose<'a> {
    pub fn of(placement: &Placement<'a>, root: &'a Root) -> Self {
        let node = placement.node;
        Self { weights: node.weights.as_ref().unwrap_or(&placement.mesh_in(root).weights), skin: node.skin }
    }

    /// Whether every node without a skin or weights of its own shows the mesh like this.
    pub fn is_shared(placement: &Placement<'_>) -> bool {
        placement.node.skin.is_none() && placement.node.weights.is_none()
    }

    pub fn source(&self, primitive: &Primitive, positions: Whole) -> VertexSource {
        let targets = primitive.targets.iter().zip(self.weights).enumerate();
        let morphs = targets.filter(|(_, (_, weight))| **weight != 0.0);
        let Attributes { joints, weights, more_joints, more_weights, .. } = primitive.attributes;
        let sets = [joints.zip(weights), more_joints.zip(more_weights)].into_iter().flatten();
        VertexSource {
            positions,
            morphs: morphs.filter_map(|(place, (target, _))| Some((target.offsets?, place))).collect(),
            influences: sets.filter(|_| self.skin.is_some()).map(Into::into).collect(),
        }
    }

    /// The vertices, and whether most of their joints mirror them. `joints` is from [`joint_matrices`](Self::joint_matrices).
    pub fn vertices(
        &self,
        source: &VertexSource,
        joints: &[Affine],
        accessors: &mut Accessors<'_>,
    ) -> Result<(Vec<[f32; 3]>, bool), ImportError> {
        let narrow = |point: Vector| point.map(|value| value as f32);
        if source.deformations() == 0 {
            return Ok((accessors.read(source.positions, narrow)?, false));
        }
        let mut points: Vec<Vector> = accessors.read(source.positions, identity)?;
        let count = points.len();
        for &(offsets, place) in &source.morphs {
            let weight = f64::from(self.weights[place]);
            for (point, offset) in points.iter_mut().zip(accessors.read_each(offsets, count)?) {
                *point = add(*point, offset.map(|value| value * weight));
            }
        }
        // For each vertex: the weighted sum of where its joints put it, and the sum of the weights.
        let mut sums = vec![([0.0; 3], 0.0); if source.influences.is_empty() { 0 } else { count }];
        let mut mirroring = 0.0;
        for &[places, weights] in &source.influences {
            let influences = accessors
                .read_each::<4>(places, count)?
                .into_iter()
                .zip(accessors.read_each::<4>(weights, count)?);
            for ((point, (sum, total)), (places, weights)) in points.iter().zip(&mut sums).zip(influences) {
                for (place, weight) in places.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                    let joint = item(joints, "the skin's joints", Whole(place as u64))?;
                    *sum = add(*sum, joint.apply(*point).map(|value| value * weight));
                    *total += weight;
                    mirroring += if joint.mirrors() { weight } else { -weight };
                }
            }
        }
        for (point, (sum, total)) in points.iter_mut().zip(sums).filter(|(_, (_, total))| *total != 0.0) {
            *point = sum.map(|value| value / total);
        }
        Ok((points.into_iter().map(narrow).collect(), mirroring > 0.0))
    }

    /// From the mesh's space to the world's, by way of each of the skin's joints.
    pub fn joint_matrices(
        &self,
        root: &Root,
        in_world: &BTreeMap<Whole, Option<Affine>>,
        accessors: &mut Accessors<'_>,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Vec<Affine>, ImportError> {
        let Some(index) = self.skin else { return Ok(Vec::new()) };
        let skin = item(&root.skins, "skins", index)?;
        let inverse_binds = match skin.inverse_binds {
            Some(accessor) => accessors.read(accessor, Affine::from_matrix)?,
            None => vec![Affine::IDENTITY; skin.joints.len()],
        };
        if inverse_binds.len() < skin.joints.len() {
            let cause = "it has fewer inverse bind matrices than joints";
            return Err(ImportError::malformed(cause).within(format_args!("skins[{}]", index.0)));
        }
        let joints = skin.joints.iter().zip(&inverse_binds);
        let matrices: Option<Vec<_>> =
            joints.map(|(joint, inverse_bind)| Some(in_world[joint]?.after(inverse_bind))).collect();
        Ok(matrices.unwrap_or_else(|| {
            warnings.insert("a skin has joints outside the scene, so its mesh keeps its bind pose".into());
            vec![Affine::IDENTITY; skin.joints.len()]
        }))
    }

    /// How many matrices [`joint_matrices`](Self::joint_matrices) reads.
    pub fn joint_count(&self, root: &Root) -> Result<u64, ImportError> {
        let Some(index) = self.skin else { return Ok(0) };
        let skin = item(&root.skins, "skins", index)?;
        let matrices = skin.inverse_binds.map(|at| item(&root.accessors, "accessors", at)).transpose()?;
        Ok(matrices.map_or(0, |matrices| matrices.count.0).max(skin.joints.len() as u64))
    }
}
