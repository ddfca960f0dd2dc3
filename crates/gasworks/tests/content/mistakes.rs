//! Each mistake gives one problem, at the right place.

use gasworks::{Content, Flaw};

use crate::{load, problems, refused};

const PRELUDE: &str = r#"
tags = { "State.Stunned" = "", "GameplayCue.Hit" = "" }
curves.Growth = { keys = [[1, 1]] }
attributes.Vigor = 10
attributes.MaxHealth = { formula = "10 * Vigor" }
attributes.Health = { base = 50, min = 0, max = "MaxHealth" }
effects.Potion = {}
effects.Buff = { duration = 1 }
projectiles.P.speed = 1
"#;

/// Each row is a line that follows the prelude, the part of it that is underlined, and the message.
#[track_caller]
fn check(rows: &[(&str, &str, &str)]) {
    for &(line, underlined, message) in rows {
        let text = format!("{PRELUDE}{line}\n");
        let problem = refused(&text, message);
        assert_eq!(
            (problem.file(), problem.line(), problem.source_line()),
            ("content.toml", 10, line)
        );
        assert_eq!(&text[problem.span()], underlined, "in {line}");
    }
}

#[test]
fn a_misspelt_attribute_in_a_formula_is_an_error_with_the_nearest_name() {
    let errors = Content::builder()
        .toml(
            "hero.toml",
            "[attributes]\nVigor = 10\nMaxHealth = { formula = \"80 + 2 * Vigr\" }\n",
        )
        .build()
        .unwrap_err();
    let expected = r#"hero.toml:3:35: unknown attribute `Vigr`; did you mean `Vigor`?
    MaxHealth = { formula = "80 + 2 * Vigr" }
                                      ^^^^"#;
    assert_eq!(errors.to_string(), expected);
    assert!(
        matches!(errors.problems()[0].flaw(), Flaw::UnknownName(unknown) if unknown.nearest() == Some("Vigor"))
    );
}

#[test]
fn every_problem_is_reported_in_order_of_file_and_line() {
    let errors = Content::builder()
        .toml("b.toml", "[effects.Z]\nperiod = 1\n[effects.A]\nmodifiers = [{ attribute = 'Nope', add = '1 +' }]")
        .toml("a.toml", "[abilities.A]\nsteps = ['jump']")
        .build()
        .unwrap_err();
    let places: Vec<_> = errors
        .problems()
        .iter()
        .map(|problem| (problem.file(), problem.line()))
        .collect();
    assert_eq!(
        places,
        [("a.toml", 2), ("b.toml", 2), ("b.toml", 4), ("b.toml", 4)]
    );
}

#[test]
fn a_broken_file_does_not_make_its_names_look_unknown() {
    let errors = Content::builder()
        .toml("a.toml", "[attributes]\nHealth = = 1")
        .toml("b.toml", "attributes.Half = 'Health / 2'")
        .build()
        .unwrap_err();
    let [problem] = errors.problems() else {
        panic!("{errors}")
    };
    assert!(
        matches!(
            (problem.file(), problem.line(), problem.flaw()),
            ("a.toml", 2, Flaw::Syntax(_))
        ),
        "{problem}"
    );
}

#[test]
fn a_newer_format_is_the_only_problem_reported() {
    assert_eq!(
        refused("format = 2\n[vehicles.Car]", "update Gasworks").flaw(),
        &Flaw::NewerFormat(2)
    );
    refused("format = 'one'", "write `format = 1`");
}

#[test]
fn a_name_defined_in_two_files_names_both() {
    let errors = Content::builder()
        .toml("a.toml", "\n[effects.Burn]")
        .toml("b.toml", "[effects.Burn]")
        .build()
        .unwrap_err();
    assert_eq!(
        errors.problems()[0].to_string(),
        "b.toml:1:10: `Burn` is defined twice; the other is at a.toml:2"
    );
    refused("[tags]\nFire = ''\nFIRE = ''", "defined twice");
}

