//! Asks why an attribute has its value.

use gasworks::{Content, NewActor, Span, World};

const CONTENT: &str = r#"
[attributes]
Speed = { base = 600, max = 700 }

[effects]
Boots = { duration = "infinite", modifiers = [{ attribute = "Speed", add = 400 }] }
Mud = { duration = 5, modifiers = [{ attribute = "Speed", multiply = 0.75 }] }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Content::from_toml(CONTENT)?;
    let mut world = World::new(content.clone(), 0);
    let (hero, witch) = (
        world.spawn(NewActor::default())?,
        world.spawn(NewActor::default())?,
    );

    world.actor_mut(hero).apply(content.find("Boots")?)?;
    let mud = world.actor_mut(witch).spec(content.find("Mud")?)?;
    world.actor_mut(hero).apply_spec(mud)?;
    world.advance(Span::from_secs(1.5));

    let why = world
        .actor(hero)
        .ok_or("the hero is gone")?
        .explain(&content, content.find("Speed")?, world.now())
        .ok_or("the hero has no speed")?;
    print!(
        "{}",
        why.describe(&content, |id| if id == hero {
            "the hero"
        } else {
            "the witch"
        }
        .into())
    );
    Ok(())
}
