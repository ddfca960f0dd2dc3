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
fn a_fireball_is_cast_at_once_and_burns_the_other_player() -> Result {
    let content = content()?;
    let (health, mana) = (content.find("Health")?, content.find("Mana")?);
    let fire = content.find("Fire")?;
    let mut game = Harness::new(1, move |app| {
        add_game(app, content.clone(), GameModePlugin::default().dedicated());
    });
    game.server().world_mut().server_travel("Yard");

    // The first to join starts on the left, and aims to the right until told otherwise.
    let slow = Faults::default().round_trip(Duration::from_millis(200));
    let [mage, victim] = [(); 2].map(|()| {
        let client = game.join(Join::default(), slow.clone());
        game.run_for(Duration::from_secs(2));
        client
    });

    let world = game.client(mage).world_mut();
    world.resource_mut::<LocalInput>().press(fire);
    game.run_for(Duration::from_millis(34));
    assert!(own(game.client(mage), mana).is_some_and(|mana| mana < 90.0));

    game.run_for(Duration::from_secs(4));
    assert_eq!(own(game.client(victim), health), Some(60.0));
    game.assert_converged();
    Ok(())
}
