//! `gasworks weights`.

use std::cmp::Ordering;
use std::path::PathBuf;

use gasworks::{AttributeId, Natives};
use serde::Serialize;

use crate::Status;
use crate::console::{Console, printable};
use crate::diagnostic::Diagnostic;
use crate::project::Loading;
use crate::report::conclude_with;
use crate::scenario::Role;
use crate::simulation::Stage;
use crate::statistics::{CONFIDENCE, Spread, rounded};
use crate::study::{self, Case, Grid, Label, Problems, StudyOptions, Workers};

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks weights balance/ --actor hero --minimise time_to_kill
  gasworks weights balance/ --maximise dps --raise Strength=20 --raise Agility=20 --runs 1000

Exit status: 0, or 2 for bad input.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("aim").required(true))]
pub(crate) struct Options {
    /// Content and scenario files, and folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The measure that is better when it is lower
    #[arg(
        long,
        visible_alias = "minimize",
        value_name = "MEASURE",
        group = "aim"
    )]
    minimise: Option<String>,
    /// The measure that is better when it is higher
    #[arg(
        long,
        visible_alias = "maximize",
        value_name = "MEASURE",
        group = "aim"
    )]
    maximise: Option<String>,
    /// Whose attributes to raise [default: the first actor]
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    /// An attribute to try, and by how much [default: all that have a base, by a tenth of their value, or 1 from 0]
    #[arg(long, value_name = "ATTRIBUTE[=POINTS]", value_parser = Raise::parse)]
    raise: Vec<Raise>,
    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Clone)]
struct Raise {
    attribute: String,
    points: Option<f64>,
}

impl Raise {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (attribute, points) = text
            .split_once('=')
            .map_or((text, None), |(name, it)| (name, Some(it)));
        let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_normal());
        let points = points.map(|it| number(it).ok_or("expected a number other than 0 after `=`"));
        Ok(Self {
            attribute: attribute.trim().into(),
            points: points.transpose()?,
        })
    }
}

#[derive(Serialize)]
struct Weight {
    attribute: String,
    value: f64,
    /// It is 0 where a bound or a starting effect keeps the attribute as it is.
    raised_by: f64,
    /// The change of the measure, seed by seed.
    per_point: Spread,
    /// The change in the share of runs that have a value, as when more fights are won.
    share_of_runs: Spread,
    /// The gain beside that of the best attribute, which has 1. `None` where it does not tell.
    relative: Option<f64>,
}

#[derive(Serialize)]
struct Weighing {
    #[serde(flatten)]
    label: Label,
    actor: String,
    measure: String,
    runs: u32,
    baseline: Spread,
    /// The best first.
    weights: Vec<Weight>,
}

#[derive(Serialize)]
struct Results<'a> {
    scenarios: &'a [Weighing],
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let project = study::load(&options.paths, natives, Loading::default());
    let (mut problems, mut scenarios) = (Problems::new(), Vec::new());
    let outcome = study::grid_of(&project, &options.paths[0], &options.study, &mut problems)
        .and_then(|grid| {
            for index in 0..grid.len() {
                let weighing = weigh(&grid, index, options, console)?;
                if !options.study.json {
                    weighing.print(console);
                }
                scenarios.push(weighing);
            }
            Ok(())
        });
    problems.extend(outcome.err().into_iter().flatten());
    let json = options.study.json.then_some(Results {
        scenarios: &scenarios,
    });
    conclude_with(true, &problems, json, console)
}

fn weigh(
    grid: &Grid,
    index: usize,
    options: &Options,
    console: &Console,
) -> Result<Weighing, Problems> {
    let (study, plain) = (&options.study, grid.case(index)?);
    let measure = options
        .minimise
        .clone()
        .or(options.maximise.clone())
        .unwrap_or_default();
    let (place, role) = (plain.measure(&measure)?, role(&plain, options)?);
    let (mut cases, mut weights) = (Vec::new(), Vec::new());
    for (attribute, points) in attributes(&plain, role, options)? {
        let (case, weight) = raised(grid.case(index)?, role, attribute, points)?;
        cases.push(case);
        weights.push(weight);
    }
    let runs = study.runs.unwrap_or(10 * StudyOptions::USUAL_RUNS);
    let play = |run| {
        let options = study.run(plain.staging(), run as u32);
        let figure = |case: &Case| Ok::<_, Problems>(case.run(options)?.figures[place].value);
        Ok((
            figure(&plain)?,
            cases.iter().map(figure).collect::<Result<Vec<_>, _>>()?,
        ))
    };
    let mut baseline = Spread::default();
    Workers::new(study, Some(runs.into()), console)?.in_order(
        runs as usize,
        play,
        |_, (before, raised)| {
            before.into_iter().for_each(|it| baseline.add(it));
            for (weight, after) in weights
                .iter_mut()
                .zip(raised)
                .filter(|(it, _)| it.raised_by != 0.0)
            {
                weight
                    .share_of_runs
                    .add(f64::from(after.is_some()) - f64::from(before.is_some()));
                if let Some((before, after)) = before.zip(after) {
                    weight.per_point.add((after - before) / weight.raised_by);
                }
            }
            Ok::<_, Problems>(())
        },
    )?;
    if baseline.count == 0 && weights.iter().all(|it| it.share_of_runs.mean == 0.0) {
        let why = format!("no run has a value of `{measure}`, so there is nothing to weigh");
        return Err([Diagnostic::about(plain.label.in_words(), why)].into());
    }
    rank(
        &mut weights,
        if options.minimise.is_some() {
            -1.0
        } else {
            1.0
        },
    );
    Ok(Weighing {
        actor: plain.staging().scenario.actors[role.0].name.clone(),
        label: plain.label,
        measure,
        runs,
        baseline,
        weights,
    })
}

