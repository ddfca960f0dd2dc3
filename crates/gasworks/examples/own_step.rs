//! A step written in Rust, which waits and remembers in a way that rolls back.

use gasworks::native::{Progress, Step, StepContext};
use gasworks::{Content, EffectId, Error, EventKind, Natives, NewActor, Span, Spec, World};

const CONTENT: &str = r#"
[attributes]
Health = 0

[effects.Heal]
modifiers = [{ attribute = "Health", add = "5 * level" }]

[abilities.Bloom]
steps = [{ native = "Crescendo", arguments = [4] }]
"#;

/// Heals a few times, each time stronger and sooner.
struct Crescendo {
    heal: EffectId,
}

impl Step for Crescendo {
    fn run(&self, step: &mut StepContext) -> Result<Progress, Error> {
        let round = step.recall::<u8>().unwrap_or(0) + 1;
        step.remember(&round)?;
        step.actor()
            .apply_spec(Spec::new(self.heal).with_level(round.into()))?;
        let last = f32::from(round) >= step.arguments()[0];
        Ok(if last {
            Progress::Done
        } else {
            Progress::Wait(Span::per_tick(round.into()))
        })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let natives = Natives::default().step("Crescendo", |content| {
        Ok(Crescendo {
            heal: content.find("Heal")?,
        })
    });
    let content = Content::builder()
        .toml("bloom.toml", CONTENT)
        .natives(natives)
        .build()?;
    let mut world = World::new(content.clone(), 0);
    let druid = world.spawn(NewActor::default())?;

    world.actor_mut(druid).activate(content.find("Bloom")?)?;
    world.advance(Span::from_secs(5.0));

    for event in world.drain_events() {
        if let EventKind::AttributeChanged { new, .. } = event.kind {
            println!("at {}: Health is {new}", event.at);
        }
    }
    Ok(())
}
