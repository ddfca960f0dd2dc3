//! `gasworks walk`.

mod plot;
mod trip;

use std::path::PathBuf;

use gasworks::level::Waypoint;
use gasworks::{Natives, Vector};
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::{Status, output};
use trip::{Ending, Trip};

pub(crate) const EXAMPLES: &str = "\
Examples:
  gasworks walk castle.glb --from=0,0,0 --to=12,4,-7
  gasworks walk castle.glb --from=0,0,0 --to=12,4,-7 --radius 0.6 --height 2 --plot route.svg
  gasworks walk castle.gltf --from=-3,0,8 --to=12,4,-7 --jump 0 --json

Exit status: 0 if it arrives, 1 if it does not, 2 for bad input.";

/// No level reaches further from the origin.
const FURTHEST: f32 = 1e6;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A `.glb` or `.gltf` file
    level: PathBuf,
    /// Where its feet start, with Y up
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    from: Vector,
    /// Where its feet should end
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    to: Vector,
    /// The radius of its capsule
    #[arg(long, default_value = "0.4", value_parser = number(0.01, 1e3))]
    radius: f32,
    /// From its feet to the top of its head
    #[arg(long, default_value = "1.8", value_parser = number(0.02, 1e4))]
    height: f32,
    /// The highest step that it walks up
    #[arg(long, value_name = "HEIGHT", default_value = "0.4", value_parser = number(0.0, 1e4))]
    step: f32,
    /// The steepest slope that it walks up
    #[arg(long, value_name = "DEGREES", default_value = "45", value_parser = number(0.0, 85.0))]
    slope: f32,
    /// How fast it walks, in units a second
    #[arg(long, default_value = "5", value_parser = number(0.1, 1e4))]
    speed: f32,
    /// How high it jumps; with 0 it never does
    #[arg(long, value_name = "HEIGHT", default_value = "1.25", value_parser = number(0.0, 1e4))]
    jump: f32,
    /// The highest ledge that it steps off
    #[arg(long, value_name = "HEIGHT", default_value = "4", value_parser = number(0.0, 1e4))]
    drop: f32,
    /// Draw the ground, the path and the track from above
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn point(text: &str) -> Result<Vector, String> {
    let parts = text
        .split(',')
        .map(|it| number(-FURTHEST, FURTHEST)(it.trim()).ok());
    match parts.collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(Vector::new(x, y, z)),
        _ => Err(format!(
            "expected three numbers within {FURTHEST} of 0, such as 4,0,-2.5"
        )),
    }
}

fn number(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|it| (least..=most).contains(it));
        number.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

pub(crate) fn run(options: &Options, natives: &Natives, console: &mut Console) -> Status {
    let spinner = console.spinner("walking");
    let (trip, problem) = match Trip::take(options, natives) {
        Ok(trip) => {
            let problem = write_plot(&trip, options).err();
            (Some(trip), problem)
        }
        Err(problem) => (None, Some(problem)),
    };
    drop(spinner);
    let status = match (&trip, &problem) {
        (Some(trip), None) if trip.ending == Ending::Arrived => Status::Passed,
        (_, None) => Status::Failed,
        (_, Some(_)) => Status::BadInput,
    };
    if options.json {
        let mut report = trip.as_ref().map_or(json!({}), to_json);
        (report["passed"], report["problems"]) =
            (json!(status == Status::Passed), json!(problem.as_slice()));
        console.print_json(&report);
    } else {
        if let Some(trip) = &trip {
            let ([x, y, z], seconds) = (coordinates(trip.end()), rounded(trip.seconds()));
            console.print(format!(
                "{}\nend      {x}, {y}, {z}\nseconds  {seconds}",
                verdict(trip, options)
            ));
        }
        console.report(&problem);
    }
    status
}

fn write_plot(trip: &Trip, options: &Options) -> Result<(), Diagnostic> {
    let Some(path) = &options.plot else {
        return Ok(());
    };
    // As after `--plot a.glb b.glb`, where the plot's name was forgotten.
    let extension = path.extension().unwrap_or_default();
    if ["glb", "gltf", "bin"]
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
    {
        return Err(Diagnostic::about(
            path.display(),
            "this is a level's name, and is not written over; name an `.svg` file",
        ));
    }
    let inputs = options.level.canonicalize().into_iter().collect();
    output::write(
        path,
        &plot::draw(trip, options.to, &verdict(trip, options)),
        &inputs,
    )
}

fn verdict(trip: &Trip, options: &Options) -> String {
    let why = match trip.ending {
        Ending::Arrived => return format!("arrived after {:.1} units", trip.length()),
        Ending::NoGround => "there is no walkable ground near the start",
        Ending::NoPath => "no path leads there",
        Ending::Stuck => "it got stuck",
        Ending::Fell => "it fell off the level",
    };
    format!(
        "did not arrive: {why}; it ended {:.1} units from the goal",
        trip.end().distance(options.to)
    )
}

fn to_json(trip: &Trip) -> serde_json::Value {
    let waypoint = |it: &Waypoint| json!({ "position": coordinates(it.position), "leg": format!("{:?}", it.leg).to_lowercase() });
    json!({
        "result": trip.ending,
        "end": coordinates(trip.end()),
        "seconds": rounded(trip.seconds()),
        "length": rounded(trip.length()),
        "path": Vec::from_iter(trip.path.iter().map(waypoint)),
    })
}

fn coordinates(point: Vector) -> [f64; 3] {
    <[f32; 3]>::from(point).map(rounded)
}

/// To a thousandth, and never -0.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e3).round() / 1e3 + 0.0
}
