//! From a save to running state, in two steps.
//!
//! First every name is resolved, which gives valid state or an error and changes nothing. Once the
//! host has that state, [`Runtime::settle`] brings it in line with the content through the ordinary
//! rules. Nothing in a save is trusted, and whatever content can say is taken from content.

mod abilities;
mod actor;
mod between;
mod effects;
mod ids;
mod inventory;
mod settle;
mod spawned;
mod spec;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::dormant::Kept;
use super::schema::{self, Dormant, MAX_FLICKS, SavedActorId, Seconds};
use super::{DormantZone, LossKind, MAX_DORMANT_BYTES, Report, Save, SaveError};
use crate::effect::Lender;
use crate::roll::Dice;
use crate::runtime::{Roster, RuntimeState};
use crate::time::FineTime;
use crate::{
    AbilityId, AbilitySystem, ActorId, Content, ContentId, Projectile, Runtime, Span, Summon, Time,
    Zone,
};
use ids::Ids;
use settle::Upkeep;

/// The timers of one actor that joins a running game may together fire this often in a second.
const MAX_TIMER_RATE: f64 = 20_000.0;

/// What a save held, for the host to store before it calls [`Runtime::settle`].
#[derive(Debug)]
#[non_exhaustive]
#[must_use]
pub struct Restored {
    /// Each with the id that it had in the save, in the order that they were added.
    pub actors: Vec<(ActorId, AbilitySystem)>,
    /// In the order that they were added. `None` for one whose kind no longer exists.
    pub projectiles: Vec<Option<Projectile>>,
    /// Likewise.
    pub zones: Vec<Option<Zone>>,
    /// The lasting ones among those that are `None`, each with its index there.
    pub dormant_zones: Vec<(usize, DormantZone)>,
    /// What is left to do.
    pub unsettled: Unsettled,
    pub(crate) summons: Vec<Summon>,
}

/// What [`Runtime::settle`] has to do for restored actors.
#[derive(Debug)]
#[must_use]
pub struct Unsettled {
    actors: Vec<(ActorId, Upkeep)>,
    /// The runs and zones that were restored, with each actor that they will take their effects back from.
    lenders: HashSet<(Lender, ActorId)>,
    dormant: Vec<(ActorId, Kept<Dormant>)>,
    report: Report,
}

impl Runtime {
    /// The runtime that a [whole](super::Saver::whole) save was made of, with its clock, its seed and its actors' ids.
    pub fn reopen(content: Content, save: &Save) -> Result<(Self, Restored), SaveError> {
        let world = save.0.world.as_ref().ok_or(SaveError::NotAWorld)?;
        SaveError::corrupt_unless(
            (0..=MAX_FLICKS).contains(&world.flicks),
            "its clock is out of range",
        )?;
        let mut dice = Dice::new(world.seed.0);
        dice.set_guarded(world.guarded_rolls);
        dice.scripted.extend(&world.scripted_rolls);
        let state = RuntimeState {
            now: Time::from_flicks(world.flicks),
            friendly_fire: world.friendly_fire,
            pawns_block: world.pawns_block,
            dormant: Vec::new(),
            roster: Roster {
                generations: world.generations.clone(),
                free: world.free.clone(),
            },
            dice,
        };
        let ids = Ids::kept(&state.roster, &save.0.actors)?;
        let (restored, _) = Loader::new(&content, save, &state, ids).load()?;
        let runtime = Self::resume(content, state);
        Ok((runtime, restored))
    }

    /// Brings what a save holds into this game. Its timers go on from now, and its actors get new
    /// ids. Their links to one another hold; those to anybody else lead nowhere.
    pub fn add_saved(&mut self, save: &Save) -> Result<Restored, SaveError> {
        if !self.is_authority() {
            return Err(SaveError::NoAuthority);
        }
        let state = self.state();
        let ids = Ids::new(state.roster.clone(), &save.0.actors)?;
        let (restored, ids) = Loader::new(self.content(), save, &state, ids).load()?;
        let calm = restored
            .actors
            .iter()
            .all(|(_, actor)| timer_rate(actor) <= MAX_TIMER_RATE);
        SaveError::corrupt_unless(
            calm,
            format_args!("an actor's effects would tick over {MAX_TIMER_RATE} times a second"),
        )?;
        self.set_roster(ids.into_roster().unwrap_or(state.roster));
        Ok(restored)
    }
}

/// Of the timers that repeat.
fn timer_rate(actor: &AbilitySystem) -> f64 {
    let lengths = actor
        .effects
        .iter()
        .flat_map(|active| [active.period, active.duration]);
    lengths
        .filter(|&seconds| seconds > 0.0)
        .map(f64::recip)
        .sum()
}

struct Loader<'a> {
    content: &'a Content,
    file: &'a schema::File,
    now: Time,
    dice: &'a Dice,
    ids: Ids,
    /// By their ids in the save.
    saved_actors: HashSet<ActorId>,
    /// The actor being read.
    owner: Option<ActorId>,
    /// By saved name, whether an ability's steps are as they were.
    same_steps: HashMap<String, bool>,
    /// How many bytes may lie dormant in one actor.
    dormant_limit: usize,
    dormant: Vec<(ActorId, Kept<Dormant>)>,
    report: Report,
}

