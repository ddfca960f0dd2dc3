//! The wording of the report.

use bevy::prelude::*;
use gasworks::{AbilitySystem, ActorId, AttributeId, Explanation, Granted, Run, Span, Tag};

use super::Section;
use super::log::Log;
use crate::base::body::Body;
use crate::base::clock::Clock;
use crate::base::lookup::ActorRef;
use crate::base::role::Role;
use crate::presentation::widget::{
    AbilityStatus, EffectStatus, Model, MontageStatus, WatchEffects, WatchMontage, WidgetController,
};

pub(super) fn all(model: &Model) -> Vec<Section> {
    let network = section("Network", network(model.world()));
    let Some(actor) = model.actor() else {
        return vec![section("Actor", Vec::new()), network];
    };
    vec![
        section("Actor", identity(model, actor)),
        section("Attributes", attributes(model, actor)),
        section("Tags", tags(model, actor)),
        section("Effects", effects(model, actor)),
        section("Abilities", abilities(model, actor)),
        network,
    ]
}

fn section(title: &'static str, mut lines: Vec<String>) -> Section {
    if lines.is_empty() {
        lines.push("none".into());
    }
    Section { title, lines }
}

/// Its `Name`, or else its archetype and id.
fn name_of(model: &Model, id: ActorId) -> String {
    let actor = ActorRef::find(model.world(), id);
    let name = actor.and_then(|actor| model.world().get::<Name>(actor.entity()));
    match (name, actor.and_then(|actor| actor.archetype())) {
        (Some(name), _) => name.to_string(),
        (None, Some(archetype)) => format!("{} ({id})", model.content().name(archetype)),
        (None, None) => id.to_string(),
    }
}

fn seconds(span: Span) -> String {
    format!("{:.1} s", span.as_secs())
}

fn identity(model: &Model, actor: ActorRef) -> Vec<String> {
    let team = actor.team().map(|team| format!(", team {}", team.0));
    let dead = if actor.is_dead() { ", dead" } else { "" };
    let knowledge = match (model.world().resource::<Role>(), actor.system()) {
        (Role::Client, Some(_)) => "predicted here",
        (Role::Client, None) => "seen from the server",
        _ => "decided here",
    };
    let body = |pawn| Some((pawn, model.world().get::<Body>(pawn)?.position));
    let avatar = match actor.avatar().and_then(body) {
        Some((pawn, Vec3 { x, y, z })) => format!("avatar {pawn} at {x:.1}, {y:.1}, {z:.1}"),
        None => "no avatar".into(),
    };
    let montage = |it: MontageStatus| {
        let (clip, rate) = (model.content().name(it.clip), it.rate);
        let (position, length) = (seconds(it.position), seconds(it.length));
        format!("montage {clip} at {position} of {length}, rate {rate}")
    };
    let (name, level) = (name_of(model, actor.id()), actor.level());
    let lines = [
        format!("{name}, level {level}{}{dead}", team.unwrap_or_default()),
        format!("owner {}, {knowledge}", actor.entity()),
        avatar,
    ];
    lines
        .into_iter()
        .chain(WatchMontage.read(model).map(montage))
        .chain(actor.system().into_iter().flat_map(|it| bonds(model, it)))
        .collect()
}

/// The other actors that it has to do with.
fn bonds(model: &Model, system: &AbilitySystem) -> Vec<String> {
    let named = |what, id: Option<ActorId>| Some(format!("{what} {}", name_of(model, id?)));
    let others = [
        named("has clicked", system.controls().clicked()),
        named("summoned by", system.master()),
    ];
    let summons = system.summons().iter().map(|summon| {
        let left = summon
            .ends_at
            .map(|end| format!(", {} left", seconds(end - model.now())));
        format!(
            "summon {}{}",
            model.content().name(summon.archetype),
            left.unwrap_or_default()
        )
    });
    others.into_iter().flatten().chain(summons).collect()
}

fn attributes(model: &Model, actor: ActorRef) -> Vec<String> {
    let content = model.content();
    let plain = |id: AttributeId, value| format!("{} = {}", content.name(id), rounded(value));
    let mut lines = Vec::new();
    for attribute in content.all::<AttributeId>() {
        let explain = |it: &AbilitySystem| it.explain(content, attribute, model.now());
        match actor.system().and_then(explain).filter(needs_explaining) {
            Some(why) => {
                let text =
                    rounded_for_display(why).describe(content, |source| name_of(model, source));
                lines.extend(text.lines().map(String::from));
            }
            None if content.is_meta(attribute) => {}
            None => lines.extend(actor.value(attribute).map(|value| plain(attribute, value))),
        }
    }
    lines
}

/// To three decimals, so that 6 times 1.2 reads as 7.2.
fn rounded(value: f32) -> f32 {
    ((f64::from(value) * 1000.0).round() / 1000.0) as f32
}

/// With its values rounded, and its times in tenths of a second.
fn rounded_for_display(mut why: Explanation) -> Explanation {
    let values = [&mut why.base, &mut why.unbounded, &mut why.current];
    for value in values.into_iter().chain(&mut why.min).chain(&mut why.max) {
        *value = rounded(*value);
    }
    let in_tenths = |left: Span| Span::from_secs((left.as_secs() * 10.0).round() / 10.0);
    for modifier in &mut why.modifiers {
        modifier.magnitude = rounded(modifier.magnitude);
        modifier.time_left = modifier.time_left.map(in_tenths);
    }
    why
}

