//! A game's own steps, calculations, executions and hooks.

use std::sync::{Arc, Mutex};

use gasworks::native::{
    AttributeHooks, Calculation, Executed, Execution, Outputs, Progress, Step, StepContext,
};
use gasworks::{
    ActorMut, AttributeId, Content, Context, Error, EventKind, ModifierOp, Natives, Span, Spec,
    Tag, World,
};

use crate::Solo;

fn solo(text: &str, natives: Natives) -> Solo {
    Solo::of(
        Content::builder()
            .toml("test.toml", text)
            .natives(natives)
            .build()
            .unwrap(),
    )
}

struct Sap(Tag);

impl Calculation for Sap {
    fn calculate(&self, context: &mut Context, arguments: &[f32]) -> f32 {
        -20.0
            * if arguments[0] > 0.5 { 2.0 } else { 1.0 }
            * if context.has_tag(self.0) { 2.0 } else { 1.0 }
    }
}

#[test]
fn a_calculation_reads_its_arguments_and_tags() {
    let text = "tags.Weak = ''
                attributes.Mana = 150
                effects.Sap.modifiers = [{ attribute = 'Mana', add = 'Sapped(Mana / 200)' }]";
    let mut game = solo(
        text,
        Natives::default().calculation("Sapped", |content| Ok(Sap(content.find("Weak")?))),
    );
    game.apply("Sap").unwrap();
    assert_eq!(game.value("Mana"), 110.0);
    game.with("Weak", |actor, tag| actor.add_tag(tag)).unwrap();
    game.apply("Sap").unwrap();
    assert_eq!(game.value("Mana"), 30.0);
}

struct Leech(AttributeId);

impl Execution for Leech {
    fn execute(&self, _: &mut Context, inputs: &[f32], outputs: &mut Outputs) {
        outputs.modify(self.0, ModifierOp::Add, -inputs[0]);
        outputs.modify_source(self.0, ModifierOp::Add, inputs[0] / 2.0);
        outputs.report(inputs[0]);
    }
}

#[test]
fn an_execution_changes_target_and_source_and_reports() {
    let text = "attributes = { Health = 100, Power = 30 }
                executions.Leech = { native = 'Leech', let = ['power = source.Power'] }
                effects.Bite.executions = ['Leech']";
    let mut game = solo(
        text,
        Natives::default().execution("Leech", |content| Ok(Leech(content.find("Health")?))),
    );
    let victim = game.world.spawn(gasworks::NewActor::default()).unwrap();
    let spec = game
        .with("Bite", |actor, effect| actor.spec(effect))
        .unwrap();
    game.world.actor_mut(victim).apply_spec(spec).unwrap();

    assert_eq!(
        (
            game.world.value(victim, game.id("Health")),
            game.value("Health")
        ),
        (Some(70.0), 115.0)
    );
    assert!(game.events().iter().any(|event| matches!(event, EventKind::Hit(outcome) if outcome.amount == 30.0 && outcome.target == victim)));
}

struct Shielding {
    calls: Arc<Mutex<Vec<&'static str>>>,
    shield: AttributeId,
    health: AttributeId,
}

impl Shielding {
    fn called<T>(&self, hook: &'static str, result: T) -> T {
        self.calls.lock().unwrap().push(hook);
        result
    }
}

impl AttributeHooks for Shielding {
    fn pre_execute(&self, _: &mut Context, modifier: Executed) -> Option<f32> {
        self.called(
            "pre_execute",
            (modifier.magnitude > 0.0).then_some(modifier.magnitude / 2.0),
        )
    }

    fn pre_base_change(&self, _: &Context, _: AttributeId, base: f32) -> f32 {
        self.called("pre_base_change", base)
    }

    fn pre_change(&self, _: &Context, _: AttributeId, current: f32) -> f32 {
        self.called("pre_change", current)
    }

    fn post_execute(&self, actor: &mut ActorMut, _: &Spec, modifier: Executed) {
        let [damage, shield, health] = [modifier.attribute, self.shield, self.health]
            .map(|id| actor.get().unwrap().value(id).unwrap());
        actor
            .set_base(self.shield, (shield - damage).max(0.0))
            .unwrap();
        self.called(
            "post_execute",
            actor.set_base(self.health, health - (damage - shield).max(0.0)),
        )
        .unwrap();
    }
}

