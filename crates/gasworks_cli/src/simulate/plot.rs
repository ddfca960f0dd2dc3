//! `--plot`: a panel for each attribute, with the actor's effects as bands and its abilities as marks.

mod scale;

use gasworks::Time;
use svg::node::element::{Group, Line, Path, Rectangle, Text, Title};
use svg::{Document, Node};

use super::summary::{ActorSummary, Point, Summary};
use crate::console::printable;
use crate::statistics::rounded;
use scale::Scale;

const MAX_ROWS: usize = 200;

const WIDTH: f64 = 900.0;
const MARGIN: f64 = 24.0;
const LEFT: f64 = 176.0;
const RIGHT: f64 = WIDTH - 76.0;
const PANEL: f64 = 84.0;
const LANE: f64 = 22.0;
const GAP: f64 = 26.0;

const INK: &str = "#1f2933";
const FAINT_INK: &str = "#66727f";
const RULE: &str = "#e3e7eb";
const LINES: [&str; 6] = [
    "#c8372d", "#1769b0", "#16825d", "#8347ad", "#b36b00", "#3d4b59",
];
const BANDS: [&str; 6] = [
    "#f2a541", "#62b6cb", "#9bc46b", "#c39bd3", "#ef8f9c", "#a3adb8",
];

/// Behind the panels, more bands than this would only muddy each other.
const MAX_SHADES: usize = 4;

pub(super) fn draw(summaries: &[Summary]) -> Result<Vec<u8>, String> {
    let mut page = Page {
        drawing: Group::new(),
        y: MARGIN,
        rows: 0,
        attributes: Vec::new(),
        effects: Vec::new(),
    };
    summaries
        .iter()
        .try_for_each(|summary| page.scenario(summary))?;
    let height = page.y.ceil();
    let document = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height)
        .set(
            "font-family",
            "'Segoe UI', 'Helvetica Neue', Arial, 'DejaVu Sans', sans-serif",
        )
        .set("font-size", 11)
        .add(rectangle((0.0, WIDTH), 0.0, height, "white"))
        .add(page.drawing);
    Ok(format!("{document}\n").into_bytes())
}

struct Page {
    drawing: Group,
    /// Where the next row goes.
    y: f64,
    rows: usize,
    /// In order of first use, so that a name keeps its colour.
    attributes: Vec<String>,
    effects: Vec<String>,
}

/// A stretch of the page over which an effect has the same stacks.
struct Band {
    across: (f64, f64),
    stacks: f64,
}

impl Page {
    fn scenario(&mut self, summary: &Summary) -> Result<(), String> {
        self.y += 16.0;
        self.add(bold(
            label(&summary.staging.title(), 90, (MARGIN, self.y), INK),
            16,
        ));
        if summary.runs > 1 {
            self.y += 18.0;
            let legend = format!(
                "Mean of {} runs, with one standard deviation shaded on either side. A paler band has fewer stacks on average.",
                summary.runs
            );
            self.add(label(&legend, 200, (MARGIN, self.y), FAINT_INK));
        }
        self.y += 14.0;
        let end = summary.end.as_secs();
        let time = Scale::new((0.0, if end > 0.0 { end } else { 1.0 }), (LEFT, RIGHT));
        summary
            .shown_actors()
            .try_for_each(|actor| self.actor(summary, actor, time))
    }

    fn actor(
        &mut self,
        summary: &Summary,
        actor: &ActorSummary,
        time: Scale,
    ) -> Result<(), String> {
        let (attributes, effects) = (summary.attributes(actor), summary.effects(actor));
        let casts: Vec<_> = actor.casts.iter().filter(|_| summary.runs == 1).collect();
        let (panels, lanes) = (attributes.len(), effects.len() + casts.len());
        self.rows += panels + lanes;
        if self.rows > MAX_ROWS {
            return Err(format!(
                "a plot may have {MAX_ROWS} rows at most; choose some with `--show` or `--variant`"
            ));
        } else if panels + lanes == 0 {
            return Ok(());
        }
        self.y += 18.0;
        self.add(bold(label(&actor.name, 90, (MARGIN, self.y), INK), 13));
        self.add(
            line((MARGIN, self.y + 7.0), (WIDTH - MARGIN, self.y + 7.0), INK)
                .set("stroke-width", 0.6),
        );
        self.y += 24.0;
        let effects: Vec<_> = effects
            .iter()
            .map(|(name, points)| (*name, bands(points, time)))
            .collect();
        for (name, course) in attributes {
            self.time_rules(time, PANEL);
            for (name, bands) in effects.iter().filter(|_| effects.len() <= MAX_SHADES) {
                self.shade(name, bands);
            }
            self.panel(name, &thinned(&course.points(summary.runs), time), time);
        }
        match lanes {
            0 => self.y -= GAP,
            _ => self.time_rules(time, lanes as f64 * LANE - 6.0),
        }
        for (name, bands) in effects {
            self.effect_lane(name, &bands, summary.runs == 1);
        }
        casts
            .into_iter()
            .for_each(|(name, times)| self.ability_lane(name, times, time));
        for (seconds, text) in time.ticks(10) {
            let place = (time.place(seconds), self.y + 17.0);
            self.add(
                label(&format!("{text} s"), 20, place, FAINT_INK).set("text-anchor", "middle"),
            );
        }
        self.y += 38.0;
        Ok(())
    }

