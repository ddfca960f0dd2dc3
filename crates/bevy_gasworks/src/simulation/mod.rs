//! Layer 2: running ticks. It hosts the core, and has movement, space, projectiles, pools and maps.

#[cfg(feature = "avian")]
pub(crate) mod avian;
pub(crate) mod control;
pub(crate) mod gameplay;
pub(crate) mod lifecycle;
pub(crate) mod map;
pub(crate) mod mind;
pub(crate) mod mover;
pub(crate) mod navigation;
pub(crate) mod own_zones;
pub(crate) mod platform;
pub(crate) mod pool;
pub(crate) mod publish;
pub(crate) mod shot;
pub(crate) mod smoothing;
pub(crate) mod space;
pub(crate) mod summon;
pub(crate) mod sweep;
pub(crate) mod tick;
pub(crate) mod zone;
