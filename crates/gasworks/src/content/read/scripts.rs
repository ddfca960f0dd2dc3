//! Steps that stand outside an ability's own, such as `on_impact`. Each list becomes an ability.

use super::usage::{Thing, thing};
use super::{ContentReader, Current, Fields};
use crate::ability::{AbilityDef, Instancing};
use crate::content::Outline;
use crate::content::node::Node;
use crate::formula::Dialect;
use crate::grammar::Key;
use crate::id::sealed::Indexed;
use crate::{AbilityId, Cause, Kind};

#[derive(Clone)]
pub(super) struct Script {
    pub id: AbilityId,
    /// The definition that it is written in.
    pub owner: Option<Thing>,
    pub steps: Node,
}

impl Fields<'_, '_> {
    /// Names the steps under `key`, and leaves them to be read once all that they can name has been.
    pub(super) fn script(&mut self, key: impl Key) -> Option<AbilityId> {
        self.with(key, |reader, steps| {
            let (catalogue, owner) = (&reader.content.catalogue, reader.current.thing);
            let owner_name = owner.and_then(|(kind, index)| catalogue.name(kind, index));
            let first_choice = format!("{}.{}", owner_name.unwrap_or_default(), key.name());
            let numbered = (2..).map(|number| format!("{first_choice}.{number}"));
            let mut names = std::iter::once(first_choice.clone()).chain(numbered);
            let name = names.find(|name| catalogue.index(Kind::Ability, name).is_none())?;
            let id = AbilityId::from_index(reader.declare(Kind::Ability, &name, steps.at)?);
            reader.scripts.push(Script {
                id,
                owner,
                steps: steps.clone(),
            });
            Some(reader.mention(id))
        })
    }
}

impl ContentReader<'_> {
    pub(super) fn read_scripts(&mut self) {
        let mut next = 0;
        // One may hold further ones.
        while let Some(script) = self.scripts.get(next).cloned() {
            self.current = Current {
                thing: Some(thing(script.id)),
                dialect: Dialect::Ability,
                roll: Cause::named("scripts").then(self.content.catalogue.key(script.id)),
                ..Current::default()
            };
            self.current.program.script_of = script.owner.map(|(kind, _)| kind);
            self.declare_variables(&script.steps);
            let def = AbilityDef {
                steps: self.block(&script.steps),
                outline: Outline::of_list(Some(&script.steps)),
                instancing: Instancing::PerExecution,
                is_script: true,
                ..AbilityDef::default()
            };
            let def = self.with_program(def);
            self.content.abilities.0.push(def);
            next += 1;
        }
    }
}