fn needs_explaining(why: &Explanation) -> bool {
    let has_parts = !(why.modifiers.is_empty() && why.kept.is_empty() && why.absorbs.is_empty());
    why.derived || has_parts || why.current != why.base
}

fn tags(model: &Model, actor: ActorRef) -> Vec<String> {
    let held = actor.system().into_iter().flat_map(|it| it.tags());
    let seen = actor.view().into_iter().flat_map(|it| it.tags());
    let line = |(tag, count): (Tag, u32)| model.content().name(tag).to_owned() + &times(count);
    held.chain(seen).map(line).collect()
}

fn times(count: u32) -> String {
    match count {
        1 => String::new(),
        _ => format!(" x{count}"),
    }
}

fn effects(model: &Model, actor: ActorRef) -> Vec<String> {
    let line = |it: &EffectStatus| {
        let (name, stacks) = (model.content().name(it.effect), times(it.stacks.into()));
        let other = it.source.filter(|&source| source != actor.id());
        let source = other.map(|source| format!(" by {}", name_of(model, source)));
        let time = it
            .time_left
            .map_or("infinite".into(), |left| seconds(left) + " left");
        let (source, inhibited) = (source.unwrap_or_default(), ", inhibited");
        let inhibited = if it.inhibited { inhibited } else { "" };
        let pool = actor.system().and_then(|system| system.pool_of(it.handle));
        let pool = pool.map_or(String::new(), |left| {
            format!(", pool {}", rounded(left as f32))
        });
        format!("{name}{stacks}{source}, {time}{pool}{inhibited}")
    };
    match WatchEffects.read(model) {
        None => vec!["not sent".into()],
        Some(effects) => effects.iter().map(line).collect(),
    }
}

fn abilities(model: &Model, actor: ActorRef) -> Vec<String> {
    let Some(system) = actor.system() else {
        return vec!["sent only to the owner".into()];
    };
    let refusals = model.world().resource::<Log>().refusals.get(&actor.id());
    let mut lines = Vec::new();
    for granted in system.abilities() {
        let status = AbilityStatus::of(system, granted.ability(), model);
        lines.push(ability(model, granted, &status));
        let runs = system
            .runs()
            .iter()
            .filter(|run| run.ability() == granted.ability());
        lines.extend(runs.flat_map(|run| variables(model, run)));
        if let Some(&(refusal, at)) = refusals.and_then(|it| it.get(&granted.ability())) {
            let (ago, why) = (seconds(model.now() - at), refusal.describe(model.content()));
            lines.push(format!("  refused {ago} ago: {why}"));
        }
    }
    lines
}

/// What its `let` and `keep` steps have stored.
fn variables(model: &Model, run: &Run) -> Vec<String> {
    let numbers = run.numbers(model.content());
    let numbers = numbers.map(|(name, value)| format!("  {name} = {}", rounded(value as f32)));
    let kept = run.kept(model.content()).map(|(name, hits)| {
        let targets = hits
            .iter()
            .map(|hit| hit.actor.map_or("a place".into(), |it| name_of(model, it)));
        format!("  {name} = [{}]", targets.collect::<Vec<_>>().join(", "))
    });
    numbers.chain(kept).collect()
}

fn ability(model: &Model, granted: &Granted, status: &AbilityStatus) -> String {
    let content = model.content();
    let mut line = content.name(status.ability).to_owned();
    if granted.level() != 1.0 {
        line += &format!(" level {}", granted.level());
    }
    line += &match status.refusal {
        _ if status.running => ": running".into(),
        _ if status.charges == 0 && status.time_left > Span::ZERO => {
            format!(": ready in {}", seconds(status.time_left))
        }
        Some(refusal) => format!(": {}", refusal.describe(content)),
        None => ": ready".into(),
    };
    if status.max_charges > 1 {
        line += &format!(", {} of {} charges", status.charges, status.max_charges);
    }
    line
}

fn network(world: &World) -> Vec<String> {
    let (clock, role) = (world.resource::<Clock>(), world.resource::<Role>());
    let paused = if clock.is_paused() { ", paused" } else { "" };
    let tick = format!("{role:?}, tick {}{paused}", clock.tick().0);
    [tick].into_iter().chain(link(world)).collect()
}

#[cfg(feature = "net")]
fn link(world: &World) -> Vec<String> {
    let Some(stats) = world.get_resource().map(crate::net::Client::stats) else {
        return Vec::new();
    };
    let (round_trip, loss) = (stats.round_trip.as_millis(), stats.loss * 100.0);
    let mut lines = vec![
        format!("round trip {round_trip} ms, loss {loss:.1}%"),
        format!("corrections {}", stats.corrections),
    ];
    // With none counted, the last one is from an earlier connection.
    if let Some(last) = &world.resource::<Log>().correction
        && stats.corrections > 0
        && let Some(difference) = last.difference(world)
    {
        lines.push(format!("  last at tick {}: {difference}", last.tick().0));
    }
    lines
}

#[cfg(not(feature = "net"))]
fn link(_: &World) -> Vec<String> {
    Vec::new()
}
