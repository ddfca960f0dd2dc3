//! An archetype's `mind`.

use super::{ContentReader, FromNode};
use crate::actor::archetype::ArchetypeDef;
use crate::ai::{MindDef, Tactic};
use crate::content::keys::pawns::{MindKey, TacticKey};
use crate::content::node::{Entry, Node};
use crate::formula::Dialect;
use crate::space::{TargetFilter, TeamFilter};

impl FromNode for MindDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.content.links.has_minds = true;
        reader.table(node, |fields| {
            let mut number = |key| {
                fields
                    .with(key, ContentReader::not_negative)
                    .unwrap_or_default()
            };
            let (view, memory, roam, think_every) = (
                number(MindKey::View),
                number(MindKey::Memory),
                number(MindKey::Roam),
                number(MindKey::ThinkEvery),
            );
            Some(Self {
                sight: fields
                    .with(MindKey::Sight, ContentReader::extent)
                    .unwrap_or_default(),
                view,
                enemies: TargetFilter {
                    team: TeamFilter::Enemies,
                    tags: fields.or_default(MindKey::Enemies),
                    ..TargetFilter::default()
                },
                highest: fields.formula_in(Dialect::Ability, MindKey::Highest),
                memory,
                chase: fields.with(MindKey::Chase, ContentReader::extent),
                leash: fields.with(MindKey::Leash, ContentReader::extent),
                stop_at: fields.with(MindKey::StopAt, ContentReader::extent),
                roam,
                think_every,
                tactics: fields.or_default(MindKey::Abilities),
            })
        })
    }
}

impl FromNode for Tactic {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        if node.as_table().is_none() {
            return reader.read(node).map(Self::plain);
        }
        reader.table(node, |fields| {
            let needs_enemy = !fields.or_default::<bool>(TacticKey::Alone);
            if !needs_enemy {
                fields.reject(&[TacticKey::Range], "has no meaning with `alone`");
            }
            Some(Self {
                range: fields.with(TacticKey::Range, ContentReader::extent),
                when: fields.formula_in(Dialect::Ability, TacticKey::When),
                needs_enemy,
                hold: fields
                    .with(TacticKey::Hold, ContentReader::not_negative)
                    .unwrap_or_default(),
                stands_still: !fields.or_default::<bool>(TacticKey::Moving),
                ability: fields.get(TacticKey::Ability)?,
            })
        })
    }
}

impl ContentReader<'_> {
    /// The abilities may be inherited, so this waits until archetypes are merged.
    pub(super) fn check_mind(&mut self, def: &ArchetypeDef, entry: &Entry) {
        let walks =
            |mind: &MindDef| mind.leash.is_some() || mind.stop_at.is_some() || mind.roam > 0.0;
        if def.movement.is_none()
            && def.mind.as_deref().is_some_and(walks)
            && !self.is_used_by_game(entry)
        {
            self.warn(entry.at, "its mind has a `leash`, `stop_at` or `roam`, and it cannot walk; give it a `movement`");
        }
        for tactic in def.mind.iter().flat_map(|mind| &mind.tactics) {
            let content = &self.content;
            let of_effects = content.effects.0.iter().flat_map(|it| &it.grants_abilities);
            let of_items = content.items.0.iter().flat_map(|it| &it.abilities);
            let mut grants = def
                .abilities
                .iter()
                .chain(of_effects)
                .chain(of_items)
                .filter(|it| it.ability == tactic.ability)
                .peekable();
            let name = content.name(tactic.ability);
            let why = if grants.peek().is_none() {
                format!(
                    "its mind uses `{name}`, which it is never granted; add that to its `abilities`"
                )
            } else if tactic.hold > 0.0
                && content.abilities[tactic.ability].input.is_none()
                && grants.all(|it| it.input.is_none())
            {
                format!(
                    "its mind holds `{name}`, which has no `input`; give it one, or remove `hold`"
                )
            } else if tactic.hold == 0.0 && content.abilities[tactic.ability].channelled {
                format!(
                    "its mind lets go of `{name}` at once, which ends the channel; give that entry a `hold`"
                )
            } else {
                continue;
            };
            if !self.is_used_by_game(entry) {
                self.warn(entry.at, why);
            }
        }
    }
}
