//! Keeps the built-in controllers on the same names when the content is reloaded.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;

use super::{WatchAbility, WatchAttribute, WatchRatio, WatchTag, WatchTooltip};
use crate::base::content::ContentChanged;

pub(super) fn plugin(app: &mut App) {
    translate(app, |WatchAttribute(id), to| {
        Some(WatchAttribute(to.translate(id)?))
    });
    translate(app, |WatchTag(id), to| Some(WatchTag(to.translate(id)?)));
    translate(app, |WatchRatio { value, max }, to| {
        Some(WatchRatio::new(to.translate(value)?, to.translate(max)?))
    });
    translate(app, |watch, to| match watch {
        WatchAbility::Named(id) => to.translate(id).map(WatchAbility::Named),
        WatchAbility::OnInput(id) => to.translate(id).map(WatchAbility::OnInput),
    });
    translate(app, |watch, to| match watch {
        WatchTooltip::Ability(id) => to.translate(id).map(WatchTooltip::Ability),
        WatchTooltip::Skill(id) => to.translate(id).map(WatchTooltip::Skill),
        WatchTooltip::Instance(_) => Some(watch),
        WatchTooltip::Ware(id, level) => Some(WatchTooltip::Ware(to.translate(id)?, level)),
    });
}

/// A controller of something that has gone is removed, so that its widget reads nothing.
fn translate<C>(app: &mut App, renew: fn(C, &ContentChanged) -> Option<C>)
where
    C: Component<Mutability = Mutable> + Copy,
{
    let renew_all = move |change: On<ContentChanged>,
                          mut all: Query<(Entity, &mut C)>,
                          mut commands: Commands| {
        for (widget, mut controller) in &mut all {
            match renew(*controller, &change) {
                Some(renewed) => *controller = renewed,
                None => _ = commands.entity(widget).try_remove::<C>(),
            }
        }
    };
    app.add_observer(renew_all);
}
