//! Writing trees of nodes and their clips as a `.glb` file.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat, Vec3};
use serde_json::{Value, json};

use crate::material::Material;
use crate::mesh::{Mesh, Vertex};
use crate::texture;

/// A clip is stored as this many poses.
const KEYS: u16 = 25;

#[derive(Clone, Default)]
pub struct Node {
    name: String,
    at: Vec3,
    turn: Quat,
    mesh: Mesh,
    children: Vec<Node>,
}

impl Node {
    pub fn new(name: impl Into<String>, at: [f32; 3]) -> Self {
        Self {
            name: name.into(),
            at: at.into(),
            ..Self::default()
        }
    }

    pub fn showing(self, mesh: Mesh) -> Self {
        Self { mesh, ..self }
    }

    /// Points its +Z along a level direction.
    pub fn facing(self, x: f32, z: f32) -> Self {
        Self {
            turn: Quat::from_rotation_y(x.atan2(z)),
            ..self
        }
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }
}

/// A node's name, how far it is from its place at rest, and its turn in degrees about x, y and z.
pub type Joint = (&'static str, [f32; 3], [f32; 3]);

pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    /// The joints that are not at rest, by the part of the clip that has passed.
    pub pose: Box<dyn Fn(f32) -> Vec<Joint>>,
}

#[derive(Default)]
pub struct Model {
    lists: BTreeMap<&'static str, Vec<Value>>,
    buffer: Vec<u8>,
    materials: BTreeMap<Material, usize>,
    /// Each node's index and place at rest.
    nodes: BTreeMap<String, (usize, Vec3)>,
}

impl Model {
    pub fn scene(mut self, name: &str, nodes: impl IntoIterator<Item = Node>) -> Self {
        let nodes: Vec<_> = nodes.into_iter().map(|node| self.node(node)).collect();
        self.push("scenes", json!({ "name": name, "nodes": nodes }));
        self
    }

    /// Each clip sets all of `joints`, so that any two can be blended.
    pub fn animated(mut self, joints: &[&str], clips: impl IntoIterator<Item = Clip>) -> Self {
        for clip in clips {
            let parts: Vec<_> = (0..KEYS)
                .map(|key| f32::from(key) / f32::from(KEYS - 1))
                .collect();
            let times = self.accessor(parts.iter().map(|part| [part * clip.seconds]));
            let poses: Vec<_> = parts.iter().map(|&part| (clip.pose)(part)).collect();
            let (mut samplers, mut channels) = (Vec::new(), Vec::new());
            for &joint in joints {
                let (node, rest) = self.nodes[joint];
                let keys = poses.iter().map(|pose| {
                    pose.iter()
                        .find(|it| it.0 == joint)
                        .copied()
                        .unwrap_or_default()
                });
                let places =
                    self.accessor(keys.clone().map(|it| (rest + Vec3::from(it.1)).to_array()));
                let turns = self.accessor(keys.map(|it| {
                    let [x, y, z] = it.2.map(f32::to_radians);
                    Quat::from_euler(EulerRot::YXZ, y, x, z).to_array()
                }));
                for (path, values) in [("translation", places), ("rotation", turns)] {
                    channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
                    samplers.push(json!({ "input": times, "output": values }));
                }
            }
            self.push(
                "animations",
                json!({ "name": clip.name, "samplers": samplers, "channels": channels }),
            );
        }
        self
    }

