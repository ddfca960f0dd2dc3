//! The steps that wait for something to happen.

use super::picked_effects;
use crate::InputId;
use crate::ability::step::{Await, StepKind};
use crate::content::keys::steps::WaitEventKey;
use crate::content::node::Node;
use crate::content::read::{ContentReader, Fields};

pub(super) fn input(
    reader: &mut ContentReader,
    name: &Node,
    wait: fn(Option<InputId>) -> Await,
) -> Option<StepKind> {
    Some(StepKind::Await(wait(Some(reader.read(name)?))))
}

pub(super) fn event(fields: &mut Fields, name: &Node) -> Option<StepKind> {
    Some(StepKind::Await(Await::Event {
        exact: fields.or_default(WaitEventKey::Exact),
        each: fields.optional_block(WaitEventKey::Each),
        tag: fields.reader.read(name)?,
    }))
}

pub(super) fn tag(reader: &mut ContentReader, name: &Node, present: bool) -> Option<StepKind> {
    let tag = reader.read(name)?;
    Some(StepKind::Await(Await::Tag { tag, present }))
}

pub(super) fn attribute(fields: &mut Fields, name: &Node) -> Option<StepKind> {
    let (attribute, watch) = fields.watch(name)?;
    Some(StepKind::Await(Await::Attribute(attribute, watch)))
}

pub(super) fn effect(reader: &mut ContentReader, node: &Node, applied: bool) -> Option<StepKind> {
    reader.content.links.steps_watch_effects = true;
    let filter = picked_effects(reader, node)?;
    Some(StepKind::Await(Await::Effect { filter, applied }))
}
