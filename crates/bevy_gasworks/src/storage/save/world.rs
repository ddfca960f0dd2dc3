//! Saving and loading everything that is marked.

use std::collections::HashMap;

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use gasworks::save::{DormantZone, Saver};
use gasworks::{Cause, Zone};

use super::arrival::{announce, looping_cues, place_actor, place_zone, remove_actor, settle};
use super::component::Codecs;
use super::dormant::{self, DormantZoneState};
use super::link::{Ids, LoadedEntities};
use super::pawn::LOCAL_PLAYER;
use super::record::{self, Record};
use super::{Report, Save, SaveError, prepare};
use crate::base::actor::ActorIndex;
use crate::base::actor::{Abilities, Avatar, AvatarOf};
use crate::base::body::Body;
use crate::base::content::Rules;
use crate::base::input::LocalPlayer;
use crate::simulation::shot::{Shots, show_shots};
use crate::simulation::summon::Summoned;
use crate::simulation::zone::ZoneState;

/// Marks an entity for [`save_world`], and for [`load_world`] to replace. An actor's pawn needs no mark.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct Saved {
    name: Option<String>,
}

impl Saved {
    /// Loads onto the entity that has this name then, and onto its pawn, rather than onto new ones.
    /// They keep whatever is not saved. Use it for a player, and for what a map places.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
        }
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// A master keeps count of its transient summons, so the two are saved together.
pub(crate) fn save_with_master(
    add: On<Add, Summoned>,
    (summons, saved): (Query<&Summoned>, Query<(), With<Saved>>),
    index: Res<ActorIndex>,
    mut commands: Commands,
) {
    if let Ok(summon) = summons.get(add.entity)
        && summon.is_transient()
        && index
            .get(summon.summoner)
            .is_some_and(|it| saved.contains(it))
    {
        commands
            .entity(add.entity)
            .try_insert_if_new(Saved::default());
    }
}

/// What [`load_world`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// Every entity that came from the save, projectiles apart.
    pub entities: Vec<Entity>,
    /// What could not be restored.
    pub report: Report,
}

/// Saves each [`Saved`] entity with its pawn, and all projectiles and zones. Call it between ticks, or in
/// [`Authoritative`](crate::Authoritative). It holds every actor's owner-only values, so keep it from clients.
pub fn save_world(world: &mut World) -> Result<Save, SaveError> {
    prepare(world)?;
    let (entities, codecs) = (saved_entities(world), Codecs::for_worlds(world));
    let mut saver = Saver::new(world.resource::<Rules>());
    let (mut actors, mut zones, mut records) = (0.., 0.., Vec::new());
    let mut ids = Ids::default();
    for entity in entities.into_iter().map(|entity| world.entity(entity)) {
        let actor = entity
            .get::<Abilities>()
            .inspect(|actor| saver.add_actor(actor));
        let zone = entity
            .get::<ZoneState>()
            .inspect(|zone| saver.add_zone(&zone.0));
        let dormant_zone = entity
            .get::<DormantZoneState>()
            .inspect(|zone| saver.add_dormant_zone(&zone.0));
        let is_zone = zone.is_some() || dormant_zone.is_some();
        records.push(Record {
            id: ids.of(entity.id()),
            name: entity.get::<Saved>().and_then(|saved| saved.name.clone()),
            actor: actor.and_then(|_| actors.next()),
            zone: is_zone.then(|| zones.next()).flatten(),
            avatar_of: entity.get::<AvatarOf>().map(|owner| ids.of(owner.0)),
            components: codecs.encode(entity, world, &mut ids)?,
        });
    }
    for projectile in world.resource::<Shots>().flights.as_slice() {
        saver.add_projectile(projectile);
    }
    let mut save = record::write(saver.finish(), records)?;
    super::platforms::write(world, &mut save).map(|()| save)
}

