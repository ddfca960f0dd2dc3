//! The forms of glTF that a level may have.

use base64::Engine;
use gasworks::Vector;
use gasworks::level::{LevelNode, Physics, Triangle};
use gasworks_physics::{LevelError, Parry};
use serde_json::{Value, json};

use crate::{EAST, SOUTH, assert_near, yard};

const SQUARE: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [0.0, 0.0, 1.0],
    [1.0, 0.0, 0.0],
    [1.0, 0.0, 1.0],
];

/// The corners of `SQUARE`, and then some bytes to use as indices, joints and weights.
pub fn buffer() -> Vec<u8> {
    let corners = SQUARE.as_flattened().iter().flat_map(|it| it.to_le_bytes());
    corners
        .chain([0, 1, 2, 3, 0, 1, 3, 2, 255, 0, 0, 0])
        .collect()
}

/// One triangle that faces up, with each of `changes` put at its JSON pointer.
pub fn gltf(changes: Value) -> Value {
    let mut root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Floor", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 },
            { "bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 3 },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }, { "buffer": 0, "byteOffset": 48, "byteLength": 12 }],
        "buffers": [{ "uri": "floor%20data.bin", "byteLength": 60 }],
    });
    for (pointer, value) in changes.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match root.pointer_mut(parent).unwrap() {
            Value::Array(items) => items.push(value.clone()),
            object => object[key] = value.clone(),
        }
    }
    root
}

pub fn read(file: impl AsRef<[u8]>) -> Result<Vec<LevelNode>, LevelError> {
    let buffer = buffer();
    let nodes = Parry.read_level(file.as_ref(), &|uri| {
        (uri == "floor%20data.bin").then_some(&buffer[..])
    });
    nodes.map_err(|error| *error.downcast().unwrap())
}

fn triangles(changes: Value) -> Vec<Triangle> {
    read(gltf(changes).to_string())
        .unwrap()
        .into_iter()
        .flat_map(|it| it.triangles)
        .collect()
}

fn of_square(corners: [usize; 3]) -> Triangle {
    corners.map(|it| SQUARE[it].into())
}

#[test]
fn a_generated_level_is_read_as_it_was_built() {
    let level = yard().empty("Start", [1.0, 2.0, 3.0], -EAST);
    let nodes = read(level.to_glb()).unwrap();
    assert_eq!(
        Vec::from_iter(nodes.iter().flat_map(|it| it.triangles.clone())),
        level.triangles()
    );
    let start = nodes.last().unwrap();
    assert_eq!(
        (&*start.name, start.position),
        ("Start", Vector::new(1.0, 2.0, 3.0))
    );
    assert_near(start.facing, -EAST, 1e-6);
    assert!(
        gltf::Gltf::from_slice(&level.to_glb()).is_ok(),
        "another reader takes it too"
    );
}

#[test]
fn a_buffer_may_be_a_file_or_a_data_uri_and_text_may_start_with_a_byte_order_mark() {
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(buffer())
    );
    assert_eq!(triangles(json!({})), [of_square([0, 1, 2])]);
    assert_eq!(
        triangles(json!({ "/buffers/0/uri": uri })),
        [of_square([0, 1, 2])]
    );
    assert_eq!(
        read(format!("\u{feff}{:#}\r\n", gltf(json!({})))),
        read(gltf(json!({})).to_string())
    );
}

#[test]
fn transforms_nest() {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        { "translation": [10, 0, 0], "rotation": [0, half, 0, half], "scale": [2, 2, 2], "children": [1] },
        { "matrix": [3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1], "mesh": 0 },
    ]);
    let nodes = read(gltf(json!({ "/nodes": nodes })).to_string()).unwrap();
    assert_eq!(nodes[1].parent, Some(0));
    assert_near(nodes[1].facing, EAST, 1e-6);
    for (corner, expected) in nodes[1].triangles[0].into_iter().zip([
        [10.0, 2.0, 0.0],
        [12.0, 2.0, 0.0],
        [10.0, 2.0, -6.0],
    ]) {
        assert_near(corner, expected, 1e-5);
    }
}

#[test]
fn a_mirrored_floor_still_faces_up() {
    assert_eq!(
        triangles(json!({ "/nodes/0/scale": [-1, 1, 1] })),
        [[Vector::ZERO, -EAST, SOUTH]]
    );
}

