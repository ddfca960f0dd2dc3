//! Playing on with content that has been edited.

use bevy::prelude::*;
use bevy_gasworks::prelude::*;

use super::modes::read_offer;
use super::{Rules, layout, monster};

/// The library moves its own state to the new content. The arena's tables and ids are ours to renew.
pub(super) fn follow(app: &mut App, source: ContentSource) {
    app.add_plugins(ContentPlugin::new(source))
        .resolve_from_content(|content| Rules::new(content.clone()))
        .resolve_from_content(read_offer)
        .add_observer(monster::translate_graves)
        .add_observer(layout::survey::<ContentChanged, ()>);
}
