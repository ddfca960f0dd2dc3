//! An archetype's `body`.

use super::maps::vector;
use super::{ContentReader, Fields, FromNode};
use crate::Vector;
use crate::actor::body::{BodyDef, StanceDef};
use crate::content::keys::pawns::{BodyKey, BodyShapeKey, HitboxKey, StanceKey};
use crate::content::node::Node;
use crate::space::{Hitbox, Solid};

/// A shot that comes near a body is tested against all of them.
const MAX_HITBOXES: usize = 64;
const MAX_STANCES: usize = 32;

impl FromNode for BodyDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let body = reader.table(node, |fields| {
            let blocks = fields.with(BodyKey::Blocks, ContentReader::keyword);
            match fields.need_one_of()? {
                (BodyShapeKey::Radius, node) => {
                    let radius = fields.reader.not_negative(node)?;
                    Some(Self {
                        blocks,
                        ..round(fields, radius)
                    })
                }
                (BodyShapeKey::Size, node) => {
                    let half = fields.reader.size(node)? / 2.0;
                    Some(Self {
                        blocks,
                        ..boxed(fields, half)
                    })
                }
            }
        })?;
        let links = &mut reader.content.links;
        links.has_shaped_bodies |= body.is_shaped() || body.blocks.is_some();
        links.has_blocking_bodies |= body.blocks.is_some();
        let stances = body
            .other_stances
            .iter()
            .map(|(_, stance)| stance)
            .chain([&body.standing]);
        for hitbox in stances
            .flat_map(|stance| &stance.hitboxes)
            .filter(|_| body.half_size.is_none())
        {
            links.overhang = links
                .overhang
                .max((hitbox.solid.reach() - body.radius).min(f32::MAX));
        }
        Some(body)
    }
}

fn boxed(fields: &mut Fields, half: Vector) -> BodyDef {
    let why = "is for a body with a `radius`";
    fields.reject(&[StanceKey::Height, StanceKey::Hitboxes], why);
    fields.reject(&[BodyKey::Stances], why);
    let solid = Solid::Box {
        centre: Vector::ZERO,
        half,
    };
    BodyDef {
        radius: half.length().min(f32::MAX),
        half_size: Some(half),
        blocks: None,
        standing: StanceDef {
            height: 2.0 * half.y,
            eye: fields.get(StanceKey::Eye),
            hitboxes: vec![Hitbox { solid, zone: None }],
        },
        other_stances: Vec::new(),
    }
}

fn round(fields: &mut Fields, radius: f32) -> BodyDef {
    let mut standing = stance(fields, radius, 2.0 * radius);
    let mut other_stances = fields
        .with(BodyKey::Stances, |reader, node| {
            let entries = reader.entries(node)?;
            if let Some(extra) = entries.get(MAX_STANCES) {
                return reader.fail(
                    extra.at,
                    format!("a body may have {MAX_STANCES} stances at most"),
                );
            }
            let stances = entries.iter().filter_map(|entry| {
                let stance = reader.table(&entry.node, |fields| {
                    Some(stance(fields, radius, standing.height))
                })?;
                Some((entry.key.clone(), stance))
            });
            Some(stances.collect::<Vec<_>>())
        })
        .unwrap_or_default();
    for (_, stance) in other_stances
        .iter_mut()
        .filter(|(_, it)| it.hitboxes.is_empty())
    {
        let squash = |it: &Hitbox| Hitbox {
            solid: it.solid.squashed(stance.height / standing.height),
            ..*it
        };
        stance.hitboxes = standing.hitboxes.iter().map(squash).collect();
    }
    if standing.height > 2.0 * radius || !other_stances.is_empty() {
        let stances = other_stances
            .iter_mut()
            .map(|(_, stance)| stance)
            .chain([&mut standing]);
        for stance in stances.filter(|it| it.hitboxes.is_empty()) {
            let cap = Vector::UP * (stance.height / 2.0 - radius);
            stance.hitboxes.push(Hitbox {
                solid: Solid::Capsule {
                    ends: [-cap, cap],
                    radius,
                },
                zone: None,
            });
        }
    }
    BodyDef {
        radius,
        half_size: None,
        blocks: None,
        standing,
        other_stances,
    }
}

fn stance(fields: &mut Fields, radius: f32, usual_height: f32) -> StanceDef {
    let height = fields.with(StanceKey::Height, |reader, node| {
        match reader.read(node)? {
            height if height < 2.0 * radius => reader.fail(
                node.at,
                format!(
                    "a capsule is at least twice as high as its `radius`, which makes {}",
                    2.0 * radius
                ),
            ),
            height => Some(height),
        }
    });
    let hitboxes = fields.with(StanceKey::Hitboxes, |reader, node| {
        match node.items().get(MAX_HITBOXES) {
            Some(extra) => reader.fail(
                extra.at,
                format!("a body may have {MAX_HITBOXES} hitboxes at most"),
            ),
            None => reader.read(node),
        }
    });
    StanceDef {
        height: height.unwrap_or(usual_height),
        eye: fields.get(StanceKey::Eye),
        hitboxes: hitboxes.unwrap_or_default(),
    }
}

impl FromNode for Hitbox {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let (centre, zone) = (
                fields.with(HitboxKey::At, vector).unwrap_or_default(),
                fields.get(HitboxKey::Zone),
            );
            let solid = match fields.need_one_of()? {
                (BodyShapeKey::Radius, node) => Solid::Capsule {
                    ends: [centre, fields.with(HitboxKey::To, vector).unwrap_or(centre)],
                    radius: fields.reader.not_negative(node)?,
                },
                (BodyShapeKey::Size, node) => {
                    fields.reject(&[HitboxKey::To], "is for a hitbox with a `radius`");
                    Solid::Box {
                        centre,
                        half: fields.reader.size(node)? / 2.0,
                    }
                }
            };
            Some(Self { solid, zone })
        })
    }
}