impl<'a> Loader<'a> {
    fn new(content: &'a Content, save: &'a Save, state: &'a RuntimeState, ids: Ids) -> Self {
        Self {
            content,
            file: &save.0,
            now: state.now,
            dice: &state.dice,
            ids,
            saved_actors: save.0.actors.iter().map(|it| it.id.0).collect(),
            owner: None,
            same_steps: HashMap::new(),
            // A world is the game's own, and the limit on a whole save bounds it.
            dormant_limit: if save.is_character() {
                MAX_DORMANT_BYTES
            } else {
                usize::MAX
            },
            dormant: Vec::new(),
            report: Report::default(),
        }
    }

    fn load(mut self) -> Result<(Restored, Ids), SaveError> {
        let (file, mut actors, mut upkeep) = (self.file, Vec::new(), Vec::new());
        for saved in &file.actors {
            let (actor, left) = self.actor(saved)?;
            upkeep.push((actor.id, left));
            actors.push((saved.id.0, actor));
        }
        self.owner = None;
        let projectiles: Vec<_> = file
            .projectiles
            .iter()
            .map(|it| self.projectile(it))
            .collect();
        let zones: Vec<_> = file.zones.iter().map(|it| self.zone(it)).collect();
        let mut dormant_zones = Vec::new();
        for (index, saved) in file.zones.iter().enumerate() {
            if zones[index].is_none() {
                dormant_zones.extend(self.dormant_zone(saved)?.map(|zone| (index, zone)));
            }
        }
        let summons = file.world.iter().flat_map(|world| &world.summons);
        let summons: Vec<_> = summons.filter_map(|it| self.summon(it)).collect();
        projectiles
            .iter()
            .flatten()
            .try_for_each(|it| it.validate(self.content))?;
        zones
            .iter()
            .flatten()
            .try_for_each(|it| it.validate(self.content))?;

        let runs = actors.iter().flat_map(|(_, actor)| actor.runs());
        let of_runs = runs.flat_map(|run| {
            run.borrowers
                .iter()
                .map(|&actor| (Lender::Run(run.id), actor))
        });
        let of_zones = zones.iter().flatten().flat_map(|zone| {
            zone.inside
                .iter()
                .map(|(actor, _)| (Lender::Zone(zone.id), *actor))
        });
        let unsettled = Unsettled {
            actors: upkeep,
            lenders: of_runs.chain(of_zones).collect(),
            dormant: self.dormant,
            report: self.report,
        };
        Ok((
            Restored {
                actors,
                projectiles,
                zones,
                dormant_zones,
                unsettled,
                summons,
            },
            self.ids,
        ))
    }

    fn lose(&mut self, name: &str, kind: LossKind) {
        self.report.add(self.owner, name, kind);
    }

    /// For a name that the actor did not have, and so cannot miss.
    fn look_up<Id: ContentId>(&self, name: &str) -> Option<Id> {
        self.content.0.catalogue.get(name)
    }

    fn look_up_all<Id: ContentId>(&self, names: &[String]) -> HashSet<usize> {
        names
            .iter()
            .filter_map(|name| Some(self.look_up::<Id>(name)?.index()))
            .collect()
    }

    fn find<Id: ContentId>(&mut self, name: &str) -> Option<Id> {
        let found = self.look_up(name);
        if found.is_none() {
            self.lose(name, LossKind::Missing(Id::KIND));
        }
        found
    }

    fn find_if_named<Id: ContentId>(&mut self, name: &Option<String>) -> Option<Id> {
        self.find(name.as_deref()?)
    }

    /// Ordered by id. Of two names that now mean one thing, the later counts.
    fn find_keys<'v, Id: ContentId + Ord, V>(
        &mut self,
        named: &'v BTreeMap<String, V>,
    ) -> BTreeMap<Id, &'v V> {
        named
            .iter()
            .filter_map(|(name, value)| Some((self.find(name)?, value)))
            .collect()
    }

    fn has_same_steps(&mut self, name: &str, ability: AbilityId) -> bool {
        let (content, saved) = (&self.content.0, self.file.steps.get(name));
        *self.same_steps.entry(name.into()).or_insert_with(|| {
            saved.is_some_and(|saved| {
                content.abilities[ability]
                    .outline
                    .matches(saved, &content.catalogue)
            })
        })
    }

    fn link(&mut self, who: Option<SavedActorId>) -> Option<ActorId> {
        who.map(|who| self.ids.get(who))
    }

    fn time(&self, seconds: Seconds) -> Time {
        self.now + Span::from(seconds)
    }

    fn deadline(&self, seconds: Option<Seconds>) -> Time {
        seconds.map_or(Time::NEVER, |seconds| self.time(seconds))
    }

    fn fine_deadline(&self, seconds: Option<Seconds>, excess: i32) -> FineTime {
        FineTime::new(self.deadline(seconds), excess)
    }
}

/// A length that a timer can have.
fn repeatable(seconds: f64) -> f64 {
    seconds
        .max(Span::SHORTEST_TIMER.as_secs())
        .min(f32::MAX.into())
}