#[test]
fn keys_and_types() {
    check(&[
        ("efects.X = {}", "efects", "did you mean `effects`?"),
        (
            "zones = 3",
            "zones",
            "expected a table of names, found a number",
        ),
        (
            "effects.X = { duraton = 1 }",
            "duraton",
            "did you mean `duration`?",
        ),
        (
            "effects.X = { stacking = { by = 'targte' }, duration = 1 }",
            "'targte'",
            "did you mean `target`?",
        ),
        (
            "effects.X = { modifiers = [{ atribute = 'Health', add = 1 }] }",
            "atribute",
            "did you mean `attribute`?",
        ),
        (
            "effects.X = { modifiers = [{ attribute = 'Health' }] }",
            "{ attribute = 'Health' }",
            "this needs `add`, `multiply`",
        ),
        (
            "effects.X = { modifiers = [{ attribute = 'Health', override = 1, add = 1 }] }",
            "add",
            "one table with `override`",
        ),
        (
            "effects.X = { tags = [3] }",
            "3",
            "expected a name, found a number",
        ),
        (
            "attributes.X = { meta = 'yes' }",
            "'yes'",
            "expected true or false, found text",
        ),
        (
            "abilities.X = { cooldown = 1, charges = 1.5 }",
            "1.5",
            "a whole number from 1 to 255",
        ),
        ("native.step = []", "step", "did you mean `steps`?"),
    ]);
}

#[test]
fn formulas() {
    check(&[
        (
            "attributes.X = 'Growth * 2'",
            "Growth",
            "write `Growth(level)`",
        ),
        (
            "attributes.X = 'Grwth(level)'",
            "Grwth",
            "did you mean `Growth`?",
        ),
        (
            "attributes.X = 'has(Stunned)'",
            "Stunned",
            "did you mean `State.Stunned`?",
        ),
        ("attributes.X = '1,5 * Vigor'", ",", "decimals take a point"),
        (
            "attributes.X = 'source.Vigor'",
            "source.Vigor",
            "has no meaning in a formula that reads one actor",
        ),
        ("attributes.X = '1 / 0'", "'1 / 0'", "not a finite number"),
        ("attributes.X = nan", "nan", "must be finite"),
        ("attributes.X = 1e39", "1e39", "must be finite"),
        (
            r#"attributes.X = "\t Vigr""#,
            r#""\t Vigr""#,
            "did you mean `Vigor`?",
        ),
        (
            "executions.X = { let = ['hurt = Vigr', 'twice = 2 * hurt'] }",
            "Vigr",
            "did you mean `Vigor`?",
        ),
        (
            "executions.X = { let = ['2 * Vigor'] }",
            "'2 * Vigor'",
            "a name, `=` and a formula",
        ),
        (
            "executions.X = { let = ['Vigor = 1'] }",
            "'Vigor = 1'",
            "already has a meaning",
        ),
    ]);
}

#[test]
fn attributes_and_curves() {
    check(&[
        ("attributes.level = 1", "level", "choose another name"),
        (
            "attributes.X = { formula = 'X + 1' }",
            "X",
            "circle: X -> X",
        ),
        (
            "attributes.X = { formula = '1', base = 2 }",
            "base",
            "no meaning on a derived attribute",
        ),
        (
            "attributes.X = { keep_ratio = true }",
            "keep_ratio",
            "needs a `max`",
        ),
        (
            "attributes.X = { min = 2, max = 1 }",
            "min",
            "is above `max`",
        ),
        (
            "attributes.X = { hooks = 'Armour' }",
            "'Armour'",
            "declared under `[native]`",
        ),
        ("curves.X = { keys = [] }", "[]", "at least one key"),
        (
            "curves.X = { keys = [[2, 1], [1, 5]] }",
            "[1, 5]",
            "above the one before",
        ),
        (
            "curves.X = { keys = [[1, 2, 5]] }",
            "[1, 2, 5]",
            "only on a cubic curve",
        ),
    ]);
}

