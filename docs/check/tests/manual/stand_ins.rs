//! Bevy's types from features that the workspace leaves off, as they would lengthen every build.

use bevy::prelude::*;

#[derive(Asset, TypePath)]
pub struct Gltf;

#[derive(Asset, TypePath)]
pub struct Image;

#[derive(Component, Default)]
pub struct Text(pub String);

#[derive(Component, Default)]
pub struct Camera3d {}
