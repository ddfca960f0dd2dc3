//! `gasworks rotation` agrees with trying everything, on small seeded fights.

use gasworks::{AbilityId, ActorId, AttributeId, Cause, Content, NewActor, Payload, Span, World};

use crate::on_file;

const SECONDS: u32 = 4;

/// Effects for the abilities to apply. Every time in the fights is a whole number of seconds.
const EFFECTS: &str = "
tags.Spell = ''
effects.Flow = { duration = 'infinite', period = 1, modifiers = [{ attribute = 'Mana', add = 1 }] }
effects.Rage = { duration = 2, modifiers = [{ attribute = 'Power', multiply = 3 }] }
effects.Hit.modifiers = [{ attribute = 'Health', add = '-level * source.Power' }]
effects.Bleed = { duration = 2, period = 1, modifiers = [{ attribute = 'Health', add = '-2 * live(source.Power)' }] }
effects.Rot = { duration = 3, period = 1, execute_on_apply = false, stacking.limit = 2, modifiers = [{ attribute = 'Health', add = '-3 * source.Power' }] }
effects.Sap.modifiers = [{ attribute = 'Mana', add = 2 }]
";

/// Each makes less health now worse later, so that comparing by health alone would be wrong.
const TWISTS: [&str; 4] = [
    "effects.Twist.modifiers = [{ attribute = 'Health', add = 'if(Health > 94, -40, 0)' }]",
    "effects.Twist.modifiers = [{ attribute = 'Health', multiply = -1 }]",
    "effects.Twist.modifiers = [{ attribute = 'Health', add = -1 }]
     effects.Mend.modifiers = [{ attribute = 'Health', add = 50 }]
     abilities.Rally = { triggers = [{ attribute = 'Health', below = 85 }], steps = [{ apply = 'Mend' }] }",
    "effects.Twist.modifiers = [{ attribute = 'Health', override = 90 }]",
];

struct Dice(Cause);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.then(1);
        self.0.to_bits() % limit
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }
}

fn ability(name: &str, deeds: &[&str], dice: &mut Dice) -> String {
    let (deed, cast_time) = (dice.pick(deeds), dice.pick(&["0", "0", "1", "2"]));
    let (cost, cooldown) = (dice.below(3), 2 + dice.below(4));
    let extra = dice.pick(&["", "tags = 'Spell', blocks = 'Spell',"]);
    let charges = if name == "A" { 1 + dice.below(2) } else { 1 };
    format!(
        "abilities.{name} = {{ cost.Mana = {cost}, cooldown = {cooldown}, charges = {charges}, {extra} steps = ['commit', {{ wait = {cast_time} }}, {deed}] }}\n"
    )
}

fn fight(seed: u64) -> String {
    let mut dice = Dice(Cause::new(seed));
    let damage = [
        "{ apply = 'Hit', to = 'targets', level = 4 }",
        "{ apply = 'Hit', to = 'targets', level = 9 }",
        "{ apply = 'Bleed', to = 'targets' }",
        "{ apply = 'Rot', to = 'targets' }",
    ];
    let support = [
        "{ apply = 'Rage' }",
        "{ apply = 'Rage' }",
        "{ apply = 'Sap' }",
        "{ adjust_cooldown = 'A', by = -3 }",
    ];
    let twist = TWISTS.get(seed as usize % 8).copied();
    let second: &[_] = if twist.is_some() {
        &["{ apply = 'Twist', to = 'targets' }"]
    } else {
        &damage
    };
    format!(
        "{EFFECTS}{}{}{}{}
         attributes = {{ Health = 100, Power = 1, Mana = {{ base = {}, min = 0, max = 4 }} }}
         archetypes.Hero = {{ attributes = ['Mana', 'Power'], effects = 'Flow', abilities = ['A', 'B', 'C'] }}
         scenario.actors = [{{ name = 'hero', archetype = 'Hero' }}, 'dummy']",
        ability("A", &damage, &mut dice),
        ability("B", second, &mut dice),
        ability("C", &support, &mut dice),
        twist.unwrap_or(""),
        dice.below(3),
    )
}

struct Ring {
    hero: ActorId,
    dummy: ActorId,
    health: AttributeId,
    abilities: [AbilityId; 3],
}

impl Ring {
    fn new(text: &str) -> (Self, World) {
        let content = Content::from_toml(text).unwrap();
        let mut world = World::new(content.clone(), 0);
        let ring = Self {
            hero: world
                .spawn(NewActor::new(content.find("Hero").unwrap()))
                .unwrap(),
            dummy: world.spawn(NewActor::default()).unwrap(),
            health: content.find("Health").unwrap(),
            abilities: ["A", "B", "C"].map(|name| content.find(name).unwrap()),
        };
        (ring, world)
    }

    fn cast(&self, world: &World, ability: AbilityId) -> Option<World> {
        let (mut world, mut payload) = (world.clone(), Payload::default());
        payload.target = Some(self.dummy);
        world
            .actor_mut(self.hero)
            .activate_with(ability, payload)
            .ok()?;
        world.drain_events().for_each(drop);
        Some(world)
    }

    /// The lowest health of all rotations, or of those that wait only when nothing can be cast.
    fn lowest(&self, mut world: World, seconds: u32, may_hold_back: bool) -> f32 {
        if seconds == 0 {
            return world.value(self.dummy, self.health).unwrap();
        }
        let casts = self
            .abilities
            .iter()
            .filter_map(|&ability| self.cast(&world, ability));
        let by_casting = casts
            .map(|world| self.lowest(world, seconds, may_hold_back))
            .reduce(f32::min);
        if let Some(lowest) = by_casting.filter(|_| !may_hold_back) {
            return lowest;
        }
        world.advance(Span::SECOND);
        self.lowest(world, seconds - 1, may_hold_back)
            .min(by_casting.unwrap_or(f32::INFINITY))
    }

    fn replay(&self, mut world: World, casts: &serde_json::Value) -> f32 {
        for cast in casts.as_array().unwrap() {
            world.advance_to(gasworks::Time::from_secs(cast["at"].as_f64().unwrap()));
            let ability = world
                .content()
                .find(cast["ability"].as_str().unwrap())
                .unwrap();
            world = self.cast(&world, ability).unwrap();
        }
        world.advance_to(gasworks::Time::from_secs(SECONDS.into()));
        world.value(self.dummy, self.health).unwrap()
    }
}

/// `GASWORKS_FIGHTS=1000` tries more of them.
#[test]
fn the_proven_best_is_the_best_of_all_rotations() {
    let cases = std::env::var("GASWORKS_FIGHTS").map_or(16, |count| count.parse().unwrap());
    let mut waiting_won = 0;
    for text in (0..cases).map(fight) {
        let arguments = format!(
            "rotation --minimise dummy.Health --seconds {SECONDS} --step 1 --time-limit 600 --json"
        );
        let found = on_file(&arguments, &text).exits(0).json();
        let (ring, world) = Ring::new(&text);
        let lowest = ring.lowest(world.clone(), SECONDS, true);
        assert_eq!(
            (found["value"].as_f64(), &found["proven"]),
            (Some(lowest.into()), &true.into()),
            "{text}"
        );
        assert_eq!(
            ring.replay(world.clone(), &found["casts"]),
            lowest,
            "{text}"
        );
        waiting_won += u64::from(lowest < ring.lowest(world, SECONDS, false));
    }
    assert!(waiting_won >= cases / 4, "{waiting_won}");
}
