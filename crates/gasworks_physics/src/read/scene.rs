//! Which nodes a level has, and where they are.

use glam::{DMat4, DQuat, Mat4, Quat, Vec3};
use gltf::json::{self, Index};

use super::MAX_NODES;
use super::document::{Root, item};
use super::error::{LevelError, damaged};

pub(super) struct PlacedNode<'a> {
    pub node: &'a json::Node,
    /// Its place in the file.
    pub index: usize,
    /// Its parent's place in the scene's list.
    pub parent: Option<usize>,
    pub to_world: DMat4,
}

impl PlacedNode<'_> {
    /// How a message names it.
    pub fn label(&self) -> String {
        self.node.name.as_ref().map_or_else(
            || self.index.to_string(),
            |name| format!("`{}`", name.escape_debug()),
        )
    }
}

/// The nodes of the default scene, each after its parent.
pub(super) fn place_nodes(root: &Root) -> Result<Vec<PlacedNode<'_>>, LevelError> {
    if root.nodes.len() > MAX_NODES {
        return Err(LevelError::TooManyNodes(root.nodes.len()));
    }
    let (mut placed, mut is_placed) = (Vec::<PlacedNode>::new(), vec![false; root.nodes.len()]);
    let mut waiting: Vec<_> = top_nodes(root)?
        .into_iter()
        .rev()
        .map(|it| (it, None::<usize>))
        .collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_placed[index.value()], true) {
            return Err(damaged(format!(
                "node {index} is its own ancestor, or has two parents"
            )));
        }
        let above = parent.map_or(DMat4::IDENTITY, |it| placed[it].to_world);
        let children = node.children.iter().flatten().rev();
        waiting.extend(children.map(|&child| (child, Some(placed.len()))));
        placed.push(PlacedNode {
            node,
            index: index.value(),
            parent,
            to_world: above * to_parent(node),
        });
    }
    Ok(placed)
}

fn top_nodes(root: &Root) -> Result<Vec<Index<json::Node>>, LevelError> {
    if root.scene.is_some() || !root.scenes.is_empty() {
        return Ok(
            item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?
                .nodes
                .clone(),
        );
    }
    // A file without a scene is taken whole.
    let mut is_top = vec![true; root.nodes.len()];
    for &child in root
        .nodes
        .iter()
        .flat_map(|it| it.children.iter().flatten())
    {
        item(&root.nodes, child, "node")?;
        is_top[child.value()] = false;
    }
    Ok((0..)
        .zip(is_top)
        .filter(|it| it.1)
        .map(|it| Index::new(it.0))
        .collect())
}

fn to_parent(node: &json::Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix).as_dmat4();
    }
    DMat4::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        node.rotation.map_or(DQuat::IDENTITY, |it| {
            Quat::from_array(it.0).as_dquat().normalize()
        }),
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}
