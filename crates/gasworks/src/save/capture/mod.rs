//! From running state to a save.

mod actor;
mod between;
mod inventory;
mod spec;

use std::collections::BTreeMap;

use super::encoding::FORMAT;
use super::schema::{self, Hex, SavedActorId, Seconds};
use super::signature::Signer;
use super::{DormantZone, Save, VERSION};
use crate::content::Definitions;
use crate::{AbilitySystem, ContentId, Projectile, Runtime, Summon, Time, Zone};

/// Makes a [`Save`] of what a host chooses to put in. A [`World`](crate::World) saves itself.
pub struct Saver<'a> {
    runtime: &'a Runtime,
    content: &'a Definitions,
    pub(crate) file: schema::File,
}

impl<'a> Saver<'a> {
    /// For things to be [restored](Runtime::add_saved) into any game at any time. It holds no seed.
    pub fn new(runtime: &'a Runtime) -> Self {
        let file = schema::File {
            format: FORMAT.into(),
            version: VERSION,
            content_hash: runtime.content().hash().to_string(),
            world: None,
            actors: Vec::new(),
            projectiles: Vec::new(),
            zones: Vec::new(),
            steps: BTreeMap::new(),
            game: BTreeMap::new(),
            signature: None,
            signer: Signer::default(),
        };
        Self {
            runtime,
            content: &runtime.content().0,
            file,
        }
    }

    /// For a whole game to be [reopened](Runtime::reopen). It also holds the clock and the seed, so keep it from clients.
    pub fn whole(runtime: &'a Runtime) -> Self {
        let (mut saver, state) = (Self::new(runtime), runtime.state());
        saver.file.world = Some(schema::World {
            flicks: state.now.flicks(),
            seed: Hex(state.dice.seed),
            guarded_rolls: runtime.are_rolls_guarded(),
            friendly_fire: runtime.friendly_fire(),
            pawns_block: runtime.pawns_block(),
            map: None,
            platform_starts: Vec::new(),
            scripted_rolls: state.dice.scripted.into(),
            generations: state.roster.generations,
            free: state.roster.free,
            walls: Vec::new(),
            summons: Vec::new(),
        });
        saver
    }

    /// Adds an actor of this runtime, with what its effects have captured of others. Keep that from clients.
    pub fn add_actor(&mut self, actor: &AbilitySystem) {
        for run in actor.runs() {
            let outline = &self.content.abilities[run.ability].outline;
            self.file
                .steps
                .entry(self.name(run.ability))
                .or_insert_with(|| outline.text().into());
        }
        self.file.actors.push(self.actor(actor));
    }

    /// Adds an actor as its player may know it: see [`AbilitySystem::for_owner`].
    pub fn add_character(&mut self, actor: &AbilitySystem) {
        let content = self.runtime.content();
        self.add_actor(&actor.for_owner(content));
        if let Some(dormant) = self
            .file
            .actors
            .last_mut()
            .and_then(|it| it.dormant.as_mut())
        {
            dormant.drop_secrets(SavedActorId(actor.id), content);
        }
    }

    /// Adds a projectile, with what it has rolled in secret. Keep that from clients.
    pub fn add_projectile(&mut self, projectile: &Projectile) {
        self.file.projectiles.push(schema::Projectile {
            id: projectile.id.into(),
            kind: self.name(projectile.kind),
            shooter: SavedActorId(projectile.shooter),
            team: projectile.team.map(|team| team.0),
            origin: projectile.origin.into(),
            velocity: projectile.velocity.into(),
            gravity: projectile.gravity,
            radius: projectile.radius,
            splash: projectile.splash,
            launched: self.time(projectile.launched_at),
            ends: self.deadline(projectile.ends_at),
            swept: self.time(projectile.swept_until),
            specs: self.specs(&projectile.specs),
            secret_specs: self.specs(&projectile.secret_specs),
            course: projectile
                .course
                .as_deref()
                .map(|course| self.course(course)),
        });
    }

    /// Adds a zone.
    pub fn add_zone(&mut self, zone: &Zone) {
        let inside = zone.inside.iter().map(|(actor, specs)| schema::Visitor {
            actor: SavedActorId(*actor),
            specs: self.specs(specs),
        });
        self.file.zones.push(schema::Zone {
            id: zone.id.into(),
            kind: self.name(zone.kind),
            position: zone.position.into(),
            owner: zone.owner.map(SavedActorId),
            team: zone.team.map(|team| team.0),
            run: zone.run.map(Hex::from),
            specs: self.specs(&zone.specs),
            available: self.deadline(zone.available_at),
            ends: self.deadline(zone.ends_at),
            inside: inside.collect(),
            placeless: !zone.has_place,
            unopened: zone.is_unopened,
            ability_level: zone.ability_level,
            dropped: zone.instance().map(|it| self.instance(it)),
            reserved_for: zone.reserved_for.map(SavedActorId),
        });
    }

    /// Adds a zone that was [restored](super::Restored::dormant_zones) without its content. It counts among the zones.
    pub fn add_dormant_zone(&mut self, DormantZone(zone): &DormantZone) {
        self.file.zones.push((*zone.0).clone());
    }

    /// The save.
    pub fn finish(self) -> Save {
        Save(self.file)
    }

    pub(crate) fn summon(&self, summon: &Summon) -> schema::Summon {
        schema::Summon {
            id: summon.id.into(),
            archetype: self.name(summon.archetype),
            position: summon.position.into(),
            summoner: SavedActorId(summon.summoner),
            team: summon.team.map(|team| team.0),
            level: summon.level,
            placeless: !summon.has_place,
            caller_values: self.caller_values(&summon.caller_values),
            generation: summon.generation,
            facing: summon.facing.map(Into::into),
            terms: self.terms(&summon.terms),
        }
    }

    fn name(&self, id: impl ContentId) -> String {
        self.content.name(id).into()
    }

    fn names<Id: ContentId>(&self, ids: impl IntoIterator<Item = Id>) -> Vec<String> {
        ids.into_iter().map(|id| self.name(id)).collect()
    }

    fn time(&self, time: Time) -> Seconds {
        (time - self.runtime.now()).into()
    }

    fn deadline(&self, time: Time) -> Option<Seconds> {
        time.deadline().map(|time| self.time(time))
    }
}