#[test]
fn a_circle_is_named_once_without_what_merely_reads_it() {
    let text = "[attributes]\nA = { formula = 'C' }\nB = { max = 'D' }\nC = { formula = 'B' }\nD = { formula = 'C' }";
    assert_eq!(refused(text, "circle: C -> B -> D -> C").line(), 4);
}

#[test]
fn effects() {
    check(&[
        (
            "effects.X = { grants_tags = ['State.Stunned'] }",
            "grants_tags",
            "no meaning on an instant effect",
        ),
        (
            "effects.X = { duration = 1, execute_on_apply = false }",
            "execute_on_apply",
            "without a `period`",
        ),
        (
            "effects.X = { duration = 1, executions = [] }",
            "executions",
            "only in instant and periodic effects",
        ),
        ("effects.X = { duration = 1, period = 0 }", "0", "above 0"),
        (
            "effects.X = { duration = 'forever' }",
            "'forever'",
            "\"infinite\"",
        ),
        ("effects.X = { chance = 25 }", "25", "from 0 to 1"),
        (
            "effects.X = { cues = ['State.Stunned'] }",
            "'State.Stunned'",
            "not under `GameplayCue`",
        ),
        (
            "effects.X = { removes = ['Buff'] }",
            "'Buff'",
            "{ effects = [\"Buff\"] }",
        ),
        (
            "effects.X.modifiers = [{ attribute = 'MaxHealth', add = 1 }]",
            "{ attribute = 'MaxHealth', add = 1 }",
            "derived",
        ),
        (
            "executions.X.outputs = [{ attribute = 'MaxHealth', add = 1 }]",
            "{ attribute = 'MaxHealth', add = 1 }",
            "derived",
        ),
    ]);
}

#[test]
fn abilities_and_steps() {
    check(&[
        (
            "abilities.X.cost = { MaxHealth = 1 }",
            "MaxHealth",
            "derived",
        ),
        (
            "abilities.X.cost = { Health = -1 }",
            "-1",
            "cannot be negative",
        ),
        (
            "abilities.X.cost_effect = 'Buff'",
            "'Buff'",
            "must be an instant effect",
        ),
        (
            "abilities.X.cooldown_effect = 'Buff'",
            "'Buff'",
            "`grants_tags`",
        ),
        ("abilities.X.charges = 2", "charges", "`cooldown`"),
        (
            "abilities.X.steps = ['comit']",
            "'comit'",
            "did you mean `commit`?",
        ),
        (
            "abilities.X.steps = ['wait']",
            "'wait'",
            "write `{ wait = ... }`",
        ),
        (
            "abilities.X.steps = [{ aply = 'Potion', to = 'self' }]",
            "aply",
            "did you mean `apply`?",
        ),
        (
            "abilities.X.steps = [{ apply = 'Potion', wait = 1 }]",
            "wait",
            "one table with `apply`",
        ),
        (
            "abilities.X.steps = [{ apply = 'Potion', on = 'self' }]",
            "on",
            "expected `apply`, `to`, `while_active`",
        ),
        (
            "abilities.X.steps = [{ apply = 'Potion', set = { State.Stunned = 1 } }]",
            "State",
            "needs quotes",
        ),
        (
            "abilities.X.steps = [{ remove = [] }]",
            "[]",
            "at least one effect",
        ),
        (
            "abilities.X.steps = [{ wait_press = 'Jump' }]",
            "'Jump'",
            "declare it under `[inputs]`",
        ),
        (
            "abilities.X.steps = [{ target = 'ray' }]",
            "{ target = 'ray' }",
            "this needs `range`",
        ),
        (
            "abilities.X.steps = [{ target = 'self', team = 'allies' }]",
            "team",
            "unknown key `team`",
        ),
        (
            "abilities.X.steps = [{ spawn = 'Bolt' }]",
            "'Bolt'",
            "unknown projectile, zone or archetype",
        ),
        (
            "abilities.X.steps = [{ equip_next = 'Hand' }]",
            "'Hand'",
            "unknown slot",
        ),
        (
            "abilities.X.steps = [{ montage = 'GameplayCue.Hit', length = 1, events = [{ at = 2 }] }]",
            "at",
            "after the montage's end",
        ),
        (
            "abilities.X.on_end = [{ branch = true, then = [{ wait = 1 }] }]",
            "{ wait = 1 }",
            "this step waits",
        ),
    ]);
}

