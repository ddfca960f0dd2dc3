//! Content: what designers write, read from files and compiled to ids.
//!
//! Each file becomes a tree of nodes that know their place. The trees are merged, every name is
//! given its id, the definitions are read, and then what follows from them all is linked.

mod builder;
mod catalogue;
mod concession;
mod definition;
mod definitions;
pub(crate) mod document;
mod folder;
pub(crate) mod footprint;
mod ids;
pub(crate) mod import;
pub(crate) mod keys;
mod level_files;
mod link;
mod node;
mod outline;
mod patch;
pub(crate) mod problem;
mod project;
mod read;
pub(crate) mod source;
mod spare_inputs;
mod table;
mod toml_footprint;
pub(crate) mod toml_text;

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use builder::ContentBuilder;
pub(crate) use catalogue::Catalogue;
pub use catalogue::UnknownName;
pub use definition::{Definition, Setting};
pub(crate) use definitions::Definitions;
pub use folder::ContentFolder;
pub use ids::UnknownNames;
pub(crate) use level_files::LevelFiles;
pub(crate) use outline::Outline;
pub use problem::{ContentErrors, Flaw, Problem};
pub use project::ProjectSettings;
pub(crate) use source::Source;
pub use table::{Cell, DataTable};

use crate::number::widen;
use crate::{AbilityId, AttributeId, ContentId, CurveId, InputId, Kind, Tag};

/// A game's tags, attributes, effects, abilities and the rest, checked and compiled.
///
/// It never changes, and a clone is cheap.
///
/// ```
/// use gasworks::{AttributeId, Content};
///
/// let content = Content::from_toml("attributes.Health = { base = 100, min = 0 }")?;
/// let health: AttributeId = content.find("Health")?;
/// assert_eq!(content.name(health), "Health");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Content(pub(crate) Arc<Definitions>);

impl Content {
    /// Starts content from files, text and code.
    pub fn builder() -> ContentBuilder {
        ContentBuilder::default()
    }

    /// Content from one TOML text.
    pub fn from_toml(text: &str) -> Result<Self, ContentErrors> {
        Self::builder().toml("content.toml", text).build()
    }

    /// Equal for content that says the same, whatever its files, order and comments.
    pub fn hash(&self) -> ContentHash {
        self.0.catalogue.hash
    }

    /// The id for a name or for a redirect to it. Only tags ignore case.
    pub fn find<Id: ContentId>(&self, name: &str) -> Result<Id, UnknownName> {
        self.0.catalogue.find(name)
    }

    /// The name of an id, or `?` if this content has none that high.
    pub fn name<Id: ContentId>(&self, id: Id) -> &str {
        self.0.name(id)
    }

    /// A definition's `description`, as it is written. A [`Tooltip`](crate::Tooltip) fills in its numbers.
    pub fn description<Id: ContentId>(&self, id: Id) -> Option<&str> {
        self.0.catalogue.description(id)
    }

    /// Every id of one kind, ordered by name. The effects that costs and `modifiers` make come last.
    pub fn all<Id: ContentId>(&self) -> impl ExactSizeIterator<Item = Id> + use<Id> {
        (0..self.0.catalogue.count(Id::KIND)).map(Id::from_index)
    }

    /// Whether an id, such as one from the network, names something in this content.
    pub fn defines<Id: ContentId>(&self, id: Id) -> bool {
        self.0.owns(id)
    }

    /// `A.B` for `A.B.C`.
    pub fn parent(&self, tag: Tag) -> Option<Tag> {
        self.0.tags.0.get(tag)?.parent
    }

    /// Whether `held` is `wanted` or one of its descendants.
    pub fn matches(&self, held: Tag, wanted: Tag) -> bool {
        self.0.tags.matches(held, wanted)
    }

    /// A curve's value at a level, or 0 for a curve that this content lacks.
    pub fn curve(&self, curve: CurveId, level: f32) -> f32 {
        self.curve_f64(curve, widen(level)) as f32
    }

    /// The same in full.
    pub fn curve_f64(&self, curve: CurveId, level: f64) -> f64 {
        self.0
            .curves
            .get(curve)
            .map_or(0.0, |curve| curve.at(level))
    }

    /// A curve's keys as `[level, value]`, in rising order of level.
    pub fn curve_keys(&self, curve: CurveId) -> impl Iterator<Item = [f32; 2]> {
        self.curve_keys_f64(curve)
            .map(|key| key.map(|part| part as f32))
    }