/// `better` is the sign of a good change. What chance could explain counts as no change.
fn rank(weights: &mut [Weight], better: f64) {
    let is_real = |it: &Spread| it.count == 1 || it.p_value() <= 1.0 - CONFIDENCE;
    let real = |it: &Spread| if is_real(it) { it.mean } else { 0.0 };
    // A time that never comes is longer than any, so winning a fight at all beats winning it sooner.
    let gains = |it: &Weight| {
        [
            -better * real(&it.share_of_runs) + 0.0,
            better * real(&it.per_point) + 0.0,
        ]
    };
    weights.sort_by(|a, b| gains(b).partial_cmp(&gains(a)).unwrap_or(Ordering::Equal));
    let best = weights
        .first()
        .map(gains)
        .filter(|&[share, gain]| share == 0.0 && gain > 0.0);
    for weight in weights.iter_mut().filter(|it| it.per_point.count > 0) {
        weight.relative = best.map(|[_, best]| gains(weight)[1] / best);
    }
}

fn role(case: &Case, options: &Options) -> Result<Role, Problems> {
    let staging = case.staging();
    let role = match &options.actor {
        Some(name) => staging.scenario.role(&staging.suite.content, name),
        None => Ok(Role(0)),
    };
    let is_own = |role: &Role| {
        staging
            .scenario
            .actors
            .get(role.0)
            .is_some_and(|it| it.new.is_some())
    };
    let own = role.and_then(|it| {
        Some(it)
            .filter(is_own)
            .ok_or("this needs an actor that the scenario makes".into())
    });
    own.map_err(|why| {
        [Diagnostic::about(
            &case.label.file,
            format!("--actor: {why}"),
        )]
        .into()
    })
}

fn attributes(
    case: &Case,
    role: Role,
    options: &Options,
) -> Result<Vec<(AttributeId, Option<f64>)>, Problems> {
    let content = &case.staging().suite.content;
    let named = |it: &Raise| match content.find(&it.attribute) {
        Ok(attribute) => Ok((attribute, it.points)),
        Err(unknown) => Err([Diagnostic::about(
            &case.label.file,
            format!("--raise: {unknown}"),
        )]
        .into()),
    };
    if !options.raise.is_empty() {
        return options.raise.iter().map(named).collect();
    }
    let has_base = |&it: &AttributeId| {
        !(content.is_meta(it) || content.is_derived(it) || content.is_per_actor(it))
    };
    let stage = Stage::new(case.staging(), 0).map_err(|it| case.problem(it))?;
    let own = stage
        .actor(role)
        .into_iter()
        .flat_map(|actor| actor.attributes())
        .map(|(it, _)| it);
    Ok(own.filter(has_base).map(|it| (it, None)).collect())
}

fn raised(
    mut case: Case,
    role: Role,
    attribute: AttributeId,
    points: Option<f64>,
) -> Result<(Case, Weight), Problems> {
    let start = |case: &Case| {
        let stage = Stage::new(case.staging(), 0).map_err(|it| case.problem(it))?;
        let actor = stage.actor(role).ok();
        Ok::<_, Problems>(
            actor
                .and_then(|it| it.base_f64(attribute).zip(it.value_f64(attribute)))
                .unwrap_or_default(),
        )
    };
    let (base, value) = start(&case)?;
    let points = points.unwrap_or(if value == 0.0 {
        1.0
    } else {
        value.abs() / 10.0
    });
    let new = &mut case.scenario_mut().actors[role.0].new;
    *new = new.take().map(|it| it.with_base(attribute, base + points));
    let weight = Weight {
        attribute: case.staging().suite.content.name(attribute).into(),
        value,
        raised_by: start(&case)?.0 - base,
        per_point: Spread::default(),
        share_of_runs: Spread::default(),
        relative: None,
    };
    Ok((case, weight))
}

impl Weighing {
    fn print(&self, console: &mut Console) {
        let Self {
            actor,
            measure,
            baseline,
            ..
        } = self;
        console.print(printable(&format!(
            "{}: {measure} is {}",
            self.label.in_words(),
            baseline.with_margin()
        )));
        if baseline.count < self.runs as usize {
            let (count, runs) = (baseline.count, self.runs);
            console.print(format!(
                "Only {count} of {runs} runs have a value, so attributes rank first by how they change that."
            ));
        }
        let heading = [
            &format!("{actor}'s attribute"),
            "value",
            "raised by",
            "change",
            "for each point",
            "relative",
        ];
        let mut table = vec![heading.map(String::from).to_vec()];
        let is_partial = self.weights.iter().any(|it| it.share_of_runs.mean != 0.0);
        table[0].extend(is_partial.then(|| "runs with a value".into()));
        for it in &self.weights {
            let relative = it.relative.map(|it| format!("{it:.2}")).unwrap_or_default();
            let raised_by = if it.raised_by == 0.0 {
                "cannot be".into()
            } else {
                rounded(it.raised_by)
            };
            let change = rounded(it.per_point.mean * it.raised_by);
            let mut row = vec![
                it.attribute.clone(),
                rounded(it.value),
                raised_by,
                change,
                it.per_point.with_margin(),
                relative,
            ];
            let runs = baseline.count as f64 + it.share_of_runs.mean * f64::from(self.runs);
            row.extend(is_partial.then(|| format!("{runs:.0}")));
            table.push(row);
        }
        console.print("");
        console.print_table(&table, 1);
        console.print("");
    }
}
