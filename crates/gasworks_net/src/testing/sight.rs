//! What a client sees of the others, and what it should, once nothing moves.

use std::collections::BTreeMap;

use gasworks::prediction::{ActorView, Audience, Difference, Pose, named_fields};
use gasworks::{Body, Content, Space, Vector};
use serde_json::{Value, json};

use crate::protocol::Thing;
use crate::{ConnectionId, WorldClient, WorldServer};

type Place = Option<(Vector, f32)>;

/// The first way in which a client's picture of the others is not what its server would send.
pub(super) fn difference(
    server: &WorldServer,
    connection: ConnectionId,
    client: &WorldClient,
) -> Option<Difference> {
    let expected = expected(server, connection);
    let place = |body: Body| (body.position, body.radius);
    let seen = client
        .seen()
        .map(|(_, it)| (it.thing.clone(), it.body.map(place)));
    let seen: Vec<_> = seen.collect();
    // Naming every field is slow, and seldom needed.
    if expected.len() == seen.len() && expected.iter().all(|it| seen.contains(it)) {
        return None;
    }
    let content = server.world().content();
    Difference::between(&describe(&expected, content), &describe(&seen, content))
}

/// Worked out from the world itself, so that it does not share a mistake with the snapshots.
fn expected(server: &WorldServer, connection: ConnectionId) -> Vec<(Thing, Place)> {
    let world = server.world();
    // Once an actor has gone, its client is shown what it has left behind.
    let own = server
        .actor_of(connection)
        .filter(|&it| world.actor(it).is_some());
    let (content, now) = (world.content(), world.now());
    let viewpoint = own.and_then(|own| world.space().position(own));
    let Some(interest) = server.net().interest(connection, viewpoint) else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for actor in world.actors().filter(|it| Some(it.id()) != own) {
        if server.net().is_hidden(connection, actor) {
            continue;
        }
        let view = ActorView::new(content, actor, Audience::Others);
        all.push((Thing::Actor(view), world.space().body(actor.id()).copied()));
    }
    for projectile in world
        .projectiles()
        .iter()
        .filter(|it| Some(it.source()) != own)
    {
        let (kind, source) = (projectile.kind(), projectile.source());
        all.push((
            Thing::Projectile { kind, source },
            Some(projectile.body(now)),
        ));
    }
    for zone in world
        .zones()
        .iter()
        .filter(|it| own.is_none() || it.source() != own)
    {
        let followed = zone.follows(content).and_then(|it| world.actor(it));
        if followed.is_some_and(|it| server.net().is_hidden(connection, it)) {
            continue;
        }
        let (kind, is_active) = (zone.kind(), zone.is_available(now));
        let (drop, reserved_for) = (zone.drop_view(), zone.reserved_for());
        let body = Body::new(zone.position(), zone.radius(content));
        all.push((
            Thing::Zone {
                kind,
                is_active,
                drop,
                reserved_for,
            },
            Some(body),
        ));
    }
    all.retain(|(_, body)| body.is_none_or(|body| interest.reaches(body.position)));
    let precision = server.net().settings.position_precision;
    let place = |body: Body| {
        let sent = Pose::new(body.unmoved_position(), body.facing, precision).position(precision);
        (
            body.ride.map_or(sent, |ride| {
                sent + world.platforms().offsets().of(ride.platform)
            }),
            body.radius,
        )
    };
    all.into_iter()
        .map(|(thing, body)| (thing, body.map(place)))
        .collect()
}

fn describe(things: &[(Thing, Place)], content: &Content) -> Value {
    let (mut others, mut projectiles, mut zones) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (thing, place) in things {
        match *thing {
            Thing::Actor(ref view) => {
                let fields = json!({ "view": named_fields(content, view), "place": place });
                others.insert(view.id().to_string(), fields);
            }
            Thing::Projectile { kind, source } => {
                projectiles.push(json!([content.name(kind), source, place]));
            }
            Thing::Zone {
                kind,
                is_active,
                drop,
                reserved_for,
            } => {
                zones.push(json!([
                    content.name(kind),
                    is_active,
                    drop,
                    reserved_for,
                    place
                ]));
            }
        }
    }
    projectiles.sort_by_cached_key(Value::to_string);
    zones.sort_by_cached_key(Value::to_string);
    json!({ "others": others, "projectiles": projectiles, "zones": zones })
}
