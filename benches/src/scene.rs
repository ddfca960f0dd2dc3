//! The small game that every contender plays.
//!
//! Its numbers are exact in `f32`, so the contenders must agree to the last bit.

use gasworks::{ArchetypeId, AttributeId, Content, EffectId};

/// Ticks a second.
pub const TICK_RATE: u32 = 60;

/// Every actor's attributes, with their starting bases.
pub const ATTRIBUTES: [(&str, f32); 8] = [
    ("Health", 100_000.0),
    ("Speed", 600.0),
    ("Armor", 20.0),
    ("Haste", 1.0),
    ("Strength", 10.0),
    ("Power", 25.0),
    ("Damage", 40.0),
    ("Threat", 30.0),
];
pub(crate) const HEALTH: usize = 0;
pub(crate) const SPEED: usize = 1;
pub(crate) const CHAIN_ROOT: usize = 4;
pub(crate) const CHAIN_END: usize = 7;

/// In a chained scene, each attribute after the root is the one before, times and plus these.
pub(crate) const CHAIN: [(f32, f32); 3] = [(2.0, 5.0), (1.5, 2.5), (0.5, 10.0)];

/// What one hit takes from health.
pub(crate) const HIT: f32 = 5.0;
/// What the periodic effect takes from health each second.
pub(crate) const POISON: f32 = 1.0;

/// Adds to one attribute for a while.
pub(crate) struct Buff {
    pub attribute: usize,
    pub amount: f32,
    pub seconds: u32,
}

/// `steady` renews each as it expires. `churn` uses the first.
pub(crate) const BUFFS: [Buff; 4] = [
    Buff {
        attribute: SPEED,
        amount: 50.0,
        seconds: 5,
    },
    Buff {
        attribute: 2,
        amount: 8.0,
        seconds: 10,
    },
    Buff {
        attribute: 3,
        amount: 0.25,
        seconds: 15,
    },
    Buff {
        attribute: CHAIN_ROOT,
        amount: 4.0,
        seconds: 20,
    },
];

/// One of the five lasting effects that an actor has in `steady`.
#[derive(Clone, Copy, Debug)]
pub enum Lasting {
    /// The buff of this number.
    Buff(usize),
    /// The periodic effect.
    Poison,
}

impl Lasting {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..BUFFS.len()).map(Self::Buff).chain([Self::Poison])
    }

    /// Ticks until it expires, or until it next executes.
    pub(crate) fn ticks(self) -> u32 {
        match self {
            Self::Buff(buff) => BUFFS[buff].seconds * TICK_RATE,
            Self::Poison => TICK_RATE,
        }
    }
}

/// How large the game is.
#[derive(Clone, Copy, Debug)]
pub struct Scene {
    /// How many actors play.
    pub actors: usize,
    /// Whether the last three attributes are derived.
    pub chained: bool,
    /// Whether magnitudes are formulas, and each buff also grants a tag.
    pub elaborate: bool,
    /// Whether content defines 5,000 tags and 500 attributes, most of which no actor has.
    pub large_content: bool,
}

impl Scene {
    /// The scene in which the contenders are compared.
    pub const STANDARD: Self = Self {
        actors: 10_000,
        chained: false,
        elaborate: false,
        large_content: false,
    };

    /// The formula of an attribute that is derived in this scene.
    pub(crate) fn formula(&self, attribute: usize) -> Option<String> {
        let link = attribute
            .checked_sub(CHAIN_ROOT + 1)
            .filter(|_| self.chained)?;
        let (input, (times, plus)) = (ATTRIBUTES[attribute - 1].0, CHAIN[link]);
        Some(format!("{input} * {times:?} + {plus:?}"))
    }

    /// The scene as Gasworks content.
    pub(crate) fn content(&self) -> (Content, Ids) {
        let lines = [self.attributes(), self.effects(), self.unused_definitions()];
        let content =
            Content::from_toml(&lines.concat().join("\n")).expect("the scene is valid content");
        let ids = Ids::resolve(&content);
        (content, ids)
    }

    fn attributes(&self) -> Vec<String> {
        let define = |(index, (name, base))| match self.formula(index) {
            Some(formula) => format!("attributes.{name} = {{ formula = '{formula}' }}"),
            None if index == HEALTH => format!("attributes.{name} = {{ base = {base}, min = 0 }}"),
            None => format!("attributes.{name} = {{ base = {base} }}"),
        };
        let names = ATTRIBUTES.map(|(name, _)| name);
        let archetype = format!("archetypes.Fighter = {{ attributes = {names:?} }}");
        ATTRIBUTES
            .into_iter()
            .enumerate()
            .map(define)
            .chain([archetype])
            .collect()
    }

    fn effects(&self) -> Vec<String> {
        let adds = |attribute: usize, amount: f32| {
            let magnitude = if self.elaborate {
                format!("'{amount} * level'")
            } else {
                amount.to_string()
            };
            format!(
                "modifiers = [{{ attribute = '{}', add = {magnitude} }}]",
                ATTRIBUTES[attribute].0
            )
        };
        let mut lines = vec![
            format!("effects.Hit = {{ {} }}", adds(HEALTH, -HIT)),
            format!(
                "effects.Poison = {{ duration = 'infinite', period = 1, execute_on_apply = false, {} }}",
                adds(HEALTH, -POISON)
            ),
        ];
        for (index, buff) in BUFFS.iter().enumerate() {
            let (seconds, modifiers) = (buff.seconds, adds(buff.attribute, buff.amount));
            let grants = if self.elaborate {
                format!("'State.Buff{index}'")
            } else {
                String::new()
            };
            lines.push(format!("tags.'State.Buff{index}' = 'Has this buff'"));
            lines.push(format!("effects.Buff{index} = {{ duration = {seconds}, grants_tags = [{grants}], {modifiers} }}"));
        }
        lines
    }

    /// Their names sort among the ones in use, so that those do not get the first ids.
    fn unused_definitions(&self) -> Vec<String> {
        let (tags, attributes) = if self.large_content {
            (5000, 500 - ATTRIBUTES.len())
        } else {
            (0, 0)
        };
        let tags = (0..tags).map(|index| {
            format!(
                "tags.'State.Buff{}Kind.Unused{index}' = 'Unused'",
                index % 50
            )
        });
        let attributes = (0..attributes)
            .map(|index| format!("attributes.{}Unused{index} = 1", ATTRIBUTES[index % 8].0));
        tags.chain(attributes).collect()
    }
}

/// The scene's definitions in Gasworks, looked up once.
#[derive(Clone, Copy)]
pub(crate) struct Ids {
    pub fighter: ArchetypeId,
    pub attributes: [AttributeId; ATTRIBUTES.len()],
    pub buffs: [EffectId; BUFFS.len()],
    pub poison: EffectId,
    pub hit: EffectId,
}

impl Ids {
    fn resolve(content: &Content) -> Self {
        const DEFINED: &str = "the scene defines this name";
        Self {
            fighter: content.find("Fighter").expect(DEFINED),
            attributes: ATTRIBUTES.map(|(name, _)| content.find(name).expect(DEFINED)),
            buffs: std::array::from_fn(|index| {
                content.find(&format!("Buff{index}")).expect(DEFINED)
            }),
            poison: content.find("Poison").expect(DEFINED),
            hit: content.find("Hit").expect(DEFINED),
        }
    }

    pub fn effect(&self, lasting: Lasting) -> EffectId {
        match lasting {
            Lasting::Buff(buff) => self.buffs[buff],
            Lasting::Poison => self.poison,
        }
    }
}
