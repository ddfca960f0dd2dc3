//! Why an attribute has its value.

use crate::{
    AbilitySystem, ActorId, AttributeId, Content, EffectHandle, EffectId, ModifierOp, Readable,
    Span, Time,
};

/// Everything that goes into an attribute's current value: see [`AbilitySystem::explain`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Which attribute.
    pub attribute: AttributeId,
    /// The base.
    pub base: f32,
    /// Whether a formula gives the base.
    pub derived: bool,
    /// Every held modifier on it, oldest first.
    pub modifiers: Vec<Contribution>,
    /// The base under the modifiers, before hooks and bounds.
    pub unbounded: f32,
    /// The minimum, if it has one.
    pub min: Option<f32>,
    /// The maximum, if it has one.
    pub max: Option<f32>,
    /// The result.
    pub current: f32,
    /// For a `per_actor` attribute: each actor with the value that is kept for it, highest first.
    pub kept: Vec<(ActorId, f64)>,
    /// The effects whose pools absorb changes to it, oldest first, with what each has left.
    pub absorbs: Vec<(EffectId, f64)>,
    /// The numbers above in full, for `describe`.
    exact: ExactValues,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct ExactValues {
    base: f64,
    unbounded: f64,
    min: Option<f64>,
    max: Option<f64>,
    current: f64,
}

/// One held modifier.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The effect that holds it.
    pub effect: EffectId,
    /// Which application or stack.
    pub handle: EffectHandle,
    /// Who applied the effect.
    pub source: Option<ActorId>,
    /// What it does.
    pub op: ModifierOp,
    /// By how much, stacks included.
    pub magnitude: f32,
    /// The same in full.
    pub magnitude_f64: f64,
    /// The effect's stacks.
    pub stacks: u16,
    /// `None` for an infinite effect.
    pub time_left: Option<Span>,
    /// Whether it counts.
    pub standing: Standing,
}

/// Whether a held modifier counts, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// It is part of the value.
    Counts,
    /// Its effect is inhibited.
    Inhibited,
    /// An override replaces it.
    Overridden,
    /// The attribute counts only the most negative modifier, and that is another.
    Outweighed,
}

impl AbilitySystem {
    /// Why an attribute has its value at `now`, if the actor has the attribute.
    pub fn explain(
        &self,
        content: &Content,
        attribute: AttributeId,
        now: Time,
    ) -> Option<Explanation> {
        let (content, state) = (&*content.0, self.attributes[self.slot(attribute)?]);
        let def = content.attributes.get(attribute)?;
        let mut modifiers = Vec::new();
        for active in &self.effects {
            content.effects.get(active.effect())?;
            modifiers.extend(active.held_on(content, attribute).map(|(op, magnitude)| {
                Contribution {
                    effect: active.effect(),
                    handle: active.handle(),
                    source: active.spec.source,
                    op,
                    magnitude: magnitude as f32,
                    magnitude_f64: magnitude,
                    stacks: active.stacks,
                    time_left: active.ends_at().map(|end| end - now),
                    standing: if active.inhibited {
                        Standing::Inhibited
                    } else {
                        Standing::Counts
                    },
                }
            }));
        }
        judge(&mut modifiers, def.most_negative_only);
        let bounds = self.bounds(content, def);
        let exact = ExactValues {
            base: state.base,
            unbounded: self.aggregate(content, (attribute, def), state.base, |_| true),
            min: def.min.as_ref().map(|_| bounds.min),
            max: def.max.as_ref().map(|_| bounds.max),
            current: state.current,
        };
        let mut kept: Vec<_> = self.values_toward(attribute).collect();
        kept.sort_by(|a, b| b.1.total_cmp(&a.1));
        let absorbs = self.effects.iter().filter_map(|active| {
            let absorb = content.effects[active.effect()]
                .pool
                .as_ref()?
                .absorbs
                .as_ref()?;
            let left = self
                .pool_of(active.handle())
                .filter(|_| absorb.attribute == attribute && !active.inhibited)?;
            Some((active.effect(), left))
        });
        Some(Explanation {
            attribute,
            base: exact.base as f32,
            derived: def.formula.is_some(),
            modifiers,
            unbounded: exact.unbounded as f32,
            min: exact.min.map(|min| min as f32),
            max: exact.max.map(|max| max as f32),
            current: exact.current as f32,
            kept,
            absorbs: absorbs.collect(),
            exact,
        })
    }
}

fn judge(modifiers: &mut [Contribution], most_negative_only: bool) {
    let live: Vec<_> = modifiers
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, modifier)| modifier.standing == Standing::Counts)
        .collect();
    let winner = live
        .iter()
        .rfind(|(_, modifier)| modifier.op == ModifierOp::Override);
    for &(
        index,
        Contribution {
            op, magnitude_f64, ..
        },
    ) in &live
    {
        let harm = op.harm(magnitude_f64);
        let outweighs = |&(at, other): &(usize, Contribution)| {
            other.op == op && (op.harm(other.magnitude_f64), index) > (harm, at)
        };
        if winner.is_some_and(|&(at, _)| at != index) {
            modifiers[index].standing = Standing::Overridden;
        } else if most_negative_only && harm > 0.0 && live.iter().any(outweighs) {
            modifiers[index].standing = Standing::Outweighed;
        }
    }
}

impl Explanation {
    /// The explanation as lines of text. `name_of` names the sources of effects.
    pub fn describe(&self, content: &Content, name_of: impl Fn(ActorId) -> String) -> String {
        let derived = if self.derived {
            " (from its formula)"
        } else {
            ""
        };
        let ExactValues {
            base,
            unbounded,
            min,
            max,
            current,
        } = self.exact;
        let mut text = format!(
            "{} = {}\n  base {}{derived}\n",
            content.name(self.attribute),
            Readable(current),
            Readable(base)
        );
        for modifier in &self.modifiers {
            text += &modifier.describe(content, &name_of);
        }
        for &(actor, value) in &self.kept {
            text += &format!("  {} toward {}\n", Readable(value), name_of(actor));
        }
        for &(effect, left) in &self.absorbs {
            text += &format!(
                "  {} absorbs the next {}\n",
                content.name(effect),
                Readable(left)
            );
        }
        for (word, bound) in [("min", min), ("max", max)] {
            let Some(bound) = bound else { continue };
            text += &format!("  {word} {}", Readable(bound));
            if bound == current && bound != unbounded {
                text += &format!(" (holds back {})", Readable(unbounded));
            }
            text.push('\n');
        }
        if current != unbounded && ![min, max].contains(&Some(current)) {
            text += &format!(
                "  a hook changes {} to {}\n",
                Readable(unbounded),
                Readable(current)
            );
        }
        text
    }
}

impl Contribution {
    fn describe(&self, content: &Content, name_of: impl Fn(ActorId) -> String) -> String {
        let stacks = if self.stacks > 1 {
            format!(" x{}", self.stacks)
        } else {
            String::new()
        };
        let source = self
            .source
            .map(|source| format!(" by {}", name_of(source)))
            .unwrap_or_default();
        let time = self
            .time_left
            .map_or("infinite".into(), |left| format!("{left} left"));
        let standing = match self.standing {
            Standing::Counts => "",
            Standing::Inhibited => " (inhibited)",
            Standing::Overridden => " (overridden)",
            Standing::Outweighed => " (outweighed)",
        };
        format!(
            "  {} {} from {}{stacks}{source}, {time}{standing}\n",
            self.op.key(),
            Readable(self.magnitude_f64),
            content.name(self.effect)
        )
    }
}
