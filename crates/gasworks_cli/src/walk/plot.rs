//! `--plot`: the walkable ground from above, with the path and the track over it.

use std::collections::BTreeMap;
use std::fmt::Write;

use gasworks::Vector;
use gasworks::level::{Leg, Triangle};
use svg::node::element::{Circle, Group, Path, Rectangle, Text};
use svg::{Document, Node};

use super::trip::Trip;

const WIDTH: f32 = 900.0;
const MARGIN: f32 = 24.0;
const HEADER: f32 = 84.0;

const INK: &str = "#1f2933";
const WALK: &str = "#1769b0";
const LEAP: &str = "#8347ad";
const TRACK: &str = "#c8372d";

/// From the lowest ground to the highest.
const SHADES: [&str; 8] = [
    "#e2eadf", "#cfdfc9", "#bbd3b4", "#a7c7a1", "#92ba8f", "#7dac7f", "#689d71", "#548d65",
];

/// The part of the level that is drawn. X runs to the right, and Z down.
struct View {
    min: Vector,
    size: Vector,
    scale: f32,
}

impl View {
    fn around(points: impl Iterator<Item = Vector> + Clone) -> Self {
        let min = points.clone().reduce(Vector::min).unwrap_or_default();
        let size = points.reduce(Vector::max).unwrap_or_default() - min;
        Self {
            min,
            size,
            scale: (WIDTH - 2.0 * MARGIN) / size.x.max(size.z).max(f32::EPSILON),
        }
    }

    fn place(&self, point: Vector) -> (f32, f32) {
        let offset = (point - self.min) * self.scale;
        (MARGIN + offset.x, HEADER + offset.z)
    }

    fn add_line(&self, points: &[Vector], data: &mut String) {
        for (index, &point) in points.iter().enumerate() {
            let (x, y) = self.place(point);
            let _ = write!(data, "{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' });
        }
    }

    fn line(&self, points: &[Vector], colour: &str, width: f32) -> Path {
        let mut data = String::new();
        self.add_line(points, &mut data);
        stroke(data, colour, width)
    }
}

pub(super) fn draw(trip: &Trip, goal: Vector, title: &str) -> Vec<u8> {
    let (ground, start) = (trip.navigation.ground(), trip.track[0]);
    let view = View::around(ground.iter().flatten().chain([&start, &goal]).copied());
    let height = (HEADER + view.size.z * view.scale + MARGIN).ceil();
    let mut document = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height)
        .set(
            "font-family",
            "'Segoe UI', 'Helvetica Neue', Arial, 'DejaVu Sans', sans-serif",
        )
        .set("font-size", 12)
        .add(
            Rectangle::new()
                .set("width", WIDTH)
                .set("height", height)
                .set("fill", "white"),
        )
        .add(
            label(title, (MARGIN, 28.0))
                .set("font-size", 16)
                .set("font-weight", "bold"),
        )
        .add(legend(&view))
        .add(floors(&ground, &view))
        .add(path(trip, &view))
        .add(view.line(&trip.track, TRACK, 1.5).set("id", "track"));
    for (name, point) in [("from", start), ("to", goal)] {
        let (x, y) = view.place(point);
        document.append(
            Circle::new()
                .set("cx", x)
                .set("cy", y)
                .set("r", 4)
                .set("fill", INK),
        );
        document.append(
            label(name, (x, y - 8.0))
                .set("text-anchor", "middle")
                .set("font-weight", "bold"),
        );
    }
    format!("{document}\n").into_bytes()
}

/// Higher ground is darker, and lets the storeys below it show through.
fn floors(ground: &[Triangle], view: &View) -> Group {
    let mut outlines = BTreeMap::<usize, String>::new();
    for triangle in ground {
        let part = (triangle[0].y - view.min.y) / view.size.y.max(1.0);
        let shade = ((part * SHADES.len() as f32) as usize).min(SHADES.len() - 1);
        view.add_line(triangle, outlines.entry(shade).or_default());
    }
    let storeys = outlines
        .into_iter()
        .map(|(shade, data)| Path::new().set("d", data).set("fill", SHADES[shade]));
    storeys.fold(
        Group::new().set("id", "ground").set("fill-opacity", 0.8),
        Group::add,
    )
}

fn path(trip: &Trip, view: &View) -> Group {
    let (mut legs, mut from) = (
        Group::new().set("id", "path").set("opacity", 0.5),
        trip.track[0],
    );
    for waypoint in &trip.path {
        let colour = if waypoint.leg == Leg::Walk {
            WALK
        } else {
            LEAP
        };
        legs.append(view.line(&[from, waypoint.position], colour, 5.0));
        from = waypoint.position;
    }
    legs
}

fn legend(view: &View) -> Group {
    let keys = [
        ("walkable ground", SHADES[2], 10.0),
        ("path", WALK, 5.0),
        ("jump or drop", LEAP, 5.0),
        ("walked track", TRACK, 1.5),
    ];
    let (min, max) = (view.min, view.min + view.size);
    let extent = format!(
        "X runs right from {:.1} to {:.1}, and Z down from {:.1} to {:.1}. Higher ground is darker.",
        min.x, max.x, min.z, max.z
    );
    let mut legend = Group::new().add(label(&extent, (MARGIN, 46.0)));
    for (index, (name, colour, width)) in keys.into_iter().enumerate() {
        let x = MARGIN + 5.0 + 150.0 * index as f32;
        legend.append(stroke(format!("M{x} 60h18"), colour, width));
        legend.append(label(name, (x + 28.0, 64.0)));
    }
    legend
}

fn stroke(data: String, colour: &str, width: f32) -> Path {
    let line = Path::new()
        .set("d", data)
        .set("fill", "none")
        .set("stroke", colour);
    line.set("stroke-width", width)
        .set("stroke-linecap", "round")
        .set("stroke-linejoin", "round")
}

fn label(text: &str, (x, y): (f32, f32)) -> Text {
    Text::new(text).set("x", x).set("y", y).set("fill", INK)
}