/// Replaces all that [`save_world`] would save now. The clock goes on, and the saved timers with it.
/// Actors get new ids. After an error, nothing has changed.
pub fn load_world(world: &mut World, save: &Save) -> Result<Loaded, SaveError> {
    prepare(world)?;
    let (mut records, platforms) = (record::read(save)?, super::platforms::read(save)?);
    let restored = world.resource_mut::<Rules>().add_saved(save)?;
    claim_all(&mut records, restored.actors.len(), restored.zones.len());
    let mut actors: Vec<_> = restored.actors.into_iter().map(Some).collect();
    let mut zones = restored.zones;
    let dormant_zones: HashMap<_, _> = restored.dormant_zones.into_iter().collect();
    records.retain(|record| {
        record
            .zone
            .is_none_or(|zone| zones[zone].is_some() || dormant_zones.contains_key(&zone))
    });

    let mut entities = make_room(world, &records, &zones);
    let codecs = keep_local_player(world, &mut records);
    let placed: Vec<_> = records.iter().zip(entities.iter().copied()).collect();
    for &(record, entity) in &placed {
        codecs.remove_others(&record.components, entity, world);
        if let Some((_, actor)) = record.actor.and_then(|actor| actors[actor].take()) {
            place_actor(world, entity, actor);
        }
    }
    let losses = fill(world, &placed, &codecs, &mut zones, dormant_zones);
    entities.retain(|&entity| world.get::<DormantZoneState>(entity).is_none());
    for projectile in restored.projectiles.into_iter().flatten() {
        world.resource_mut::<Shots>().flights.launch(projectile);
    }
    entities
        .iter()
        .for_each(|&entity| announce(world, entity, looping_cues(world, entity)));
    let report = settle(world, restored.unsettled, &losses);
    if let Some(platforms) = platforms {
        platforms.restore(world);
    }
    show_shots(world);
    Ok(Loaded { entities, report })
}

/// Who plays at this machine is not the save's to say, unless nobody is left. Gives the codecs to load with.
fn keep_local_player(world: &mut World, records: &mut [Record]) -> Codecs {
    let mut codecs = Codecs::for_worlds(world);
    if world.query::<&LocalPlayer>().iter(world).next().is_some() {
        codecs.forget(LOCAL_PLAYER);
        records
            .iter_mut()
            .for_each(|record| _ = record.components.remove(LOCAL_PLAYER));
    }
    codecs
}

/// Gives entities all but their actors, which they have by now. Tells which components were lost.
fn fill(
    world: &mut World,
    placed: &[(&Record, Entity)],
    codecs: &Codecs,
    zones: &mut [Option<Zone>],
    mut dormant_zones: HashMap<usize, DormantZone>,
) -> Report {
    let (mut links, mut losses) = (LoadedEntities::default(), Report::default());
    links
        .entities
        .extend(placed.iter().map(|&(record, entity)| (record.id, entity)));
    for &(record, entity) in placed {
        if let Some(zone) = record.zone.and_then(|zone| dormant_zones.remove(&zone)) {
            for (name, value) in &record.components {
                dormant::keep(world, entity, codecs, (name, value), &links);
            }
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.insert(DormantZoneState(zone));
            }
            continue;
        }
        let jumps = world.get::<Body>(entity).map(|body| body.teleports);
        codecs.insert(&record.components, entity, world, &mut links, &mut losses);
        if let Some((mut body, jumps)) = world.get_mut::<Body>(entity).zip(jumps) {
            body.teleports = jumps.wrapping_add(1);
        }
        if let Some(zone) = record.zone.and_then(|zone| zones[zone].take()) {
            place_zone(world, entity, zone);
        }
    }
    placed
        .iter()
        .for_each(|&(record, entity)| attach(world, record, entity, &links));
    losses
}

/// Actors first and in the order of their ids, which decides who goes first at one instant.
fn saved_entities(world: &mut World) -> Vec<Entity> {
    type Marked = Or<(With<Saved>, With<ZoneState>, With<DormantZoneState>)>;
    let mut marked = world.query_filtered::<(Entity, Option<&Avatar>), Marked>();
    let with_pawns = marked
        .iter(world)
        .flat_map(|(entity, pawn)| [Some(entity), pawn.map(Avatar::entity)]);
    let mut entities: Vec<_> = with_pawns.flatten().collect();
    entities.sort_by_cached_key(|&entity| {
        let id = world.get::<Abilities>(entity).map(|actor| actor.id());
        (id.is_none(), id, entity.index_u32())
    });
    entities.dedup();
    entities
}

