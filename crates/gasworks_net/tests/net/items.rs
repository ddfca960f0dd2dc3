//! Requests are predicted, and no item is ever doubled or lost.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use gasworks::save::{Encoding, Save};
use gasworks::{
    AbilitySystem, ActorId, ActorRequest, ArchetypeId, Content, InstanceId, ItemInstance, NewItems,
    TradeOffer, Vector, World,
};
use gasworks_net::testing::{RandomLink, RandomPlayer};

use crate::{Game, Player, lag, room};

fn market(seed: u64) -> (Game, ActorId) {
    let mut game = Game::of(
        seed,
        room(&Content::from_toml(include_str!("items.toml")).unwrap()),
    );
    let merchant: ArchetypeId = game.id("Merchant");
    let merchant = game.world().spawn(merchant).unwrap();
    game.world()
        .space_mut()
        .place(merchant, Vector::new(0.0, 0.6, 5.0), 0.5);
    (game, merchant)
}

fn fill_bag(game: &mut Game, actor: ActorId) {
    for (name, level, count) in [
        ("Ring", 1, 1),
        ("Ring", 7, 1),
        ("Potion", 1, 4),
        ("Pebble", 1, 30),
    ] {
        let items = NewItems::new(game.id(name))
            .with_level(level)
            .with_count(count);
        game.world().actor_mut(actor).add_items(items).unwrap();
    }
}

#[derive(Debug, PartialEq)]
struct Census {
    rings: Vec<InstanceId>,
    pebbles: u32,
    /// Of gold, potions, and potions that have been drunk.
    worth: u32,
}

impl Census {
    fn of(world: &World) -> Self {
        let content = world.content();
        let carried = world.actors().flat_map(|it| it.inventory().all());
        let all: Vec<&ItemInstance> = carried
            .chain(world.zones().iter().filter_map(|it| it.instance()))
            .collect();
        let named = |name| all.iter().filter(move |it| content.name(it.item) == name);
        let value = |actor: &AbilitySystem, name| {
            actor.value(content.find(name).unwrap()).unwrap_or(0.0) as u32
        };
        for actor in world.actors().filter(|it| !it.is_dead()) {
            let worn: u32 = actor
                .inventory()
                .equipped()
                .map(|(_, it)| u32::from(it.level))
                .sum();
            assert_eq!(value(actor, "Power"), worn, "each ring counts once");
        }
        let mut rings: Vec<_> = named("Ring").map(|it| it.id).collect();
        rings.sort();
        let spent: u32 = world
            .actors()
            .map(|it| value(it, "Gold") + 10 * value(it, "Drunk"))
            .sum();
        Self {
            rings,
            pebbles: named("Pebble").map(|it| it.count).sum(),
            worth: spent + named("Potion").map(|it| 10 * it.count).sum::<u32>(),
        }
    }
}

fn through_a_file(save: Save) -> Save {
    Save::from_bytes(&save.to_bytes(Encoding::Binary).unwrap()).unwrap()
}

/// Logs out, and comes back as a new actor.
fn reconnect(game: &mut Game, player: &mut Player, link: RandomLink) {
    game.harness.leave(player.client);
    let save = through_a_file(game.world().save_actor(player.actor).unwrap());
    game.harness.server_mut().despawn(player.actor).unwrap();
    player.actor = game.world().add_saved(&save).unwrap().actors[0];
    player.client = game.harness.join(Some(player.actor), link.faults);
}

fn trade(world: &mut World, random: &mut Rng, [seller, buyer]: [ActorId; 2]) -> bool {
    let owned: Vec<_> = world
        .actor(seller)
        .unwrap()
        .inventory()
        .all()
        .map(|it| (it.id, it.count))
        .collect();
    let Some((instance, count)) = random.choice(owned) else {
        return false;
    };
    let price = TradeOffer::by(buyer).with_amount(
        world.content().find("Gold").unwrap(),
        random.u8(..50).into(),
    );
    world
        .trade([
            TradeOffer::by(seller).with_items(instance, random.u32(1..=count)),
            price,
        ])
        .is_ok()
}

