//! A map's `platforms`, and the `rides` that paths take on them.

use super::levels::Level;
use super::maps::{vector, wall};
use super::{ContentReader, Fields};
use crate::content::keys::maps::{PlatformKey, PlatformShapeKey, RideKey};
use crate::content::keys::words::PlatformStart;
use crate::content::node::Node;
use crate::level::{RideLink, bounds_of};
use crate::movement::PlatformTrigger;
use crate::{Platform, SimpleSpace, Span, Vector, Wall};

/// Every client predicts all of them, and every query looks at each.
pub(super) const MAX_PLATFORMS: usize = 256;

/// A name that picks several nodes gives a platform for each.
pub(super) fn platforms(
    reader: &mut ContentReader,
    node: &Node,
    level: &mut Level,
) -> Option<Vec<Platform>> {
    reader.table(node, |fields| {
        let motion = match fields.has(PlatformKey::Launch) {
            true => pad(fields),
            false => slider(fields),
        };
        let name: Option<String> = fields.get(PlatformKey::Name);
        let shapes = match fields.need_one_of()? {
            (PlatformShapeKey::Box, node) => vec![boxed(wall(fields.reader, node)?)],
            (PlatformShapeKey::Node, node) => meshes(fields.reader, node, level)?,
        };
        let motion = motion?;
        let platform = |(node_name, shape, bounds): Shape| Platform {
            name: name.clone().or(node_name),
            shape,
            bounds,
            travel: motion.travel,
            duration: motion.duration,
            wait: motion.wait,
            trigger: motion.trigger,
            launch: motion.launch,
        };
        Some(shapes.into_iter().map(platform).collect())
    })
}

struct Motion {
    travel: Vector,
    duration: Span,
    wait: Span,
    trigger: PlatformTrigger,
    launch: Option<Vector>,
}

fn slider(fields: &mut Fields) -> Option<Motion> {
    fields.require(PlatformKey::Move);
    fields.require(PlatformKey::Duration);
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
        PlatformStart::Always => Some(PlatformTrigger::Always),
        PlatformStart::Ridden => Some(PlatformTrigger::Ridden),
        PlatformStart::Near => fields
            .with(PlatformKey::Range, ContentReader::not_negative)
            .map(PlatformTrigger::Near),
    }?;
    if !matches!(trigger, PlatformTrigger::Near(_)) {
        fields.reject(&[PlatformKey::Range], "is only for the trigger \"near\"");
    }
    Some(Motion {
        travel: travel?,
        duration: duration?,
        wait,
        trigger,
        launch: None,
    })
}

/// A jump pad is a platform that goes nowhere.
fn pad(fields: &mut Fields) -> Option<Motion> {
    use PlatformKey::{Duration, Launch, Move, Range, Trigger, Wait};

    let of_sliders = [Move, Duration, Wait, Trigger, Range];
    fields.reject(
        &of_sliders,
        "has no meaning with `launch`, since a jump pad stays put",
    );
    let launch = fields.with(Launch, |reader, node| match vector(reader, node)? {
        velocity if velocity.y > 0.0 => Some(velocity),
        _ => reader.fail(
            node.at,
            "a launch leads upward, so its second number must be above 0",
        ),
    });
    Some(Motion {
        travel: Vector::ZERO,
        duration: Span::SECOND,
        wait: Span::ZERO,
        trigger: PlatformTrigger::Always,
        launch: Some(launch?),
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

/// One of a map's `rides`.
pub(super) fn ride(reader: &mut ContentReader, node: &Node) -> Option<RideLink> {
    reader.table(node, |fields| {
        let (from, to) = (
            fields.with(RideKey::From, vector),
            fields.with(RideKey::To, vector),
        );
        let (from, to) = from.zip(to)?;
        if to.y <= from.y {
            fields.reject(
                &[RideKey::To],
                "must be higher than `from`, since a ride leads up",
            );
        }
        Some(RideLink { from, to })
    })
}
