//! The commands that a game gives to an actor.

use super::{Action, Host, Operation, Origin, Runtime};
use crate::ability::{Grantor, Stop};
use crate::actor::Validate;
use crate::actor::archetype::{AbilityGrant, Revocation};
use crate::attribute::Initialising;
use crate::cause::Via;
use crate::formula::Scope;
use crate::number::widen;
use crate::prediction::journal::Occasion;
use crate::tag::{TagSource, Tagged};
use crate::{
    AbilityHandle, AbilityId, AbilitySystem, ActorId, ActorRequest, AttributeId, Cause, Controls,
    EffectHandle, EffectId, Error, GameplayEvent, Grant, InputId, InstanceId, ItemId, ItemInstance,
    NewItems, Party, Payload, Reason, Refusal, Span, Spec, Tag, Team, Time, Vector,
};

/// Changes one actor. Each call is one operation: when it returns, every reaction has settled.
///
/// A call on an actor that is gone, or with an id of other content, gives an error.
///
/// ```
/// # use gasworks::{Content, NewActor, World};
/// let content = Content::from_toml(r#"
///     attributes.Armour = 10
///     effects.Ward = { duration = "infinite", modifiers = [{ attribute = "Armour", add = 5 }] }
/// "#)?;
/// # let (armour, ward) = (content.find("Armour")?, content.find("Ward")?);
/// # let mut world = World::new(content, 0);
/// # let hero = world.spawn(NewActor::default())?;
///
/// let mut actor = world.actor_mut(hero);
/// let handle = actor.apply(ward)?;
/// actor.set_base(armour, 20.0)?;
/// assert_eq!(actor.get()?.value(armour), Some(25.0));
///
/// actor.remove_active(handle)?;
/// assert_eq!(actor.get()?.value(armour), Some(20.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ActorMut<'a>(Access<'a>);

enum Access<'a> {
    Outside {
        runtime: &'a mut Runtime,
        host: &'a mut dyn Host,
        id: ActorId,
    },
    /// Part of an operation that is under way, with the cause of the last command.
    Within(Operation<'a>, Cause),
}

impl<'a> ActorMut<'a> {
    #[inline]
    pub(super) fn outside(runtime: &'a mut Runtime, host: &'a mut dyn Host, id: ActorId) -> Self {
        Self(Access::Outside { runtime, host, id })
    }

    pub(crate) fn within(op: &'a mut Operation, cause: Cause) -> Self {
        Self(Access::Within(
            Operation {
                content: op.content,
                actor: op.actor,
                host: op.host,
                now: op.now,
                work: op.work,
            },
            cause,
        ))
    }

    /// The actor as it is now.
    pub fn get(&self) -> Result<&AbilitySystem, Error> {
        match &self.0 {
            Access::Outside { host, id, .. } => host.actor(*id).ok_or(Error::NoSuchActor(*id)),
            Access::Within(op, _) => Ok(op.actor),
        }
    }

    /// The present.
    pub fn now(&self) -> Time {
        match &self.0 {
            Access::Outside { runtime, .. } => runtime.now,
            Access::Within(op, _) => op.now,
        }
    }

    /// Makes several calls as one operation, so that bounds apply only at its end: swapping one
    /// buff of a maximum for another then loses nothing. An error does not undo the calls before it.
    pub fn together<T>(
        &mut self,
        calls: impl FnOnce(&mut ActorMut) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.command(|op, cause| calls(&mut ActorMut::within(op, cause)))
    }

    /// A seeded number in `[0, 1)` that the actor's owner can predict. Under
    /// [guard](Runtime::set_rolls_guarded) it is secret, unless the owner's client makes this call too.
    pub fn roll(&mut self) -> Result<f32, Error> {
        self.command(|op, cause| {
            // Each ability's own steps count their rolls apart.
            let ability = op.latest_ability();
            let key = ability.map_or(0, |ability| op.content.catalogue.key(ability));
            let which = Cause::new(key).via(Via::Command, 0);
            Ok(op.reading(&Scope::new(1.0, cause), |context| {
                context.draw_for(cause, which)
            }))
        })
    }