/// Gives the names of what happened.
fn play(seed: u64) -> BTreeSet<&'static str> {
    let ((mut game, _), mut random, mut happened) =
        (market(seed), Rng::with_seed(seed), BTreeSet::new());
    let link = |random: &mut Rng| RandomLink::new(random.u64(..), Duration::from_secs(10));
    let mut players = [-1.0, 0.0, 1.0].map(|x| {
        let actor = game.spawn([x, 0.0]);
        fill_bag(&mut game, actor);
        Player {
            actor,
            client: game.harness.join(Some(actor), link(&mut random).faults),
        }
    });
    let (mut hands, at_first) = (
        RandomPlayer::new(&game.content, seed),
        Census::of(game.world()),
    );
    for tick in 0..900 {
        game.harness
            .client(players[0].client)
            .net_mut()
            .force_rollback((300..360).contains(&tick));
        game.harness
            .step_clients(|_, client, _| hands.play_client(client));
        game.harness.step_server();
        let [one, other] = [(); 2].map(|()| random.usize(..3));
        let actor = players[one].actor;
        match random.u32(..400) {
            0..2 => _ = game.world().actor_mut(actor).die(None),
            2..22 if game.world().actor(actor).unwrap().is_dead() => {
                game.world().actor_mut(actor).respawn().unwrap()
            }
            22..24 => game.world().actor_mut(actor).travel().unwrap(),
            24 => {
                reconnect(&mut game, &mut players[one], link(&mut random));
                happened.insert("a reconnection");
            }
            25..35 if trade(game.world(), &mut random, [actor, players[other].actor]) => {
                _ = happened.insert("a trade")
            }
            35..45 => {
                let (loaded, _) =
                    World::load(game.content.clone(), &through_a_file(game.world().save()))
                        .unwrap();
                assert_eq!(
                    Census::of(&loaded),
                    at_first,
                    "loaded, seed {seed}, tick {tick}"
                );
            }
            _ => {}
        }
        assert_eq!(
            Census::of(game.world()),
            at_first,
            "seed {seed}, tick {tick}"
        );
        happened.extend(
            game.harness
                .drain_events()
                .filter_map(|event| match event.kind {
                    gasworks::EventKind::Looted { .. } => Some("a pickup"),
                    gasworks::EventKind::Died { .. } => Some("a death"),
                    gasworks::EventKind::RequestRefused {
                        refusal: gasworks::RequestRefusal::BagFull,
                        ..
                    } => Some("a full bag"),
                    _ => None,
                }),
        );
    }
    assert_eq!(game.finish(), [""; 0], "seed {seed}");
    happened
}

#[test]
fn no_item_is_ever_doubled_or_lost() {
    let happened: BTreeSet<_> = (0..12).flat_map(play).collect();
    assert_eq!(happened.len(), 5, "{happened:?}");
}

fn ask(game: &mut Game, player: Player, request: ActorRequest) {
    game.harness
        .client(player.client)
        .controls_mut()
        .request(request);
    game.wait(20);
}

#[test]
fn requests_take_effect_at_once_and_are_not_corrected() {
    let (mut game, shop) = market(1);
    let player = game.player([0.0, 0.0], lag(250).loss(0.05));
    fill_bag(&mut game, player.actor);
    game.wait(1000);
    game.harness
        .client(player.client)
        .net_mut()
        .force_rollback(true);
    let [ring, potions, pebbles] = [1, 2, 3].map(|place| {
        game.world()
            .actor(player.actor)
            .unwrap()
            .inventory()
            .at(place)
            .unwrap()
            .id
    });
    let before = game.corrections(player);
    for request in [
        ActorRequest::Equip {
            instance: ring,
            position: None,
        },
        ActorRequest::Use(potions),
        ActorRequest::Split {
            instance: pebbles,
            count: 3,
        },
        ActorRequest::Move {
            instance: potions,
            place: 0,
        },
        ActorRequest::Buy {
            shop,
            item: game.id("Potion"),
            count: 2,
        },
        ActorRequest::Drop {
            instance: pebbles,
            count: 5,
        },
        ActorRequest::Learn(game.id("Magic")),
    ] {
        ask(&mut game, player, request);
    }
    assert_eq!(
        ["Power", "Drunk", "Gold", "Points"].map(|it| game.values(player, it)[0]),
        [7.0, 1.0, 40.0, 2.0]
    );
    assert_eq!(
        game.values(player, "Points")[1],
        3.0,
        "the server has yet to hear of it"
    );
    let foreseen = game
        .harness
        .client(player.client)
        .actor()
        .unwrap()
        .inventory()
        .clone();
    game.wait(1500);
    assert_eq!(
        game.world().actor(player.actor).unwrap().inventory(),
        &foreseen
    );
    assert_eq!(game.corrections(player), before);
    let seen = game
        .harness
        .client(player.client)
        .seen()
        .filter_map(|(_, it)| match it.thing {
            gasworks_net::protocol::Thing::Zone { drop, .. } => drop.map(|it| it.count),
            _ => None,
        });
    assert_eq!(seen.collect::<Vec<_>>(), [5]);
    assert_eq!(game.finish(), [""; 0]);
}

#[test]
fn a_bag_of_a_thousand_items_reaches_its_owner_and_changes_without_a_correction() {
    let (mut game, _) = market(1);
    let (hoarder, ring) = (game.id::<ArchetypeId>("Hoarder"), game.id("Ring"));
    let actor = game.world().spawn(hoarder).unwrap();
    for level in 1..=1000 {
        game.world()
            .actor_mut(actor)
            .add_items(NewItems::new(ring).with_level(level))
            .unwrap();
    }
    let player = Player {
        actor,
        client: game.harness.join(Some(actor), lag(150).loss(0.05)),
    };
    game.wait(4000);
    let before = game.corrections(player);
    let instance = game
        .harness
        .client(player.client)
        .actor()
        .unwrap()
        .inventory()
        .at(499)
        .unwrap()
        .id;
    ask(
        &mut game,
        player,
        ActorRequest::Equip {
            instance,
            position: None,
        },
    );
    game.wait(1000);
    assert_eq!(
        (game.values(player, "Power"), game.corrections(player)),
        ([500.0; 2], before)
    );
    assert_eq!(game.finish(), [""; 0]);
}
