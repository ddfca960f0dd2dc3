//! Runs every workload on every contender, checks the results and prints the figures.

use std::error::Error;
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use gasworks_benches::contender::Contender;
use gasworks_benches::report::{Memory, Report, Scaling, Timing};
use gasworks_benches::scene::Scene;
use gasworks_benches::timing::race;
use gasworks_benches::workload::Workload;

/// Compares Gasworks with bevy_gauge and a plain loop.
#[derive(Parser)]
struct Options {
    /// Print an object per workload, in nanoseconds or bytes
    #[arg(long)]
    json: bool,
    /// Rounds for each contender, of which the best counts
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u32).range(1..=1000))]
    rounds: u32,
    /// Time one workload on one contender and nothing else, as under a profiler
    #[arg(long, requires = "on", conflicts_with = "json")]
    only: Option<Workload>,
    /// The contender for --only
    #[arg(long, requires = "only")]
    on: Option<Contender>,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    if let Some((workload, contender)) = options.only.zip(options.on) {
        let [time] = race(workload, [(contender, Scene::STANDARD)], options.rounds)?;
        println!("{time:.1} ns");
        return Ok(());
    }
    let report = Report {
        steady: time(Workload::Steady, options.rounds)?,
        churn: time(Workload::Churn, options.rounds)?,
        derived: time(Workload::Derived, options.rounds)?,
        instant: time(Workload::Instant, options.rounds)?,
        memory: memory()?,
    };
    if options.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        print!("{report}");
    }
    Ok(())
}

fn time(workload: Workload, rounds: u32) -> Result<Timing, String> {
    eprintln!("Timing {}", workload.name());
    let entrants = Contender::ALL.map(|contender| (contender, Scene::STANDARD));
    Ok(Timing {
        nanoseconds: race(workload, entrants, rounds)?.into(),
        scaling: scaling(workload, rounds)?,
    })
}

fn scaling(workload: Workload, rounds: u32) -> Result<Scaling, String> {
    let elaborate = Scene {
        elaborate: true,
        ..Scene::STANDARD
    };
    let crowded = Scene {
        actors: 100_000,
        ..elaborate
    };
    let entrants = [
        (Contender::Ours, elaborate),
        (
            Contender::Ours,
            Scene {
                large_content: true,
                ..elaborate
            },
        ),
        (Contender::Ours, crowded),
        (Contender::Floor, crowded),
    ];
    let [
        ours,
        ours_large_content,
        ours_100k_actors,
        floor_100k_actors,
    ] = race(workload, entrants, rounds)?;
    Ok(Scaling {
        ours,
        ours_large_content,
        ours_100k_actors,
        floor_100k_actors,
    })
}

fn memory() -> Result<Memory, Box<dyn Error>> {
    eprintln!("Counting memory");
    let program = std::env::current_exe()?.with_file_name("memory");
    let output = Command::new(&program).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    if !output.status.success() {
        return Err(format!("{} failed: {}", program.display(), output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}