    fn time_rules(&mut self, time: Scale, height: f64) {
        for x in time.ticks(10).map(|(seconds, _)| time.place(seconds)) {
            self.add(line((x, self.y), (x, self.y + height), RULE));
        }
    }

    fn shade(&mut self, name: &str, bands: &[Band]) {
        let colour = colour(&mut self.effects, name, BANDS);
        for band in bands.iter().filter(|band| band.across != (LEFT, RIGHT)) {
            let shade = rectangle(band.across, self.y, PANEL, colour);
            self.add(shade.set("opacity", tidy(0.16 * band.stacks.min(1.0))));
        }
    }

    fn panel(&mut self, name: &str, points: &[Point], time: Scale) {
        let colour = colour(&mut self.attributes, name, LINES);
        let reach = points
            .iter()
            .filter_map(|point| Some((point.mean?, point.deviation)));
        let value = Scale::around(
            reach.flat_map(|(mean, off)| [mean - off, mean + off]),
            (self.y + PANEL, self.y),
        );
        self.add(bold(
            label(name, 14, (MARGIN, self.y + PANEL / 2.0 + 4.0), colour),
            12,
        ));
        for (tick, text) in value.ticks(4) {
            let y = value.place(tick);
            self.add(line((LEFT, y), (RIGHT, y), RULE));
            self.add(label(&text, 20, (LEFT - 7.0, y + 4.0), FAINT_INK).set("text-anchor", "end"));
        }
        let floor = self.y + PANEL;
        self.add(line((LEFT, floor), (RIGHT, floor), FAINT_INK).set("stroke-width", 0.6));
        let (mut course, mut spread, mut pen) = (String::new(), String::new(), 'M');
        for (point, (from, to)) in stretches(points, time) {
            let Some(mean) = point.mean else {
                pen = 'M';
                continue;
            };
            course += &format!(
                "{}{from} {}H{to}",
                std::mem::replace(&mut pen, 'L'),
                value.place(mean)
            );
            if point.deviation > 0.0 {
                let [top, bottom] =
                    [mean + point.deviation, mean - point.deviation].map(|edge| value.place(edge));
                spread += &format!("M{from} {top}H{to}V{bottom}H{from}Z");
            }
        }
        if !spread.is_empty() {
            self.add(
                Path::new()
                    .set("d", spread)
                    .set("fill", colour)
                    .set("opacity", 0.2),
            );
        }
        let course = Path::new()
            .set("class", "attribute")
            .set("d", course)
            .set("fill", "none");
        self.add(
            course
                .set("stroke", colour)
                .set("stroke-width", 2)
                .set("stroke-linejoin", "round"),
        );
        if let Some(last) = points.last().and_then(|point| point.mean) {
            self.add(bold(
                label(
                    &rounded(last),
                    20,
                    (RIGHT + 8.0, value.place(last) + 4.0),
                    colour,
                ),
                12,
            ));
        }
        self.y += PANEL + GAP;
    }