#[test]
fn keys_that_do_not_go_together() {
    check(&[
        (
            "abilities.X.steps = [{ spawn = 'P', pellets = 2, await = true }]",
            "await",
            "follows one projectile",
        ),
        (
            "abilities.X.steps = [{ spawn = 'P', while_active = true }]",
            "while_active",
            "only for zones and summons",
        ),
        (
            "projectiles.X = { speed = 1, fuse = 1, lifetime = 2 }",
            "lifetime",
            "with a `fuse`",
        ),
        (
            "projectiles.X = { speed = 1, turn_rate = 90 }",
            "turn_rate",
            "without `homing = true`",
        ),
        (
            "projectiles.X = { speed = 1, bounciness = 0.5 }",
            "bounciness",
            "without `bounces`",
        ),
        (
            "effects.X = { duration = 1, absorbs = 'Health' }",
            "absorbs",
            "needs a `pool`",
        ),
    ]);
}

#[test]
fn bodies_movement_minds_and_platforms() {
    check(&[
        ("archetypes.X.movement.speed = 1", "X", "needs a `body`"),
        (
            "archetypes.X.body = { radius = 1, height = 1 }",
            "1",
            "at least twice as high",
        ),
        (
            "archetypes.X.body = { size = [1, 1, 1], height = 2 }",
            "height",
            "for a body with a `radius`",
        ),
        (
            "archetypes.X = { body.radius = 1, movement = { speed = 1, crouch = { input = 'C', speed = 1 } } }",
            "X",
            "needs a stance",
        ),
        (
            "archetypes.X = { body.radius = 1, movement = { speed = 1, gravity = 0, step = 1 } }",
            "step",
            "without `gravity`",
        ),
        (
            "archetypes.X = { body.radius = 1, movement = { speed = 1, slope = 90 } }",
            "90",
            "85 at most",
        ),
        (
            "archetypes.X.mind = { view = 90 }",
            "{ view = 90 }",
            "`sight`",
        ),
        (
            "maps.X.level = 'yard.glb'",
            "'yard.glb'",
            "cannot read levels",
        ),
        (
            "maps.X.starts = [{ node = 'Start' }]",
            "'Start'",
            "has no `level`",
        ),
        (
            "maps.X.platforms = [{ box = { from = [0, 0, 0], to = [1, 1, 1] }, move = [0, 1, 0], duration = 1, range = 2 }]",
            "range",
            "only for the trigger",
        ),
    ]);
}

#[test]
fn archetypes_and_zones() {
    check(&[
        ("archetypes.X.extends = 'X'", "X", "circle: X -> X"),
        (
            "archetypes.X.sets = ['Vitals']",
            "'Vitals'",
            "unknown attribute set",
        ),
        (
            "archetypes.X.attributes = { MaxHealth = 5 }",
            "MaxHealth",
            "takes no starting value",
        ),
        ("zones.X = { radius = -1 }", "-1", "cannot be negative"),
        (
            "zones.X = { radius = 1, respawn = 5 }",
            "respawn",
            "without `consumed = true`",
        ),
        (
            "projectiles.X = { speed = 1, muzzle = [1, 2] }",
            "[1, 2]",
            "`[forward, up, right]`",
        ),
    ]);
}

#[test]
fn holding_a_modifier_on_what_is_spent_is_a_warning() {
    let held = |attribute| {
        format!(
            "{PRELUDE}effects.X = {{ duration = 1, modifiers = [{{ attribute = '{attribute}', add = 5 }}] }}\n"
        )
    };
    let spending = "abilities.Pact.cost = { Health = 5 }\neffects.Train.modifiers = [{ attribute = 'Vigor', add = 1 }]";
    let content = load(&(held("Health") + spending));
    let [warning] = content.warnings() else {
        panic!("{:?}", content.warnings())
    };
    assert!(
        warning.line() == 10 && warning.to_string().contains("its maximum, `MaxHealth`"),
        "{warning}"
    );
    assert!(load(&held("Health")).warnings().is_empty());
    assert!(load(&(held("Vigor") + spending)).warnings().is_empty());
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let shown = format!("{:#}", problems("effects.X.tags = [\"\\u001b[2J\"]")[0]);
    assert!(
        shown.contains("[2J") && !shown.contains('\u{1b}'),
        "{shown:?}"
    );
}

