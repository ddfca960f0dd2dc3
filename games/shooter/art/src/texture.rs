//! Textures that tile, each a function of the place on it.

use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

const SIDE: u32 = 256;

/// From a place, with each part from 0 to 1, to its colour in sRGB.
pub type Pattern = fn(Vec2) -> Vec3;

pub fn png(pattern: Pattern) -> Vec<u8> {
    let place =
        |pixel: u32| (vec2((pixel % SIDE) as f32, (pixel / SIDE) as f32) + 0.5) / SIDE as f32;
    let colours = (0..SIDE * SIDE).map(|pixel| pattern(place(pixel)));
    let pixels: Vec<u8> = colours
        .flat_map(|it| it.to_array().map(|part| (part * 255.0) as u8))
        .collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgb);
    // The bytes of the other levels depend on which deflate library the rest of the build has chosen.
    encoder.set_compression(png::Compression::Fast);
    let written = encoder
        .write_header()
        .and_then(|mut it| it.write_image_data(&pixels));
    written.expect("the pixels fit the size");
    file
}

/// A number from 0 to 1 for each cell of a grid that repeats after `cells`.
fn speck(cell: Vec2, cells: Vec2) -> f32 {
    let cell = cell.floor().rem_euclid(cells);
    fastrand::Rng::with_seed((cell.x + 1000.0 * cell.y + 7.0 * cells.x) as u64).f32()
}

fn noise(at: Vec2, cells: Vec2) -> f32 {
    let (cell, inside) = ((at * cells).floor(), (at * cells).fract());
    let part = inside * inside * (3.0 - 2.0 * inside);
    let row = |y| speck(cell + vec2(0.0, y), cells).lerp(speck(cell + vec2(1.0, y), cells), part.x);
    row(0.0).lerp(row(1.0), part.y)
}

/// A factor near 1, of stains large and small.
fn grime(at: Vec2, strength: f32) -> f32 {
    let layers = [(4.0, 0.4), (11.0, 0.25), (32.0, 0.2), (128.0, 0.15)];
    let sum: f32 = layers
        .iter()
        .map(|&(cells, share)| noise(at, Vec2::splat(cells)) * share)
        .sum();
    1.0 + (sum - 0.5) * strength
}

/// For blocks in staggered rows: a number for the block, and the distance to its nearest joint.
fn bond(at: Vec2, blocks: Vec2) -> (f32, f32) {
    let row = (at.y * blocks.y).floor();
    let cell = at * blocks + vec2(row % 2.0 * 0.5, 0.0);
    let to_edge = cell.fract().min(1.0 - cell.fract()) / blocks;
    (speck(cell, blocks), to_edge.min_element())
}

pub fn brick(at: Vec2) -> Vec3 {
    let (shade, to_joint) = bond(at, vec2(4.0, 12.0));
    let clay = vec3(0.50, 0.28, 0.22).lerp(vec3(0.66, 0.42, 0.31), shade);
    let mortar = vec3(0.55, 0.50, 0.44);
    mortar.lerp(clay, (to_joint / 0.004 - 0.8).clamp(0.0, 1.0)) * grime(at, 0.55)
}

pub fn flagstone(at: Vec2) -> Vec3 {
    let (shade, to_joint) = bond(at, vec2(3.0, 4.0));
    let stone = vec3(0.50, 0.49, 0.47).lerp(vec3(0.61, 0.58, 0.53), shade);
    stone * (0.55 + to_joint / 0.014).min(1.0) * grime(at, 0.45)
}

pub fn tread(at: Vec2) -> Vec3 {
    let cell = at * 16.0;
    let lean = if (cell.x.floor() + cell.y.floor()) % 2.0 == 0.0 {
        1.0
    } else {
        -1.0
    };
    let inside = (cell.fract() - 0.5) * vec2(lean, 1.0);
    let stud = vec2((inside.x + inside.y) / 0.6, (inside.x - inside.y) / 0.18).length();
    let to_seam = at.min(1.0 - at).min_element();
    let light = (1.45 - 0.3 * stud).clamp(1.0, 1.3) * (0.5 + to_seam / 0.012).min(1.0);
    vec3(0.38, 0.41, 0.45) * light * grime(at, 0.45)
}

pub fn riveted(at: Vec2) -> Vec3 {
    let (shade, to_seam) = bond(at, vec2(2.0, 2.0));
    let along = ((at * 16.0).fract() - 0.5) / 16.0;
    let to_rivet = vec2(along.x, ((at.y * 2.0).fract() / 2.0 - 0.25).abs() - 0.22).length();
    let paint = vec3(0.24, 0.44, 0.42).lerp(vec3(0.29, 0.50, 0.46), shade);
    let rust =
        (noise(at, vec2(40.0, 3.0)) * noise(at, vec2(5.0, 4.0)) * 2.0 - 0.85).clamp(0.0, 0.6);
    let light = if to_rivet < 0.009 {
        1.35
    } else {
        (0.55 + to_seam / 0.012).min(1.0)
    };
    paint.lerp(vec3(0.50, 0.30, 0.18), rust) * light * grime(at, 0.3)
}

pub fn planks(at: Vec2) -> Vec3 {
    let (shade, across) = (
        speck(at * vec2(0.0, 5.0), vec2(1.0, 5.0)),
        (at.y * 5.0).fract(),
    );
    let wood = vec3(0.58, 0.42, 0.25).lerp(vec3(0.70, 0.54, 0.33), shade);
    let gap = (0.45 + across.min(1.0 - across) / 0.08).min(1.0);
    wood * gap * (0.85 + 0.3 * noise(at, vec2(4.0, 90.0)))
}

pub fn hazard(at: Vec2) -> Vec3 {
    let is_yellow = ((at.x + at.y) * 2.0).fract() < 0.5;
    let paint = if is_yellow {
        vec3(0.90, 0.68, 0.16)
    } else {
        Vec3::splat(0.14)
    };
    paint * grime(at, 0.4)
}
