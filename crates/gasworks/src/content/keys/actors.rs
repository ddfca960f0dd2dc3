//! Attributes and curves, and what gives them to actors: attribute sets, archetypes and items.

use super::abilities::grant;
use super::definition;
use super::loot::{BagItemKey, BagKey, ShopKey, held_modifiers};
use super::words::Keyword;
use crate::curve::Interpolation;
use crate::grammar::Key;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    pub(crate) enum AttributeKey {
        /// The starting base.
        Base = "base": Formula, default 0;
        /// Makes it derived: the base follows this formula.
        Formula = "formula": Formula;
        /// The least that base and current value can be.
        Min = "min": Formula;
        /// The most that base and current value can be.
        Max = "max": Formula;
        /// The base keeps its share of `max` when that moves.
        KeepRatio = "keep_ratio": Flag;
        /// Of the held modifiers that lower it, only the strongest of each operator counts.
        MostNegativeOnly = "most_negative_only": Flag;
        /// Scratch: it returns to 0 after each execute, and is not replicated.
        Meta = "meta": Flag;
        /// It reaches no other client.
        OwnerOnly = "owner_only": Flag;
        /// A value is kept for each source of effects, and `toward` reads it. The attribute shows the highest.
        PerActor = "per_actor": Flag;
    }

    /// The keys of an attribute that run something when it changes.
    pub(crate) enum HookKey {
        /// When true, a modifier is skipped. `value` is its magnitude.
        Veto = "veto": Formula;
        /// The magnitude to use in place of `value`.
        PreExecute = "pre_execute": Formula;
        /// The base to store in place of `value`.
        PreBaseChange = "pre_base_change": Formula;
        /// The current value to store in place of `value`.
        PreChange = "pre_change": Formula;
        /// An execution to run after each executed modifier.
        PostExecute = "post_execute": Text;
        /// The name of the game's Rust hooks.
        Hooks = "hooks": Text;
    }

    pub(crate) enum CurveKey {
        /// Each is `[level, value]`, in rising order. A cubic key may add one or two tangents.
        Keys = "keys": list(Numbers(2, 4)), required;
        /// What lies between keys. The default is linear.
        Interpolation = "interpolation": words(Interpolation::WORDS);
    }

    pub(crate) enum AttributeSetKey {
        /// Sets to start from.
        Extends = "extends": names();
        /// A list of names, or a table of starting bases.
        Attributes = "attributes": bases();
    }

    pub(crate) enum ArchetypeKey {
        /// Archetypes to start from. Lists add up; otherwise this one wins, and then the later parent.
        Extends = "extends": names();
        /// Attribute sets.
        Sets = "sets": names();
        /// A list of names, or a table of starting bases. A base that reads `level` grows with it.
        Attributes = "attributes": bases();
        /// The tags that it starts with.
        Tags = "tags": names();
        /// The effects that it starts with.
        Effects = "effects": names();
        /// The abilities that it is granted.
        Abilities = "abilities": list(grant());
        /// What it carries. The first for each slot is equipped.
        Items = "items": names();
        /// How it gains levels.
        Experience = "experience": table(&[ExperienceKey::declarations()]);
        /// Effects to apply at each new level.
        OnLevelUp = "on_level_up": names();
        /// Effects to apply when it respawns.
        OnRespawn = "on_respawn": names();
        /// Its size, where it aims from, where it is hit, and whose shots it stops.
        Body = "body": super::pawns::body();
        /// Makes it a character that walks, jumps and falls.
        Movement = "movement": table(&[super::pawns::MovementKey::declarations()]);
        /// Makes it fight by itself, unless a player controls it.
        Mind = "mind": super::pawns::mind();
        /// Lets it carry items that have a `stack`.
        Bag = "bag": table(&[BagKey::declarations()]);
        /// Makes it a merchant.
        Shop = "shop": table(&[ShopKey::declarations()]);
        /// What it can spend points on.
        Skills = "skills": names();
        /// The buttons among which its player may move abilities.
        Hotbar = "hotbar": names();
    }

    pub(crate) enum ExperienceKey {
        /// The attribute that counts experience.
        Attribute = "attribute": Text, required;
        /// The total that each level needs.
        Curve = "curve": Text, required;
    }

    pub(crate) enum AmmoKey {
        /// The attribute that counts what is loaded. Its `max` is the magazine's size.
        Magazine = "magazine": Text, required;
        /// The attribute that counts what is left to load. Without one, that never runs out.
        Reserve = "reserve": Text;
    }

    pub(crate) enum ItemKey {
        /// One item of each slot is equipped at a time.
        Slot = "slot": Text;
        /// The button that equips it, or with a `stack` uses it. Items that share one take turns.
        Input = "input": Text;
        /// Its ammunition, for the `reload` step and for a HUD.
        Ammo = "ammo": table(&[AmmoKey::declarations()]);
        /// The attributes that it brings. It keeps their bases while stowed.
        Attributes = "attributes": bases();
        /// On the owner while it is equipped.
        GrantsTags = "grants_tags": names();
        /// On the owner while it is equipped.
        Effects = "effects": names();
        /// Held on the owner while it is equipped.
        Modifiers = "modifiers": held_modifiers();
        /// Granted while it is equipped.
        Abilities = "abilities": list(grant());
    }
}

pub(super) fn attribute() -> Shape {
    definition(&[AttributeKey::declarations(), HookKey::declarations()])
}

pub(super) fn curve() -> Shape {
    definition(&[CurveKey::declarations()])
}

pub(super) fn attribute_set() -> Shape {
    definition(&[AttributeSetKey::declarations()])
}

pub(super) fn archetype() -> Shape {
    definition(&[ArchetypeKey::declarations()])
}

pub(super) fn item() -> Shape {
    definition(&[ItemKey::declarations(), BagItemKey::declarations()])
}

fn bases() -> Shape {
    either([names(), named(Formula)])
}
