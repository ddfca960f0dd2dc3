//! Attributes, effects, abilities and cues as data, with no engine, socket or clock.
//!
//! Designers write [`Content`]. Each actor's whole state is one plain value, an [`AbilitySystem`],
//! which is what lets a client predict all of it. A [`World`] keeps actors and runs the rules:
//!
//! ```
//! use gasworks::{Content, NewActor, Span, World};
//!
//! let content = Content::from_toml(r#"
//!     [attributes]
//!     Health = { base = 100, min = 0, max = 100 }
//!
//!     [effects.Poison]
//!     duration = 3
//!     period = 1
//!     execute_on_apply = false
//!     modifiers = [{ attribute = "Health", add = -10 }]
//! "#)?;
//! let (health, poison) = (content.find("Health")?, content.find("Poison")?);
//!
//! let mut world = World::new(content, 0);
//! let hero = world.spawn(NewActor::default())?;
//! world.actor_mut(hero).apply(poison)?;
//! world.advance(Span::from_secs(5.0));
//!
//! assert_eq!(world.value(hero, health), Some(70.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | Load content, and name its parts once | [`ContentBuilder`], [`ids!`] |
//! | Ship content as one file, or keep Unreal's data | [`package`], [`unreal`] |
//! | Read an actor, or ask why a value is what it is | [`AbilitySystem`], [`AbilitySystem::explain`] |
//! | Change an actor | [`ActorMut`] |
//! | Hear what happened | [`Event`], [`CueRouter`] |
//! | Add steps, calculations, executions and hooks in Rust | [`native`] |
//! | Keep actors in an engine's own storage | [`Runtime`], [`Host`] |
//! | Predict and replicate over any network | [`prediction`] |
//! | Save and load | [`save`] |
//! | Target and collide through a physics engine | [`Space`] |
//! | Walk in a 3D level, and give monsters minds | [`Mover`], [`level`], [`ai`] |
//! | Build a tool | [`grammar`], [`planning`], [`mod@file`], [`ContentFolder`], [`MemoryBudget`] |

mod ability;
mod actor;
pub mod ai;
mod attribute;
mod cause;
mod content;
mod controls;
mod cue;
mod curve;
mod effect;
mod error;
mod event;
pub mod file;
mod formula;
pub mod grammar;
mod growth;
mod id;
mod inventory;
pub mod level;
mod map;
mod memory;
mod mode;
mod movement;
pub mod native;
mod number;
mod object_path;
pub mod package;
pub mod planning;
pub mod prediction;
mod progression;
mod projectile;
mod request;
mod roll;
mod runtime;
pub mod save;
mod space;
pub mod store;
mod summon;
mod tag;
mod time;
mod tooltip;
pub mod unreal;
mod vector;
mod world;
mod zone;

pub use ability::{AbilityHandle, Grant, Granted, Readiness, Run};
pub use actor::{AbilitySystem, AimOffset, Ammo, CarriedItem, Motion};
pub use attribute::{Contribution, Explanation, ModifierOp, Standing};
pub use cause::Cause;
pub use content::{
    Cell, Content, ContentBuilder, ContentErrors, ContentFolder, ContentHash, DataTable,
    Definition, Flaw, Problem, ProjectSettings, Setting, UnknownName, UnknownNames,
};
pub use controls::Controls;
pub use cue::{Cue, CueKind, CueRouter, Montage};
pub use effect::{ActiveEffect, Causer, EffectHandle, Spec};
pub use error::{EffectRefusal, Error, Refusal};
pub use event::{Event, EventKind, GameplayEvent, Outcome, Payload, Reason, Transaction};
pub use formula::Context;
pub use id::{
    AbilityId, ActorId, AffixId, ArchetypeId, AttributeId, ContentId, CurveId, EffectId, InputId,
    ItemId, ItemSetId, Kind, LootId, MapId, Party, ProjectileId, SkillId, SlotId, Tag, Team,
    ZoneId,
};
pub use inventory::{
    Affix, DropView, InstanceId, Inventory, ItemInstance, NewItems, SharedInventory, TradeOffer,
};
pub use map::{Map, PlacedActor, PlacedZone, Spot};
pub use memory::{MemoryBudget, MemoryError};
pub use mode::{ModeSettings, PausePermission, PawnSettings, RoundSettings, WarmUp};
pub use movement::{
    Body, BodyHistory, Grid, MoveContext, MoveReport, Mover, Obstacle, Platform, PlatformId,
    PlatformOffsets, Platforms, Rewind, Ride, SeenInstant, Stance, TrackedBody,
};
pub use native::Natives;
pub use number::Readable;
pub use object_path::{NotAnObjectPath, ObjectPath};
pub use progression::BonusSource;
pub use projectile::{Flights, Projectile};
pub use request::{ActorRequest, RequestRefusal};
pub use runtime::{ActorMut, Host, NewActor, Population, Runtime, Spawned};
pub use space::{CapsuleSweep, Hit, Overlap, Separation, SimpleSpace, Space, Sweep, Wall};
pub use summon::{OwnSummon, Summon};
pub use tag::{Concealment, TagQuery, TagSet};
pub use time::{Span, Time};
pub use tooltip::{Bonus, Tooltip};
pub use vector::Vector;
pub use world::{World, WorldState};
pub use zone::Zone;
