use std::time::Duration;

use bevy::prelude::*;
use bevy_gasworks::prelude::*;
use bevy_gasworks::testing::Harness;

use crate::game::{add_game, content};

/// An attribute of a client's own player, as that client believes it to be.
fn own(client: &App, attribute: AttributeId) -> Option<f32> {
    ActorRef::local(client.world())?.value(attribute)
}

#[test]
fn a_shot_leaves_at_once_and_hits_the_other_player_in_the_head() -> Result {
    let content = content()?;
    let (health, rounds) = (content.find("Health")?, content.find("Rounds")?);
    let fire = content.find("Fire")?;
    let mut game = Harness::new(1, move |app| {
        add_game(app, content.clone(), GameModePlugin::default().dedicated());
    });
    game.server().world_mut().server_travel("Range");

    // The two starts face each other, so they stand eye to eye.
    let slow = Faults::default().round_trip(Duration::from_millis(200));
    let [shooter, victim] = [(); 2].map(|()| {
        let client = game.join(Join::default(), slow.clone());
        game.run_for(Duration::from_secs(2));
        client
    });

    let mut input = game
        .client(shooter)
        .world_mut()
        .resource_mut::<LocalInput>();
    input.press(fire);
    input.release(fire);
    game.run_for(Duration::from_millis(34));
    assert_eq!(own(game.client(shooter), rounds), Some(11.0));

    game.run_for(Duration::from_secs(1));
    assert_eq!(own(game.client(victim), health), Some(50.0));
    game.assert_converged();
    Ok(())
}
