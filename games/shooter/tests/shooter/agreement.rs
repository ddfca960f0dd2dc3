//! What shooters see is what the server finds, in a whole match between bots.

use std::time::Duration;

use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::{Harness, ShotAgreement, ShotLog};
use gasworks_shell::commands::machine;
use gasworks_shell::matches::Skill;
use gasworks_shell::{Sample, SamplePlugin, online};
use shooter::game::Rules;

use crate::duel::rules;

#[test]
fn at_250_ms_the_server_agrees_with_over_98_in_100_hits() {
    let (rules, seed) = (rules(), 1);
    let mut game = Harness::new(seed, move |app| {
        let (rules, seed) = (rules.clone(), Some(seed));
        app.add_plugins(SamplePlugin { rules, seed });
        ShotLog::keep(app, Rules::SHOT_CUE.unwrap());
    });
    let server = game.server().insert_resource(Dedicated);
    machine::open(server, machine::endless("Works")).unwrap();
    let link = Faults::default()
        .round_trip(Duration::from_millis(250))
        .loss(0.05);
    for index in 0..6 {
        let client = game.join(online::join_as(&machine::bot_name(index)), link.clone());
        Rules::add_bot(game.client(client), seed * 6 + index as u64, Skill::Hard);
    }
    game.run_for(Duration::from_secs(60));

    let all: ShotAgreement = game
        .clients()
        .into_iter()
        .map(|it| game.shot_agreement(it))
        .sum();
    assert!(all.hits > 100, "{all}");
    assert!(all.shots_agreed * 100 > all.shots * 98, "{all}");
    assert!(all.hits_agreed * 100 > all.hits * 98, "{all}");
}
