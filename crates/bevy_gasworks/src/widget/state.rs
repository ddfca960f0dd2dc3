//! Controllers over the match and over a game's own state.

use std::marker::PhantomData;

use bevy::prelude::*;

use super::{Model, WidgetController};

/// Reads a component of the subject, its actor or its pawn, such as a score.
///
/// Register each kind: `app.add_widget_controller::<WatchComponent<Score>>()`.
#[derive(Component, Debug)]
pub struct WatchComponent<C: Component>(PhantomData<C>);

impl<C: Component> Default for WatchComponent<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Component + Clone + PartialEq> WidgetController for WatchComponent<C> {
    type Value = C;

    fn read(&self, model: &Model) -> Option<C> {
        model.component().cloned()
    }
}

/// Reads a resource. Register each kind, as for [`WatchComponent`].
#[derive(Component, Debug)]
pub struct WatchResource<R: Resource>(PhantomData<R>);

impl<R: Resource> Default for WatchResource<R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<R: Resource + Clone + PartialEq> WidgetController for WatchResource<R> {
    type Value = R;

    fn read(&self, model: &Model) -> Option<R> {
        model.world().get_resource().cloned()
    }
}
