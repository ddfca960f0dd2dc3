//! Keeps games from implementing the extension traits, so that those can gain methods.

use bevy::prelude::*;

pub trait Sealed {}

impl Sealed for App {}
impl Sealed for World {}
impl Sealed for Commands<'_, '_> {}
impl Sealed for EntityCommands<'_> {}
impl Sealed for EntityWorldMut<'_> {}
impl Sealed for Vec3 {}
impl Sealed for gasworks::Vector {}