    /// Gives the command a cause. The game's own have nothing but their instant and their order.
    #[inline]
    fn command<T>(
        &mut self,
        change: impl FnOnce(&mut Operation, Cause) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match &mut self.0 {
            Access::Outside { runtime, host, id } => {
                runtime.on_occasion(Occasion::Command, |runtime| {
                    runtime.operate(*host, *id, |op| {
                        op.actor.commands = if op.actor.commanded_at == op.now {
                            op.actor.commands.wrapping_add(1)
                        } else {
                            1
                        };
                        op.actor.commanded_at = op.now;
                        let cause = Cause::of(op.actor.id)
                            .then(op.now.flicks() as u64)
                            .via(Via::Command, op.actor.commands.into());
                        op.work.origin = Origin::of_game(cause);
                        change(op, cause)
                    })
                })
            }
            Access::Within(op, last) => {
                *last = last.via(Via::Command, 0);
                op.on_behalf_of(
                    Origin {
                        cause: *last,
                        ..op.work.origin
                    },
                    |op| change(op, *last),
                )
            }
        }
    }

    /// For a change that cannot fail once its argument is known to be good.
    fn checked<T>(
        &mut self,
        argument: &impl Validate,
        change: impl FnOnce(&mut Operation) -> T,
    ) -> Result<T, Error> {
        self.command(|op, _| argument.validate(op.content).map(|()| change(op)))
    }
}

/// Attributes and tags.
impl ActorMut<'_> {
    /// Sets an attribute's base. Held modifiers stay, and hooks and bounds apply.
    #[inline]
    pub fn set_base(&mut self, attribute: AttributeId, value: f32) -> Result<(), Error> {
        self.set_base_f64(attribute, widen(value))
    }

    /// The same for a value that an `f32` cannot hold.
    #[inline]
    pub fn set_base_f64(&mut self, attribute: AttributeId, value: f64) -> Result<(), Error> {
        self.command(|op, _| op.set_base(attribute, value))
    }

    /// Sets an attribute's base without its hooks or an event. Bounds apply.
    pub fn init_base(&mut self, attribute: AttributeId, value: f32) -> Result<(), Error> {
        self.init_base_f64(attribute, widen(value))
    }

    /// The same for a value that an `f32` cannot hold.
    pub fn init_base_f64(&mut self, attribute: AttributeId, value: f64) -> Result<(), Error> {
        self.command(|op, _| {
            op.initialising(Initialising::One(attribute), |op| {
                op.set_base(attribute, value)
            })?;
            let thresholds = op.actor.thresholds(op.content).into_iter();
            op.accept_thresholds(thresholds.filter(|threshold| threshold.attribute == attribute));
            Ok(())
        })
    }

    /// Counts a loose tag up by one.
    pub fn add_tag(&mut self, tag: Tag) -> Result<(), Error> {
        self.checked(&tag, |op| op.change_loose_tag(tag, 1))
    }

    /// Counts a loose tag down by one, stopping at 0. Tags that effects and abilities grant stay.
    pub fn remove_tag(&mut self, tag: Tag) -> Result<(), Error> {
        self.checked(&tag, |op| op.change_loose_tag(tag, -1))
    }
}