/// Gives each actor and zone exactly one record, whatever the save says.
fn claim_all(records: &mut Vec<Record>, actors: usize, zones: usize) {
    type Place = fn(&mut Record) -> &mut Option<usize>;
    let places: [(usize, Place); 2] = [(actors, |it| &mut it.actor), (zones, |it| &mut it.zone)];
    for (count, place) in places {
        let mut unclaimed = vec![true; count];
        for record in &mut *records {
            place(record)
                .take_if(|&mut index| !unclaimed.get_mut(index).is_some_and(std::mem::take));
        }
        for index in (0..count).filter(|&index| unclaimed[index]) {
            let mut record = Record::default();
            *place(&mut record) = Some(index);
            records.push(record);
        }
    }
}

/// Clears away the game as it is, and gives an entity for each record.
fn make_room(world: &mut World, records: &[Record], zones: &[Option<Zone>]) -> Vec<Entity> {
    let present = saved_entities(world);
    let reused = find_again(world, &present, records, zones);
    let kept: EntityHashSet = reused.iter().flatten().copied().collect();
    present
        .iter()
        .for_each(|&entity| remove_actor(world, entity));
    for entity in present {
        match world.get_entity_mut(entity) {
            Ok(mut entity) if kept.contains(&entity.id()) => {
                _ = entity.remove::<(ZoneState, DormantZoneState)>()
            }
            Ok(entity) => entity.despawn(),
            Err(_) => {}
        }
    }
    world.resource_mut::<Shots>().flights.clear();
    // One may have gone with its parent.
    let or_new = |entity: Option<Entity>| {
        entity
            .filter(|&it| world.get_entity(it).is_ok())
            .unwrap_or_else(|| world.spawn_empty().id())
    };
    reused.into_iter().map(or_new).collect()
}

/// For each record, the entity that has its name, is the pawn of one that has, or is the same zone.
fn find_again(
    world: &World,
    present: &[Entity],
    records: &[Record],
    zones: &[Option<Zone>],
) -> Vec<Option<Entity>> {
    let name = |entity: Entity| Some((world.get::<Saved>(entity)?.name()?, entity));
    let zone = |entity: Entity| Some((world.get::<ZoneState>(entity)?.0.id(), entity));
    let named: HashMap<&str, Entity> = present.iter().copied().filter_map(name).collect();
    let placed: HashMap<Cause, Entity> = present.iter().copied().filter_map(zone).collect();
    let is_dormant = |record: &Record| record.zone.is_some_and(|zone| zones[zone].is_none());
    let by_name = |record: &Record| {
        let name = record.name.as_deref().filter(|_| !is_dormant(record))?;
        named.get(name).copied()
    };
    let owners: HashMap<u32, Entity> = records
        .iter()
        .filter_map(|it| Some((it.id, by_name(it)?)))
        .collect();
    let as_pawn = |record: &Record| {
        world
            .get(*owners.get(&record.avatar_of?)?)
            .map(Avatar::entity)
    };
    let as_zone = |record: &Record| placed.get(&zones[record.zone?].as_ref()?.id()).copied();
    let mut taken = EntityHashSet::default();
    let find = |record| {
        by_name(record)
            .or_else(|| as_pawn(record))
            .or_else(|| as_zone(record))
            .filter(|&it| taken.insert(it))
    };
    records.iter().map(find).collect()
}

/// Marks an entity, and gives a pawn back to its actor.
fn attach(world: &mut World, record: &Record, entity: Entity, links: &LoadedEntities) {
    let owner = record
        .avatar_of
        .and_then(|owner| links.entities.get(&owner))
        .copied();
    let owner = owner
        .filter(|&owner| owner != entity && world.get::<Abilities>(owner).is_some())
        .map(AvatarOf);
    let Ok(mut entity) = world.get_entity_mut(entity) else {
        return;
    };
    if record.name.is_some() || (owner.is_none() && record.zone.is_none()) {
        entity.insert(Saved {
            name: record.name.clone(),
        });
    }
    // Possessing it again would cancel the actor's abilities.
    if let Some(owner) = owner.filter(|owner| !entity.is_despawned() && entity.get() != Some(owner))
    {
        entity.insert(owner);
    }
}
