//! Buttons for the abilities that have none: see [`ContentBuilder::spare_inputs`](super::ContentBuilder::spare_inputs).

use super::{ContentHash, Definitions};
use crate::controls::MAX_INPUTS;
use crate::id::sealed::Indexed;
use crate::{InputId, Kind};

pub(super) fn add_spare_inputs(content: &mut Definitions) {
    let catalogue = &mut content.catalogue;
    let abilities = content.abilities.0.iter_mut();
    let unbound = abilities.filter(|def| {
        def.input.is_none() && def.triggers.is_empty() && !def.passive && !def.is_script
    });
    for (number, def) in unbound.enumerate() {
        let index = match catalogue.count(Kind::Input) {
            // No name in a file can start with a space.
            ..MAX_INPUTS => catalogue.add(Kind::Input, &format!(" spare {number}")),
            _ => number % MAX_INPUTS,
        };
        def.input = Some(InputId::from_index(index));
    }
    // It no longer plays as its files say.
    catalogue.hash = ContentHash(blake3::derive_key("spare inputs", &catalogue.hash.0));
}
