//! A formula, in each place whose vocabulary differs, compiled and then run.

#![no_main]

use gasworks::{Content, Definition, ModifierOp, NewActor, Setting, Span, World};
use libfuzzer_sys::fuzz_target;

const NAMES: &str =
    "tags.'T.U' = ''\nattributes = { A = 3, 'B b' = 0 }\ncurves.C.keys = [[1, 2], [5, 9]]";

fn users(formula: &str) -> [Vec<Definition>; 4] {
    let effect = || Definition::effect("E");
    let output = Setting::table("attribute", "A").and("add", formula);
    [
        vec![Definition::attribute("D").set("formula", formula)],
        vec![
            effect()
                .set("duration", 1)
                .modifier("A", ModifierOp::Add, formula),
        ],
        vec![
            effect().set("executions", "X"),
            Definition::execution("X").push("outputs", output),
        ],
        vec![
            Definition::ability("P")
                .set("passive", true)
                .step(Setting::table("wait", formula)),
        ],
    ]
}

fuzz_target!(|formula: &str| {
    for definitions in users(formula) {
        let builder = Content::builder().toml("names.toml", NAMES);
        match definitions
            .into_iter()
            .fold(builder, |builder, one| builder.define(one))
            .build()
        {
            Err(errors) => drop(errors.to_string()),
            Ok(content) => {
                let mut world = World::new(content.clone(), 0);
                let Ok(actor) = world.spawn(NewActor::default()) else {
                    continue;
                };
                if let Ok(effect) = content.find("E") {
                    _ = world.actor_mut(actor).apply(effect);
                }
                assert!(
                    content
                        .all()
                        .all(|attribute| world.value(actor, attribute).is_none_or(f32::is_finite))
                );
                world.advance(Span::from_secs(0.1));
            }
        }
    }
});
