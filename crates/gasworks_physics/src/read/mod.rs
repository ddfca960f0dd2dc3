//! Reading the nodes and triangles of a glTF file, which may be broken in any way.

mod accessor;
mod document;
mod error;
mod primitive;
mod scene;

use gasworks::Vector;
use gasworks::level::LevelNode;
use glam::{DMat4, DVec3};

use crate::precise::narrow;
use document::{Document, item};
pub use error::LevelError;
use error::damaged;
use primitive::{Pose, Surface};
use scene::{PlacedNode, place_nodes};

const MAX_NODES: usize = 100_000;
const MAX_TRIANGLES: usize = 2_000_000;

/// How far from the origin anything may be, along each axis.
const MAX_EXTENT: f64 = 1e6;

pub(crate) fn level<'a>(
    file: &[u8],
    external: &dyn Fn(&str) -> Option<&'a [u8]>,
) -> Result<Vec<LevelNode>, LevelError> {
    let document = Document::parse(file, external)?;
    let placed = place_nodes(&document.root)?;
    let mut joints = vec![None; document.root.nodes.len()];
    for node in &placed {
        joints[node.index] = Some(node.to_world);
    }
    let reader = Reader {
        document: &document,
        joints: &joints,
    };
    reader.check_size(&placed)?;
    let nodes: Vec<_> = placed
        .iter()
        .map(|node| reader.node(node))
        .collect::<Result<_, _>>()?;
    match nodes.iter().all(|node| node.triangles.is_empty()) {
        true => Err(LevelError::NoTriangles),
        false => Ok(nodes),
    }
}

struct Reader<'a> {
    document: &'a Document<'a>,
    joints: &'a [Option<DMat4>],
}

impl Reader<'_> {
    /// A small file can place a large mesh many times, so all is counted before any is read.
    fn check_size(&self, placed: &[PlacedNode]) -> Result<(), LevelError> {
        let mut room = MAX_TRIANGLES;
        for node in placed {
            self.for_each_primitive(node, |surface, morph_targets| {
                // One without triangles takes time to look at too.
                let cost = surface.map_or(0, Surface::cost).max(morph_targets).max(1);
                room = room.checked_sub(cost).ok_or(LevelError::TooManyTriangles)?;
                Ok(())
            })?;
        }
        Ok(())
    }

    fn node(&self, placed: &PlacedNode) -> Result<LevelNode, LevelError> {
        let position = checked(placed.to_world.w_axis.truncate(), placed)?;
        let mut triangles = Vec::new();
        self.for_each_primitive(placed, |surface, _| {
            let Some(surface) = surface else {
                return Ok(());
            };
            for number in 0..surface.triangle_count() {
                let [a, b, c] = surface.triangle(number)?.map(|it| checked(it, placed));
                triangles.push([a?, b?, c?]);
            }
            Ok(())
        })?;
        Ok(LevelNode {
            name: placed.node.name.clone().unwrap_or_default(),
            parent: placed.parent,
            position,
            // In glTF, the front of a thing faces +Z.
            facing: narrow(placed.to_world.z_axis.truncate().normalize_or(DVec3::Z)),
            triangles,
        })
    }

    /// `visit` gets the triangles of each, if it has any, and its number of morph targets.
    fn for_each_primitive(
        &self,
        placed: &PlacedNode,
        mut visit: impl FnMut(Option<&Surface>, usize) -> Result<(), LevelError>,
    ) -> Result<(), LevelError> {
        let (root, node) = (&self.document.root, placed.node);
        let Some(mesh) = node.mesh else { return Ok(()) };
        let mesh = item(&root.meshes, mesh, "mesh")?;
        let pose = Pose {
            to_world: placed.to_world,
            morph_weights: node
                .weights
                .as_deref()
                .or(mesh.weights.as_deref())
                .unwrap_or_default(),
            skin: node
                .skin
                .map(|it| item(&root.skins, it, "skin"))
                .transpose()?,
            joints: self.joints,
        };
        mesh.primitives.iter().try_for_each(|primitive| {
            let surface = Surface::new(self.document, primitive, &pose)?;
            visit(
                surface.as_ref(),
                primitive.targets.as_ref().map_or(0, Vec::len),
            )
        })
    }
}

fn checked(point: DVec3, node: &PlacedNode) -> Result<Vector, LevelError> {
    if !point.is_finite() {
        return Err(damaged(format!(
            "the node {} has a coordinate that is not a number",
            node.label()
        )));
    }
    if point.abs().max_element() > MAX_EXTENT {
        return Err(LevelError::TooFar(node.label()));
    }
    // Adding zero turns -0 into 0, so that the two hash alike.
    Ok(narrow(point + 0.0))
}
