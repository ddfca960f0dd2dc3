//! How specs get about: what makes them, and what each effect hands its spec on to.

use std::collections::HashSet;

use super::readings::Word;
use super::{Lint, Step};
use crate::ContentId;
use crate::ability::step::{Act, Recipient, SpecSettings, StepKind};
use crate::ability::{CooldownDef, Spawnable};
use crate::content::node::Node;
use crate::content::read::graph::Graph;
use crate::content::read::usage::{Thing, thing};

/// A step that makes specs: an `apply` or a `spawn`.
pub(super) struct Delivery<'a> {
    pub things: Vec<Thing>,
    pub settings: &'a SpecSettings,
    pub to_targets: bool,
    pub node: &'a Node,
}

impl<'a> Delivery<'a> {
    fn of(&Step { kind, node, .. }: &Step<'a>) -> Option<Self> {
        let (things, settings, to_targets) = match kind {
            StepKind::Act(Act::Apply { effects, to, .. }) => (
                things(&effects.effects).collect(),
                &effects.settings,
                matches!(to, Recipient::Targets | Recipient::Kept(_)),
            ),
            StepKind::Act(Act::Spawn(step)) => {
                let spawned = match step.what {
                    Spawnable::Projectile(id) => thing(id),
                    Spawnable::Zone(id) => thing(id),
                    Spawnable::Actor(id) => thing(id),
                };
                (vec![spawned], &step.settings, false)
            }
            _ => return None,
        };
        Some(Self {
            things,
            settings,
            to_targets,
            node,
        })
    }

    pub fn reaches(&self, wanted: &HashSet<Thing>) -> bool {
        self.things.iter().any(|thing| wanted.contains(thing))
    }
}

pub(super) struct Routes<'a> {
    pub forward: Graph,
    pub backward: Graph,
    pub deliveries: Vec<Delivery<'a>>,
    /// What content applies from an actor, and all that it leads to.
    pub from_actors: HashSet<Thing>,
    /// The same, with what zones apply by themselves.
    pub from_content: HashSet<Thing>,
    /// What the game's code may apply, with anything in the spec.
    pub from_game: HashSet<Thing>,
    /// What leads to the game's own calculations, executions or hooks, which may read anything.
    pub to_natives: HashSet<Thing>,
}

impl Routes<'_> {
    /// Whether content alone decides what a formula finds in the spec.
    pub fn only_content_applies(&self, reader: Thing) -> bool {
        self.from_content.contains(&reader) && !self.from_game.contains(&reader)
    }
}

impl<'a> Lint<'a> {
    pub(super) fn readers_of(&self, word: Word) -> impl Iterator<Item = Thing> {
        let readings = self.notes.readings.iter();
        readings.filter(move |it| it.word == word).map(|it| it.by)
    }

    pub(super) fn routes(&self) -> Routes<'a> {
        let content = self.content;
        let forward = self.consequences();
        let backward = forward.reversed();
        let deliveries: Vec<_> = self.all_steps().filter_map(Delivery::of).collect();

        let prices = self.abilities.iter().flat_map(|ability| {
            let cooldown = match ability.def.cooldown {
                Some(CooldownDef::Effect(effect)) if ability.commits().1 => Some(effect),
                _ => None,
            };
            ability
                .def
                .cost
                .map(|cost| cost.effect)
                .into_iter()
                .chain(cooldown)
        });
        let from_actors = forward.reach(
            deliveries
                .iter()
                .flat_map(|it| it.things.iter().copied())
                .chain(prices.map(thing))
                .chain(content.items.0.iter().flat_map(|def| things(&def.effects)))
                .chain(
                    content
                        .affixes
                        .0
                        .iter()
                        .flat_map(|def| things(&def.effects)),
                )
                .chain(content.skills.0.iter().flat_map(|def| things(&def.effects)))
                .chain(
                    content
                        .sets
                        .0
                        .iter()
                        .flat_map(|def| &def.bonuses)
                        .flat_map(|(_, effects)| things(effects)),
                )
                .chain(content.archetypes.iter().map(|(id, _)| thing(id))),
        );
        let mut from_content = forward.reach(content.zones.iter().map(|(id, _)| thing(id)));
        from_content.extend(&from_actors);

        let native_executions: Vec<_> = content
            .executions
            .iter()
            .filter_map(|(id, def)| def.native.map(|_| thing(id)))
            .collect();
        let native_hooks = content
            .attributes
            .iter()
            .filter_map(|(id, def)| def.hooks.as_ref()?.native.map(|_| thing(id)));
        // What content never applies is the game's to apply, and its executions may write any attribute.
        let effects = content
            .effects
            .iter()
            .map(|(id, _)| thing(id))
            .filter(|effect| self.used_by_game.contains(effect) || !from_content.contains(effect));
        let attributes = content
            .attributes
            .iter()
            .filter(|_| !native_executions.is_empty());
        let from_game = forward.reach(effects.chain(attributes.map(|(id, _)| thing(id))));
        let to_natives = backward.reach(
            self.readers_of(Word::Calculation)
                .chain(native_hooks)
                .chain(native_executions),
        );
        Routes {
            forward,
            backward,
            deliveries,
            from_actors,
            from_content,
            from_game,
            to_natives,
        }
    }

    /// What hands its spec on to what. An attribute stands for its hooks.
    fn consequences(&self) -> Graph {
        let content = self.content;
        let mut edges = Vec::new();
        let mut add = |from: Thing, to: &mut dyn Iterator<Item = Thing>| {
            edges.extend(to.map(|to| (from, to)))
        };
        for (id, def) in content.effects.iter() {
            let executed = def.modifiers.iter().filter(|_| def.executes());
            add(thing(id), &mut executed.map(|it| thing(it.attribute)));
            add(
                thing(id),
                &mut things(&def.executions).chain(def.followers().map(thing)),
            );
        }
        for (id, def) in content.executions.iter() {
            add(
                thing(id),
                &mut def.outputs.iter().map(|it| thing(it.attribute)),
            );
            add(thing(id), &mut def.effects.iter().map(|it| thing(it.item)));
        }
        for (id, def) in content.attributes.iter() {
            add(
                thing(id),
                &mut def.hooks.iter().filter_map(|it| it.post_execute).map(thing),
            );
        }
        for (id, def) in content.projectiles.iter() {
            add(thing(id), &mut things(&def.on_hit));
        }
        for (id, def) in content.zones.iter() {
            add(thing(id), &mut things(&def.effects));
        }
        for (id, def) in content.archetypes.iter() {
            for effects in [&def.effects, &def.on_respawn, &def.on_level_up] {
                add(thing(id), &mut things(effects));
            }
        }
        // A script gets the level and the values of its projectile or talent, and hands them on.
        for script in self.scripts {
            add(
                script.owner.unwrap_or(thing(script.id)),
                &mut std::iter::once(thing(script.id)),
            );
        }
        for script in self.abilities.iter().filter(|it| it.def.is_script) {
            let deliveries = script.steps.iter().filter_map(Delivery::of);
            add(thing(script.id), &mut deliveries.flat_map(|it| it.things));
        }
        edges.into_iter().collect()
    }
}

fn things<Id: ContentId>(ids: &[Id]) -> impl Iterator<Item = Thing> {
    ids.iter().copied().map(thing)
}
