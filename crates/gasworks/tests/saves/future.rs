//! Saving and loading at any moment gives the same future as never saving.

use std::sync::LazyLock;

use gasworks::save::Encoding;
use gasworks::{Content, Cue, Event, EventKind, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::play::{CONTENT, TEXT, build, play, start};
use crate::{lines, through};

/// Something of every kind that sorts first, so that no id stays the same.
static GROWN: LazyLock<Content> = LazyLock::new(|| {
    let added = [
        ("[tags]", "A = ''"),
        ("[attributes]", "A = 1"),
        ("[curves]", "A = { keys = [[1, 1]] }"),
        ("[effects]", "A = {}"),
        ("[zones]", "A = { radius = 1 }"),
        ("[items]", "A = {}"),
    ];
    let text = added
        .iter()
        .fold(TEXT.to_owned(), |text, (section, entry)| {
            text.replace(section, &format!("{section}\n{entry}"))
        });
    build(
        &(text
            + "[abilities.A]\ninput = 'A'\n[archetypes.A]\n[projectiles.A]\nspeed = 1\nlifetime = 1"),
    )
});

const RENAMED: [&str; 16] = [
    "Power", "Ammo", "Health", "Strike", "Bulwark", "Aura", "Bolt", "Staff", "Wand", "Sage",
    "Tether", "Count", "Rally", "Fire", "Heal", "Imp",
];

/// Each name gets a prefix that moves it to the front, and each content redirects from the other.
static THERE_AND_BACK: LazyLock<[Content; 2]> = LazyLock::new(|| {
    let mut pairs: Vec<_> = RENAMED
        .iter()
        .map(|&old| (old, format!("AA{old}")))
        .collect();
    pairs.extend(
        ["Event.Hurt", "Data.Power", "GameplayCue.Swing", "State.Wet"]
            .map(|old| (old, old.replace('.', ".AA"))),
    );
    let words = TEXT.split_inclusive(|letter: char| !letter.is_alphanumeric());
    let mut text: String = words
        .map(|word| {
            match RENAMED.contains(&word.trim_end_matches(|letter: char| !letter.is_alphanumeric()))
            {
                true => format!("AA{word}"),
                false => word.into(),
            }
        })
        .collect();
    for (old, new) in &pairs[RENAMED.len()..] {
        text = text.replace(old, new);
    }
    let forth: String = pairs
        .iter()
        .map(|(old, new)| format!("'{old}' = '{new}'\n"))
        .collect();
    let back: String = pairs
        .iter()
        .map(|(old, new)| format!("'{new}' = '{old}'\n"))
        .collect();
    [
        build(&format!("{text}[redirects]\n{forth}")),
        build(&format!("{TEXT}[redirects]\n{back}")),
    ]
});

/// Nothing is lost, and nothing happens but that looping cues are announced.
fn reload(world: &World, content: &Content, encoding: Encoding) -> World {
    let (mut world, report) =
        World::load(content.clone(), &through(encoding, &world.save())).unwrap();
    assert_eq!(lines(&report), [""; 0]);
    let cues = world.actors().flat_map(|actor| actor.looping_cues(content));
    let expected: Vec<_> = cues.map(|cue: Cue| EventKind::Cue(Box::new(cue))).collect();
    assert_eq!(
        world
            .drain_events()
            .map(|event: Event| event.kind)
            .collect::<Vec<_>>(),
        expected
    );
    world
}

#[test]
fn loading_does_not_pull_a_held_trigger() {
    let content = r#"
        attributes.Ammo = 5
        abilities.Shoot = { input = "Fire", repeat_while_held = true, cost = { Ammo = 1 }, steps = ["commit"] }
        archetypes.Hero = { attributes = ["Ammo"], abilities = ["Shoot"] }
    "#;
    let mut game = crate::Solo::new(content);
    game.with("Fire", |hero, fire| hero.press(fire));
    game.wait(1.0);
    let before = game.state().clone();
    game.patch(content);
    assert_eq!(game.state(), &before);
}

fn moves() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(any::<u64>(), 1..100)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn with_the_same_content(seed: u64, moves in moves()) {
        let (mut plain, mut saved) = (start(&CONTENT, seed), start(&CONTENT, seed));
        for (stretch, encoding) in moves.chunks(7).zip([Encoding::Binary, Encoding::Json].into_iter().cycle()) {
            prop_assert_eq!(play(&mut plain, stretch), play(&mut saved, stretch));
            saved = reload(&saved, &CONTENT, encoding);
            prop_assert_eq!(plain.state(), saved.state());
        }
    }

    #[test]
    fn after_content_is_added_and_every_id_has_moved(seed: u64, before in moves(), after in moves()) {
        let (mut plain, mut saved) = (start(&GROWN, seed), start(&CONTENT, seed));
        play(&mut plain, &before);
        play(&mut saved, &before);
        saved = reload(&saved, &GROWN, Encoding::Binary);
        prop_assert_eq!(play(&mut plain, &after), play(&mut saved, &after));
        prop_assert_eq!(plain.state(), saved.state());
    }

    #[test]
    fn after_content_is_renamed_and_renamed_back(seed: u64, before in moves(), after in moves()) {
        let [there, back] = &*THERE_AND_BACK;
        let mut plain = start(back, seed);
        play(&mut plain, &before);
        let mut saved = reload(&reload(&plain, there, Encoding::Json), back, Encoding::Binary);
        prop_assert_eq!(play(&mut plain, &after), play(&mut saved, &after));
        prop_assert_eq!(plain.state(), saved.state());
    }
}

#[test]
fn a_reopened_runtime_keeps_friendly_fire() {
    let mut runtime = gasworks::Runtime::new(CONTENT.clone(), 0);
    runtime.set_friendly_fire(true);
    let save = through(
        Encoding::Json,
        &gasworks::save::Saver::whole(&runtime).finish(),
    );
    assert!(
        gasworks::Runtime::reopen(CONTENT.clone(), &save)
            .unwrap()
            .0
            .friendly_fire()
    );
}
