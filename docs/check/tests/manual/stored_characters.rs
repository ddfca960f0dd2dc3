use bevy::prelude::*;
use bevy_gasworks::store::{SqliteStore, StoreSettings};
use bevy_gasworks::{AccountKey, CharacterStorage, LocalAccount};

fn characters_that_the_server_keeps(app: &mut App) -> Result {
    stored_characters_characters_that_the_server_keeps!();
    Ok(())
}

fn whose_it_is(app: &mut App) -> Result {
    stored_characters_whose_it_is!();
    Ok(())
}
