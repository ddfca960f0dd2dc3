//! A widget gets its first value at once, and then each change.

use bevy::prelude::*;
use bevy_gasworks::gasworks::Refusal;
use bevy_gasworks::prelude::*;
use bevy_gasworks::widget::*;

use crate::game::*;

fn health() -> WatchAttribute {
    WatchAttribute(id("Health"))
}

#[test]
fn the_first_value_is_there_at_once_and_each_change_comes_once() {
    let (mut app, hero) = solo();
    app.apply("Wound", hero);
    let told = app.watch(health());
    assert_eq!(app.reading::<WatchAttribute>(told.widget), Some(90.0));

    app.frames(5);
    app.apply("Wound", hero);
    app.frames(5);
    assert_eq!(told.all(), [Some(90.0), Some(80.0)]);
}

#[test]
fn a_ratio_follows_both_attributes_and_is_empty_without_a_maximum() {
    let (mut app, hero) = solo();
    let told = app.watch(WatchRatio::new(id("Health"), id("MaxHealth")));
    for max in [100.0, 400.0, 0.0] {
        app.change(hero, |mut it| it.set_base(id("MaxHealth"), max));
        app.frames(1);
    }
    let fractions = told.all().into_iter().map(|it| it.unwrap().fraction());
    assert_eq!(fractions.collect::<Vec<_>>(), [1.0, 0.25, 0.0]);
}

#[test]
fn a_slot_counts_charges_and_time_and_says_why_it_cannot_start() {
    let (mut app, hero) = solo();
    let dash = app.watch(WatchAbility::OnInput(id("Dash")));
    let fire = app.watch(WatchAbility::Named(id("Fire")));
    app.change(hero, |mut it| it.activate(id("Dash")));
    app.apply("Stun", hero);
    app.frames(25);
    let status = dash.last().unwrap();
    assert_eq!((status.charges, status.max_charges), (1, 2));
    assert_eq!(status.fraction_left(), 0.75);
    let stunned = Refusal::BlockedByTag(id("State.Stunned"));
    assert_eq!(fire.last().unwrap().refusal, Some(stunned));

    app.frames(75);
    assert_eq!(dash.last().unwrap().charges, 2);
    assert_eq!(fire.last().unwrap().refusal, None);
}

#[test]
fn effects_show_their_stacks_and_time_until_they_end() {
    let (mut app, hero) = solo();
    let told = app.watch(WatchEffects);
    for effect in ["Slow", "Slow", "Shield"] {
        app.apply(effect, hero);
    }
    app.frames(50);
    let icon = |it: EffectStatus| (CONTENT.name(it.effect), it.stacks, it.fraction_left());
    let icons = || Vec::from_iter(told.last().unwrap().into_iter().map(icon));
    assert_eq!(icons(), [("Slow", 2, 0.75), ("Shield", 1, 1.0)]);

    app.frames(150);
    assert_eq!(icons(), [("Shield", 1, 1.0)]);
}

#[test]
fn a_widget_is_about_the_nearest_subject_or_actor_above_it() {
    let (mut app, _) = solo();
    let other = app.world_mut().spawn(Actor::new(id("Hero"))).id();
    let pawn = app.give_pawn(other, Vec3::X);
    app.apply("Wound", other);
    let frame = app.world_mut().spawn(Subject::Entity(other)).id();
    let row = app.world_mut().spawn(ChildOf(frame)).id();
    let widgets: [Told<WatchAttribute>; 4] = [
        app.widget((health(), ChildOf(row))),
        app.widget((health(), ChildOf(pawn))),
        app.widget((health(), ChildOf(row), Subject::LocalPlayer)),
        app.widget(health()),
    ];
    app.frames(1);
    let values = widgets.each_ref().map(|it| it.last().unwrap());
    assert_eq!(values, [90.0, 90.0, 100.0, 100.0]);

    app.world_mut().despawn(other);
    app.frames(1);
    assert_eq!(widgets[0].all(), [Some(90.0), None]);
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Ammo(u32);

/// Reads whether the ammunition is below a mark.
#[derive(Component)]
struct RunningLow(u32);

impl WidgetController for RunningLow {
    type Value = bool;

    fn read(&self, model: &Model) -> Option<bool> {
        Some(model.component::<Ammo>()?.0 < self.0)
    }
}

#[test]
fn children_inherit_a_games_own_controller() {
    let (mut app, hero) = solo();
    app.add_widget_controller::<RunningLow>()
        .add_widget_controller::<RunningLow>()
        .add_widget_controller::<WatchComponent<Ammo>>();
    let panel = app.world_mut().spawn(RunningLow(5)).id();
    let lamp = (Reading::<RunningLow>::inherited(), ChildOf(panel));
    let lamp = app.widget::<RunningLow>(lamp);
    let counter = app.watch(WatchComponent::<Ammo>::default());
    app.frames(1);
    let pawn = app.pawn(hero);
    for rounds in [9, 8, 4] {
        app.world_mut().entity_mut(pawn).insert(Ammo(rounds));
        app.frames(1);
    }
    assert_eq!(lamp.all(), [None, Some(false), Some(true)]);
    assert_eq!(counter.last(), Some(Ammo(4)));
}

#[test]
fn a_tag_is_watched_as_it_comes_and_goes() {
    let (mut app, hero) = solo();
    let told = app.watch(WatchTag(id("State")));
    app.frames(1);
    app.apply("Stun", hero);
    app.frames(300);
    assert_eq!(told.all(), [false, true, false].map(Some));
}

#[test]
fn a_resource_is_watched_while_it_exists() {
    #[derive(Resource, Clone, Debug, PartialEq)]
    struct Wave(u32);

    let (mut app, _) = solo();
    app.add_widget_controller::<WatchResource<Wave>>();
    let told = app.watch(WatchResource::<Wave>::default());
    for wave in [1, 1, 2] {
        app.frames(1);
        app.insert_resource(Wave(wave));
    }
    app.frames(1);
    app.world_mut().remove_resource::<Wave>();
    app.frames(1);
    assert_eq!(told.all(), [None, Some(Wave(1)), Some(Wave(2)), None]);
}

#[test]
fn a_binding_ends_with_its_widget() {
    let (mut app, hero) = solo();
    app.frames(2);
    let entities = app.world().iter_entities().count();
    let told = app.watch(health());
    app.frames(1);
    app.world_mut().despawn(told.widget);
    app.apply("Wound", hero);
    app.frames(2);

    assert_eq!(told.all(), [Some(100.0)]);
    assert_eq!(app.world().iter_entities().count(), entities);
}

#[test]
fn a_widget_may_be_despawned_by_another_that_hears_first() {
    let (mut app, _) = solo();
    let panel = app.world_mut().spawn_empty().id();
    let close = move |_: On<ReadingChanged<WatchAttribute>>, mut commands: Commands| {
        commands.entity(panel).despawn();
    };
    let widgets = [(); 2].map(|()| app.widget::<WatchAttribute>((health(), ChildOf(panel))));
    app.add_observer(close).frames(1);

    assert_eq!(widgets.iter().flat_map(Told::all).count(), 1);
}
