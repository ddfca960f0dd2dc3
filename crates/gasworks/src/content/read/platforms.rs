//! A map's `platforms`.

use super::ContentReader;
use super::levels::Level;
use super::maps::{vector, wall};
use crate::content::keys::maps::{PlatformKey, PlatformShapeKey};
use crate::content::keys::words::PlatformStart;
use crate::content::node::Node;
use crate::level::bounds_of;
use crate::movement::PlatformTrigger;
use crate::{Platform, SimpleSpace, Span, Wall};

/// Every client predicts all of them, and every query looks at each.
pub(super) const MAX_PLATFORMS: usize = 256;

/// A name that picks several nodes gives a platform for each.
pub(super) fn platforms(
    reader: &mut ContentReader,
    node: &Node,
    level: &mut Level,
) -> Option<Vec<Platform>> {
    reader.table(node, |fields| {
        let (travel, wait) = (
            fields.with(PlatformKey::Move, vector),
            fields.or_default(PlatformKey::Wait),
        );
        let duration = fields.with(PlatformKey::Duration, |reader, node| {
            match reader.read(node)? {
                Span::ZERO => reader.fail(node.at, "this must be above 0"),
                duration => Some(duration),
            }
        });
        let trigger = match fields.word(PlatformKey::Trigger) {
            PlatformStart::Always => PlatformTrigger::Always,
            PlatformStart::Ridden => PlatformTrigger::Ridden,
            PlatformStart::Near => {
                PlatformTrigger::Near(fields.with(PlatformKey::Range, ContentReader::not_negative)?)
            }
        };
        if !matches!(trigger, PlatformTrigger::Near(_)) {
            fields.reject(&[PlatformKey::Range], "is only for the trigger \"near\"");
        }
        let name: Option<String> = fields.get(PlatformKey::Name);
        let shapes = match fields.need_one_of()? {
            (PlatformShapeKey::Box, node) => vec![boxed(wall(fields.reader, node)?)],
            (PlatformShapeKey::Node, node) => meshes(fields.reader, node, level)?,
        };
        let (travel, duration) = travel.zip(duration)?;
        let platform = |(node_name, shape, bounds): Shape| Platform {
            name: name.clone().or(node_name),
            shape,
            bounds,
            travel,
            duration,
            wait,
            trigger,
        };
        Some(shapes.into_iter().map(platform).collect())
    })
}

type Shape = (Option<String>, SimpleSpace, Wall);

fn boxed(wall: Wall) -> Shape {
    let mut space = SimpleSpace::default();
    space.add_wall(wall);
    (None, space, wall)
}

fn meshes(reader: &mut ContentReader, name: &Node, level: &mut Level) -> Option<Vec<Shape>> {
    let (nodes, physics) = (level.take(reader, name)?, reader.natives.physics.as_ref()?);
    let shapes = nodes.into_iter().map(|node| {
        let Some(bounds) = bounds_of(&node.triangles) else {
            return reader.fail(
                name.at,
                format!(
                    "the node `{}` has no mesh, or another key has taken it",
                    node.name
                ),
            );
        };
        let mut space = SimpleSpace::default();
        space.set_mesh(Some(physics.collision(&node.triangles)));
        Some((Some(node.name), space, bounds))
    });
    shapes.collect()
}
