//! What an effect does to abilities: `alters` and `intercepts`.

use super::{ContentReader, FromNode};
use crate::ModifierOp;
use crate::ability::{Alteration, Aspect};
use crate::content::keys::effects::{AlterKey, AspectKey, InterceptKey};
use crate::content::node::Node;
use crate::effect::Ward;
use crate::formula::Formula;
use crate::grammar::Key;
use crate::space::TeamFilter;

impl FromNode for Alteration {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let changes = AspectKey::ALL.iter().filter_map(|&key| fields.with(key, |reader, node| change(reader, node, aspect(key))));
            let changes = changes.collect();
            let alteration = Self {
                changes,
                abilities: fields.or_default(AlterKey::Abilities),
                effects: fields.or_default(AlterKey::Effects),
                on_commit: fields.script(AlterKey::OnCommit),
                on_end: fields.script(AlterKey::OnEnd),
                on_hit: fields.script(AlterKey::OnHit),
            };
            if !(fields.has(AspectKey::Magnitude) || fields.has(AspectKey::Duration) || fields.has(AlterKey::OnHit)) {
                fields.reject(&[AlterKey::Effects], "is only for `magnitude`, `duration` and `on_hit`");
            }
            let has_steps = [AlterKey::OnCommit, AlterKey::OnEnd, AlterKey::OnHit].iter().any(|&key| fields.has(key));
            if !has_steps && !AspectKey::ALL.iter().any(|&key| fields.has(key)) {
                fields.doubt(AlterKey::Abilities, "picks abilities, and nothing changes them; add a key such as `cost = { multiply = 0.8 }`");
            }
            let links = &mut fields.reader.content.links;
            links.has_talents = true;
            links.talents_watch_hits |= alteration.on_hit.is_some();
            Some(alteration)
        })
    }
}

fn aspect(key: AspectKey) -> Aspect {
    match key {
        AspectKey::Cost => Aspect::Cost,
        AspectKey::Cooldown => Aspect::Cooldown,
        AspectKey::Time => Aspect::Time,
        AspectKey::Range => Aspect::Range,
        AspectKey::Radius => Aspect::Radius,
        AspectKey::Pellets => Aspect::Pellets,
        AspectKey::Magnitude => Aspect::Magnitude,
        AspectKey::Duration => Aspect::Duration,
    }
}

fn change(
    reader: &mut ContentReader,
    node: &Node,
    aspect: Aspect,
) -> Option<(Aspect, ModifierOp, Formula)> {
    let (op, magnitude) = reader.table(node, |fields| fields.operation())?;
    let is_factor = matches!(
        op,
        ModifierOp::Multiply | ModifierOp::Divide | ModifierOp::Compound
    );
    if matches!(aspect, Aspect::Magnitude | Aspect::Duration) && !is_factor {
        return reader.fail(node.at, "this scales all of an ability's effects, so it takes `multiply`, `divide` or `compound`");
    }
    if magnitude.reads.fleeting || magnitude.expr.has_roll() {
        return reader.fail(node.at, "a talent cannot roll, nor read timers or other effects, since it is asked again at each check");
    }
    Some((aspect, op, magnitude))
}

impl FromNode for Ward {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.content.links.has_wards = true;
        reader.table(node, |fields| {
            let ward = Self {
                abilities: fields.or_default(InterceptKey::Abilities),
                team: fields
                    .with(InterceptKey::Team, ContentReader::keyword)
                    .unwrap_or(TeamFilter::Enemies),
                cancels: fields.or_default(InterceptKey::Cancels),
                consumed: fields.or_default(InterceptKey::Consumed),
                send: fields.get(InterceptKey::Send),
            };
            if !(ward.cancels || ward.consumed || fields.has(InterceptKey::Send)) {
                fields.doubt(
                    InterceptKey::Cancels,
                    "is false, and nothing else comes of an ability; give it an event to `send`",
                );
            }
            Some(ward)
        })
    }
}
