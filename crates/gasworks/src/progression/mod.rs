//! What a character has made of itself: its skills and its hotbar, and what those and its equipment give.

mod bonus;
mod hotbar;
mod skill;

pub use bonus::BonusSource;
pub(crate) use bonus::BonusSpec;
pub(crate) use hotbar::Binding;
pub(crate) use skill::{Learned, SkillDef};
