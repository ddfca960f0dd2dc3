//! Bots make a match of it.

use std::collections::BTreeSet;

use arena::game::{Bot, ControlPoint};
use bevy::prelude::*;
use bevy_gasworks::gasworks::level::{Agent, Leaps};
use bevy_gasworks::prelude::*;
use gasworks_shell::matches::Skill;

use crate::solo::{Solo, rules};

#[test]
fn every_start_has_a_way_to_everything_on_its_map() {
    let content = rules().content;
    for map in content.all().filter_map(|map| content.map(map)) {
        let agent = Agent {
            radius: 0.5,
            height: 1.0,
            step: 0.0,
            slope: 45.0,
        };
        let mesh = map.nav_meshes().unwrap().afloat(agent).unwrap();
        let things = map
            .zones()
            .iter()
            .map(|it| &it.spot)
            .chain(map.actors().iter().map(|it| &it.spot));
        for (start, goal) in things
            .chain(map.starts())
            .flat_map(|goal| map.starts().iter().map(move |start| (start, goal)))
        {
            let [from, to] = [start, goal]
                .map(|it| (it.position.to_vec3() - Vec3::Y * agent.radius).to_vector());
            let path = mesh.find_path(from, to, Leaps::default()).unwrap();
            let end = path.last().map_or(from, |it| it.position);
            assert!(
                end.distance(to) < agent.radius,
                "on {map:?}, from {start:?} to {goal:?}"
            );
        }
    }
}

#[test]
fn a_bot_leaves_its_room_and_finds_its_enemy_in_another() {
    let mut solo = Solo::open("DM-Foundry?game=Endless?bots=2");
    solo.clear_monsters();
    let bot = solo.bots()[0];
    solo.put(solo.hero, 14.0, -12.0);
    solo.put(bot, -14.0, 12.0);
    solo.wait_until(25.0, |solo| solo.score(bot).kills == 1);
}

#[test]
fn a_hurt_bot_fetches_a_potion_from_behind_a_wall() {
    let mut solo = Solo::open("DM-Yard?game=Endless?bots=2");
    solo.clear_monsters();
    let bot = solo.bots()[0];
    solo.put(solo.hero, 15.0, -16.0);
    solo.put(bot, 9.0, -7.0);
    solo.set(bot, "Health", 10.0);
    solo.wait_until(4.0, |solo| solo.value(bot, "Health") == 50.0);
}

#[derive(Resource, Default)]
struct Seen(BTreeSet<String>);

fn note(mut events: MessageReader<ActorEvent>, content: Res<GameContent>, mut seen: ResMut<Seen>) {
    seen.0
        .extend(events.read().filter_map(|event| match event.kind {
            EventKind::AbilityActivated { ability, .. } => Some(content.name(ability).to_owned()),
            EventKind::PickedUp { zone, .. } => Some(content.name(zone).to_owned()),
            _ => None,
        }));
}

#[test]
fn bots_use_every_ability_and_pickup_and_fight_over_the_point() {
    let mut solo = Solo::open("CP-Pumphouse?bots=6");
    solo.app.init_resource::<Seen>().add_systems(Last, note);
    solo.app.insert_resource(Bot::of_skill(1, Skill::Normal));
    let wanted = [
        "Bolt",
        "Dash",
        "Fireball",
        "Stun",
        "Hook",
        "Chain",
        "HealthPotion",
        "ManaPotion",
        "PowerCell",
    ];
    let mut was_contested = false;
    solo.wait_until(200.0, |solo| {
        was_contested |= solo.shared::<ControlPoint>().unwrap().contested;
        let seen = &solo.app.world().resource::<Seen>().0;
        was_contested
            && wanted.iter().all(|&it| seen.contains(it))
            && solo.state().team_scores().all(|(_, score)| score > 0)
    });
}

#[test]
fn a_better_player_beats_a_bot_and_a_worse_one_loses() {
    for (own, its, wins) in [
        (Skill::Hard, Skill::Normal, true),
        (Skill::Easy, Skill::Normal, false),
    ] {
        let mut solo = Solo::open(&format!("DM-Yard?bots=2?skill={its}?score_limit=8"));
        solo.clear_monsters();
        solo.app.insert_resource(Bot::of_skill(1, own));
        solo.wait_until(300.0, |solo| {
            solo.state().match_state() == MatchState::WaitingPostMatch
        });
        let score = solo.score(solo.hero);
        assert_eq!(
            score.kills > score.deaths,
            wins,
            "{own} against {its}: {score:?}"
        );
    }
}