    /// The same in full.
    pub fn curve_keys_f64(&self, curve: CurveId) -> impl Iterator<Item = [f64; 2]> {
        let keys = self
            .0
            .curves
            .get(curve)
            .into_iter()
            .flat_map(|curve| &curve.keys);
        keys.map(|key| [key.level, key.value])
    }

    /// Each redirect's old and new name, in order of the old.
    pub fn redirects(&self) -> impl Iterator<Item = (&str, &str)> {
        let redirects = self.0.catalogue.redirects.iter();
        redirects.map(|(old, new)| (&**old, &**new))
    }

    /// Whether a tag or attribute is kept from everybody but the actor's owner. Meta attributes are.
    pub fn is_owner_only<Id: ContentId>(&self, id: Id) -> bool {
        let index = id.index();
        match Id::KIND {
            Kind::Tag => self.0.tags.0.0.get(index).is_some_and(|tag| tag.owner_only),
            Kind::Attribute => self
                .0
                .attributes
                .0
                .get(index)
                .is_some_and(|def| def.owner_only || def.meta),
            _ => false,
        }
    }

    /// Whether an attribute is scratch that returns to 0 after each execute.
    pub fn is_meta(&self, attribute: AttributeId) -> bool {
        self.0.attributes.get(attribute).is_some_and(|def| def.meta)
    }

    /// Whether an effect has no `duration`, and so is over as soon as it is applied.
    pub fn is_instant(&self, effect: crate::EffectId) -> bool {
        self.0
            .effects
            .get(effect)
            .is_some_and(|def| def.is_instant())
    }

    /// Whether an attribute follows from a `formula`, and so has no base to set.
    pub fn is_derived(&self, attribute: AttributeId) -> bool {
        let def = self.0.attributes.get(attribute);
        def.is_some_and(|def| def.formula.is_some())
    }

    /// Whether any archetype has a `movement`.
    pub fn has_characters(&self) -> bool {
        self.0.links.has_characters
    }

    /// Whether any step spawns an archetype.
    pub fn has_summons(&self) -> bool {
        self.0.links.has_summons
    }

    /// Whether an attribute keeps a value [toward](crate::AbilitySystem::value_toward) each other actor.
    pub fn is_per_actor(&self, attribute: crate::AttributeId) -> bool {
        self.0
            .attributes
            .get(attribute)
            .is_some_and(|def| def.per_actor)
    }

    /// The input that an ability is bound to, unless its grant names another.
    pub fn ability_input(&self, ability: AbilityId) -> Option<InputId> {
        self.0.abilities.get(ability)?.input
    }

    /// The default maps and modes, and the limits on players.
    pub fn project(&self) -> &ProjectSettings {
        &self.0.catalogue.project
    }

    /// Whether an ability is passive, or has triggers and no input. No player chooses to start such
    /// an ability, so a bot or a list of actions should leave it out.
    pub fn starts_by_itself(&self, ability: AbilityId) -> bool {
        self.0
            .abilities
            .get(ability)
            .is_some_and(|def| def.starts_by_itself())
    }

    /// What loads, but is probably a mistake.
    pub fn warnings(&self) -> &[Problem] {
        &self.0.catalogue.warnings
    }

    /// A table with the game's own columns, if a template, a formula or `[tables]` names it.
    pub fn table(&self, name: &str) -> Option<&DataTable> {
        self.0.catalogue.tables.get(name).map(|table| &**table)
    }

    /// All of those, in order of name.
    pub fn tables(&self) -> impl Iterator<Item = &DataTable> {
        self.0.catalogue.tables.values().map(|table| &**table)
    }

    /// Reads the game's own table `[game.KEY]`. A table that no file has reads as an empty one.
    ///
    /// This parses the file again, so call it at start-up.
    pub fn game<T: DeserializeOwned>(&self, key: &str) -> Result<T, ContentErrors> {
        match self.0.catalogue.game.get(key) {
            Some(source) => source.game_table(key).map_err(ContentErrors::from),
            None => toml::from_str("").map_err(|error| {
                let flaw =
                    Flaw::Invalid(format!("no file has `[game.{key}]`: {}", error.message()));
                Problem::about("content", flaw).into()
            }),
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Content({})", self.hash())
    }
}

/// Tells whether two machines have the same content. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub(crate) [u8; 32]);

impl ContentHash {
    /// The hash as bytes.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
