//! Items, parties and menus on predicting clients.

use bevy_gasworks::gasworks::{NewItems, Party, RequestRefusal};
use bevy_gasworks::widget::{
    Reading, WatchBag, WatchEquipment, WatchLevel, WatchSkills, WatchTooltip, WidgetController,
};
use serde::{Deserialize, Serialize};

use crate::game::*;

pub const QUEST: &str = r#"
[modes.Quest]
archetype = "Adventurer"
pawn = { speed = "Speed" }

[attributes.Experience]
[attributes.Points]
base = 1

[curves.Needed]
keys = [[1, 0], [2, 10], [3, 50]]

[effects.Bounty]
modifiers = [{ attribute = "Experience", add = 20 }]

[abilities.Rest]
description = "Takes {pause} s."
cooldown = "10 - level"
steps = ["commit", { let = "pause = 6 / level" }, { wait = "pause" }]

[abilities.Spoils]
server_only = true
triggers = [{ attribute = "Health", at_most = 0 }]
steps = [{ target = "party", of = "instigator", range = 99 }, { apply = "Bounty", to = "targets" }, { drop = "Purse", for = "instigator" }, "die"]

[items.Ring]
stack = 1
slot = "Finger"
modifiers = [{ attribute = "Speed", add = "level" }]

[loot.Purse]
always = [{ item = "Ring", level = 3 }]

[skills.Resting]
ranks = 2
points = "Points"
ability = "Rest"

[archetypes.Adventurer]
extends = "Hero"
attributes = ["Experience", "Points"]
experience = { attribute = "Experience", curve = "Needed" }
bag = { capacity = 4, slots = { Finger = 2 } }
skills = ["Resting"]
hotbar = ["Zap", "Sprint", "Third"]

[archetypes.Rat]
attributes = { Health = 1 }
abilities = ["Spoils"]
"#;

pub fn give(app: &mut App, name: &str, items: NewItems) {
    let player = app.entity(name);
    app.world_mut()
        .entity_mut(player)
        .with_actor(|mut actor| actor.add_items(items));
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Diary(String);

#[derive(Resource, Default)]
struct Credits(Vec<Vec<Entity>>);

#[derive(Clone)]
struct Quest;

impl GameMode for Quest {
    fn actor_died(&mut self, game: &mut Game, death: &Death) {
        game.resource_mut::<Credits>()
            .0
            .push(death.credited.clone());
        game.despawn(death.victim);
    }
}

fn quest() -> Match {
    Match::new(1, QUEST, dedicated("Yard?game=Quest"), |app| {
        app.add_plugins(PresentationPlugin)
            .add_game_mode("Quest", Quest)
            .init_resource::<Credits>()
            .replicate_to_owner::<Diary>();
    })
}

fn read<C: WidgetController>(app: &mut App, controller: C) -> C::Value {
    let widget = app.world_mut().spawn(controller).id();
    app.world_mut().flush();
    app.world()
        .get::<Reading<C>>(widget)
        .unwrap()
        .get()
        .unwrap()
        .clone()
}

fn request(app: &mut App, request: ActorRequest) {
    app.world_mut()
        .resource_mut::<LocalRequests>()
        .push(request);
}

#[test]
fn a_party_shares_a_kill_and_the_killer_loots_and_equips_under_lag() {
    let mut game = quest();
    let [ana, ..] = ["Ana", "Bo", "Cy"].map(|name| game.join(name));
    let party = ["Ana", "Bo"].map(|name| game.server().entity(name));
    game.server()
        .game(|game| party.map(|it| game.set_party(it, Some(Party(1)))));
    let rat = Actor::new(game.server().id::<ArchetypeId>("Rat"));
    game.server()
        .world_mut()
        .spawn((rat, Body::new(Vec3::new(4.0, 0.0, 0.0), 0.5)));
    game.set_faults(ana, lag(250).loss(0.05));
    game.force_rollback(ana);
    game.wait(3.0);
    game.client(ana).input().set_aim(Vec3::X.to_vector());
    game.client(ana).tap("Zap");
    game.wait(1.5);
    assert_eq!(game.server().world().resource::<Credits>().0, [party]);
    assert_eq!(
        ["Ana", "Bo", "Cy"].map(|name| game.server().actor(name).level()),
        [2, 2, 1]
    );
    let experience = read(game.client(ana), WatchLevel).experience.unwrap();
    assert_eq!((experience.value, experience.max), (10.0, 40.0));
    let loot = game.client(ana).all::<Area>()[0].1;
    assert_eq!(
        (loot.drop.unwrap().level, loot.reserved_for),
        (3, Some(game.server().actor("Ana").id()))
    );

    game.client(ana).walk(Vec3::X);
    game.until(|it| read(it.client(ana), WatchBag).inventory.at(0).is_some());
    game.client(ana).walk(Vec3::ZERO);
    let instance = read(game.client(ana), WatchBag).inventory.at(0).unwrap().id;
    let resting = game.server().id("Resting");
    request(
        game.client(ana),
        ActorRequest::Equip {
            instance,
            position: Some(1),
        },
    );
    request(game.client(ana), ActorRequest::Learn(resting));
    game.wait(0.05);
    assert_eq!(
        [
            game.client(ana).value("Ana", "Speed"),
            game.server().value("Ana", "Speed")
        ],
        [9.0, 6.0]
    );
    let fingers = read(game.client(ana), WatchEquipment);
    assert_eq!(
        fingers
            .iter()
            .map(|it| it.instance.is_some())
            .collect::<Vec<_>>(),
        [false, true]
    );
    let skill = read(game.client(ana), WatchSkills)[0];
    assert_eq!(
        (skill.rank, skill.input),
        (1, Some(game.server().id("Third")))
    );
    assert_eq!(
        skill.can_learn,
        Err(RequestRefusal::Cost(game.server().id("Points")))
    );
    let tooltip = read(game.client(ana), WatchTooltip::Skill(resting));
    assert_eq!(
        [tooltip.now, tooltip.next].map(|it| it.unwrap().text),
        ["Takes 6 s.", "Takes 3 s."]
    );

    game.wait(1.0);
    assert_eq!(game.server().value("Ana", "Speed"), 9.0);
    let outcome = game.finish();
    assert!(outcome.is_clean(), "{:?}", outcome.failures);
}

#[test]
fn an_owner_only_component_reaches_its_owner_and_nobody_else() {
    let mut game = quest();
    let [ana, bo] = ["Ana", "Bo"].map(|name| game.join(name));
    let (player, state) = (
        game.server().entity("Ana"),
        game.server().game(|game| game.state_entity()),
    );
    let diaries = |game: &mut Match, client| -> Vec<_> {
        game.client(client)
            .all::<Diary>()
            .into_iter()
            .map(|it| it.1.0)
            .collect()
    };
    game.force_rollback(ana);
    for text in ["Dear diary", "Bo snores"] {
        for entity in [player, state] {
            game.server()
                .world_mut()
                .entity_mut(entity)
                .insert(Diary(text.into()));
        }
        for _ in 0..30 {
            game.step();
            assert_eq!(diaries(&mut game, bo), [""; 0]);
        }
        assert_eq!(diaries(&mut game, ana), [text]);
    }
    let late = game.join("Cy");
    assert_eq!(diaries(&mut game, late), [""; 0]);
}
