//! What an item's first state is written against: the first of its family that the client was sent.

use std::sync::Arc;

use foldhash::HashMap;

use super::Family;

/// A longer state is no template, so that any entry fits a packet along with its own.
pub(super) const MAX_TEMPLATE_BYTES: usize = 256;

/// A client has at most 256 templates, and each keeps its bytes for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TemplateId(pub u8);

#[derive(Debug, Default)]
pub(super) struct Templates {
    ids: HashMap<Family, TemplateId>,
    all: Vec<Template>,
}

#[derive(Debug)]
pub(super) struct Template {
    pub state: Arc<[u8]>,
    /// Until it is, each packet that uses it has it too.
    pub is_acknowledged: bool,
}

impl Templates {
    /// The family's template, which `state` becomes if it has none and there is room.
    pub fn find_or_add(&mut self, family: Family, state: &Arc<[u8]>) -> Option<TemplateId> {
        if let Some(&id) = self.ids.get(&family) {
            return Some(id);
        }
        let id = u8::try_from(self.all.len()).ok().map(TemplateId);
        let id = id.filter(|_| state.len() <= MAX_TEMPLATE_BYTES)?;
        self.ids.insert(family, id);
        self.all.push(Template {
            state: state.clone(),
            is_acknowledged: false,
        });
        Some(id)
    }

    pub fn get(&self, id: TemplateId) -> &Template {
        &self.all[usize::from(id.0)]
    }

    pub fn acknowledge(&mut self, id: TemplateId) {
        self.all[usize::from(id.0)].is_acknowledged = true;
    }
}
