//! Projectiles, zones, maps, archetypes and modes.

use super::{case, check};

#[test]
fn projectiles_and_zones() {
    let spawned = &[("[zones.Z]", "abilities.X.steps.spawn = 'Z'\n[zones.Z]")];
    check([
        case(
            "[projectiles.P]\nspeed = 1\non_hit = 'Hit'\n»include_self = true",
            "without `splash`",
            &[("speed", "splash = 1\nspeed")],
        ),
        case(
            "[projectiles.P]\nspeed = 1\n»splash = 1",
            "no effects to spread",
            &[("speed", "on_hit = 'Hit'\nspeed")],
        ),
        case(
            "[zones.Z]\nradius = 1\n»follows = true",
            "needs an owner",
            spawned,
        ),
        case(
            "[zones.Z]\nradius = 1\n»include_self = true",
            "needs an owner",
            spawned,
        ),
        case(
            "[zones.Z]\nradius = 1\neffects = 'Slow'\nconsumed = true\n»remove_on_leave = true",
            "on a `consumed` zone",
            &[("consumed = true", "")],
        ),
        case(
            "[zones.Z]\nradius = 1\neffects = 'Hit'\n»remove_on_leave = true",
            "no lasting effect",
            &[("Hit", "Slow")],
        ),
        case(
            "[zones.Z]\nradius = 1\nconsumed = true\nlifetime = 5\n»respawn = 6",
            "never comes back",
            &[("6", "4")],
        ),
        case(
            "effects.E.duration = 'level'\nabilities.X.steps.spawn = 'Z'\n[zones.Z]\nradius = 1\neffects = 'E'\n»level = 2",
            "has its ability's",
            &[
                ("radius", "used_by_game = true\nradius"),
                (
                    "[zones.Z]",
                    "maps.M.zones = { zone = 'Z', at = [0, 0] }\n[zones.Z]",
                ),
            ],
        ),
    ]);
}

#[test]
fn spots() {
    check([
        case(
            "zones.Z = { radius = 1, team = 'allies' }\n[maps.M]\nzones = [{ »zone = 'Z', at = [0, 0] }]",
            "is for allies",
            &[("0]", "0], team = 1")],
        ),
        case(
            "zones.Z = { radius = 1, consumed = true }\n[maps.M]\nzones = { zone = 'Z', at = [0, 0] }\npickups = { zone = 'Z', at = [0, 0], »team = 1 }",
            "takes any team",
            &[
                ("radius", "team = 'enemies', radius"),
                ("[maps.M]", "[maps.M]\nused_by_game = true"),
            ],
        ),
    ]);
}

#[test]
fn archetypes() {
    let levelled = "curves.C.keys = [[1, 0], [3, 9]]\nabilities.X = {}\n[archetypes.A]\nexperience = { attribute = 'Power', curve = 'C' }\n";
    check([
        case(
            format!("{levelled}abilities = {{ ability = 'X', »on_remove = 'keep' }}"),
            "in an archetype",
            &[("abilities = ", "[items.I]\nabilities = ")],
        ),
        case(
            format!("{levelled}abilities = {{ ability = 'X', »at_level = 4 }}"),
            "ends at level 3",
            &[
                ("4", "3"),
                ("experience", "used_by_game = true\nexperience"),
            ],
        ),
        case(
            levelled
                .replace(", [3, 9]", "")
                .replace("experience", "»experience"),
            "never gives a level",
            &[("[1, 0]", "[1, 0], [2, 9]")],
        ),
    ]);
}

#[test]
fn modes() {
    check([
        case(
            "[modes.M]\n»friendly_fire = true",
            "without `teams`",
            &[
                ("true", "true\nteams = 2"),
                ("true", "true\nused_by_game = true"),
            ],
        ),
        case(
            "project.max_players = 2\n[modes.M]\n»min_players = 3",
            "too few can join",
            &[("3", "3\nmax_players = 4")],
        ),
        case(
            "archetypes.A.attributes = 'Health'\n[modes.M]\narchetype = 'A'\npawn = { »speed = 'Power' }",
            "cannot walk",
            &[
                ("Health", "Power"),
                ("[modes.M]", "items.Boots.attributes = 'Power'\n[modes.M]"),
            ],
        ),
    ]);
}

#[test]
fn minds() {
    check([
        case(
            "[archetypes.»M]\nmind = { sight = 5, leash = 9 }",
            "cannot walk",
            &[("mind", "body.radius = 1\nmovement.speed = 1\nmind")],
        ),
        case(
            "abilities.A = { input = 'Fire', channelled = true, steps = ['wait_forever'] }\n[archetypes.»M]\nabilities = ['A']\nmind = { sight = 5, abilities = [{ ability = 'A' }] }",
            "ends the channel",
            &[("'A' }", "'A', hold = 1 }")],
        ),
        case(
            "abilities.A.steps = [{ wait = 1 }]\n[archetypes.»M]\nmind = { sight = 5, abilities = ['A'] }",
            "never granted",
            &[("mind", "abilities = ['A']\nmind")],
        ),
        case(
            "abilities.A.steps = [{ wait = 1 }]\n[archetypes.»M]\nabilities = ['A']\nmind = { sight = 5, abilities = [{ ability = 'A', hold = 1 }] }",
            "has no `input`",
            &[(
                "abilities.A.steps",
                "abilities.A.input = 'Fire'\nabilities.A.steps",
            )],
        ),
    ]);
}
