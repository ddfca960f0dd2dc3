//! Describing entities to the server, as the things that clients might be shown.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_replicon::prelude::Replicated;
use gasworks::prediction::Audience;
use gasworks_net::server::Subject;

use super::connection::Connection;
use super::{HiddenFrom, OwnedBy, Server};
use crate::base::actor::{Abilities, Avatar};
use crate::base::body::Body;
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::net::origin::Origin;
use crate::simulation::shot::Shot;
use crate::simulation::zone::ZoneState;

/// Who is sent an actor's active effects. Attributes, tags and cues go to all who see the actor,
/// and granted abilities only to its owner.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplicationMode {
    /// Every client.
    Full,
    /// The owner. An actor without this component is treated so.
    #[default]
    Mixed,
    /// Nobody. It is for actors without an owner, since an owner needs them to predict.
    Minimal,
}

pub(crate) fn audience(replication: Option<&ReplicationMode>) -> Audience {
    match replication {
        Some(ReplicationMode::Full) => Audience::OthersWithEffects,
        _ => Audience::Others,
    }
}

/// On an actor, shot or zone: every client sees it at any distance. Actors without a body are
/// always seen too.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct AlwaysRelevant;

#[derive(QueryData)]
struct Parts {
    entity: Entity,
    abilities: Option<Ref<'static, Abilities>>,
    shot: Option<&'static Shot>,
    zone: Option<&'static ZoneState>,
    body: Option<&'static Body>,
    avatar: Option<&'static Avatar>,
    replication: Option<&'static ReplicationMode>,
    is_replicated: Has<Replicated>,
    is_always_relevant: Has<AlwaysRelevant>,
}

type Showable = Or<(With<Abilities>, With<Shot>, With<ZoneState>)>;

#[derive(SystemParam)]
pub(super) struct Subjects<'w, 's> {
    things: Query<'w, 's, Parts, Showable>,
    pawns: Query<'w, 's, (&'static Body, Has<Replicated>)>,
    content: Res<'w, GameContent>,
    clock: Res<'w, Clock>,
}

impl Subjects<'_, '_> {
    pub fn iter(&self) -> impl Iterator<Item = Subject<'_>> {
        self.things.iter().filter_map(|parts| self.describe(parts))
    }

    fn describe<'a>(&self, parts: PartsItem<'a, '_>) -> Option<Subject<'a>> {
        let entity = parts.entity;
        let mut subject = if let Some(abilities) = parts.abilities {
            let has_changed = abilities.is_changed();
            let mut actor = Subject::actor(abilities.into_inner(), audience(parts.replication));
            actor.may_have_changed = has_changed;
            actor.key = parts
                .is_replicated
                .then(|| Origin::new(entity, true).to_key());
            actor
        } else if let Some(shot) = parts.shot {
            Subject::projectile(entity.to_bits(), shot.kind, shot.source)
        } else {
            Subject::zone(&parts.zone?.0, &self.content, self.clock.now())
        };
        subject.is_always_relevant = parts.is_always_relevant;
        subject.body = parts.body.map(|&body| body.into());
        if let Some(pawn) = parts.avatar.map(Avatar::entity)
            && let Ok((&body, is_replicated)) = self.pawns.get(pawn)
        {
            subject.body = Some(body.into());
            subject.pawn = Some(Origin::new(pawn, is_replicated).to_key());
        }
        Some(subject)
    }
}

/// It runs before the actor's abilities and effects are ended for the despawn.
pub(super) fn note_despawn(
    discard: On<Discard, Abilities>,
    server: Option<ResMut<Server>>,
    subjects: Subjects,
    (owners, connections): (Query<&OwnedBy>, Query<&Connection>),
    hidden: Query<(&Abilities, &HiddenFrom)>,
) {
    if let Some(net) = server.and_then(|server| server.into_inner().net.as_mut())
        && let Ok(parts) = subjects.things.get(discard.entity)
        && let Some(actor) = subjects.describe(parts)
    {
        if let Ok((abilities, from)) = hidden.get(discard.entity) {
            from.apply(abilities.id(), net, &connections);
        }
        let owner = owners.get(discard.entity).ok();
        let owner = owner.and_then(|owner| connections.get(owner.0).ok());
        net.note_despawn(actor, owner.map(|connection| connection.id));
    }
}
