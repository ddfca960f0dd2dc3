//! The steps of an ability: their lists, and those that take time or hold other steps.

mod acts;
mod moves;
mod spawns;
mod targets;
mod variables;
mod waits;

use super::{ContentReader, Fields, FromNode};
use crate::ability::AbilityDef;
use crate::ability::step::{
    Act, Await, Block, ItemAct, MontageStep, Recipient, Step, StepIndex, StepKind,
};
use crate::actor::Recall;
use crate::content::Flaw;
use crate::content::keys::steps::{
    BranchKey, MontageEventKey, MontageKey, NativeStepKey, RepeatKey, StepKey,
};
use crate::content::keys::words::{Keyword, StepWord};
use crate::content::node::{Location, Node};
use crate::effect::EffectFilter;
use crate::formula::Formula;
use crate::grammar::Key;
use crate::{Kind, Span};

const MAX_STEPS: usize = 4096;

/// The steps of the ability being read.
#[derive(Default)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    /// Where each is written.
    pub places: Vec<Location>,
    /// The step that is being read, with its lists.
    pub parent: Option<StepIndex>,
    cleaning_up: bool,
    /// If these are a script's: the kind of definition that it is written in.
    pub script_of: Option<Kind>,
    pub recalls: Option<Recall>,
    counts_hits: bool,
    kept: Vec<variables::Kept>,
}

impl Fields<'_, '_> {
    pub(super) fn block(&mut self, key: impl Key) -> Block {
        self.with(key, ContentReader::block)
    }

    /// A block that may not wait.
    pub(super) fn clean_up(&mut self, key: impl Key) -> Block {
        self.reader.current.program.cleaning_up = true;
        let block = self.block(key);
        self.reader.current.program.cleaning_up = false;
        block
    }

    /// Tells a block that is empty from one that is not there.
    fn optional_block(&mut self, key: impl Key) -> Option<Block> {
        self.with(key, |reader, node| Some(reader.block(node)))
    }
}

impl ContentReader<'_> {
    /// Completes an ability with all that has been read of its steps.
    pub(super) fn with_program(&mut self, def: AbilityDef) -> AbilityDef {
        let variables = self.variable_names();
        let program = std::mem::take(&mut self.current.program);
        self.notes.steps.push(program.places);
        AbilityDef {
            program: program.steps,
            variables,
            counts_hits: program.counts_hits,
            recalls: program.recalls,
            ..def
        }
    }

    pub(super) fn block(&mut self, node: &Node) -> Block {
        if let Some(extra) = node
            .items()
            .get(MAX_STEPS.saturating_sub(self.current.program.steps.len()))
        {
            return self.fail(
                extra.at,
                format!("an ability may have {MAX_STEPS} steps at most"),
            );
        }
        let steps = self.list(node, |reader, node| {
            reader.add_step(node.at, |reader| reader.read(node))
        })?;
        steps.windows(2).for_each(|pair| {
            self.current.program.steps[usize::from(pair[0].0)].next = Some(pair[1])
        });
        let program = &self.current.program.steps;
        let last = steps
            .iter()
            .position(|step| never_finishes(&program[usize::from(step.0)].kind));
        if let Some(next) = last.and_then(|last| node.items().get(last + 1)) {
            self.warn(
                next.at,
                "this step never runs, since the one before it stops the ability or never finishes",
            );
        }
        steps.first().copied()
    }

    /// Takes the step's number before reading it, so that the steps inside it come after it.
    fn add_step(
        &mut self,
        at: Location,
        read: impl FnOnce(&mut Self) -> Option<StepKind>,
    ) -> Option<StepIndex> {
        let program = &mut self.current.program;
        if program.steps.len() >= MAX_STEPS {
            return self.fail(at, format!("an ability may have {MAX_STEPS} steps at most"));
        }
        let index = StepIndex(program.steps.len() as u16);
        let parent = program.parent.replace(index);
        program.places.push(at);
        program.steps.push(Step {
            kind: StepKind::Await(Await::Forever),
            next: None,
            parent,
            last: index,
        });
        let kind = read(self);
        self.current.program.parent = parent;
        let kind = kind?;
        if self.current.program.cleaning_up && waits(&kind) {
            return self.fail(
                at,
                "this step waits, which `on_end` and `on_cancel` cannot do",
            );
        }
        let steps = &mut self.current.program.steps;
        steps[usize::from(index.0)] = Step {
            kind,
            next: None,
            parent,
            last: StepIndex(steps.len() as u16 - 1),
        };
        Some(index)
    }
}

