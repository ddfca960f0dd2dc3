//! Live modifiers: keeping them current, and refusing those that would feed on themselves.

use super::NotFinite;
use crate::effect::ModifierDef;
use crate::formula::{Part, Scope, Side};
use crate::number::is_storable;
use crate::runtime::Operation;
use crate::{ActiveEffect, ActorId, AttributeId, Context};

type Node = (ActorId, AttributeId);

impl Operation<'_> {
    pub(crate) fn mark_live_modifiers(
        &mut self,
        affected: impl Fn(&ActiveEffect, &ModifierDef) -> bool,
    ) {
        for index in 0..self.actor.effects.len() {
            for modifier in
                self.content.effects[self.actor.effects[index].effect()].held_modifiers()
            {
                if modifier.live && affected(&self.actor.effects[index], modifier) {
                    self.mark(modifier.attribute);
                }
            }
        }
    }

    pub(crate) fn refresh_live_modifiers(
        &mut self,
        attribute: AttributeId,
    ) -> Result<(), NotFinite> {
        for index in 0..self.actor.effects.len() {
            let modifiers =
                self.content.effects[self.actor.effects[index].effect()].held_modifiers();
            for (position, modifier) in modifiers.iter().enumerate() {
                let active = &self.actor.effects[index];
                if modifier.live
                    && modifier.attribute == attribute
                    && !active.inhibited
                    && active.is_enabled(position)
                {
                    let scope = Scope::of_held(&active.spec, active.stacks);
                    // Without the host, a source is read from the spec, which a client has too.
                    let magnitude = Context::alone(self.content, self.actor, &scope)
                        .evaluate(&modifier.magnitude);
                    let magnitude = modifier.op.scaled(magnitude, active.spec.scale().magnitude);
                    self.actor.effects[index].magnitudes[position] = Some(magnitude)
                        .filter(|&new| is_storable(new))
                        .ok_or(NotFinite(attribute))?;
                }
            }
        }
        Ok(())
    }

    /// Whether a live modifier of this effect, which the actor already holds, reaches its own attribute.
    pub(crate) fn feeds_on_itself(&self, active: &ActiveEffect) -> bool {
        let live = self.content.effects[active.effect()]
            .held_modifiers()
            .iter()
            .filter(|modifier| modifier.live);
        live.map(|modifier| (self.actor.id, modifier.attribute))
            .any(|start| {
                let (mut seen, mut next) = (vec![start], 0);
                while let Some(&node) = seen.get(next) {
                    for input in self.inputs_of(node) {
                        if input == start {
                            return true;
                        } else if !seen.contains(&input) {
                            seen.push(input);
                        }
                    }
                    next += 1;
                }
                false
            })
    }

    /// The attributes, of any actor, that an attribute follows.
    fn inputs_of(&self, (id, attribute): Node) -> Vec<Node> {
        let Some(actor) = self
            .find(id)
            .filter(|actor| actor.slot(attribute).is_some())
        else {
            return Vec::new();
        };
        let declared = self.content.attributes[attribute]
            .inputs()
            .filter(|&input| input != attribute);
        let mut inputs: Vec<Node> = declared.map(|input| (id, input)).collect();
        for active in &actor.effects {
            let modifiers = self.content.effects[active.effect()]
                .held_modifiers()
                .iter()
                .enumerate();
            let held = modifiers.filter(|&(position, modifier)| {
                modifier.attribute == attribute && active.is_enabled(position)
            });
            for capture in held.flat_map(|(_, modifier)| modifier.magnitude.live_captures()) {
                let owner = if capture.side == Side::Own {
                    Some(id)
                } else {
                    active.spec.source
                };
                // No modifier moves a base, unless a formula gives that base.
                let follows = capture.part != Part::Base
                    || self.content.attributes[capture.attribute].formula.is_some();
                inputs.extend(
                    owner
                        .filter(|_| follows)
                        .map(|owner| (owner, capture.attribute)),
                );
            }
        }
        inputs
    }
}
