//! `[projectiles]` and `[zones]`.

use super::{ContentReader, Fields, FromNode};
use crate::content::keys::spawnables::{ProjectileKey, ZoneKey};
use crate::content::node::Node;
use crate::formula::Formula;
use crate::projectile::{Homing, ProjectileDef};
use crate::zone::ZoneDef;

impl FromNode for ProjectileDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| Self {
            muzzle: fields.or_default(ProjectileKey::Muzzle),
            speed: fields
                .with(ProjectileKey::Speed, ContentReader::extent)
                .unwrap_or_default(),
            radius: fields
                .with(ProjectileKey::Radius, ContentReader::extent)
                .unwrap_or_default(),
            gravity: fields.or_default(ProjectileKey::Gravity),
            lifetime: lifetime(fields),
            on_hit: fields.or_default(ProjectileKey::OnHit),
            splash: fields
                .with(ProjectileKey::Splash, ContentReader::extent)
                .unwrap_or_default(),
            impact_cue: fields.with(ProjectileKey::ImpactCue, ContentReader::cue),
            filter: fields.target_filter(),
            has_fuse: fields.has(ProjectileKey::Fuse),
            through_walls: fields.or_default(ProjectileKey::ThroughWalls),
            homing: homing(fields),
            only_target: fields.or_default(ProjectileKey::OnlyTarget),
            pierce: fields
                .with(ProjectileKey::Pierce, ContentReader::extent)
                .unwrap_or_default(),
            bounces: bounces(fields),
            bounciness: fields
                .with(ProjectileKey::Bounciness, ContentReader::extent)
                .unwrap_or_default(),
            on_impact: fields.script(ProjectileKey::OnImpact),
            on_bounce: fields.script(ProjectileKey::OnBounce),
            on_expire: fields.script(ProjectileKey::OnExpire),
        })
    }
}

fn lifetime(fields: &mut Fields) -> Formula {
    if !fields.has(ProjectileKey::Fuse) {
        return fields
            .with(ProjectileKey::Lifetime, ContentReader::extent)
            .unwrap_or_default();
    }
    fields.reject(
        &[ProjectileKey::Lifetime, ProjectileKey::OnExpire],
        "has no meaning with a `fuse`, which ends the flight in an impact",
    );
    fields
        .with(ProjectileKey::Fuse, ContentReader::extent)
        .unwrap_or_default()
}

fn homing(fields: &mut Fields) -> Option<Homing> {
    if !fields.or_default::<bool>(ProjectileKey::Homing) {
        fields.reject(
            &[ProjectileKey::TurnRate],
            "has no meaning without `homing = true`",
        );
        return None;
    }
    let turn_rate = fields.with(ProjectileKey::TurnRate, ContentReader::extent);
    Some(turn_rate.map_or(Homing::Perfect, Homing::Limited))
}

fn bounces(fields: &mut Fields) -> Formula {
    if !fields.has(ProjectileKey::Bounces) {
        fields.reject(
            &[ProjectileKey::Bounciness, ProjectileKey::OnBounce],
            "has no meaning without `bounces`",
        );
    } else if fields.or_default(ProjectileKey::ThroughWalls) {
        fields.reject(
            &[ProjectileKey::Bounces],
            "has no meaning for a projectile that goes `through_walls`",
        );
    }
    let count = fields.with(ProjectileKey::Bounces, |reader, node| {
        match node.as_text() {
            Some("forever") => Some(Formula::constant(u16::MAX.into())),
            _ => reader.extent(node),
        }
    });
    count.unwrap_or_default()
}

impl FromNode for ZoneDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.definition(node, |fields| {
            let def = Self {
                radius: fields
                    .with(ZoneKey::Radius, ContentReader::not_negative)
                    .unwrap_or_default(),
                effects: fields.or_default(ZoneKey::Effects),
                items: fields.or_default(ZoneKey::Items),
                level: fields.or_default(ZoneKey::Level),
                filter: fields.target_filter(),
                when: fields.get(ZoneKey::When),
                consumed: fields.or_default(ZoneKey::Consumed),
                respawn: fields.get(ZoneKey::Respawn),
                remove_on_leave: fields.or_default(ZoneKey::RemoveOnLeave),
                lifetime: fields.get(ZoneKey::Lifetime),
                follows: fields.or_default(ZoneKey::Follows),
                through_walls: fields.or_default(ZoneKey::ThroughWalls),
                on_enter: fields.script(ZoneKey::OnEnter),
            };
            if !def.consumed {
                fields.reject(
                    &[ZoneKey::Respawn],
                    "has no meaning without `consumed = true`",
                );
            }
            def
        })
    }
}