    fn effect_lane(&mut self, name: &str, bands: &[Band], counts_stacks: bool) {
        let colour = colour(&mut self.effects, name, BANDS);
        self.add(label(name, 22, (MARGIN, self.y + 12.0), INK));
        let most = bands.iter().fold(1.0, |most, band| band.stacks.max(most));
        for &Band { across, stacks } in bands {
            let strength = if counts_stacks {
                0.4 + 0.6 * stacks / most
            } else {
                stacks / most
            };
            let band = rectangle(across, self.y, LANE - 6.0, colour).set("class", "effect");
            self.add(band.set("opacity", tidy(strength)));
            if counts_stacks && most > 1.0 && across.1 - across.0 >= 22.0 {
                let middle = ((across.0 + across.1) / 2.0, self.y + 12.0);
                self.add(label(&format!("×{stacks}"), 9, middle, INK).set("text-anchor", "middle"));
            }
        }
        self.y += LANE;
    }

    fn ability_lane(&mut self, name: &str, times: &[Time], time: Scale) {
        self.add(label(name, 22, (MARGIN, self.y + 12.0), FAINT_INK).set("font-style", "italic"));
        let mut places: Vec<_> = times
            .iter()
            .map(|at| time.place(at.as_secs()).round())
            .collect();
        places.dedup();
        let marks: String = places
            .iter()
            .map(|x| format!("M{x} {}l4.5 5l-4.5 5l-4.5 -5Z", self.y + 3.0))
            .collect();
        self.add(
            Path::new()
                .set("class", "ability")
                .set("d", marks)
                .set("fill", INK),
        );
        self.y += LANE;
    }

    fn add(&mut self, node: impl Node) {
        self.drawing.append(node);
    }
}

/// Each point with the stretch of the page over which it holds.
fn stretches(points: &[Point], time: Scale) -> impl Iterator<Item = (&Point, (f64, f64))> {
    let starts = points
        .iter()
        .map(move |point| time.place(point.at.as_secs()));
    points
        .iter()
        .zip(starts.clone().zip(starts.skip(1).chain([RIGHT])))
}

fn bands(points: &[Point], time: Scale) -> Vec<Band> {
    let points = thinned(points, time);
    let bands = stretches(&points, time).filter_map(|(point, across)| {
        Some(Band {
            across,
            stacks: point.mean.filter(|&stacks| stacks > 0.0)?,
        })
    });
    bands.collect()
}

/// Of the points within one pixel, keeps the first, lowest, highest and last.
fn thinned(points: &[Point], time: Scale) -> Vec<Point> {
    let pixel = |point: &Point| time.place(point.at.as_secs()).floor();
    let mut kept = Vec::new();
    for crowd in points.chunk_by(|a, b| pixel(a) == pixel(b)) {
        let order = |&a: &usize, &b: &usize| {
            crowd[a]
                .mean
                .unwrap_or(0.0)
                .total_cmp(&crowd[b].mean.unwrap_or(0.0))
        };
        let extremes = [
            (0..crowd.len()).min_by(order),
            (0..crowd.len()).max_by(order),
        ];
        let is_kept = |&index: &usize| {
            index == 0 || index + 1 == crowd.len() || extremes.contains(&Some(index))
        };
        kept.extend((0..crowd.len()).filter(is_kept).map(|index| crowd[index]));
    }
    kept
}

fn colour(seen: &mut Vec<String>, name: &str, palette: [&'static str; 6]) -> &'static str {
    let place = seen
        .iter()
        .position(|other| other == name)
        .unwrap_or_else(|| {
            seen.push(name.into());
            seen.len() - 1
        });
    palette[place % palette.len()]
}

/// Text that is too long is cut short, and shown whole under the pointer.
fn label(text: &str, most: usize, (x, y): (f64, f64), colour: &str) -> Text {
    // XML cannot hold these even as references.
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], " ");
    let label = if text.chars().count() > most {
        Text::new(text.chars().take(most - 1).chain(['…']).collect::<String>())
            .add(Title::new(text))
    } else {
        Text::new(text)
    };
    label
        .set("x", tidy(x))
        .set("y", tidy(y))
        .set("fill", colour)
}

fn bold(text: Text, size: u8) -> Text {
    text.set("font-weight", "bold").set("font-size", size)
}

fn line((x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) -> Line {
    Line::new()
        .set("x1", x1)
        .set("y1", y1)
        .set("x2", x2)
        .set("y2", y2)
        .set("stroke", colour)
}

fn rectangle((from, to): (f64, f64), y: f64, height: f64, colour: &str) -> Rectangle {
    let rectangle = Rectangle::new()
        .set("x", from)
        .set("width", tidy((to - from).max(0.5)));
    rectangle
        .set("y", y)
        .set("height", height)
        .set("fill", colour)
}

fn tidy(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
