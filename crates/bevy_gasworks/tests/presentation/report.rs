//! The debug report says what an actor has, and why.

use bevy::prelude::*;
use bevy_gasworks::debug::WatchReport;
use bevy_gasworks::prelude::*;

use crate::game::*;

#[test]
fn it_explains_attributes_and_keeps_the_last_refusal() {
    let (mut app, hero) = solo();
    let pawn = app.pawn(hero);
    app.world_mut().entity_mut(hero).insert(Name::new("Ana"));
    for effect in ["Slow", "Slow", "Stun"] {
        app.apply(effect, hero);
    }
    app.change(hero, |mut it| it.activate(id("Dash")));
    app.change(hero, |mut it| it.activate(id("Swing")));
    app.tap("Fire");
    let told = app.watch(WatchReport);
    app.frames(25);

    let expected = format!(
        "\
Actor
  Ana, level 1
  owner {hero}, decided here
  avatar {pawn} at 0.0, 0.0, 0.0
  montage GameplayCue.Swing at 1.0 s of 2.0 s, rate 2
Attributes
  Health = 100
  Mana = 100
  MaxHealth = 100
  Speed = 4
    base 6
    add -2 from Slow x2 by Ana, 3.5 s left
Tags
  State.Stunned
Effects
  Slow x2, 3.5 s left
  Stun, 0.5 s left
Abilities
  Fire: blocked by State.Stunned
    refused 0.5 s ago: blocked by State.Stunned
  Ice: ready
  Dash: ready, 1 of 2 charges
  Aim: ready
  Swing: running
  Fall: ready
Network
  Standalone, tick 25
"
    );
    assert_eq!(told.last().unwrap().to_string(), expected);
}

#[test]
fn it_shows_clicks_summons_pools_variables_and_values_for_others() {
    let content = Content::from_toml(
        r#"
        attributes.Threat.per_actor = true
        effects.Shell = { duration = "infinite", pool = 30 }
        effects.Anger.modifiers = [{ attribute = "Threat", add = 5 }]
        archetypes.Imp = {}
        abilities.Call.steps = [
          { spawn = "Imp", lifetime = 60 }, { apply = "Shell" }, { let = "delay = 9" },
          { target = "clicked", range = 5 }, { keep = "mark" }, { apply = "Anger", to = "mark" }, { wait = "delay" },
        ]
        "#,
    )
    .unwrap();
    let call = content.find("Call").unwrap();
    let mut app = App::new();
    app.add_plugins((
        bevy::time::TimePlugin,
        AbilityPlugin::new(content),
        PresentationPlugin,
    ));
    let [hero, orc] = ["Ana", "Orc"].map(|name| {
        app.world_mut()
            .spawn((Actor::default(), Name::new(name)))
            .id()
    });
    for (caster, other) in [(hero, orc), (orc, hero)] {
        let other = ActorRef::of(app.world(), other).unwrap().id();
        app.change(caster, |mut it| it.click(Some(other)));
        app.change(caster, |mut it| it.activate(call));
    }
    let subject = ActorRef::of(app.world(), hero).unwrap().id();
    let told =
        app.widget::<WatchReport>((WatchReport, bevy_gasworks::widget::Subject::Actor(subject)));
    app.frames(1);

    let report = told.last().unwrap().to_string();
    for line in [
        "has clicked Orc",
        "summon Imp, 60.0 s left",
        "Shell, infinite, pool 30",
        "delay = 9",
        "mark = [Orc]",
        "5 toward Orc",
    ] {
        assert!(report.contains(line), "no `{line}` in\n{report}");
    }
}
