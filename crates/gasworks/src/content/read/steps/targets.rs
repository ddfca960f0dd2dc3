//! The `target` step.

use crate::Span;
use crate::ability::step::{Recipient, StepKind};
use crate::ability::{Aiming, MAX_PELLETS, Ranking, Scatter, Shape, TargetStep};
use crate::actor::LONGEST_RECALL;
use crate::content::keys::steps::{RankingKey, ScatterKey, TargetKey};
use crate::content::keys::words::{Keyword, TargetShape};
use crate::content::node::Node;
use crate::content::read::{ContentReader, Fields};
use crate::formula::{Formula, Names};

/// A key that a shape does not ask for is reported as unknown.
pub(super) fn target(fields: &mut Fields, name: &Node) -> Option<StepKind> {
    let shape = shape(fields, name)?;
    if !fields.has(TargetKey::Confirm) {
        fields.reject(
            &[TargetKey::Cancel],
            "has no meaning without `confirm`, since the step does not wait",
        );
    }
    let mut step = TargetStep {
        aiming: Aiming::default(),
        muzzle: Default::default(),
        filter: Default::default(),
        not_yet_hit: false,
        when: None,
        ranking: None,
        limit: if matches!(shape, Shape::Ray { .. }) {
            1
        } else {
            usize::MAX
        },
        through_walls: fields.or_default(TargetKey::ThroughWalls),
        required: false,
        confirm: fields.get(TargetKey::Confirm),
        cancel: fields.get(TargetKey::Cancel),
        shape,
    };
    read_aiming(fields, &mut step);
    if !matches!(
        step.shape,
        Shape::Owner | Shape::Point { .. } | Shape::Past { .. }
    ) {
        read_choice(fields, &mut step);
    }
    Some(StepKind::Target(Box::new(step)))
}

fn read_aiming(fields: &mut Fields, step: &mut TargetStep) {
    match step.shape {
        Shape::Owner
        | Shape::Instigator
        | Shape::Past { .. }
        | Shape::Party { .. }
        | Shape::Known { range: None, .. } => {}
        Shape::Sphere { .. } | Shape::Clicked { .. } | Shape::Known { .. } => {
            step.aiming.at = fields.or_default(TargetKey::At)
        }
        _ => {
            step.aiming = Aiming {
                at: fields.or_default(TargetKey::At),
                toward: fields.get(TargetKey::Toward),
            };
            step.muzzle = fields.or_default(TargetKey::Muzzle);
        }
    }
}

/// The keys that choose among actors.
fn read_choice(fields: &mut Fields, step: &mut TargetStep) {
    step.filter = fields.target_filter();
    step.not_yet_hit = fields.or_default(TargetKey::NotYetHit);
    step.when = fields.get(TargetKey::When);
    step.required = fields.or_default(TargetKey::Required);
    fields.reader.current.program.counts_hits |= step.not_yet_hit;
    if matches!(step.shape, Shape::Instigator | Shape::Clicked { .. }) {
        return;
    }
    step.limit = fields
        .with(TargetKey::Limit, ContentReader::count)
        .map_or(step.limit, usize::from);
    step.ranking = fields.one_of().and_then(|(key, node): (RankingKey, _)| {
        Some(Ranking {
            score: fields.reader.read(node)?,
            highest_first: key == RankingKey::Highest,
        })
    });
}

fn shape(fields: &mut Fields, name: &Node) -> Option<Shape> {
    let word = fields.reader.text(name, "a word in quotes")?;
    let Some(shape) = TargetShape::from_word(word) else {
        return Some(
            match fields.reader.recipient_named(word, TargetShape::WORDS) {
                Ok(Recipient::Owner) => Shape::Owner,
                Ok(Recipient::Instigator) => Shape::Instigator,
                Ok(whom) => Shape::Known {
                    whom,
                    range: fields.with(TargetKey::Range, ContentReader::extent),
                },
                Err(flaw) => return fields.reader.fail(name.at, flaw),
            },
        );
    };
    let mut need = |key: TargetKey| {
        fields.require(key);
        fields.with(key, ContentReader::extent).unwrap_or_default()
    };
    Some(match shape {
        TargetShape::Party => Shape::Party {
            range: need(TargetKey::Range),
            of: fields.or_default(TargetKey::Of),
        },
        TargetShape::Clicked => Shape::Clicked {
            range: need(TargetKey::Range),
        },
        TargetShape::Ray => Shape::Ray {
            range: need(TargetKey::Range),
            radius: fields
                .with(TargetKey::Radius, ContentReader::extent)
                .unwrap_or_default(),
            scatter: scatter(fields),
        },
        TargetShape::Sphere => Shape::Sphere {
            radius: need(TargetKey::Radius),
        },
        TargetShape::Cone => Shape::Cone {
            range: need(TargetKey::Range),
            angle: need(TargetKey::Angle),
        },
        TargetShape::Box => Shape::Box {
            range: need(TargetKey::Range),
            width: need(TargetKey::Width),
            height: fields.with(TargetKey::Height, ContentReader::extent),
        },
        TargetShape::Capsule => Shape::Capsule {
            range: need(TargetKey::Range),
            radius: need(TargetKey::Radius),
        },
        TargetShape::Point => Shape::Point {
            range: need(TargetKey::Range),
        },
        TargetShape::Past => {
            fields.require(TargetKey::Ago);
            Shape::Past {
                ago: fields.with(TargetKey::Ago, ago)?,
            }
        }
    })
}

fn ago(reader: &mut ContentReader, node: &Node) -> Option<Span> {
    let ago: Span = reader.read(node)?;
    if ago == Span::ZERO || ago.as_secs() > LONGEST_RECALL {
        return reader.fail(
            node.at,
            format!("this must be above 0, and {LONGEST_RECALL} seconds at most"),
        );
    }
    let recalled = reader.recall(&[], ago);
    recalled.map_or_else(|flaw| reader.fail(node.at, flaw), |()| Some(ago))
}

pub(super) fn scatter(fields: &mut Fields) -> Scatter {
    let pellets = fields.with(ScatterKey::Pellets, |reader, node| {
        let is_possible = |count| (1.0..=MAX_PELLETS.into()).contains(&count);
        reader.formula_where(
            node,
            is_possible,
            &format!("a step fires from 1 to {MAX_PELLETS} pellets"),
        )
    });
    Scatter {
        pellets: pellets.unwrap_or(Formula::constant(1.0)),
        spread: fields
            .with(ScatterKey::Spread, ContentReader::extent)
            .unwrap_or_default(),
    }
}
