//! The triangles of one primitive of a mesh, as a node poses it.

use glam::{DMat4, DVec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::accessor::Accessor;
use super::document::{DRACO, Document, item};
use super::error::{LevelError, damaged};

/// A vertex has four joints in each set, and no exporter writes more sets than this.
const MAX_JOINT_SETS: u32 = 4;

/// What shapes and places a node's mesh.
pub(super) struct Pose<'a> {
    pub to_world: DMat4,
    pub morph_weights: &'a [f32],
    pub skin: Option<&'a json::Skin>,
    /// The transform of each node of the file that is in the scene.
    pub joints: &'a [Option<DMat4>],
}

pub(super) struct Surface<'a> {
    mode: Mode,
    positions: Accessor<'a, 3>,
    indices: Option<Accessor<'a, 1>>,
    morphs: Vec<(f64, Accessor<'a, 3>)>,
    /// Sets of joints, and their weights.
    influences: Vec<(Accessor<'a, 4>, Accessor<'a, 4>)>,
    inverse_binds: Option<Accessor<'a, 16>>,
    pose: &'a Pose<'a>,
}

impl<'a> Surface<'a> {
    /// `None` for points and lines.
    pub fn new(
        document: &'a Document,
        primitive: &Primitive,
        pose: &'a Pose,
    ) -> Result<Option<Self>, LevelError> {
        let attribute = |name| primitive.attributes.get(&Checked::Valid(name)).copied();
        let (mode, positions) = match (primitive.mode, attribute(Semantic::Positions)) {
            (Checked::Invalid, _) => return Err(damaged("a primitive has an unknown mode")),
            (
                Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)),
                Some(positions),
            ) => (mode, Accessor::new(document, positions)?),
            _ => return Ok(None),
        };
        if document.uses_draco && !positions.has_data() {
            return Err(LevelError::Compressed(DRACO.into()));
        }
        let targets = pose
            .morph_weights
            .iter()
            .zip(primitive.targets.iter().flatten());
        let morphs =
            targets
                .filter(|(weight, _)| **weight != 0.0)
                .filter_map(|(&weight, target)| {
                    Some(Accessor::new(document, target.positions?).map(|it| (weight.into(), it)))
                });
        let influences = (0..MAX_JOINT_SETS)
            .filter(|_| pose.skin.is_some())
            .map_while(|set| {
                attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set)))
            })
            .map(|(joints, weights)| {
                Ok((
                    Accessor::new(document, joints)?,
                    Accessor::new(document, weights)?,
                ))
            });
        let inverse_binds = pose.skin.and_then(|skin| skin.inverse_bind_matrices);
        Ok(Some(Self {
            mode,
            positions,
            indices: primitive
                .indices
                .map(|it| Accessor::new(document, it))
                .transpose()?,
            morphs: morphs.collect::<Result<_, _>>()?,
            influences: influences.collect::<Result<_, LevelError>>()?,
            inverse_binds: inverse_binds
                .map(|it| Accessor::new(document, it))
                .transpose()?,
            pose,
        }))
    }

    pub fn triangle_count(&self) -> usize {
        let corners = self
            .indices
            .as_ref()
            .map_or(self.positions.count, |it| it.count);
        match self.mode {
            Mode::Triangles => corners / 3,
            _ => corners.saturating_sub(2),
        }
    }

    /// What it counts for against a level's limit: its triangles, once more for each morph target in use.
    pub fn cost(&self) -> usize {
        self.triangle_count().saturating_mul(1 + self.morphs.len())
    }

    /// In the world, and counter-clockwise even if it is mirrored.
    pub fn triangle(&self, number: usize) -> Result<[DVec3; 3], LevelError> {
        let [a, b, c] = match self.mode {
            Mode::TriangleStrip => [number, number + 1 + number % 2, number + 2 - number % 2],
            Mode::TriangleFan => [number + 1, number + 2, 0],
            _ => [3 * number, 3 * number + 1, 3 * number + 2],
        };
        let ((a, to_world), (b, _), (c, _)) = (self.corner(a)?, self.corner(b)?, self.corner(c)?);
        Ok(if to_world.determinant() < 0.0 {
            [a, c, b]
        } else {
            [a, b, c]
        })
    }

    /// Its place, and the transform that took it there.
    fn corner(&self, corner: usize) -> Result<(DVec3, DMat4), LevelError> {
        let vertex = match &self.indices {
            Some(indices) => indices.get(corner)?[0] as usize,
            None => corner,
        };
        let mut position = DVec3::from(self.positions.get(vertex)?);
        for (weight, offsets) in &self.morphs {
            position += *weight * DVec3::from(offsets.get(vertex)?);
        }
        let to_world = match self.pose.skin {
            Some(skin) if !self.influences.is_empty() => self.skinned(skin, vertex)?,
            _ => self.pose.to_world,
        };
        Ok(((to_world * position.extend(1.0)).truncate(), to_world))
    }

    /// Only its joints place a skinned vertex. The transform of the mesh's own node does not count.
    fn skinned(&self, skin: &json::Skin, vertex: usize) -> Result<DMat4, LevelError> {
        let mut sum = DMat4::ZERO;
        for (joints, weights) in &self.influences {
            let pairs = joints.get(vertex)?.into_iter().zip(weights.get(vertex)?);
            for (joint, weight) in pairs.filter(|&(_, weight)| weight != 0.0) {
                let node = *item(&skin.joints, Index::<()>::new(joint as u32), "joint")?;
                let to_world = item(self.pose.joints, node, "node")?.ok_or_else(|| {
                    damaged(format!("node {node} is a joint, and is not in the scene"))
                })?;
                let inverse_bind = match &self.inverse_binds {
                    Some(matrices) => DMat4::from_cols_array(&matrices.get(joint as usize)?),
                    None => DMat4::IDENTITY,
                };
                sum += to_world * inverse_bind * weight;
            }
        }
        Ok(sum)
    }
}
