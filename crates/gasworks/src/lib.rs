#![doc = include_str!("guide.md")]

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