#[test]
fn hooks_run_in_order_and_a_veto_skips_one_modifier() {
    let text = "attributes = { Health = 100, Shield = 20, Damage = { meta = true, hooks = 'Shielding' } }
                effects.Hit.modifiers = [{ attribute = 'Damage', add = -5 }, { attribute = 'Damage', add = 70 }]";
    let calls = Arc::new(Mutex::new(Vec::new()));
    let shared = calls.clone();
    let make = move |content: &Content| {
        Ok(Shielding {
            calls: shared.clone(),
            shield: content.find("Shield")?,
            health: content.find("Health")?,
        })
    };
    let mut game = solo(text, Natives::default().hooks("Shielding", make));
    game.apply("Hit").unwrap();

    assert_eq!(
        ["Shield", "Health", "Damage"].map(|name| game.value(name)),
        [0.0, 85.0, 0.0]
    );
    assert_eq!(
        calls.lock().unwrap()[..5],
        [
            "pre_execute",
            "pre_execute",
            "pre_base_change",
            "pre_change",
            "post_execute"
        ]
    );
}

/// Pays 1, 2, 4 and so on, a second apart, up to its argument.
struct Interest(AttributeId);

impl Step for Interest {
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
        let payment = step.recall::<f32>().map_or(1.0, |last| last * 2.0);
        let gold = step.actor().get()?.value(self.0).unwrap_or(0.0);
        step.actor().set_base(self.0, gold + payment)?;
        step.remember(&payment)?;
        Ok(if payment < step.arguments()[0] {
            Progress::Wait(Span::SECOND)
        } else {
            Progress::Done
        })
    }
}

#[test]
fn what_a_step_remembers_rolls_back() {
    let text = "attributes.Gold = 0
                abilities.Invest.steps = [{ native = 'Interest', arguments = [8] }]";
    let mut game = solo(
        text,
        Natives::default().step("Interest", |content| Ok(Interest(content.find("Gold")?))),
    );
    game.activate("Invest").unwrap();
    game.wait(1.5);
    let halfway = game.world.state();
    game.wait(9.0);
    assert_eq!((game.value("Gold"), game.state().runs().len()), (15.0, 0));

    game.world = World::from_state(game.world.content().clone(), halfway).unwrap();
    assert_eq!(game.value("Gold"), 3.0);
    game.wait(9.0);
    assert_eq!(game.value("Gold"), 15.0);
}

/// Answers each change with an effect.
struct Flinch(gasworks::EffectId);

impl AttributeHooks for Flinch {
    fn post_execute(&self, actor: &mut ActorMut, _: &Spec, _: Executed) {
        actor.apply(self.0).unwrap();
    }
}

#[test]
fn what_a_hook_did_goes_when_a_later_modifier_is_not_finite() {
    let text = "tags.Dazed = ''
                attributes = { Health = { base = 100, hooks = 'Flinch' }, Speed = 6 }
                effects.Daze = { duration = 1, grants_tags = ['Dazed'], modifiers = [{ attribute = 'Speed', add = -2 }] }
                effects.Hit.modifiers = [{ attribute = 'Health', add = -5 }, { attribute = 'Speed', add = 'sqrt(Health - 101)' }]";
    let natives = Natives::default().hooks("Flinch", |content| Ok(Flinch(content.find("Daze")?)));
    let mut game = solo(text, natives);
    assert!(game.apply("Hit").is_err());

    assert_eq!(
        ["Health", "Speed"].map(|name| game.value(name)),
        [100.0, 6.0]
    );
    assert_eq!(
        (game.state().effects().len(), game.state().tags().len()),
        (0, 0)
    );
    game.wait(2.0);
    let events = game.events();
    assert!(
        matches!(
            events[..],
            [EventKind::Fault(_), EventKind::EffectRefused { .. }]
        ),
        "{events:?}"
    );
}

/// Adds an actor to whatever the run has found.
struct AlsoTarget(Arc<Mutex<Option<gasworks::ActorId>>>);

impl Step for AlsoTarget {
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
        let added = self
            .0
            .lock()
            .unwrap()
            .map(|actor| gasworks::Hit::default().on(actor));
        let targets: Vec<_> = step.targets().iter().copied().chain(added).collect();
        step.set_targets(targets);
        Ok(Progress::Done)
    }
}

#[test]
fn a_step_chooses_the_targets_of_later_steps() {
    let text = "attributes.Health = 100
                effects.Zap.modifiers = [{ attribute = 'Health', add = -10 }]
                abilities.Zap.steps = [{ native = 'Pick' }, { apply = 'Zap', to = 'targets' }]";
    let chosen = Arc::new(Mutex::new(None));
    let shared = chosen.clone();
    let natives = Natives::default().step("Pick", move |_| Ok(AlsoTarget(shared.clone())));
    let mut game = solo(text, natives);
    let victim = game.world.spawn(gasworks::NewActor::default()).unwrap();
    *chosen.lock().unwrap() = Some(victim);
    game.with("Zap", |actor, zap| actor.activate(zap)).unwrap();
    assert_eq!(game.world.value(victim, game.id("Health")), Some(90.0));
    assert_eq!(game.value("Health"), 100.0);
}
