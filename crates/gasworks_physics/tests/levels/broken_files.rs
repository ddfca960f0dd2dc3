//! A file that cannot be a level is refused with its cause, and none makes the reader panic.

use fastrand::Rng;
use gasworks::level::Physics;
use gasworks::{Sweep, Vector};
use gasworks_physics::generate::LevelBuilder;
use gasworks_physics::{LevelError, Parry};
use serde_json::{Value, json};

use crate::reading::{gltf, read, skinned, sparse};
use crate::{EAST, floor};

#[track_caller]
fn refuses(file: impl AsRef<[u8]>, words: &str) {
    let message = read(file).unwrap_err().to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

#[test]
fn what_is_wrong_in_the_json_is_named() {
    let cases = [
        (
            json!({ "/extensionsRequired": ["KHR_draco_mesh_compression"] }),
            "compressed with `KHR_draco",
        ),
        (
            json!({ "/extensionsUsed": ["KHR_draco_mesh_compression"], "/accessors/0/bufferView": null }),
            "without compression",
        ),
        (
            json!({ "/extensionsRequired": ["EXT_meshopt_compression"] }),
            "compressed with `EXT_meshopt",
        ),
        (
            json!({ "/extensionsUsed": ["EXT_mesh_gpu_instancing"] }),
            "without GPU instances",
        ),
        (
            json!({ "/extensionsRequired": ["ACME_nurbs"] }),
            "requires the extension `ACME_nurbs`",
        ),
        (
            json!({ "/asset/version": "1.0", "/nodes": {} }),
            "it is glTF 1.0",
        ),
        (
            json!({ "/buffers/0/uri": "gone.bin" }),
            "buffer `gone.bin` is missing",
        ),
        (json!({ "/buffers/0/uri": "data:;base64,!" }), "not base64"),
        (
            json!({ "/accessors/0/count": 2 }),
            "element 2 of accessor 0, which has only 2",
        ),
        (
            json!({ "/accessors/0/count": u64::MAX }),
            "accessor 0 reaches past the end",
        ),
        (
            json!({ "/accessors/0/type": "VEC2" }),
            "accessor 0 has the wrong type",
        ),
        (
            json!({ "/bufferViews/0/byteLength": 61 }),
            "buffer view 0 reaches past the end",
        ),
        (
            json!({ "/meshes/0/primitives/0/indices": 9 }),
            "names accessor 9, and has only 2",
        ),
        (
            json!({ "/nodes/0/children": [0] }),
            "node 0 is its own ancestor",
        ),
        (
            json!({ "/nodes/0/rotation": [0, 0, 0, 0] }),
            "`Floor` has a coordinate that is not a number",
        ),
        (
            json!({ "/nodes/0/scale": [1e7, 1, 1] }),
            "`Floor` reaches more than 1000000 units",
        ),
        (json!({ "/meshes/0/primitives/0/mode": 1 }), "no triangles"),
    ];
    for (changes, words) in cases {
        refuses(gltf(changes).to_string(), words);
    }
}

#[test]
fn what_is_wrong_with_the_whole_file_is_named() {
    let (glb, text) = (floor().to_glb(), gltf(json!({})).to_string());
    (4..glb.len()).for_each(|length| refuses(&glb[..length], "cut short"));
    refuses(&text[..text.len() / 2], "cut short");
    refuses([b"glTF\x01\0\0\0", &glb[8..]].concat(), "it is glTF 1");
    refuses(b"glTF\x02\0\0\0\x04\0\0\0", "cut short");
    refuses(
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        ),
        "UTF-16",
    );
    refuses(
        "version https://git-lfs.github.com/spec/v1\n",
        "git lfs pull",
    );
    for other in ["", "v 0 0 0", "{}"] {
        refuses(other, "not a glTF file");
    }
    let mut with_nan = glb.clone();
    with_nan[glb.len() - 4..].copy_from_slice(&f32::NAN.to_le_bytes());
    refuses(with_nan, "not a number");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory_or_time() {
    let huge = json!({ "/accessors/1/bufferView": null, "/accessors/1/count": 3_000_000 });
    let mut copies = gltf(huge);
    (copies["nodes"], copies["scenes"]) = (json!(vec![json!({ "mesh": 0 }); 1000]), json!([]));
    assert_eq!(read(copies.to_string()), Err(LevelError::TooManyTriangles));

    let doubling = Vec::from_iter(
        (1..64)
            .map(|next| json!({ "children": [next, next] }))
            .chain([json!({ "mesh": 0 })]),
    );
    refuses(
        gltf(json!({ "/nodes": doubling })).to_string(),
        "has two parents",
    );

    let with_nodes = |count: usize| {
        format!(
            r#"{{"asset":{{"version":"2.0"}},"nodes":[{}{{}}]}}"#,
            "{},".repeat(count - 1)
        )
    };
    assert_eq!(
        read(with_nodes(100_001)),
        Err(LevelError::TooManyNodes(100_001))
    );
    assert_eq!(read(with_nodes(2_000_000)), Err(LevelError::TooComplex));
}

#[test]
fn nodes_may_nest_deeply() {
    let chain = (1..20_000)
        .map(|next| json!({ "children": [next] }))
        .chain([json!({ "mesh": 0 })]);
    assert_eq!(
        read(gltf(json!({ "/nodes": Vec::from_iter(chain) })).to_string())
            .unwrap()
            .len(),
        20_000
    );
}

/// Whether it was read. If so, it is fit to use.
fn survives(file: &[u8]) -> bool {
    let Ok(nodes) = read(file) else { return false };
    let triangles = Vec::from_iter(nodes.iter().flat_map(|it| it.triangles.clone()));
    assert!(triangles.as_flattened().iter().all(|it| it.is_finite()));
    let mut hits = Vec::new();
    Parry
        .collision(&triangles)
        .sweep(&Sweep::new(Vector::UP, -Vector::UP, 0.5), &mut hits);
    assert!(
        hits.iter()
            .all(|it| it.point.is_finite() && it.normal.is_finite())
    );
    true
}

#[test]
fn no_change_of_bytes_makes_it_panic() {
    let glb = LevelBuilder::default()
        .ramp("Ramp", Vector::ZERO, EAST + Vector::UP, 1.0)
        .empty("Start", EAST, EAST)
        .to_glb();
    let survivors = (0..4000).filter(|&seed| {
        let (mut rng, mut file) = (Rng::with_seed(seed), glb.clone());
        for _ in 0..rng.u8(1..4) {
            let place = if rng.u8(..8) == 0 {
                rng.usize(..20)
            } else {
                rng.usize(..glb.len())
            };
            file[place] = if rng.bool() {
                rng.u8(b'0'..=b'9')
            } else {
                rng.u8(..)
            };
        }
        survives(&file)
    });
    assert!((200..3800).contains(&survivors.count()));
}

fn mutate(value: &mut Value, rng: &mut Rng) {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = rng.choice(children).filter(|_| rng.u8(..20) > 0) {
        return mutate(child, rng);
    }
    let odd = json!([
        0,
        1,
        2,
        3,
        5,
        6,
        47,
        255,
        -1,
        0.5,
        1e39,
        u32::MAX,
        u64::MAX,
        5120,
        5123,
        5125,
        5126,
        "MAT2",
        "VEC3",
        null,
        [],
        {}
    ]);
    *value = rng.choice(odd.as_array().unwrap()).unwrap().clone();
}

#[test]
fn no_change_of_values_makes_it_panic() {
    let strided = json!({ "/accessors/0/sparse": sparse(), "/bufferViews/0/byteStride": 12, "/meshes/0/primitives/0/mode": 5, "/nodes/0/scale": [1, 1, 1] });
    let samples = [gltf(strided), skinned()];
    let survivors = (0..4000).filter(|&seed| {
        let (mut rng, mut root) = (Rng::with_seed(seed), samples[seed as usize % 2].clone());
        (0..rng.u8(1..3)).for_each(|_| mutate(&mut root, &mut rng));
        survives(root.to_string().as_bytes())
    });
    assert!((100..3800).contains(&survivors.count()));
}