#[test]
fn only_the_default_scene_counts() {
    let raised = json!({ "mesh": 0, "translation": [0, 5, 0] });
    let heights = |scenes: Value, scene: Value| {
        let triangles =
            triangles(json!({ "/nodes/-": raised, "/scenes": scenes, "/scene": scene }));
        Vec::from_iter(triangles.iter().map(|it| it[0].y))
    };
    assert_eq!(
        heights(json!([{ "nodes": [0] }, {}, { "nodes": [1] }]), json!(2)),
        [5.0]
    );
    assert_eq!(
        heights(json!([{ "nodes": [0] }, { "nodes": [1] }]), Value::Null),
        [0.0]
    );
    assert_eq!(heights(json!([]), Value::Null), [0.0, 5.0]);
}

#[test]
fn strips_and_fans_are_triangles_and_points_and_lines_are_not() {
    let strip = json!({ "/meshes/0/primitives/0/mode": 5, "/meshes/0/primitives/0/indices": null });
    assert_eq!(triangles(strip), [[0, 1, 2], [1, 3, 2]].map(of_square));
    let fan = json!({ "/meshes/0/primitives/0/mode": 6, "/accessors/1/byteOffset": 4, "/accessors/1/count": 4 });
    assert_eq!(triangles(fan), [[1, 3, 0], [3, 2, 0]].map(of_square));
    for mode in 0..4 {
        let other =
            json!({ "/meshes/0/primitives/-": { "attributes": { "POSITION": 0 }, "mode": mode } });
        assert_eq!(triangles(other).len(), 1);
    }
}

pub fn sparse() -> Value {
    json!({
        "count": 2,
        "indices": { "bufferView": 1, "byteOffset": 1, "componentType": 5121 },
        "values": { "bufferView": 0, "byteOffset": 24 },
    })
}

#[test]
fn a_sparse_accessor_replaces_elements_or_fills_in_zeros() {
    assert_eq!(
        triangles(json!({ "/accessors/0/sparse": sparse() })),
        [of_square([0, 2, 3])]
    );
    assert_eq!(
        triangles(json!({ "/accessors/0/sparse": sparse(), "/accessors/0/bufferView": null })),
        [of_square([0, 2, 3])]
    );
}

#[test]
fn quantized_positions_are_read() {
    let accessor = json!({ "/extensionsRequired": ["KHR_mesh_quantization"], "/accessors/0/bufferView": 1, "/accessors/0/componentType": 5120 });
    assert_eq!(
        triangles(accessor),
        [[[0.0, 1.0, 2.0], [3.0, 0.0, 1.0], [3.0, 2.0, -1.0]].map(Vector::from)]
    );
}

#[test]
fn morph_targets_count_by_their_default_weights() {
    let morphed = json!({ "/meshes/0/primitives/0/targets": [{ "POSITION": 0 }], "/meshes/0/weights": [0.5] });
    assert_eq!(
        triangles(morphed),
        [of_square([0, 1, 2]).map(|it| it * 1.5)]
    );
}

/// All its weight is on one joint, which is 7 up.
pub fn skinned() -> Value {
    let mut root = gltf(json!({
        "/nodes/0/skin": 0, "/nodes/0/translation": [100, 0, 0],
        "/nodes/-": { "translation": [0, 7, 0] }, "/scenes/0/nodes/-": 1,
        "/skins": [{ "joints": [1, 1, 1, 1] }],
        "/meshes/0/primitives/0/attributes": { "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3 },
        "/accessors/1/byteOffset": 9,
    }));
    let vertex = |offset: u8, normalized| json!({ "bufferView": 1, "byteOffset": offset, "componentType": 5121, "normalized": normalized, "type": "VEC4", "count": 1 });
    root["accessors"]
        .as_array_mut()
        .unwrap()
        .extend([vertex(0, false), vertex(8, true)]);
    root
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    assert_eq!(
        read(skinned().to_string()).unwrap()[0].triangles,
        [[Vector::UP * 7.0; 3]]
    );
}

#[test]
fn extensions_for_looks_do_not_matter() {
    let changes = json!({
        "/extensionsRequired": ["KHR_texture_basisu", "EXT_texture_webp", "KHR_materials_unlit", "KHR_lights_punctual"],
        "/textures": [{ "extensions": { "KHR_texture_basisu": { "source": 0 } } }],
        "/images": [{ "uri": "missing.ktx2" }],
    });
    assert_eq!(triangles(changes).len(), 1);
}
