//! The buttons among which a player arranges their abilities.

use serde::{Deserialize, Serialize};

use crate::content::Definitions;
use crate::runtime::Operation;
use crate::{AbilityId, AbilitySystem, Content, InputId, RequestRefusal};

/// Where a player has put an ability. It outlasts the ability's grants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub ability: AbilityId,
    pub input: Option<InputId>,
}

impl AbilitySystem {
    /// The buttons that its abilities can be [moved](crate::ActorRequest::Bind) among.
    pub fn hotbar<'c>(&self, content: &'c Content) -> &'c [InputId] {
        &content.0.archetype(self.archetype).hotbar
    }

    /// The ability that is on a button. Of several, it is the first that was granted.
    pub fn ability_on(&self, input: InputId) -> Option<AbilityId> {
        let mut granted = self.abilities().iter();
        granted
            .find(|it| it.input == Some(input) && !it.leaving)
            .map(|it| it.ability)
    }

    /// The button that a granted ability is on.
    pub fn input_of(&self, ability: AbilityId) -> Option<InputId> {
        self.abilities()
            .iter()
            .filter(|it| it.ability == ability)
            .find_map(|it| it.input)
    }

    /// The button for a new grant, to which content gives `default`.
    pub(crate) fn bound_input(
        &self,
        ability: AbilityId,
        default: Option<InputId>,
    ) -> Option<InputId> {
        let binding = self.kit().bindings.iter().find(|it| it.ability == ability);
        binding.map_or(default, |it| it.input)
    }

    /// A client must not get a button for what content has given none, such as the ability that pays a reward.
    fn may_move(&self, content: &Definitions, ability: AbilityId) -> bool {
        let is_granted = self
            .abilities()
            .iter()
            .any(|it| it.ability == ability && !it.leaving);
        let is_of_skill = || {
            self.kit()
                .skills
                .iter()
                .any(|it| content.skills[it.skill].ability == Some(ability))
        };
        is_granted
            && match self.input_of(ability) {
                Some(input) => content.archetype(self.archetype).hotbar.contains(&input),
                None => {
                    self.kit().bindings.iter().any(|it| it.ability == ability)
                        || (is_of_skill() && !content.abilities[ability].starts_by_itself())
                }
            }
    }

    /// A run keeps the button that started it, so it goes on.
    pub(crate) fn set_binding(&mut self, binding: Binding) {
        let kit = self.kit_mut();
        kit.bindings.retain(|it| it.ability != binding.ability);
        kit.bindings.push(binding);
        kit.granted.update_all(|granted| {
            if granted.ability == binding.ability && !granted.leaving {
                granted.input = binding.input;
            }
        });
    }

    fn clear_button(&mut self, input: InputId, instead: Option<InputId>) {
        for (_, ability) in self.grants_where(|it| it.input == Some(input)) {
            self.set_binding(Binding {
                ability,
                input: instead,
            });
        }
        // An ability that is not granted now must not come back to a button that has been given away.
        let stale = self
            .kit_mut()
            .bindings
            .iter_mut()
            .filter(|it| it.input == Some(input));
        stale.for_each(|it| it.input = None);
    }
}

impl Operation<'_> {
    /// Whatever is on that button gets the one that this leaves.
    pub(crate) fn bind(
        &mut self,
        ability: AbilityId,
        input: Option<InputId>,
    ) -> Result<(), RequestRefusal> {
        if input.is_some_and(|it| {
            !self
                .content
                .archetype(self.actor.archetype)
                .hotbar
                .contains(&it)
        }) {
            return Err(RequestRefusal::NoSuchPlace);
        }
        if !self.actor.may_move(self.content, ability) {
            return Err(RequestRefusal::NotOffered);
        }
        if let Some(input) = input {
            self.actor.clear_button(input, self.actor.input_of(ability));
        }
        self.actor.set_binding(Binding { ability, input });
        Ok(())
    }

    pub(super) fn put_on_free_button(&mut self, ability: AbilityId) {
        let mut hotbar = self
            .content
            .archetype(self.actor.archetype)
            .hotbar
            .iter()
            .copied();
        let free = hotbar.find(|&it| self.actor.ability_on(it).is_none());
        if free.is_some() && self.actor.input_of(ability).is_none() {
            _ = self.bind(ability, free);
        }
    }
}
