//! The game. Its weapons, classes, pickups, rounds and level are all in `content/`.

mod bot;
mod modes;
mod senses;
mod tactics;

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::gasworks_physics;
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::{Offer, OfferError, Skill};
use gasworks_shell::{LoadError, Sample};

pub use bot::{Autopilot, Bot};
pub use modes::{ELIMINATION, TEAM_DEATHMATCH};
use tactics::Tactics;

/// After a hitch, as while the level loads, a client keeps a wider margin for some seconds. At 250 ms,
/// the default would then judge its shots at another instant than its player saw.
const MAX_REWIND: Duration = Duration::from_secs(1);

/// With a packet on every tick, a press waits less to be sent, and a lost one is repeated sooner.
const INPUT_RATE: u32 = 60;

const BUILT_IN: [(&str, &str); 4] = [
    ("fighters.toml", include_str!("../../content/fighters.toml")),
    ("modes.toml", include_str!("../../content/modes.toml")),
    ("weapons.toml", include_str!("../../content/weapons.toml")),
    ("works.toml", include_str!("../../content/works.toml")),
];

/// The level, which the window draws too.
pub const LEVEL: &[u8] = include_bytes!("../../content/works.glb");

/// Everything that content says, checked.
#[derive(Clone)]
pub struct Rules {
    offer: Offer,
    tactics: Tactics,
    /// Where edits are watched for.
    source: Option<ContentSource>,
}

fn read_offer(content: &Content) -> Result<Offer, OfferError> {
    Offer::read(content, &[TEAM_DEATHMATCH, ELIMINATION], |_, _| None)
}

impl Sample for Rules {
    const NAME: &str = "shooter";
    const TITLE: &str = "Shooter";
    const DEMO_MAP: &str = "Works";
    const SHOT_CUE: Option<&str> = Some("GameplayCue.Ray");
    const WINDOW: Option<fn(&mut App)> = cfg_select! {
        feature = "window" => Some(crate::window::plugin),
        _ => None,
    };

    fn load(folder: Option<&Path>) -> Result<Self, LoadError> {
        let empty = Content::builder().natives(gasworks_physics::natives());
        let files = match folder {
            Some(folder) => empty.path(folder),
            None => BUILT_IN
                .iter()
                .fold(empty.file("works.glb", LEVEL), |all, (name, text)| {
                    all.toml(*name, *text)
                }),
        };
        let content = files.build()?;
        Ok(Self {
            offer: read_offer(&content)?,
            tactics: Tactics::read(&content)?,
            source: None,
        })
    }

    fn following(self, folder: Option<&Path>) -> Self {
        let source = folder.map(ContentSource::new);
        Self { source, ..self }
    }

    fn offer(&self) -> &Offer {
        &self.offer
    }

    fn add_rules(&self, app: &mut App, seed: Option<u64>) {
        modes::add(app, seed);
        let mut settings = app.world_mut().resource_mut::<NetSettings>();
        (settings.max_rewind, settings.input_rate) = (MAX_REWIND, INPUT_RATE);
        app.insert_resource(self.tactics.clone())
            .add_plugins(bot::plugin);
        if let Some(source) = self.source.clone() {
            app.add_plugins(ContentPlugin::new(source))
                .resolve_from_content(read_offer)
                .resolve_from_content(Tactics::read);
        }
    }

    fn add_bot(app: &mut App, seed: u64, skill: Skill) {
        app.insert_resource(Autopilot(Bot::new(seed, skill)));
    }
}