/// Effects.
impl ActorMut<'_> {
    /// Applies an effect from the actor to itself, at level 1.
    #[inline]
    pub fn apply(&mut self, effect: EffectId) -> Result<EffectHandle, Error> {
        self.command(
            #[inline(always)]
            |op, cause| {
                op.content.check(effect)?;
                let mut spec = Spec::new(effect).caused_by(cause);
                spec.set_source(op.content, op.actor);
                Ok(op.apply_in_place(&mut spec)?)
            },
        )
    }

    /// A spec with this actor as its source, captured now.
    pub fn spec(&self, effect: EffectId) -> Result<Spec, Error> {
        let content = match &self.0 {
            Access::Outside { runtime, .. } => &runtime.content.0,
            Access::Within(op, _) => op.content,
        };
        content.check(effect)?;
        Ok(Spec::made_by(content, effect, self.get()?))
    }

    /// Applies a spec to this actor.
    #[inline]
    pub fn apply_spec(&mut self, spec: Spec) -> Result<EffectHandle, Error> {
        self.command(|op, cause| {
            spec.validate(op.content)?;
            Ok(op.apply(spec.caused_by(cause))?)
        })
    }

    /// Applies a spec to another actor once this operation is over. A refusal is reported as an event.
    pub fn apply_spec_to(&mut self, target: ActorId, spec: Spec) -> Result<(), Error> {
        self.command(|op, cause| {
            spec.validate(op.content)
                .map(|()| op.act_on(target, Action::Apply(spec.caused_by(cause))))
        })
    }

    /// Removes an active effect with all its stacks.
    #[inline]
    pub fn remove_active(&mut self, handle: EffectHandle) -> Result<(), Error> {
        self.remove_stacks(handle, u16::MAX)
    }

    /// Removes some of an active effect's stacks. The time left stays.
    #[inline]
    pub fn remove_stacks(&mut self, handle: EffectHandle, stacks: u16) -> Result<(), Error> {
        self.command(|op, _| {
            if op.remove(handle, Some(stacks)) {
                Ok(())
            } else {
                Err(Error::EffectEnded)
            }
        })
    }

    /// Removes every application of an effect, and counts them.
    pub fn remove_effect(&mut self, effect: EffectId) -> Result<usize, Error> {
        self.checked(&effect, |op| {
            op.remove_where(None, |active| active.effect() == effect)
        })
    }

    /// Removes every effect whose own or granted tags match, and counts them.
    pub fn remove_effects_tagged(&mut self, tag: Tag) -> Result<usize, Error> {
        self.checked(&tag, |op| {
            let content = op.content;
            op.remove_where(None, |active| {
                content.effects[active.effect()].has(&content.tags, tag)
            })
        })
    }
}

