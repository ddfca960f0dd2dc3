//! Making actors, and letting them go.

use super::operation::Birth;
use super::{Host, Operation, Origin, Runtime};
use crate::actor::Validate;
use crate::cause::Via;
use crate::{
    AbilitySystem, ActorId, ArchetypeId, AttributeId, Cause, Error, ItemId, Summon, Team, Vector,
};

/// What to make an actor from.
///
/// ```
/// # use gasworks::{Content, NewActor, Team, World};
/// # let content = Content::from_toml("attributes.Health = 100\narchetypes.Ogre.attributes = ['Health']")?;
/// # let (ogre, health) = (content.find("Ogre")?, content.find("Health")?);
/// # let mut world = World::new(content, 0);
/// let boss = NewActor::new(ogre).with_team(Team(2)).with_base(health, 500.0);
/// let boss = world.spawn(boss)?;
/// assert_eq!(world.value(boss, health), Some(500.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewActor {
    archetype: Option<ArchetypeId>,
    level: u16,
    team: Option<Team>,
    position: Option<Vector>,
    /// If an ability asked for it.
    summon: Option<Box<Summon>>,
    outfit: Outfit,
}

/// What one actor starts with beyond its archetype.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outfit {
    pub bases: Vec<(AttributeId, f64)>,
    pub items: Vec<ItemId>,
}

impl NewActor {
    /// An actor of an archetype. The [`default`](Self::default) has every attribute and every ability.
    pub fn new(archetype: ArchetypeId) -> Self {
        Self {
            archetype: Some(archetype),
            ..Self::default()
        }
    }

    /// Starts it at a level other than 1.
    #[must_use]
    pub fn with_level(self, level: u16) -> Self {
        Self { level, ..self }
    }

    /// Says where its body is going to be, for the passive abilities that start before it has one.
    #[must_use]
    pub fn with_position(self, position: Vector) -> Self {
        Self {
            position: Some(position),
            ..self
        }
    }

    /// Puts it on a team.
    #[must_use]
    pub fn with_team(self, team: Team) -> Self {
        Self {
            team: Some(team),
            ..self
        }
    }

    /// Starts an attribute at this base in place of the archetype's. Starting values that read it follow.
    #[must_use]
    pub fn with_base(mut self, attribute: AttributeId, base: f64) -> Self {
        self.outfit.bases.retain(|it| it.0 != attribute);
        self.outfit.bases.push((attribute, base));
        self
    }

    /// Gives it an item before those of its archetype, so that this one takes the slot.
    #[must_use]
    pub fn with_item(mut self, item: ItemId) -> Self {
        self.outfit.items.push(item);
        self
    }

    pub(crate) fn position(&self) -> Option<Vector> {
        self.position
    }
}

impl From<ArchetypeId> for NewActor {
    fn from(archetype: ArchetypeId) -> Self {
        Self::new(archetype)
    }
}

impl From<Summon> for NewActor {
    fn from(summon: Summon) -> Self {
        Self {
            archetype: Some(summon.archetype),
            level: summon.level,
            team: summon.team,
            position: summon.place(),
            summon: Some(Box::new(summon)),
            outfit: Outfit::default(),
        }
    }
}

impl Runtime {
    /// Makes an actor with a new id. Store it in the host before time advances.
    pub fn spawn(&mut self, host: &mut dyn Host, new: NewActor) -> Result<AbilitySystem, Error> {
        new.archetype
            .map_or(Ok(()), |archetype| self.content.0.check(archetype))?;
        if let Some(summon) = &new.summon {
            summon.validate(&self.content.0)?;
        }
        self.check_outfit(&new)?;
        let id = self.roster.allocate()?;
        self.work.outfit = new.outfit;
        let blank = AbilitySystem::blank(id, self.work.dice.seed_for(id));
        self.stand_in = AbilitySystem {
            archetype: new.archetype,
            level: new.level.max(1),
            team: new.team,
            guarded_seed: self.work.dice.guarded_seed_for(id),
            ..blank
        };
        let generation = new.summon.as_ref().map_or(0, |summon| summon.generation);
        self.work.birth = Some(Birth {
            position: new.position,
            generation,
        });
        if let Some(summon) = new.summon {
            let master = host.actor(summon.summoner);
            summon.endow(&mut self.stand_in, master, self.now);
            self.work.track_summon(&self.stand_in);
        }
        let events = self.work.events.len();
        self.work.begin();
        let started = self.run_on_stand_in(host, |op| {
            op.on_behalf_of(
                Origin::of_game(Cause::of(id).via(Via::Grant, 0)),
                Operation::start,
            )
        });
        let actor = std::mem::replace(
            &mut self.stand_in,
            AbilitySystem::blank(ActorId::NOBODY, Cause::default()),
        );
        (self.work.birth, self.work.outfit) = (None, Outfit::default());
        if let Err(error) = started {
            self.work.abandon(events);
            self.forget(id);
            return Err(error);
        }
        self.drain(host);
        Ok(actor)
    }

    fn check_outfit(&self, new: &NewActor) -> Result<(), Error> {
        let content = &self.content.0;
        for &(attribute, _) in &new.outfit.bases {
            content.check(attribute)?;
            if content.attributes[attribute].formula.is_some() {
                return Err(Error::Derived(content.name(attribute).into()));
            }
        }
        new.outfit
            .items
            .iter()
            .try_for_each(|&item| content.check(item))
    }

    /// Stops an actor's looping cues and takes back what its abilities hold on others. The host then
    /// drops it. Effects that it applied go on, with the last values that they captured.
    pub fn despawn(&mut self, host: &mut dyn Host, id: ActorId) -> Result<(), Error> {
        let result = self.operate(host, id, |op| {
            op.vanish();
            Ok(())
        });
        self.forget(id);
        result
    }

    fn run_on_stand_in<T>(
        &mut self,
        host: &mut dyn Host,
        change: impl FnOnce(&mut Operation) -> T,
    ) -> T {
        let op = Operation {
            content: &self.content.0,
            actor: &mut self.stand_in,
            host,
            now: self.now,
            work: &mut self.work,
        };
        op.run(&mut self.agenda, change)
    }

    fn forget(&mut self, id: ActorId) {
        self.roster.release(id);
        self.dormant.remove(&id);
        self.work.summoned.remove(&id);
        self.work.steered.remove(&id);
        self.work.provocations.remove(&id);

        self.work
            .tallies
            .retain(|&(other, keeper)| other != id && keeper != id);
        self.work
            .zone_visitors
            .retain(|&(_, visitor)| visitor != id);
        self.work
            .followers
            .retain(|&(source, follower)| source != id && follower != id);
    }
}
