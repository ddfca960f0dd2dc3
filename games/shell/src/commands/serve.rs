//! `serve`: a dedicated server, or a listen server whose own player is a bot.

use std::fmt;
use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use clap::{Args, value_parser};
use serde::Serialize;

use super::commentary::{self, Commentary};
use super::console::Report;
use super::figures::{Scoreboard, rounded};
use super::heroes::StoreFile;
use super::hosting::{self, Hosting};
use super::orders::Orders;
use super::{Console, Failure, machine, options};
use crate::Sample;
use crate::matches::{LOBBY, Skill};
use crate::online;

#[derive(Debug, Args)]
pub struct Options {
    /// A map with any options, such as Lobby or 'MAP?bots=4?time_limit=60'. Without one, it is an endless deathmatch.
    #[arg(value_name = "URL")]
    url: Option<Url>,
    /// The game mode, in place of the map's: one that the lobby offers, or Endless.
    #[arg(long)]
    mode: Option<String>,
    /// Have a player of its own, which a bot plays.
    #[arg(long)]
    listen: bool,
    /// The name of that player.
    #[arg(long, default_value = "Host", requires = "listen")]
    name: String,
    /// Take orders from standard input: start, end, travel URL.
    #[arg(long)]
    console: bool,
    /// Where to listen. Other machines can join only if this says so, as 0.0.0.0:7777 does, which is the default with --advertise.
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777", value_parser = options::address)]
    #[arg(default_value_if("advertise", "true", "0.0.0.0:7777"))]
    bind: SocketAddr,
    /// Stop after this long, instead of at Ctrl-C or SIGTERM.
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    seconds: Option<f64>,
    /// The most players at one time.
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..=1024))]
    max_clients: u16,
    /// Seeds the rolls. It is random by default, so that players cannot foresee them.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    store: StoreFile,
    #[command(flatten)]
    hosting: Hosting,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    seconds: f64,
    joins: usize,
    kills: usize,
    scoreboard: Scoreboard,
}

impl Report for Outcome {}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seconds,
            joins,
            kills,
            scoreboard,
        } = self;
        write!(
            f,
            "{scoreboard}\n\nStopped after {seconds:.0} s, {joins} joins and {kills} kills."
        )
    }
}

pub fn run(options: &Options, rules: &impl Sample, console: &Console) -> Result<Outcome, Failure> {
    let mut app = start(options, rules, console)?;
    let orders = options.console.then(Orders::listen);
    let is_due = |app: &App| {
        options
            .seconds
            .is_some_and(|limit| machine::now(app) >= limit)
    };
    while !is_due(&app) && hosting::keeps_serving(&mut app, console) {
        app.update();
        commentary::say(&mut app, console);
        if let Some(why) = machine::failure(&app) {
            machine::exit(&mut app);
            return Err(Failure::Travel(why));
        }
        if let Some(orders) = &orders {
            orders.obey(app.world_mut(), console);
        }
        machine::rest();
    }
    let Commentary { joins, kills, .. } = *app.world().resource::<Commentary>();
    let outcome = Outcome {
        seconds: rounded(machine::now(&app)),
        joins,
        kills,
        scoreboard: Scoreboard::of(&mut app),
    };
    stop(&mut app);
    Ok(outcome)
}

fn start<S: Sample>(options: &Options, rules: &S, console: &Console) -> Result<App, Failure> {
    let quest_map = options
        .mode
        .as_deref()
        .and_then(|mode| rules.offer().quest_map(mode));
    let usual = machine::endless(quest_map.unwrap_or(S::DEMO_MAP));
    let mut url = options.url.clone().unwrap_or(usual);
    if let Some(mode) = &options.mode {
        let is_lobby = url.map() == Some(LOBBY);
        url = url.with_option(if is_lobby { "mode" } else { "game" }, mode);
    }
    if url.option("listen").is_some_and(|it| !it.is_empty()) || url.option("port").is_some() {
        return Err(Failure::AddressInUrl);
    }
    rules.offer().check_url(&url)?;
    let mut app = machine::headless(rules, options.seed, commentary::plugin);
    app.insert_resource(options.store.open::<S>()?);
    if options.listen || url.option("listen").is_some() {
        S::add_bot(
            &mut app,
            options.seed.unwrap_or_else(|| fastrand::u64(..)),
            Skill::Hard,
        );
        if url.option("name").is_none() {
            url = online::named(url, &options.name);
        }
    } else {
        app.insert_resource(Dedicated);
    }
    let limits = ServerOptions::default().max_clients(options.max_clients.into());
    let server = options.hosting.bind(S::NAME, options.bind, limits)?;
    let address = server.local_addr().unwrap_or(options.bind);
    let fingerprint = server.fingerprint();
    let browsers = server.web_transport();
    let link =
        browsers.map(|it| format!("#{}?certificates={}", it.address(), it.certificate_hashes()));
    machine::open(app.insert_resource(server), url)?;
    options.hosting.announce(S::TITLE, &mut app)?;
    console.say(format_args!("Listening on {address}"));
    console.say(format_args!("Its fingerprint is {fingerprint}"));
    if let Some(link) = link {
        console.say(format_args!(
            "Browsers join with {link} after the page's address"
        ));
    }
    Ok(app)
}

fn stop(app: &mut App) {
    if let Some(mut server) = app.world_mut().get_resource_mut::<Server>() {
        server.shut_down("the server has stopped");
    }
    while app.world().contains_resource::<Server>() {
        app.update();
        machine::rest();
    }
    machine::exit(app);
}
