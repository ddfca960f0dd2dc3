//! Making a level in code, for tests and examples.

use gasworks::level::Triangle;
use gasworks::{Vector, Wall};
use serde_json::{Value, json};

/// Builds a level of named nodes, and writes it as a `.glb`.
///
/// A node with a mesh has its origin at that of the world, so name an [`empty`](Self::empty) for a start.
///
/// ```
/// use gasworks_physics::generate::LevelBuilder;
///
/// let level = LevelBuilder::default()
///     .cuboid("Floor", [-10.0, -1.0, -10.0], [10.0, 0.0, 10.0])
///     .ramp("Ramp", [0.0, 0.0, 0.0], [4.0, 2.0, 0.0], 3.0)
///     .empty("Start", [-5.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
/// assert!(level.to_glb().starts_with(b"glTF"));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LevelBuilder {
    nodes: Vec<(String, Part)>,
}

#[derive(Clone, Debug)]
enum Part {
    Mesh(Vec<Triangle>),
    Empty { position: Vector, facing: Vector },
}

impl LevelBuilder {
    /// Adds a node with these triangles.
    pub fn mesh(mut self, name: &str, triangles: impl IntoIterator<Item = Triangle>) -> Self {
        self.nodes
            .push((name.into(), Part::Mesh(triangles.into_iter().collect())));
        self
    }

    /// Adds a box between two opposite corners.
    pub fn cuboid(self, name: &str, from: impl Into<Vector>, to: impl Into<Vector>) -> Self {
        self.mesh(name, Wall::new(from.into(), to.into()).triangles())
    }

    /// Adds a solid wedge. Its slope rises from the middle of its `foot` to the middle of its `top` edge.
    pub fn ramp(
        self,
        name: &str,
        foot: impl Into<Vector>,
        top: impl Into<Vector>,
        width: f32,
    ) -> Self {
        let (foot, top) = (foot.into(), top.into());
        self.mesh(name, block(foot, top, width, [foot.y, top.y]))
    }

    /// Adds solid stairs. The first riser stands at `foot`, and the last tread ends at `top`.
    pub fn stairs(
        self,
        name: &str,
        foot: impl Into<Vector>,
        top: impl Into<Vector>,
        width: f32,
        steps: u16,
    ) -> Self {
        let (foot, top) = (foot.into(), top.into());
        let after = |step: u16| foot.lerp(top, f32::from(step) / f32::from(steps));
        let blocks = (0..steps).flat_map(|step| {
            let (front, back) = (
                Vector {
                    y: foot.y,
                    ..after(step)
                },
                after(step + 1),
            );
            block(front, back, width, [back.y; 2])
        });
        self.mesh(name, blocks)
    }

    /// Adds a node without a mesh, such as a start, which faces a level direction.
    pub fn empty(
        mut self,
        name: &str,
        position: impl Into<Vector>,
        facing: impl Into<Vector>,
    ) -> Self {
        let (position, facing) = (position.into(), facing.into());
        self.nodes
            .push((name.into(), Part::Empty { position, facing }));
        self
    }

    /// Moves all that has been added so far.
    pub fn moved_by(mut self, offset: impl Into<Vector>) -> Self {
        let offset = offset.into();
        for (_, part) in &mut self.nodes {
            let points = match part {
                Part::Mesh(triangles) => triangles.as_flattened_mut(),
                Part::Empty { position, .. } => std::slice::from_mut(position),
            };
            points.iter_mut().for_each(|point| *point = *point + offset);
        }
        self
    }

    /// The triangles of all its nodes.
    pub fn triangles(&self) -> Vec<Triangle> {
        let meshes = self.nodes.iter().map(|(_, part)| match part {
            Part::Mesh(triangles) => &triangles[..],
            Part::Empty { .. } => &[],
        });
        meshes.flatten().copied().collect()
    }

    /// The bytes of a `.glb` file.
    pub fn to_glb(&self) -> Vec<u8> {
        let (mut nodes, mut meshes, mut accessors, mut buffer) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (name, part) in &self.nodes {
            nodes.push(match part {
                Part::Mesh(triangles) if triangles.is_empty() => json!({ "name": name }),
                Part::Mesh(triangles) => {
                    meshes.push(json!({ "primitives": [{ "attributes": { "POSITION": accessors.len() } }] }));
                    accessors.push(write_positions(triangles.as_flattened(), &mut buffer));
                    json!({ "name": name, "mesh": meshes.len() - 1 })
                }
                Part::Empty { position, facing } => {
                    let (sine, cosine) = libm::sincosf(libm::atan2f(facing.x, facing.z) / 2.0);
                    json!({ "name": name, "translation": <[f32; 3]>::from(*position), "rotation": [0.0, sine, 0.0, cosine] })
                }
            });
        }
        let root = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }],
            "nodes": nodes,
            "meshes": meshes,
            "accessors": accessors,
            "bufferViews": [{ "buffer": 0, "byteLength": buffer.len(), "byteStride": 12 }],
            "buffers": [{ "byteLength": buffer.len() }],
        });
        glb(root.to_string().into_bytes(), &buffer)
    }
}

/// A solid that stands at the height of `front` and reaches to below `back`, with a height for each end.
fn block(front: Vector, back: Vector, width: f32, heights: [f32; 2]) -> [Triangle; 12] {
    let aside = (back - front)
        .cross(Vector::UP)
        .direction()
        .unwrap_or(Vector::ZERO)
        * width;
    let cube = Wall::new(Vector::ZERO, Vector::new(1.0, 1.0, 1.0)).triangles();
    cube.map(|triangle| {
        triangle.map(|corner| {
            let (end, height) = if corner.x == 0.0 {
                (front, heights[0])
            } else {
                (back, heights[1])
            };
            let y = if corner.y == 0.0 { front.y } else { height };
            Vector {
                y,
                ..end + aside * (corner.z - 0.5)
            }
        })
    })
}

/// Gives their accessor.
fn write_positions(points: &[Vector], buffer: &mut Vec<u8>) -> Value {
    const FLOAT: u32 = 5126;
    let bound = |pick: fn(Vector, Vector) -> Vector| {
        points.iter().copied().reduce(pick).map(<[f32; 3]>::from)
    };
    let offset = buffer.len();
    buffer.extend(
        points
            .iter()
            .flat_map(|&it| <[f32; 3]>::from(it))
            .flat_map(f32::to_le_bytes),
    );
    json!({
        "bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "type": "VEC3",
        "count": points.len(), "min": bound(Vector::min), "max": bound(Vector::max),
    })
}

fn glb(mut json: Vec<u8>, buffer: &[u8]) -> Vec<u8> {
    const HEADER_BYTES: usize = 12 + 8 + 8;
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = HEADER_BYTES + json.len() + buffer.len();
    let parts: [&[u8]; 9] = [
        b"glTF",
        &word(2),
        &word(length),
        &word(json.len()),
        b"JSON",
        &json,
        &word(buffer.len()),
        b"BIN\0",
        buffer,
    ];
    parts.concat()
}
