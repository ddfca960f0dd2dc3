//! Which of a scenario's actors goes by which name.

use std::collections::BTreeMap;

use gasworks::{ActorId, Content, World};

use super::perform::CommandError;
use crate::project::Staging;
use crate::scenario::{Role, Scenario};

pub(crate) struct Cast<'a> {
    pub content: &'a Content,
    pub scenario: &'a Scenario,
    /// By role. A summoned actor has none at first.
    ids: Vec<Option<ActorId>>,
    /// Of every actor that there has been.
    names: BTreeMap<ActorId, String>,
}

impl<'a> Cast<'a> {
    pub fn new(Staging { suite, scenario }: Staging<'a>) -> Self {
        Self {
            content: &suite.content,
            scenario,
            ids: vec![None; scenario.actors.len()],
            names: BTreeMap::new(),
        }
    }

    pub fn assign(&mut self, role: Role, id: ActorId) {
        self.ids[role.0] = Some(id);
        self.names
            .insert(id, self.scenario.actors[role.0].name.clone());
    }

    /// The id stays after a despawn, as a game's would.
    pub fn id(&self, role: Role) -> Result<ActorId, CommandError> {
        self.ids[role.0].ok_or(CommandError::Gone)
    }

    /// The roles that have been given an actor.
    pub fn assigned(&self) -> impl Iterator<Item = (Role, ActorId)> {
        let ids = self.ids.iter().enumerate();
        ids.filter_map(|(place, &id)| Some((Role(place), id?)))
    }

    pub fn name(&self, id: ActorId) -> String {
        self.names
            .get(&id)
            .cloned()
            .unwrap_or_else(|| id.to_string())
    }

    /// The same, but all the unnamed summons of one archetype share one.
    pub fn name_without_number(&self, id: ActorId) -> String {
        let mut name = self.name(id);
        if let Some(number) = name.rfind(" #").filter(|_| !self.ids.contains(&Some(id))) {
            name.truncate(number);
        }
        name
    }

    /// Gives each actor that an ability has spawned the next name that waits for one, or makes one up.
    pub fn name_newcomers(&mut self, world: &World) {
        for actor in world.actors() {
            if self.names.contains_key(&actor.id()) {
                continue;
            }
            if let Some(place) = self.ids.iter().position(Option::is_none) {
                self.assign(Role(place), actor.id());
            } else {
                let kind = actor
                    .archetype()
                    .map_or("actor", |it| self.content.name(it));
                let name = format!("{kind} #{}", self.names.len() + 1);
                self.names.insert(actor.id(), name);
            }
        }
    }
}
