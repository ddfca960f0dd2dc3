//! `--report`: one page that holds its data, and the script that draws it.

use serde_json::{Value, json};

use super::summary::Summary;
use super::sweep::{Row, measure_names};
use super::timeline::RunReport;
use super::{Options, plot};
use crate::diagnostic::Diagnostic;
use crate::simulation::{Contributor, Detail, RunOptions};
use crate::study::{Grid, MeasureTally, Problems, Setting};

const BINS: usize = 24;
const MAX_LINES: usize = 3000;

/// The first cell that has all these values.
pub(super) fn chosen_fight(grid: &Grid, wanted: &[Setting]) -> Result<usize, Problems> {
    let headings = grid.headings();
    let fits = |&index: &usize| {
        let cells = grid.cells(&grid.label(index));
        let has = |it: &Setting| {
            headings
                .iter()
                .zip(&cells)
                .any(|cell| cell == (&it.path, &it.value.to_string()))
        };
        wanted.iter().all(has)
    };
    (0..grid.len()).find(fits).ok_or_else(|| {
        let example = headings
            .iter()
            .zip(grid.cells(&grid.label(0)))
            .map(|(path, it)| format!("{path}={it}"));
        let example = example.collect::<Vec<_>>().join(",");
        let why = format!("--fight names no cell of the grid; the first is `{example}`");
        [Diagnostic::of_command_line(why)].into()
    })
}

pub(super) fn render(
    grid: &Grid,
    rows: &[Row],
    fight: usize,
    options: &Options,
) -> Result<String, Problems> {
    let names = measure_names(rows, false);
    let cell = |row: &Row| {
        let figures = names.iter().map(|name| {
            let mut tallies = row.measures.0.iter().zip(&row.samples);
            let found = tallies.find(|(it, _)| it.name == *name && it.spread.count > 0);
            found.map_or(Value::Null, |(tally, samples)| figure(tally, samples))
        });
        json!({
            "at": grid.cells(&row.label),
            "failure": (!row.passed).then(|| row.verdict()),
            "figures": figures.collect::<Vec<_>>(),
        })
    };
    let data = json!({
        "title": options.paths.iter().map(|it| it.display().to_string()).collect::<Vec<_>>().join(", "),
        "settings": options.study.set.iter().map(Setting::to_string).collect::<Vec<_>>(),
        "runs": rows.first().map(|it| it.runs),
        "axes": grid.headings(),
        "measures": names,
        "cells": rows.iter().map(cell).collect::<Vec<_>>(),
        "fight": one_fight(grid, fight, options)?,
    });
    // No name can then end the script that holds it.
    let data = data.to_string().replace('<', "\\u003c");
    Ok(format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = include_str!("page/page.js"),
        data = data,
    ))
}

fn figure(tally: &MeasureTally, samples: &[f32]) -> Value {
    let spread = tally.spread;
    let (mut bins, width) = ([0u32; BINS], (spread.max - spread.min) / BINS as f64);
    for &sample in samples {
        bins[(((f64::from(sample) - spread.min) / width) as usize).min(BINS - 1)] += 1;
    }
    let short = |number: f64| format!("{number:.5e}").parse().unwrap_or(number);
    let share = |(it, mean): (&Contributor, f64)| json!([it.source, it.ability, short(mean)]);
    json!({
        "mean": short(spread.mean),
        "margin": short(spread.margin().unwrap_or(0.0)),
        "min": short(spread.min),
        "max": short(spread.max),
        "count": spread.count,
        "bins": if spread.varies() { &bins[..] } else { &[] },
        "shares": tally.shares().into_iter().map(share).collect::<Vec<_>>(),
    })
}

fn one_fight(grid: &Grid, index: usize, options: &Options) -> Result<Value, Problems> {
    let case = grid.case(index)?;
    let staging = case.staging();
    let run = RunOptions {
        detail: Detail::Trace,
        ..options.run(staging, 0)
    };
    let transcript = case.run(run)?;
    let shown = super::attributes(staging, "--show", &options.study.show).map_err(|it| [it])?;
    let mut summary = Summary::new(staging, shown, true);
    summary
        .add(&transcript, run.seed)
        .map_err(|it| case.problem(it))?;
    let picture = plot::draw(&[summary]).map(|svg| String::from_utf8_lossy(&svg).into_owned());
    let lines: Vec<_> = RunReport::new(staging, transcript).timeline().collect();
    Ok(json!({
        "cell": index,
        "seed": run.seed.to_string(),
        "picture": picture.as_ref().ok(),
        "no_picture": picture.as_ref().err(),
        "lines": lines[..lines.len().min(MAX_LINES)],
        "more_lines": lines.len().saturating_sub(MAX_LINES),
    }))
}
