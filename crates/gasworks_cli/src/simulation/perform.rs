//! Turns a timeline's commands into calls on the world.

use gasworks::{AbilityId, ActorMut, EffectId, Error, Payload, Refusal, Spec};
use gasworks_net::testing::ClientHandle;

use super::stage::Stage;
use super::topic::error_result;
use crate::scenario::{Change, Command, Message, Recipe, Role, SpecSource};

/// Why a command did not go through.
pub(crate) enum CommandError {
    /// An actor that it needs has been despawned, or has not been summoned yet.
    Gone,
    Error(Error),
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        if matches!(error, Error::NoSuchActor(_)) {
            Self::Gone
        } else {
            Self::Error(error)
        }
    }
}

impl CommandError {
    pub fn result(&self) -> &'static str {
        match self {
            Self::Gone => "gone",
            Self::Error(error) => error_result(error),
        }
    }

    /// What the timeline adds to the command. A refusal has an event of its own.
    pub fn note(&self) -> String {
        match self {
            Self::Gone => " (failed: the actor does not exist)".into(),
            Self::Error(Error::Refused(_) | Error::EffectRefused(_)) => String::new(),
            Self::Error(error) => format!(" (failed: {error})"),
        }
    }
}

/// A change that has read what it needs of other actors.
type Call = Box<dyn FnOnce(&mut ActorMut) -> Result<(), Error>>;

fn call<T>(change: impl FnOnce(&mut ActorMut) -> Result<T, Error> + 'static) -> Call {
    Box::new(|actor| change(actor).map(drop))
}