/// Abilities.
impl ActorMut<'_> {
    /// Grants an ability at level 1, bound to the input that content gives it.
    pub fn grant(&mut self, ability: AbilityId) -> Result<AbilityHandle, Error> {
        self.grant_with(Grant::new(ability))
    }

    /// Grants an ability at another level, or on another input.
    pub fn grant_with(&mut self, grant: Grant) -> Result<AbilityHandle, Error> {
        let Grant {
            ability,
            level,
            input,
        } = grant;
        self.command(|op, cause| {
            (ability, (level, input)).validate(op.content)?;
            let grant = AbilityGrant {
                input,
                ..AbilityGrant::plain(ability)
            };
            op.grant(&grant, Grantor::Game, AbilityHandle(cause), level);
            op.actor
                .granted(AbilityHandle(cause))
                .map(|granted| granted.handle())
                .ok_or(Error::TooMany("granted abilities"))
        })
    }

    /// Takes a granted ability away, and cancels it if it is running.
    pub fn revoke(&mut self, handle: AbilityHandle) -> Result<(), Error> {
        self.command(|op, _| {
            op.revoke(handle, Revocation::Cancel)
                .then_some(())
                .ok_or(Refusal::NotGranted.into())
        })
    }

    /// Changes the level of a granted ability, from its next activation on. A passive one follows at once.
    pub fn set_ability_level(&mut self, handle: AbilityHandle, level: f32) -> Result<(), Error> {
        self.checked(&level, |op| op.set_ability_level(handle, widen(level)))?
            .then_some(())
            .ok_or(Refusal::NotGranted.into())
    }

    /// Starts an ability, or says why not.
    pub fn activate(&mut self, ability: AbilityId) -> Result<(), Error> {
        self.command(|op, cause| {
            op.content
                .check(ability)
                .and_then(|()| Ok(op.activate(ability, cause, None)?))
        })
    }

    /// Starts an ability with an instigator, a target or a magnitude.
    pub fn activate_with(&mut self, ability: AbilityId, payload: Payload) -> Result<(), Error> {
        self.command(|op, cause| {
            ability
                .validate(op.content)
                .and(payload.validate(op.content))?;
            Ok(op.activate(ability, cause, Some(&payload))?)
        })
    }

    /// Starts one particular grant of an ability, at that grant's own level.
    pub fn activate_granted(&mut self, handle: AbilityHandle) -> Result<(), Error> {
        self.command(|op, cause| {
            let level = op.actor.granted(handle).ok_or(Refusal::NotGranted)?.level;
            Ok(op.activate_at(handle, level, cause, None)?)
        })
    }

    /// Tries every granted ability whose tags match, and counts those that started.
    pub fn activate_tagged(&mut self, tag: Tag) -> Result<usize, Error> {
        self.checked(&tag, |op| op.activate_tagged(tag))
    }

    /// Cancels every run of an ability, and counts them.
    pub fn cancel(&mut self, ability: AbilityId) -> Result<usize, Error> {
        self.checked(&ability, |op| {
            op.stop_where(Stop::Cancel, |run, _| run.ability == ability)
        })
    }

    /// Ends every run of an ability as finished, and counts them.
    pub fn end(&mut self, ability: AbilityId) -> Result<usize, Error> {
        self.checked(&ability, |op| {
            op.stop_where(Stop::Finish, |run, _| run.ability == ability)
        })
    }

    /// Makes a running cooldown longer, or with a negative span shorter.
    pub fn adjust_cooldown(&mut self, ability: AbilityId, by: Span) -> Result<(), Error> {
        self.checked(&ability, |op| op.adjust_cooldown(ability, by.as_secs()))
    }

    /// Sends the actor a gameplay event.
    pub fn send_event(&mut self, tag: Tag, payload: Payload) -> Result<(), Error> {
        self.command(|op, cause| {
            tag.validate(op.content).and(payload.validate(op.content))?;
            op.receive(GameplayEvent { tag, payload }, cause);
            Ok(())
        })
    }
}

/// Input. What it sets off is identified by press number, so it is the same on client and server.
impl ActorMut<'_> {
    /// Takes the latest buttons, movement and aim. A button whose counter has moved fires once.
    #[inline]
    pub fn control(&mut self, controls: Controls) -> Result<(), Error> {
        if *self.get()?.controls() == controls {
            return Ok(());
        }
        self.input(|op| op.control(controls))
    }

    /// Takes the press counters of `controls` without firing anything, as when a new player takes over.
    pub fn skip_presses(&mut self, controls: &Controls) -> Result<(), Error> {
        self.input(|op| op.skip_presses(controls))
    }

    /// Presses a button and holds it. One that is held is let go first.
    pub fn press(&mut self, input: InputId) -> Result<(), Error> {
        self.edit_controls(|controls| controls.count_press(input))
    }

    /// Lets a button go.
    pub fn release(&mut self, input: InputId) -> Result<(), Error> {
        self.edit_controls(|controls| controls.release(input))
    }

    /// Aims at the point `offset` away from the actor.
    pub fn aim(&mut self, offset: Vector) -> Result<(), Error> {
        self.edit_controls(|controls| controls.set_aim(offset))
    }

    /// Picks the actor that `target = "clicked"` takes.
    pub fn click(&mut self, actor: Option<ActorId>) -> Result<(), Error> {
        self.edit_controls(|controls| controls.set_clicked(actor))
    }

    fn edit_controls(&mut self, edit: impl FnOnce(&mut Controls)) -> Result<(), Error> {
        let mut controls = *self.get()?.controls();
        edit(&mut controls);
        self.control(controls)
    }

    fn input(&mut self, change: impl FnOnce(&mut Operation)) -> Result<(), Error> {
        let change = |op: &mut Operation| {
            change(op);
            Ok(())
        };
        match &mut self.0 {
            Access::Outside { runtime, host, id } => runtime.operate(*host, *id, change),
            Access::Within(op, _) => change(op),
        }
    }
}

