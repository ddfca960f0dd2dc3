//! Meshes from boxes, wedges and things turned on a lathe.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::material::Material;

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// In metres.
    pub uv: Vec2,
}

/// Triangles by material, as three vertices each.
#[derive(Clone, Default)]
pub struct Mesh(pub BTreeMap<Material, Vec<Vertex>>);

impl Mesh {
    /// A flat, convex face that looks away from `inside`.
    fn face(&mut self, material: Material, corners: &[Vec3], inside: Vec3) {
        let normal = (corners[1] - corners[0])
            .cross(corners[2] - corners[0])
            .normalize();
        let normal = normal * normal.dot(corners[0] - inside).signum();
        let vertex = |&position: &Vec3| {
            let uv = match normal.abs().max_position() {
                0 => position.zy(),
                1 => position.xz(),
                _ => position.xy(),
            };
            Vertex {
                position,
                normal,
                uv,
            }
        };
        self.fan(material, corners.iter().map(vertex).collect());
    }

    /// Winds each triangle so that it faces as its normals do.
    fn fan(&mut self, material: Material, corners: Vec<Vertex>) {
        for pair in corners[1..].windows(2) {
            let [a, b, c] = [corners[0], pair[0], pair[1]];
            let area = (b.position - a.position).cross(c.position - a.position);
            if area.length() > 1e-9 {
                let triangle = if area.dot(a.normal) > 0.0 {
                    [a, b, c]
                } else {
                    [a, c, b]
                };
                self.0.entry(material).or_default().extend(triangle);
            }
        }
    }

    /// A box between two opposite corners.
    pub fn block(&mut self, material: Material, from: [f32; 3], to: [f32; 3]) -> &mut Self {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        self.rounded(
            material,
            ((from + to) / 2.0).into(),
            (to - from).abs().into(),
            0.0,
        )
    }

    /// A box about a centre, with its edges and corners cut off by `bevel`.
    pub fn rounded(
        &mut self,
        material: Material,
        centre: [f32; 3],
        size: [f32; 3],
        bevel: f32,
    ) -> &mut Self {
        const SIGNS: [[f32; 2]; 4] = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]];
        let (centre, inner) = (Vec3::from(centre), Vec3::from(size) / 2.0 - bevel);
        // Where the side that faces along `axis` has the corner with these signs.
        let point = |signs: Vec3, axis: Vec3| centre + signs * (inner + axis * bevel);
        for index in 0..3 {
            let [a, b, c] = [0, 1, 2].map(|turn| Vec3::AXES[(index + turn) % 3]);
            for side in [a, -a] {
                self.face(
                    material,
                    &SIGNS.map(|[u, v]| point(side + b * u + c * v, a)),
                    centre,
                );
            }
            for [u, v] in SIGNS.into_iter().filter(|_| bevel > 0.0) {
                let (near, far) = (b * u + c * v + a, b * u + c * v - a);
                self.face(
                    material,
                    &[point(near, b), point(far, b), point(far, c), point(near, c)],
                    centre,
                );
                for corner in [near, far].into_iter().filter(|_| index == 0) {
                    self.face(
                        material,
                        &Vec3::AXES.map(|axis| point(corner, axis)),
                        centre,
                    );
                }
            }
        }
        self
    }

    /// A ramp that rises along x from one corner to the opposite one.
    pub fn wedge(
        &mut self,
        [top, side]: [Material; 2],
        foot: [f32; 3],
        head: [f32; 3],
    ) -> &mut Self {
        let ([x0, y0, z0], [x1, y1, z1]) = (foot, head);
        let [near, far] = [z0, z1].map(|z| [vec3(x0, y0, z), vec3(x1, y1, z), vec3(x1, y0, z)]);
        let inside = near.iter().chain(&far).sum::<Vec3>() / 6.0;
        self.face(top, &[near[0], near[1], far[1], far[0]], inside);
        self.face(side, &near, inside);
        self.face(side, &far, inside);
        self
    }

    /// Turns an outline about the line between two points. Each of its points is a part of the way along, and a radius.
    pub fn lathe(
        &mut self,
        material: Material,
        from: [f32; 3],
        to: [f32; 3],
        outline: &[[f32; 2]],
    ) -> &mut Self {
        let (from, along) = (Vec3::from(from), Vec3::from(to) - Vec3::from(from));
        let (axis, length) = along.normalize_and_length();
        let (right, up) = axis.any_orthonormal_pair();
        let widest = outline.iter().map(|it| it[1]).fold(0.0, f32::max);
        let sides = if widest > 1.0 { 24 } else { 12 };
        for pair in outline.windows(2) {
            let slope =
                vec2((pair[1][0] - pair[0][0]) * length, pair[0][1] - pair[1][1]).normalize();
            let vertex = |[part, radius]: [f32; 2], side: u8| {
                let angle = TAU * f32::from(side) / f32::from(sides);
                let out = right * angle.cos() + up * angle.sin();
                let position = from + along * part + out * radius;
                let uv = match slope.x > 0.8 {
                    true => vec2(angle * widest, part * length),
                    false => vec2(position.dot(right), position.dot(up)),
                };
                Vertex {
                    position,
                    normal: out * slope.x + axis * slope.y,
                    uv,
                }
            };
            for side in 0..sides {
                let corners = [(0, side), (0, side + 1), (1, side + 1), (1, side)];
                self.fan(
                    material,
                    corners.map(|(end, side)| vertex(pair[end], side)).into(),
                );
            }
        }
        self
    }

    pub fn rod(
        &mut self,
        material: Material,
        from: [f32; 3],
        to: [f32; 3],
        radius: f32,
    ) -> &mut Self {
        self.lathe(
            material,
            from,
            to,
            &[[0.0, 0.0], [0.0, radius], [1.0, radius], [1.0, 0.0]],
        )
    }

    pub fn ball(&mut self, material: Material, [x, y, z]: [f32; 3], radius: f32) -> &mut Self {
        let (centre, first) = (vec3(x, y, z), self.0.get(&material).map_or(0, Vec::len));
        let outline = (0..=8u8).map(|ring| {
            let angle = TAU * f32::from(ring) / 16.0;
            [(1.0 - angle.cos()) / 2.0, radius * angle.sin().max(0.0)]
        });
        self.lathe(
            material,
            [x, y - radius, z],
            [x, y + radius, z],
            &Vec::from_iter(outline),
        );
        for vertex in &mut self.0.entry(material).or_default()[first..] {
            vertex.normal = (vertex.position - centre).normalize();
        }
        self
    }
}

/// Makes a mesh by a list of calls.
pub fn mesh(build: impl FnOnce(&mut Mesh) -> &mut Mesh) -> Mesh {
    let mut mesh = Mesh::default();
    build(&mut mesh);
    mesh
}
