//! Small ids: of actors, and of what content defines.

use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// Names one actor on every machine. The authority assigns it and never gives it out again, so an
/// id that no longer resolves is normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl ActorId {
    /// Sorts before every other.
    pub(crate) const FIRST: Self = Self {
        index: 0,
        generation: NonZeroU32::MIN,
    };

    /// No runtime ever assigns this id.
    pub(crate) const NOBODY: Self = Self {
        index: u32::MAX,
        generation: NonZeroU32::MAX,
    };

    /// A small number that no other living actor has, for hosts that keep actors in a table.
    /// A later actor may have it again.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The whole id as one number.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation.get()) << 32 | u64::from(self.index)
    }

    /// The id that [`to_bits`](Self::to_bits) gave `bits` for, if there can be one.
    pub fn from_bits(bits: u64) -> Option<Self> {
        Some(Self {
            index: bits as u32,
            generation: NonZeroU32::new((bits >> 32) as u32)?,
        })
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "actor {}v{}", self.index, self.generation)
    }
}

/// Actors of one team are allies. An actor without a team is everybody's enemy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Team(pub u8);

/// Actors of one party share what a `target = "party"` step gives, such as experience and loot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Party(pub u32);

/// The id of something that content defines: see [`Content::find`](crate::Content::find).
///
/// An id means something only to the content that gave it out.
pub trait ContentId: sealed::Indexed {}

pub(crate) mod sealed {
    pub trait Indexed: Copy {
        const KIND: super::Kind;
        fn from_index(index: usize) -> Self;
        fn index(self) -> usize;
    }
}

macro_rules! content_ids {
    ($($(#[$doc:meta])* $name:ident($repr:ty): $kind:ident $word:literal;)*) => {
        /// A kind of thing that content defines by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            pub(crate) const COUNT: usize = [$($word),*].len();

            /// How many things of this kind an id can tell apart.
            pub(crate) fn capacity(self) -> usize {
                match self { $(Self::$kind => <$repr>::MAX as usize,)* }
            }
        }

        impl fmt::Display for Kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$kind => $word,)* })
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
            pub struct $name(pub(crate) $repr);

            impl ContentId for $name {}

            impl sealed::Indexed for $name {
                const KIND: Kind = Kind::$kind;
                #[inline]
                fn from_index(index: usize) -> Self {
                    Self(index as $repr)
                }
                #[inline]
                fn index(self) -> usize {
                    self.0 as usize
                }
            }
        )*
    };
}

content_ids! {
    /// A registered dotted name, such as `State.Stunned`.
    Tag(u16): Tag "tag";
    /// An attribute, such as `Health`.
    AttributeId(u16): Attribute "attribute";
    /// A curve from level to value.
    CurveId(u32): Curve "curve";
    /// An effect.
    EffectId(u32): Effect "effect";
    /// A calculation that an effect or an attribute runs.
    ExecutionId(u32): Execution "execution";
    /// An ability.
    AbilityId(u32): Ability "ability";
    /// A button that abilities are bound to.
    InputId(u8): Input "input";
    /// A kind of actor.
    ArchetypeId(u32): Archetype "archetype";
    /// Something that an actor carries.
    ItemId(u32): Item "item";
    /// A kind of projectile.
    ProjectileId(u32): Projectile "projectile";
    /// A kind of pickup, aura or hazard.
    ZoneId(u32): Zone "zone";
    /// A map.
    MapId(u32): Map "map";
    /// Where an item is equipped.
    SlotId(u32): Slot "slot";
    /// A property that is rolled for an item.
    AffixId(u32): Affix "affix";
    /// Items that give more when they are worn together.
    ItemSetId(u32): ItemSet "item set";
    /// A loot table.
    LootId(u32): Loot "loot table";
    /// Something that points are spent on.
    SkillId(u32): Skill "skill";
}

/// A list that only its own kind of id can index.
#[derive(Debug)]
pub(crate) struct ById<Id, T>(pub Vec<T>, std::marker::PhantomData<Id>);

impl<Id: ContentId, T> ById<Id, T> {
    pub fn get(&self, id: Id) -> Option<&T> {
        self.0.get(id.index())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.0
            .iter()
            .enumerate()
            .map(|(index, item)| (Id::from_index(index), item))
    }
}

impl<Id, T> Default for ById<Id, T> {
    fn default() -> Self {
        Self(Vec::new(), std::marker::PhantomData)
    }
}

impl<Id, T> FromIterator<T> for ById<Id, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect(), std::marker::PhantomData)
    }
}

impl<Id: ContentId, T> std::ops::Index<Id> for ById<Id, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: Id) -> &T {
        &self.0[id.index()]
    }
}

impl<Id: ContentId, T> std::ops::IndexMut<Id> for ById<Id, T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.index()]
    }
}
