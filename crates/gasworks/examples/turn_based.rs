//! A turn-based fight with no engine. One turn is one second of game time.

use gasworks::{AbilityId, ActorId, ArchetypeId, Content, EventKind, Payload, Span, World};

const CONTENT: &str = r#"
[tags]
"Hit.Critical" = "Double damage"

[attributes]
Health = { base = 100, min = 0 }
Power = 10

[executions.Blow]
let = ["critical = chance(0.25)", "damage = source.Power * if(critical, 2, 1)"]
outputs = [{ attribute = "Health", add = "-damage" }]
outcome = { amount = "damage", tags = [{ tag = "Hit.Critical", when = "critical" }] }

[effects]
Wound = { executions = ["Blow"] }
Poison = { duration = 3, period = 1, execute_on_apply = false, modifiers = [{ attribute = "Health", add = -7 }] }

[abilities]
Bite = { cooldown = 4, steps = ["commit", { apply = "Poison", to = "targets" }] }
Strike = { steps = [{ apply = "Wound", to = "targets" }] }
Fall = { triggers = [{ attribute = "Health", at_most = 0 }], steps = ["die"] }

[archetypes]
Knight = { attributes = { Health = 80, Power = 14 }, abilities = ["Strike", "Fall"] }
Spider = { attributes = { Health = 70, Power = 6 }, abilities = ["Bite", "Strike", "Fall"] }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Content::from_toml(CONTENT)?;
    let favourites: [AbilityId; 2] = [content.find("Bite")?, content.find("Strike")?];
    let mut world = World::new(content.clone(), 3);
    let knight = world.spawn(content.find::<ArchetypeId>("Knight")?)?;
    let spider = world.spawn(content.find::<ArchetypeId>("Spider")?)?;
    let name = |id: ActorId| {
        if id == knight {
            "the knight"
        } else {
            "the spider"
        }
    };

    while world.actors().all(|actor| !actor.is_dead()) {
        println!("Turn {}", world.now().as_secs() + 1.0);
        for (attacker, defender) in [(knight, spider), (spider, knight)] {
            // The first that is granted and ready.
            favourites.iter().any(|&ability| {
                world
                    .actor_mut(attacker)
                    .activate_with(ability, Payload::default().with_target(defender))
                    .is_ok()
            });
        }
        world.advance(Span::SECOND);

        for event in world.drain_events() {
            let who = name(event.actor);
            match event.kind {
                EventKind::AbilityActivated { ability, .. } => {
                    println!("  {who} uses {}", content.name(ability))
                }
                EventKind::AttributeChanged { old, new, .. } => {
                    println!("  {who} loses {} and has {new} left", old - new)
                }
                EventKind::Hit(outcome) if !outcome.tags.is_empty() => {
                    println!("  a critical hit!")
                }
                EventKind::Died {
                    killer: Some(killer),
                    ..
                } => println!("  {} has slain {who}", name(killer)),
                _ => {}
            }
        }
    }
    Ok(())
}
