//! A timed buff, and the events that it raises.

use gasworks::{Content, EventKind, NewActor, Span, World};

const CONTENT: &str = r#"
[attributes]
Speed = 600

[effects.Haste]
duration = 5
modifiers = [{ attribute = "Speed", multiply = 1.5 }]
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Content::from_toml(CONTENT)?;
    let mut world = World::new(content.clone(), 0);
    let hero = world.spawn(NewActor::default())?;

    world.actor_mut(hero).apply(content.find("Haste")?)?;
    world.advance(Span::from_secs(10.0));

    for event in world.drain_events() {
        if let EventKind::AttributeChanged {
            attribute,
            old,
            new,
            ..
        } = event.kind
        {
            println!(
                "at {}: {} went from {old} to {new}",
                event.at,
                content.name(attribute)
            );
        }
    }
    Ok(())
}
