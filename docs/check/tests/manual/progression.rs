use bevy_gasworks::prelude::*;
use gasworks::{AbilitySystem, SkillId};

fn tooltips(hero: &AbilitySystem, content: Content, fire: SkillId) {
    progression_tooltips!();
}

fn parties() {
    struct Dungeon;

    progression_parties!();
}
