//! Packages, project settings and Unreal's own files.

mod attribute_tables;
mod config;
mod curve_tables;
mod declared_tables;
mod folders;
mod own_tables;
mod packages;
mod patches;
mod project;
mod real_files;
mod spreadsheets;
mod tag_lists;
#[cfg(unix)]
mod writing;

use gasworks::unreal::UnrealFile;
use gasworks::{Content, ContentErrors, NewActor, Problem, World};

fn build(files: &[(&str, &str)]) -> Result<Content, ContentErrors> {
    let add =
        |builder: gasworks::ContentBuilder, (name, text): &(&str, &str)| builder.file(*name, text);
    files.iter().fold(Content::builder(), add).build()
}

#[track_caller]
fn load(files: &[(&str, &str)]) -> Content {
    build(files).unwrap()
}

#[track_caller]
fn read(name: &str, bytes: impl AsRef<[u8]>) -> UnrealFile {
    UnrealFile::from_bytes(name, bytes.as_ref()).unwrap()
}

/// Asserts that the file is refused, first with a message that contains `message`.
#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, message: &str) -> Problem {
    let errors = UnrealFile::from_bytes(name, bytes.as_ref()).unwrap_err();
    let first = errors.problems()[0].clone();
    assert!(
        first.to_string().contains(message),
        "`{message}` is not in:\n{errors}"
    );
    first
}

/// Asserts that each warning contains its message, and that there are no others.
#[track_caller]
fn warned(warnings: &[Problem], messages: &[&str]) {
    let warnings: Vec<_> = warnings.iter().map(Problem::to_string).collect();
    let fits = warnings
        .iter()
        .zip(messages)
        .all(|(warning, message)| warning.contains(message));
    assert!(fits && warnings.len() == messages.len(), "{warnings:#?}");
}

/// The starting values of an actor, of the archetype if one is named.
#[track_caller]
fn starting<const N: usize>(
    content: &Content,
    archetype: Option<&str>,
    level: u16,
    attributes: [&str; N],
) -> [f32; N] {
    let new = archetype.map_or_else(NewActor::default, |name| {
        NewActor::new(content.find(name).unwrap())
    });
    let mut world = World::new(content.clone(), 0);
    let actor = world.spawn(new.with_level(level)).unwrap();
    attributes.map(|name| world.value(actor, content.find(name).unwrap()).unwrap())
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(bytes)
        .collect()
}
