//! Keeping other actors' owner-only values out of the state that an owner is sent.

use std::borrow::Cow;

use crate::formula::{Capture, Expr, Holder, Side};
use crate::{AbilitySystem, ActorId, Content, Projectile, Spec, Zone};

impl AbilitySystem {
    /// The state to send to this actor's owner, and for the owner to compare with.
    ///
    /// An effect from another actor holds what it captured of that actor. This leaves out the
    /// owner-only tags and attributes among that, so what depends on them arrives as a correction.
    pub fn for_owner(&self, content: &Content) -> Cow<'_, Self> {
        let mut state = Cow::Borrowed(self);
        for (index, active) in self.effects.iter().enumerate() {
            if holds_secrets(&active.spec, self.id, content) {
                drop_secrets(&mut state.to_mut().effects[index].spec, content);
            }
        }
        for (index, loan) in self.kit().loans.iter().enumerate() {
            if loan
                .displaced
                .as_ref()
                .is_some_and(|spec| holds_secrets(spec, self.id, content))
            {
                let displaced = &mut state.to_mut().kit_mut().loans[index].displaced;
                displaced
                    .iter_mut()
                    .for_each(|spec| drop_secrets(spec, content));
            }
        }
        state
    }

    /// Whether any of its effects holds something that [`for_owner`](Self::for_owner) leaves out.
    pub(crate) fn holds_secrets(&self, content: &Content) -> bool {
        let mut effects = self.effects.iter();
        effects.any(|active| holds_secrets(&active.spec, self.id, content))
    }
}

impl Projectile {
    /// The projectile as its shooter's client predicts it.
    pub(crate) fn for_owner(&self) -> Cow<'_, Self> {
        let mut known = Cow::Borrowed(self);
        if !self.secret_specs.is_empty() {
            known.to_mut().secret_specs.clear();
        }
        known
    }
}

impl Zone {
    /// The zone as its owner's client predicts it: a place and a time. What it does is the server's.
    pub(crate) fn for_owner(&self) -> Self {
        Self {
            specs: Vec::new(),
            ability_level: 0.0,
            inside: Vec::new(),
            dropped: None,
            ..*self
        }
    }
}

/// What it means to an effect that it may have lost secrets of its source.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LackedSecrets {
    /// They went into magnitudes that it holds.
    AlreadyRead,
    /// Its ticks, its live modifiers or the effects that follow it may read attributes that it lacks.
    StillRead,
}

impl Spec {
    /// `None` unless the effect reads something that [`AbilitySystem::for_owner`] may have left out.
    pub(crate) fn lacked_secrets(
        &self,
        holder: ActorId,
        content: &Content,
    ) -> Option<LackedSecrets> {
        self.source.filter(|&source| source != holder)?;
        let def = &content.0.effects[self.effect];
        let lacks_attribute = def
            .captures
            .iter()
            .any(|capture| is_secret(capture, content) && self.captured(capture).is_none());
        let reads_later = def.executes() || def.follows_source || def.followers().next().is_some();
        if lacks_attribute && reads_later {
            return Some(LackedSecrets::StillRead);
        }
        let asks_tag = def
            .formulas()
            .any(|formula| asks_secret_tag(&formula.expr, content));
        (lacks_attribute || asks_tag).then_some(LackedSecrets::AlreadyRead)
    }
}

fn asks_secret_tag(expr: &Expr, content: &Content) -> bool {
    matches!(*expr, Expr::Tags(Holder::Actor(Side::Other), _, tag) if content.is_owner_only(tag))
        || expr
            .operands()
            .iter()
            .any(|part| asks_secret_tag(part, content))
}

fn drop_secrets(spec: &mut Spec, content: &Content) {
    let details = spec.details_mut();
    let tags = details.source_tags.iter();
    details.source_tags = tags.filter(|&tag| !content.is_owner_only(tag)).collect();
    details
        .captured
        .retain(|(capture, _)| !is_secret(capture, content));
}

fn holds_secrets(spec: &Spec, holder: ActorId, content: &Content) -> bool {
    let (mut tags, captured) = (spec.details().source_tags.iter(), &spec.details().captured);
    spec.source != Some(holder)
        && (tags.any(|tag| content.is_owner_only(tag))
            || captured.iter().any(|(it, _)| is_secret(it, content)))
}

fn is_secret(capture: &Capture, content: &Content) -> bool {
    capture.side == Side::Other && content.is_owner_only(capture.attribute)
}