fn never_finishes(kind: &StepKind) -> bool {
    matches!(
        kind,
        StepKind::Act(Act::End { .. })
            | StepKind::Await(Await::Forever | Await::Event { each: Some(_), .. })
            | StepKind::Repeat { count: None, .. }
    )
}

pub(super) fn waits(kind: &StepKind) -> bool {
    match kind {
        StepKind::Delay(_) | StepKind::Until(_) | StepKind::Await(_) | StepKind::Montage(_) => true,
        StepKind::Target(step) => step.confirm.is_some(),
        StepKind::Move(step) => step.who == Recipient::Owner,
        StepKind::Repeat { count, every, .. } => {
            count.is_none() || every.as_constant() != Some(0.0)
        }
        StepKind::Act(Act::Spawn(step)) => step.launch.awaits,
        StepKind::Act(_)
        | StepKind::ForEach { .. }
        | StepKind::Branch { .. }
        | StepKind::Fork { .. }
        | StepKind::Native { .. } => false,
    }
}

impl FromNode for StepKind {
    fn from_node(node: &Node, reader: &mut ContentReader) -> Option<Self> {
        let Some(word) = node.as_text() else {
            return reader.table(node, keyed_step);
        };
        match StepWord::from_word(word) {
            Some(word) => Some(bare_step(word)),
            None if StepKey::names().contains(&word) => reader.fail(
                node.at,
                format!("this step needs a value: write `{{ {word} = ... }}`"),
            ),
            None => reader.fail(node.at, Flaw::unknown_word("step", word, StepWord::WORDS)),
        }
    }
}

fn bare_step(word: StepWord) -> StepKind {
    let commit = |cost, cooldown| StepKind::Act(Act::Commit { cost, cooldown });
    match word {
        StepWord::Commit => commit(true, true),
        StepWord::CommitCost => commit(true, false),
        StepWord::CommitCooldown => commit(false, true),
        StepWord::End => StepKind::Act(Act::End { cancelled: false }),
        StepWord::Cancel => StepKind::Act(Act::End { cancelled: true }),
        StepWord::Die => StepKind::Act(Act::Die),
        StepWord::WaitForever => StepKind::Await(Await::Forever),
        StepWord::WaitPress => StepKind::Await(Await::Press(None)),
        StepWord::WaitRelease => StepKind::Await(Await::Release(None)),
    }
}

/// Steps nest by way of this function. Each arm is one call, which keeps its stack frame small.
fn keyed_step(fields: &mut Fields) -> Option<StepKind> {
    let (key, node) = fields.need_one_of()?;
    match key {
        StepKey::Apply => acts::apply(fields, node),
        StepKey::Remove => acts::remove(fields, node),
        StepKey::RemoveMatching => acts::remove_matching(fields, node),
        StepKey::Send => acts::send(fields, node),
        StepKey::Activate => acts::activate(fields, node),
        StepKey::Let => variables::assign(fields.reader, node),
        StepKey::Keep => variables::keep(fields.reader, node),
        StepKey::ForEach => variables::for_each(fields, node),
        StepKey::Revive => fields
            .reader
            .read(node)
            .map(|whom| StepKind::Act(Act::Revive(whom))),
        StepKey::AdjustEffect => acts::adjust_effect(fields, node),
        StepKey::Impulse => moves::impulse(fields, node),
        StepKey::Teleport => moves::teleport(fields, node),
        StepKey::CancelAbilities => acts::cancel_abilities(fields.reader, node),
        StepKey::Cue => acts::cue(fields, node),
        StepKey::Spawn => spawns::spawn(fields, node),
        StepKey::Give => acts::item(fields.reader, node, ItemAct::Give),
        StepKey::Take => acts::item(fields.reader, node, ItemAct::Take),
        StepKey::Equip => acts::item(fields.reader, node, ItemAct::Equip),
        StepKey::Stow => acts::item(fields.reader, node, ItemAct::Stow),
        StepKey::EquipNext => acts::equip_next(fields.reader, node),
        StepKey::Drop => acts::drop_loot(fields, node),
        StepKey::Reload => acts::reload(fields, node),
        StepKey::Recoil => acts::recoil(fields, node),
        StepKey::AdjustCooldown => acts::adjust_cooldown(fields, node),
        StepKey::Wait => fields.reader.extent(node).map(StepKind::Delay),
        StepKey::WaitUntil => fields.reader.read(node).map(StepKind::Until),
        StepKey::WaitPress => waits::input(fields.reader, node, Await::Press),
        StepKey::WaitRelease => waits::input(fields.reader, node, Await::Release),
        StepKey::WaitEvent => waits::event(fields, node),
        StepKey::WaitTag | StepKey::WaitTagRemoved => {
            waits::tag(fields.reader, node, key == StepKey::WaitTag)
        }
        StepKey::WaitAttribute => waits::attribute(fields, node),
        StepKey::WaitEffect | StepKey::WaitEffectRemoved => {
            waits::effect(fields.reader, node, key == StepKey::WaitEffect)
        }
        StepKey::Montage => montage(fields, node).map(StepKind::Montage),
        StepKey::Target => targets::target(fields, node),
        StepKey::Move => moves::motion(fields, node),
        StepKey::Branch => branch(fields, node),
        StepKey::Repeat => repeat(fields, node),
        StepKey::Parallel | StepKey::Race => fork(fields.reader, node, key == StepKey::Race),
        StepKey::Native => native(fields, node),
    }
}