    pub fn into_glb(mut self) -> Vec<u8> {
        const HEADERS: usize = 12 + 8 + 8;
        self.push("buffers", json!({ "byteLength": self.buffer.len() }));
        let mut root = json!(self.lists);
        (root["asset"], root["scene"]) = (json!({ "version": "2.0" }), json!(0));
        // The order of an object's keys depends on which other crates are built with this one.
        root.sort_all_objects();
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, whole, text_length, buffer_length] = [
            2,
            HEADERS + text.len() + self.buffer.len(),
            text.len(),
            self.buffer.len(),
        ]
        .map(|it| (it as u32).to_le_bytes());
        let parts: [&[u8]; 9] = [
            b"glTF",
            &version,
            &whole,
            &text_length,
            b"JSON",
            &text,
            &buffer_length,
            b"BIN\0",
            &self.buffer,
        ];
        parts.concat()
    }

    /// Gives its index in the list.
    fn push(&mut self, list: &'static str, value: Value) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(value);
        list.len() - 1
    }

    fn node(&mut self, node: Node) -> usize {
        let mut value = json!({ "name": node.name, "translation": node.at.to_array(), "rotation": node.turn.to_array() });
        if !node.mesh.0.is_empty() {
            let primitives: Vec<_> = node
                .mesh
                .0
                .iter()
                .map(|(&it, vertices)| self.primitive(it, vertices))
                .collect();
            value["mesh"] = self
                .push("meshes", json!({ "primitives": primitives }))
                .into();
        }
        if !node.children.is_empty() {
            value["children"] = node
                .children
                .into_iter()
                .map(|child| self.node(child))
                .collect();
        }
        let index = self.push("nodes", value);
        self.nodes.insert(node.name, (index, node.at));
        index
    }

    /// Triangles share the vertices that they can.
    fn primitive(&mut self, material: Material, corners: &[Vertex]) -> Value {
        const UNSIGNED_SHORT: u32 = 5123;
        let (mut known, mut vertices, mut indices) = (BTreeMap::new(), Vec::new(), Vec::new());
        for &corner in corners {
            let key = [corner.position, corner.normal, corner.uv.extend(0.0)]
                .map(|it| it.to_array().map(f32::to_bits));
            let index = *known.entry(key).or_insert_with(|| {
                vertices.push(corner);
                u16::try_from(vertices.len() - 1).expect("a mesh should be small")
            });
            indices.extend(index.to_le_bytes());
        }
        let metres = material.surface().texture.map_or(1.0, |(_, metres)| metres);
        let indices = json!({
            "bufferView": self.view(&indices), "componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": corners.len(),
        });
        json!({
            "material": self.material(material),
            "indices": self.push("accessors", indices),
            "attributes": {
                "POSITION": self.accessor(vertices.iter().map(|it| it.position.to_array())),
                "NORMAL": self.accessor(vertices.iter().map(|it| it.normal.to_array())),
                "TEXCOORD_0": self.accessor(vertices.iter().map(|it| (it.uv / metres).to_array())),
            },
        })
    }

    fn material(&mut self, material: Material) -> usize {
        if let Some(&index) = self.materials.get(&material) {
            return index;
        }
        let surface = material.surface();
        let [_, r, g, b] = surface
            .colour
            .to_be_bytes()
            .map(|part| (f32::from(part) / 255.0).powf(2.2));
        let mut base = json!({ "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": surface.roughness });
        if let Some((pattern, _)) = surface.texture {
            let view = self.view(&texture::png(pattern));
            let image = self.push(
                "images",
                json!({ "bufferView": view, "mimeType": "image/png" }),
            );
            base["baseColorTexture"] =
                json!({ "index": self.push("textures", json!({ "source": image })) });
        }
        let glow = if surface.glows { [r, g, b] } else { [0.0; 3] };
        let value = json!({ "name": format!("{material:?}"), "pbrMetallicRoughness": base, "emissiveFactor": glow });
        let index = self.push("materials", value);
        *self.materials.entry(material).or_insert(index)
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor<const N: usize>(&mut self, values: impl Iterator<Item = [f32; N]>) -> usize {
        const FLOAT: u32 = 5126;
        let values: Vec<_> = values.collect();
        let bound = |pick: fn(f32, f32) -> f32| {
            Vec::from_iter((0..N).filter_map(|part| values.iter().map(|it| it[part]).reduce(pick)))
        };
        let bytes: Vec<_> = values
            .as_flattened()
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .collect();
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        let accessor = json!({
            "bufferView": self.view(&bytes), "componentType": FLOAT, "type": kind,
            "count": values.len(), "min": bound(f32::min), "max": bound(f32::max),
        });
        self.push("accessors", accessor)
    }
}
