//! The `spawn` step.

use super::acts::settings;
use super::targets::scatter;
use crate::ability::step::{Act, StepKind};
use crate::ability::{Aiming, LaunchOptions, SpawnStep, Spawnable, SummonOptions};
use crate::content::Flaw;
use crate::content::keys::steps::{LaunchKey, ScatterKey, SpawnKey, SpawnableKey, SummonKey};
use crate::content::node::Node;
use crate::content::problem::nearest;
use crate::content::read::{ContentReader, Fields, FromNode};
use crate::formula::Formula;
use crate::grammar::Key;
use crate::{AttributeId, Kind};

pub(super) fn spawn(fields: &mut Fields, name: &Node) -> Option<StepKind> {
    let step = SpawnStep {
        aiming: Aiming {
            at: fields.or_default(SpawnKey::At),
            toward: fields.get(SpawnKey::Toward),
        },
        offset: fields.or_default(SpawnKey::Offset),
        settings: settings(fields),
        launch: LaunchOptions {
            turn: fields.or_default(LaunchKey::Turn),
            tilt: fields.or_default(LaunchKey::Tilt),
            scatter: scatter(fields),
            awaits: fields.or_default(LaunchKey::Await),
        },
        summon: SummonOptions {
            lifetime: fields.with(SummonKey::Lifetime, ContentReader::extent),
            limit: fields.with(SummonKey::Limit, ContentReader::extent),
            inherit: fields
                .with(SummonKey::Inherit, inherited)
                .unwrap_or_default(),
            credit_master: fields.or_default(SummonKey::CreditMaster),
        },
        while_active: fields.or_default(SpawnKey::WhileActive),
        what: fields.reader.read(name)?,
    };
    fields.reader.content.links.has_summons |= matches!(step.what, Spawnable::Actor(_));
    if step.launch.awaits && step.launch.scatter.pellets.as_constant() != Some(1.0) {
        fields.reject(
            &[LaunchKey::Await],
            "follows one projectile; for `pellets`, use the projectile's `on_impact`",
        );
    }
    if matches!(step.what, Spawnable::Projectile(_)) {
        fields.reject(&[SpawnKey::WhileActive], "is only for zones and summons");
        fields.reject(
            &[SpawnKey::Offset],
            "is only for zones and summons; give the projectile a `muzzle`",
        );
    } else {
        fields.reject(LaunchKey::ALL, "is only for projectiles");
        fields.reject(ScatterKey::ALL, "is only for projectiles");
    }
    if !matches!(step.what, Spawnable::Actor(_)) {
        fields.reject(SummonKey::ALL, "is only for summons");
    }
    if matches!(step.what, Spawnable::Zone(_)) && !fields.has(SpawnKey::Offset) {
        fields.reject(
            &[SpawnKey::Toward],
            "has no meaning for a zone without an `offset`",
        );
    }
    Some(StepKind::Act(Act::Spawn(Box::new(step))))
}

fn inherited(reader: &mut ContentReader, node: &Node) -> Option<Vec<(AttributeId, Formula)>> {
    let bases = reader.entries(node)?.iter().filter_map(|entry| {
        let (attribute, base): (AttributeId, _) = reader
            .find_at(&entry.key, entry.at)
            .zip(reader.read(&entry.node))?;
        let def = &reader.content.attributes[attribute];
        match def.formula.is_some() || def.per_actor {
            true => reader.fail(
                entry.at,
                format!(
                    "`{}` is derived or `per_actor`, so it takes no starting value",
                    entry.key
                ),
            ),
            false => Some((attribute, base)),
        }
    });
    Some(bases.collect())
}

impl FromNode for Spawnable {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let Some(name) = node.as_text() else {
            return reader.table(node, |fields| match fields.need_one_of()? {
                (SpawnableKey::Projectile, name) => fields.reader.read(name).map(Self::Projectile),
                (SpawnableKey::Zone, name) => fields.reader.read(name).map(Self::Zone),
                (SpawnableKey::Archetype, name) => fields.reader.read(name).map(Self::Actor),
            });
        };
        let catalogue = &reader.content.catalogue;
        let found = [
            catalogue
                .get(name)
                .map(|id| Self::Projectile(reader.mention(id))),
            catalogue.get(name).map(|id| Self::Zone(reader.mention(id))),
            catalogue
                .get(name)
                .map(|id| Self::Actor(reader.mention(id))),
        ];
        let flaw = match found.into_iter().flatten().collect::<Vec<_>>()[..] {
            [only] => return Some(only),
            [] => {
                let known = [Kind::Projectile, Kind::Zone, Kind::Archetype].into_iter().flat_map(|kind| catalogue.names(kind));
                Flaw::unknown_word("projectile, zone or archetype", name, nearest(name, known.take_while(|_| !reader.problems.is_full())).as_slice())
            }
            _ => format!("several things are called `{name}`; say which with `projectile`, `zone` or `archetype`, as in `spawn = {{ zone = \"{name}\" }}`").into(),
        };
        reader.fail(node.at, flaw)
    }
}