fn branch(fields: &mut Fields, condition: &Node) -> Option<StepKind> {
    let condition = fields.reader.read(condition);
    let (then, otherwise) = (fields.block(BranchKey::Then), fields.block(BranchKey::Else));
    Some(StepKind::Branch {
        condition: condition?,
        then,
        otherwise,
    })
}

fn repeat(fields: &mut Fields, count: &Node) -> Option<StepKind> {
    let count = if count.as_text() == Some("forever") {
        Some(None)
    } else {
        fields.reader.extent(count).map(Some)
    };
    let every = fields.with(RepeatKey::Every, ContentReader::extent);
    let body = fields.optional_block(RepeatKey::Steps);
    Some(StepKind::Repeat {
        count: count?,
        every: every.unwrap_or_default(),
        body: body?,
    })
}

fn fork(reader: &mut ContentReader, arms: &Node, race: bool) -> Option<StepKind> {
    let arms = reader.list(arms, |reader, arm| Some(reader.block(arm)))?;
    Some(StepKind::Fork { arms, race })
}

fn native(fields: &mut Fields, name: &Node) -> Option<StepKind> {
    let natives = fields.reader.natives;
    Some(StepKind::Native {
        arguments: fields.or_default(NativeStepKey::Arguments),
        index: fields.reader.native(name, &natives.steps)?,
    })
}

/// Names of effects, or a filter table.
fn picked_effects(reader: &mut ContentReader, node: &Node) -> Option<EffectFilter> {
    match node.as_table() {
        Some(_) => reader.read(node),
        None => named_effects(reader, node),
    }
}

fn named_effects(reader: &mut ContentReader, node: &Node) -> Option<EffectFilter> {
    // A filter that names no effect would match them all.
    if node.items().is_empty() {
        return reader.fail(node.at, "name at least one effect");
    }
    Some(EffectFilter {
        effects: reader.without_using(|reader| reader.read(node))?,
        ..EffectFilter::default()
    })
}

fn montage(fields: &mut Fields, cue: &Node) -> Option<MontageStep> {
    let (cue, length) = (fields.reader.cue(cue), fields.get(MontageKey::Length));
    let rate = fields.with(MontageKey::Rate, |reader, node| {
        reader.formula_where(node, |rate| rate > 0.0, "a rate must be above 0")
    });
    let mut events = fields
        .with(MontageKey::Events, |reader, node| {
            reader.list(node, |reader, node| montage_event(reader, node, length))
        })
        .unwrap_or_default();
    events.sort_by_key(|&(at, _)| at);
    let on_interrupt = fields.optional_block(MontageKey::OnInterrupt);
    Some(MontageStep {
        cue: cue?,
        length: length?,
        rate: rate.unwrap_or_default(),
        events,
        on_interrupt,
    })
}

fn montage_event(
    reader: &mut ContentReader,
    node: &Node,
    length: Option<Span>,
) -> Option<(Span, Block)> {
    reader.table(node, |fields| {
        let at: Option<Span> = fields.get(MontageEventKey::At);
        if at.zip(length).is_some_and(|(at, length)| at > length) {
            fields.reject(&[MontageEventKey::At], "is after the montage's end");
        }
        let send = fields.with(MontageEventKey::Send, |reader, node| {
            reader.add_step(node.at, |reader| {
                Some(StepKind::Act(Act::Send {
                    tag: reader.read(node)?,
                    to: Recipient::Owner,
                    magnitude: Formula::default(),
                }))
            })
        });
        let steps = fields.block(MontageEventKey::Steps);
        if let Some(send) = send {
            fields.reader.current.program.steps[usize::from(send.0)].next = steps;
        }
        Some((at?, send.or(steps)))
    })
}