/// Items.
impl ActorMut<'_> {
    /// Gives the actor an item, and equips it if its slot is free. Of an item without a `stack`, an actor carries one.
    pub fn give_item(&mut self, item: ItemId) -> Result<(), Error> {
        self.checked(&item, |op| op.give_item(item))?
    }

    /// Takes an item away, with all that it grants.
    pub fn take_item(&mut self, item: ItemId) -> Result<(), Error> {
        self.command(|op, _| op.take_item(item))
    }

    /// Equips a carried item, and stows the one in its slot.
    pub fn equip(&mut self, item: ItemId) -> Result<(), Error> {
        self.command(|op, _| op.equip(item))
    }

    /// Puts items in the bag: all of them, or none if it has no room.
    pub fn add_items(&mut self, items: NewItems) -> Result<(), Error> {
        self.command(|op, _| op.add_items(items).map(drop))
    }

    /// Takes some of an instance away for good, from the bag or off the body, and gives them.
    pub fn remove_items(
        &mut self,
        instance: InstanceId,
        count: u32,
    ) -> Result<ItemInstance, Error> {
        self.command(|op, _| Ok(op.remove_items(instance, count)?))
    }

    /// Does at once what a player could [ask for](Controls::request), with the same checks.
    pub fn request(&mut self, request: ActorRequest) -> Result<(), Error> {
        self.command(|op, _| Ok(op.serve(request)?))
    }

    /// Stows an item, which keeps the values of its attributes.
    pub fn stow(&mut self, item: ItemId) -> Result<(), Error> {
        self.command(|op, _| op.stow(item))
    }
}

/// Life.
impl ActorMut<'_> {
    /// Changes the actor's level, and with it attributes and abilities. 0 counts as 1.
    pub fn set_level(&mut self, level: u16) -> Result<(), Error> {
        self.checked(&(), |op| op.set_level(level.max(1)))
    }

    /// Changes the actor's team.
    pub fn set_team(&mut self, team: Option<Team>) -> Result<(), Error> {
        self.checked(&(), |op| op.actor.team = team)
    }

    /// Changes the actor's party.
    pub fn set_party(&mut self, party: Option<Party>) -> Result<(), Error> {
        self.checked(&(), |op| {
            if op.actor.party() != party {
                op.actor.kit_mut().party = party;
            }
        })
    }

    /// Says whether the actor has a body. Losing it cancels running abilities, while effects and
    /// cooldowns go on. The dead stay dead until they [`respawn`](Self::respawn).
    pub fn set_avatar(&mut self, present: bool) -> Result<(), Error> {
        self.checked(&(), |op| op.set_avatar(present))
    }

    /// Cancels running abilities and removes the effects that do not survive death. The dead do not die again.
    pub fn die(&mut self, killer: Option<ActorId>) -> Result<(), Error> {
        self.checked(&(), |op| op.die(killer, None))
    }

    /// Brings the actor back, with the lasting effects of its archetype and items and its `on_respawn` effects.
    /// Effects that it gained while dead go, unless they survive death.
    pub fn respawn(&mut self) -> Result<(), Error> {
        self.checked(&(), |op| op.respawn())
    }

    /// Sends away all that it has summoned.
    pub fn dismiss_summons(&mut self) -> Result<(), Error> {
        self.checked(&(), |op| op.dismiss_summons(|_| true))
    }

    /// Cancels running abilities and removes the effects that do not survive a change of map. Those of
    /// the archetype and of items return, and passive abilities start again.
    pub fn travel(&mut self) -> Result<(), Error> {
        self.checked(&(), |op| op.travel())
    }
}

impl Operation<'_> {
    pub(crate) fn change_loose_tag(&mut self, tag: Tag, by: i16) {
        self.on_behalf_of(
            Origin {
                reason: Reason::Tags,
                ..self.work.origin
            },
            |op| {
                op.count_tags(std::iter::once(tag), TagSource::Loose, by);
                op.settle_tags();
            },
        );
    }
}
