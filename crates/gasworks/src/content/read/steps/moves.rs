//! The steps `move`, `impulse` and `teleport`.

use crate::ability::step::{Act, Place, StepKind};
use crate::ability::{Extent, Heading, ImpulseStep, MoveStep, TeleportStep};
use crate::content::keys::steps::{ExtentKey, ImpulseKey, MoveKey, TeleportKey};
use crate::content::node::Node;
use crate::content::read::{ContentReader, Fields};
use crate::grammar::Key;

pub(super) fn motion(fields: &mut Fields, heading: &Node) -> Option<StepKind> {
    let heading = fields.reader.keyword(heading);
    let (speed, duration) = (
        fields.get(MoveKey::Speed),
        fields.with(MoveKey::Duration, ContentReader::extent),
    );
    let (who, anchor) = (
        fields.or_default(MoveKey::Who),
        anchor(fields, MoveKey::Anchor, heading),
    );
    let (on_blocked, extent) = (fields.script(MoveKey::OnBlocked), extent(fields, heading));
    Some(StepKind::Move(Box::new(MoveStep {
        heading: heading?,
        who,
        anchor,
        extent: extent?,
        speed,
        duration,
        on_blocked,
    })))
}

/// Also asks for whichever of `speed` and `duration` it takes to know the rest.
fn extent(fields: &mut Fields, heading: Option<Heading>) -> Option<Extent> {
    let Some((key, node)) = fields.one_of() else {
        fields.require(MoveKey::Speed);
        fields.require(MoveKey::Duration);
        return Some(Extent::Open);
    };
    if !fields.has(MoveKey::Duration) {
        fields.require(MoveKey::Speed);
    }
    let length = fields.reader.extent(node)?;
    Some(match key {
        ExtentKey::Distance => {
            if fields.has(MoveKey::Speed) {
                fields.reject(
                    &[MoveKey::Duration],
                    "follows from `distance` and `speed`; leave one of the three out",
                );
            }
            Extent::Distance(length)
        }
        ExtentKey::StopAt => {
            if heading.is_some_and(|heading| heading != Heading::Toward) {
                fields.reject(&[key], "is only for `move = \"toward\"`");
            }
            Extent::StopAt(length)
        }
    })
}

fn anchor(fields: &mut Fields, key: impl Key, heading: Option<Heading>) -> Option<Place> {
    if heading.is_some_and(|heading| !matches!(heading, Heading::Away | Heading::Toward)) {
        fields.reject(&[key], "is only for the headings \"toward\" and \"away\"");
    }
    fields.get(key)
}

pub(super) fn impulse(fields: &mut Fields, heading: &Node) -> Option<StepKind> {
    let heading = fields.reader.keyword(heading);
    let speed = fields.get(ImpulseKey::Speed);
    let duration = fields.with(ImpulseKey::Duration, |reader, node| {
        reader.formula_where(node, |seconds| seconds > 0.0, "this must be above 0")
    });
    Some(StepKind::Act(Act::Impulse(ImpulseStep {
        who: fields.or_default(ImpulseKey::Who),
        anchor: anchor(fields, ImpulseKey::Anchor, heading),
        heading: heading?,
        speed: speed?,
        duration: duration?,
    })))
}

pub(super) fn teleport(fields: &mut Fields, place: &Node) -> Option<StepKind> {
    Some(StepKind::Act(Act::Teleport(TeleportStep {
        who: fields.or_default(TeleportKey::Who),
        stop_at: fields.or_default(TeleportKey::StopAt),
        to: fields.reader.read(place)?,
    })))
}