impl Stage<'_> {
    pub fn perform(&mut self, command: &Command) -> Result<(), CommandError> {
        if let Some(role) = command.subject()
            && command.changes().iter().any(Change::is_control)
            && let Some(client) = self.online().and_then(|it| it.client_of(role))
        {
            return self.perform_with_client(role, client, command.changes());
        }
        match command {
            Command::Change(role, change) => {
                let (id, call) = (self.cast.id(*role)?, self.prepare(*role, change)?);
                call(&mut self.world_mut().actor_mut(id))?;
            }
            Command::Together(role, changes) => self.together(*role, changes.iter())?,
            Command::MakeSpec(name, recipe) => {
                _ = self.specs.insert(name.clone(), self.spec(recipe)?)
            }
            Command::Place(role, position) => {
                let id = self.actor(*role)?.id();
                let radius = self
                    .world()
                    .space()
                    .radius(id)
                    .unwrap_or(self.cast.scenario.actors[role.0].radius);
                let world = self.world_mut();
                world.space_mut().place(id, *position, radius);
                // A character must know that it has not walked there.
                let is_character = world.mover(id).is_some_and(|mover| mover.speed().is_none());
                if let Some(mut body) = world.space().body(id).copied().filter(|_| is_character) {
                    body.teleport(*position);
                    world.space_mut().set_body(id, body);
                }
            }
            Command::Despawn(role) => self.despawn(self.cast.id(*role)?)?,
        }
        Ok(())
    }

    fn together<'c>(
        &mut self,
        role: Role,
        changes: impl Iterator<Item = &'c Change>,
    ) -> Result<(), CommandError> {
        let id = self.cast.id(role)?;
        let calls: Vec<_> = changes
            .map(|it| self.prepare(role, it))
            .collect::<Result<_, _>>()?;
        let mut actor = self.world_mut().actor_mut(id);
        Ok(actor.together(|actor| calls.into_iter().try_for_each(|call| call(actor)))?)
    }

    /// The client has sent the input among `changes` already. It cannot be part of one of the
    /// server's operations, so it follows the rest.
    fn perform_with_client(
        &mut self,
        role: Role,
        client: ClientHandle,
        changes: &[Change],
    ) -> Result<(), CommandError> {
        self.actor(role)?;
        let (inputs, others): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.is_control());
        if !others.is_empty() {
            self.together(role, others.into_iter())?;
        }
        if let Some(online) = self.online() {
            inputs
                .iter()
                .try_for_each(|_| online.harness.apply_next_change(client))?;
        }
        Ok(())
    }

    fn prepare(&self, role: Role, change: &Change) -> Result<Call, CommandError> {
        Ok(match *change {
            Change::Apply(ref source) => {
                let spec = self.spec_for(role, source)?;
                call(|actor| actor.apply_spec(spec))
            }
            Change::Activate(ability, Some(ref message)) => {
                let payload = self.payload(message)?;
                call(move |actor| actor.activate_with(ability, payload))
            }
            Change::Send(tag, ref message) => {
                let payload = self.payload(message)?;
                call(move |actor| actor.send_event(tag, payload))
            }
            Change::Die { killer } => {
                let killer = killer.map(|killer| self.cast.id(killer)).transpose()?;
                call(move |actor| actor.die(killer))
            }
            Change::Remove {
                effect,
                stacks: None,
            } => call(move |actor| actor.remove_effect(effect)),
            Change::Remove {
                effect,
                stacks: Some(stacks),
            } => call(move |actor| remove_stacks(actor, effect, stacks)),
            Change::RemoveTagged(tag) => call(move |actor| actor.remove_effects_tagged(tag)),
            Change::Set(attribute, value) => {
                call(move |actor| actor.set_base_f64(attribute, value))
            }
            Change::Init(attribute, value) => {
                call(move |actor| actor.init_base_f64(attribute, value))
            }
            Change::AddTag(tag) => call(move |actor| actor.add_tag(tag)),
            Change::RemoveTag(tag) => call(move |actor| actor.remove_tag(tag)),
            Change::Grant {
                ability,
                level,
                input,
            } => {
                let grant = gasworks::Grant::new(ability).with_level(level as f32);
                let grant = input.into_iter().fold(grant, gasworks::Grant::with_input);
                call(move |actor| actor.grant_with(grant))
            }
            Change::Revoke(ability) => call(move |actor| revoke(actor, ability)),
            Change::Activate(ability, None) => call(move |actor| actor.activate(ability)),
            Change::ActivateTagged(tag) => call(move |actor| actor.activate_tagged(tag)),
            Change::Cancel(ability) => call(move |actor| actor.cancel(ability)),
            Change::End(ability) => call(move |actor| actor.end(ability)),
            Change::AdjustCooldown(ability, by) => {
                call(move |actor| actor.adjust_cooldown(ability, by))
            }
            Change::Control(change) => call(move |actor| {
                let mut controls = *actor.get()?.controls();
                change.apply_to(&mut controls);
                actor.control(controls)
            }),
            Change::Click(role) => {
                let clicked = role.map(|role| self.cast.id(role)).transpose()?;
                call(move |actor| actor.click(clicked))
            }
            Change::Give(item) => call(move |actor| actor.give_item(item)),
            Change::Take(item) => call(move |actor| actor.take_item(item)),
            Change::Equip(item) => call(move |actor| actor.equip(item)),
            Change::Stow(item) => call(move |actor| actor.stow(item)),
            Change::SetLevel(level) => call(move |actor| actor.set_level(level)),
            Change::SetTeam(team) => call(move |actor| actor.set_team(Some(team))),
            Change::SetAvatar(present) => call(move |actor| actor.set_avatar(present)),
            Change::Respawn => call(|actor| actor.respawn()),
            Change::Travel => call(|actor| actor.travel()),
        })
    }

    /// Its hit, if it has one, is on `target`.
    fn spec_for(&self, target: Role, source: &SpecSource) -> Result<Spec, CommandError> {
        let spec = match source {
            SpecSource::Fresh(recipe) => self.spec(recipe)?,
            SpecSource::Kept(name) => self.specs.get(name).cloned().ok_or(CommandError::Gone)?,
        };
        let target = self.cast.id(target)?;
        Ok(spec
            .hit()
            .map(|hit| hit.on(target))
            .into_iter()
            .fold(spec, Spec::with_hit))
    }

    fn spec(&self, recipe: &Recipe) -> Result<Spec, CommandError> {
        let spec = Spec::from_source(self.cast.content, recipe.effect, self.actor(recipe.source)?)
            .with_level_f64(recipe.level);
        let spec = recipe
            .caller_values
            .iter()
            .fold(spec, |spec, &(tag, value)| {
                spec.with_caller_value_f64(tag, value)
            });
        Ok(recipe.hit.into_iter().fold(spec, Spec::with_hit))
    }

    fn payload(&self, message: &Message) -> Result<Payload, CommandError> {
        let mut payload = message
            .tags
            .iter()
            .copied()
            .fold(Payload::default(), Payload::with_tag);
        payload.instigator = message
            .instigator
            .map(|role| self.cast.id(role))
            .transpose()?;
        payload.target = message.target.map(|role| self.cast.id(role)).transpose()?;
        payload.hit = message.hit;
        Ok(payload.with_magnitude_f64(message.magnitude.unwrap_or(0.0)))
    }
}

/// From the oldest application.
fn remove_stacks(actor: &mut ActorMut, effect: EffectId, stacks: u16) -> Result<(), Error> {
    let oldest = actor
        .get()?
        .effects()
        .iter()
        .find(|active| active.effect() == effect)
        .map(|active| active.handle());
    actor.remove_stacks(oldest.ok_or(Error::EffectEnded)?, stacks)
}

/// Its newest grant.
fn revoke(actor: &mut ActorMut, ability: AbilityId) -> Result<(), Error> {
    let newest = actor
        .get()?
        .abilities()
        .iter()
        .rfind(|granted| granted.ability() == ability)
        .map(|granted| granted.handle());
    actor.revoke(newest.ok_or(Refusal::NotGranted)?)
}