#[test]
fn weapons_rounds_and_pads_that_could_not_work() {
    const PAD: &str = "maps.M.platforms = [{ box = { from = [0, 0, 0], to = [1, 1, 1] }";
    check(&[
        (
            r#"items.Gun.ammo.magazine = "Vigor""#,
            r#""Vigor""#,
            "needs a `max`",
        ),
        (
            r#"items.Gun.ammo = { magazine = "Health", reserve = "MaxHealth" }"#,
            r#""MaxHealth""#,
            "cannot be derived",
        ),
        (
            r#"items.Gun.ammo = { magazine = "Health", reserve = "Health" }"#,
            "reserve",
            "another attribute",
        ),
        (
            "abilities.A.steps = [{ recoil = 1, recover = 0 }]",
            "0",
            "above 0",
        ),
        ("modes.M.kill_cam = 11", "11", "10 at most"),
        ("modes.M.rounds.time_limit = 0", "time_limit", "above 0"),
        (
            &format!("{PAD}, launch = [1, 0, 0] }}]"),
            "[1, 0, 0]",
            "leads upward",
        ),
        (
            &format!("{PAD}, launch = [0, 9, 0], wait = 1 }}]"),
            "wait",
            "stays put",
        ),
        (
            "maps.M.rides = [{ from = [0, 0, 0], to = [0, 4, 0] }]",
            "rides",
            "without `platforms`",
        ),
    ]);
    refused(
        "items.Gun = {}\nabilities.A.steps = [{ reload = 'Gun' }]",
        "has no `ammo`",
    );
}

#[test]
fn items_loot_and_skills_say_what_is_wrong_with_them() {
    check(&[
        (
            "items.A = { price = { Vigor = 1 } }",
            "price",
            "`price` is for an item that goes in a bag; give this one a `stack`, such as `stack = 1`",
        ),
        (
            "items.A = { stack = 2, slot = 'Hand' }",
            "2",
            "an item with a `slot` has `stack = 1`",
        ),
        (
            "items.A = { stack = 0 }",
            "0",
            "expected a whole number from 1 to 1000000",
        ),
        (
            "items.A = { stack = 1, consumed = false }",
            "consumed",
            "`consumed` has no meaning without `use`",
        ),
        (
            "items.A = { stack = 1, price = { MaxHealth = 1 } }",
            "MaxHealth",
            "this attribute is paid with, so it cannot be derived, `meta` or `per_actor`",
        ),
        (
            "items = { A = { stack = 1, slot = 'Hand' }, B = { slot = 'Hand' } }",
            "B",
            "either all the items of a slot have a `stack`, or none has",
        ),
        (
            "loot.A = { entries = [{ loot = 'A' }] }",
            "A",
            "this table leads to tables that hold one another, or go over 16 deep",
        ),
        (
            "loot.A = { always = [{ weight = 2 }] }",
            "weight",
            "`weight` has no meaning under `always`",
        ),
        (
            "affixes.A = { effects = ['Buff'] }",
            "'Buff'",
            "this effect is held for as long as its giver, so it needs `duration = \"infinite\"`",
        ),
        (
            "skills.A = { cost = 2 }",
            "cost",
            "`cost` has no meaning without `points`",
        ),
        (
            "skills.A = { after = { A = 1 } }",
            "A",
            "this skill can never be learned: its `after` leads in a circle, or to a rank that there is not",
        ),
        (
            "archetypes.A = { shop = { buys_at = 2 } }",
            "2",
            "this is a part of the price, from 0 to 1",
        ),
    ]);
}
