//! An archetype's `movement`.

use super::{ContentReader, Fields, FromNode};
use crate::actor::archetype::ArchetypeDef;
use crate::actor::body::CROUCHED;
use crate::content::keys::pawns::{GaitKey, GaitTagKey, MovementKey, MovementModeKey};
use crate::content::node::{Location, Node};
use crate::movement::{Gait, ModeDef, MovementDef};

/// A steeper slope is a wall, which no rounding must make walkable.
const STEEPEST_SLOPE: f32 = 85.0;

impl FromNode for MovementDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.content.links.has_characters = true;
        reader.table(node, |fields| {
            let mut formula = |key| fields.with(key, ContentReader::extent).unwrap_or_default();
            let (speed, acceleration, air_control) = (
                formula(MovementKey::Speed),
                formula(MovementKey::Acceleration),
                formula(MovementKey::AirControl),
            );
            let (gravity, max_fall_speed) = (
                formula(MovementKey::Gravity),
                formula(MovementKey::MaxFallSpeed),
            );
            if gravity.as_constant() == Some(0.0) {
                use MovementKey::{
                    AirControl, FallingTag, Jump, LandingEvent, MaxDrop, MaxFallSpeed, Slope, Step,
                };
                fields.reject(
                    &[
                        AirControl,
                        MaxFallSpeed,
                        Step,
                        Slope,
                        MaxDrop,
                        Jump,
                        FallingTag,
                        LandingEvent,
                    ],
                    "has no meaning without `gravity`",
                );
            }
            let slope = fields.with(MovementKey::Slope, |reader, node| {
                match reader.not_negative(node)? {
                    slope if slope > STEEPEST_SLOPE => reader.fail(
                        node.at,
                        format!("a slope is in degrees, and {STEEPEST_SLOPE} at most"),
                    ),
                    slope => Some(slope),
                }
            });
            Some(Self {
                speed,
                acceleration,
                air_control,
                gravity,
                max_fall_speed,
                step: fields
                    .with(MovementKey::Step, ContentReader::not_negative)
                    .unwrap_or_default(),
                slope: slope.unwrap_or_default(),
                max_drop: fields
                    .with(MovementKey::MaxDrop, ContentReader::not_negative)
                    .unwrap_or_default(),
                jump: fields.with(MovementKey::Jump, |reader, node| reader.table(node, gait)),
                sprint: fields.get(MovementKey::Sprint),
                crouch: fields.get(MovementKey::Crouch),
                falling_tag: fields.get(MovementKey::FallingTag),
                landing_event: fields.get(MovementKey::LandingEvent),
                modes: fields.or_default(MovementKey::Modes),
            })
        })
    }
}

fn gait(fields: &mut Fields) -> Option<Gait> {
    let (input, speed) = (
        fields.get(GaitKey::Input),
        fields.with(GaitKey::Speed, ContentReader::extent),
    );
    Some(Gait {
        input: input?,
        speed: speed?,
        tag: None,
    })
}

impl FromNode for Gait {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            Some(Self {
                tag: fields.get(GaitTagKey::Tag),
                ..gait(fields)?
            })
        })
    }
}

impl FromNode for ModeDef {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        reader.table(node, |fields| {
            let tag = fields.get(GaitTagKey::Tag);
            let native = fields.with(MovementModeKey::Native, |reader, node| {
                reader.native(node, &reader.natives.movement_modes)
            })?;
            Some(Self { native, tag })
        })
    }
}

impl ContentReader<'_> {
    /// The body may be inherited, so this waits until archetypes are merged.
    pub(super) fn check_movement(&mut self, def: &ArchetypeDef, at: Location) {
        let Some(movement) = &def.movement else {
            return;
        };
        let body = def
            .body
            .as_ref()
            .filter(|body| body.half_size.is_none() && body.radius > 0.0);
        match body {
            None => self.report(at, "a `movement` needs a `body` with a `radius` above 0, such as `body = { radius = 0.4, height = 1.8 }`"),
            Some(body) if movement.crouch.is_some() && body.find_stance(CROUCHED).is_none() => {
                self.report(at, "`crouch` needs a stance in the `body`, such as `stances.crouched = { height = 1.2 }`");
            }
            Some(_) => {}
        }
    }
}
