//! An actor that is hidden from a client leaves no trace in what that client is sent.

use gasworks::{ActorId, EventKind, Team, World};
use gasworks_net::protocol::Thing;

use crate::{Game, Player, lag};

impl Game {
    pub fn set_tag(&mut self, actor: ActorId, tag: &str, is_held: bool) {
        let tag = self.id(tag);
        let mut actor = self.world().actor_mut(actor);
        let changed = if is_held {
            actor.add_tag(tag)
        } else {
            actor.remove_tag(tag)
        };
        changed.unwrap();
    }

    fn sees(&mut self, player: Player, actor: ActorId) -> bool {
        self.harness
            .client(player.client)
            .seen_actor(actor)
            .is_some()
    }

    fn heard_of(&mut self, player: Player, actor: ActorId) -> Vec<EventKind> {
        let events = self.harness.client(player.client).drain_events();
        events
            .filter(|it| it.actor == actor)
            .map(|it| it.kind)
            .collect()
    }
}

#[test]
fn a_tag_hides_its_holder_from_enemies_or_from_all_others() {
    let mut game = Game::new(0);
    let [rogue, ally, enemy] = [0.0, 3.0, 6.0].map(|x| game.player([x, 0.0], lag(150).loss(0.05)));
    for (player, team) in [(rogue, 1), (ally, 1), (enemy, 2)] {
        game.world()
            .actor_mut(player.actor)
            .set_team(Some(Team(team)))
            .unwrap();
        game.harness
            .client(player.client)
            .net_mut()
            .force_rollback(true);
    }
    let mut seen_after = |tag, is_held| {
        game.set_tag(rogue.actor, tag, is_held);
        game.wait(1000);
        assert!(game.harness.client(rogue.client).actor().is_some());
        [ally, enemy].map(|player| game.sees(player, rogue.actor))
    };
    assert_eq!(seen_after("State.Stealth.Deep", true), [true, false]);
    assert_eq!(seen_after("State.Vanished", true), [false, false]);
    assert_eq!(seen_after("State.Vanished", false), [true, false]);
    assert_eq!(seen_after("State.Stealth.Deep", false), [true, true]);
    assert_eq!(game.finish(), [""; 0]);
}

#[test]
fn no_cue_hit_or_death_of_a_hidden_actor_is_sent() {
    for by_tag in [true, false] {
        let mut game = Game::new(0);
        let [rogue, enemy] = [0.0, 3.0].map(|x| game.player([x, 0.0], lag(100)));
        let connection = game.harness.connection(enemy.client).unwrap();
        match by_tag {
            true => game.set_tag(rogue.actor, "State.Stealth", true),
            false => game
                .harness
                .server_mut()
                .net_mut()
                .set_hidden(connection, rogue.actor, true),
        }
        game.wait(1000);
        game.heard_of(enemy, rogue.actor);

        game.tap(rogue, "Fire");
        let controls = game.harness.client(enemy.client).controls_mut();
        controls.set_aim([-3.0, 0.0, 0.0].into());
        game.tap(enemy, "Shoot");
        game.wait(1000);
        assert!(game.values(rogue, "Health")[1] < 100.0, "the shot missed");
        let (health, wound) = (game.id("Health"), game.id("Wound"));
        game.world().actor_mut(rogue.actor).apply(wound).unwrap();
        game.world()
            .actor_mut(rogue.actor)
            .set_base(health, 0.0)
            .unwrap();
        game.harness.server_mut().despawn(rogue.actor).unwrap();
        game.wait(1000);

        assert_eq!(game.heard_of(enemy, rogue.actor), []);
        let own = game.heard_of(rogue, rogue.actor);
        assert!(own.iter().any(|it| matches!(it, EventKind::Died { .. })));
    }
}

#[test]
fn an_actor_that_was_saved_in_stealth_is_hidden_once_it_is_loaded() {
    let mut game = Game::new(0);
    let [rogue, plain] = [0.0, 3.0].map(|x| game.spawn([x, 0.0]));
    game.set_tag(rogue, "State.Stealth", true);
    let saved = game.world().save();
    let (loaded, _) = World::load(game.content.clone(), &saved).unwrap();
    let mut game = Game::of(0, loaded);
    let player = game.player([6.0, 0.0], lag(100));
    assert!(game.sees(player, plain) && !game.sees(player, rogue));
}

#[test]
fn an_aura_is_hidden_with_the_actor_that_it_follows() {
    let mut game = Game::new(0);
    let [rogue, enemy] = [0.0, 6.0].map(|x| game.player([x, 0.0], lag(100)));
    let glow: gasworks::AbilityId = game.id("Glow");
    game.world().actor_mut(rogue.actor).grant(glow).unwrap();
    let mut zones_seen = |is_hidden| {
        game.set_tag(rogue.actor, "State.Stealth", is_hidden);
        game.wait(1000);
        [rogue, enemy].map(|player| {
            let client = game.harness.client(player.client);
            let zones = client
                .seen()
                .filter(|(_, it)| matches!(it.thing, Thing::Zone { .. }));
            zones.count() + client.world().zones().len()
        })
    };
    assert_eq!([false, true].map(&mut zones_seen), [[1, 1], [1, 0]]);
    assert_eq!(game.finish(), [""; 0]);
}

#[test]
fn an_impact_on_a_hidden_actor_is_one_on_a_wall_to_its_shooter_and_none_to_onlookers() {
    for is_hidden in [false, true] {
        let mut game = Game::new(0);
        let places = [[0.0, 0.0], [6.0, 0.0], [0.0, 6.0]];
        let [shooter, rogue, onlooker] = places.map(|it| game.player(it, lag(100)));
        game.set_tag(rogue.actor, "State.Stealth", is_hidden);
        game.tap(shooter, "Fire");
        game.wait(1500);

        let [own, others] = [shooter, onlooker].map(|player| {
            let events = game.heard_of(player, shooter.actor).into_iter();
            let hits = events.filter_map(|event| match event {
                EventKind::Cue(cue) => cue.hit,
                _ => None,
            });
            hits.map(|hit| hit.actor).collect::<Vec<_>>()
        });
        match is_hidden {
            true => assert_eq!((own, others), (vec![None], vec![])),
            false => assert_eq!([own, others], [[Some(rogue.actor)]; 2]),
        }
    }
}
