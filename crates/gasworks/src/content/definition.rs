//! Content built in code. It becomes TOML, so it is checked and hashed as a file is.

use toml::{Table, Value};

use super::source::Source;
use super::{Flaw, Problem};
use crate::ModifierOp;

/// One definition for [`ContentBuilder::define`](crate::ContentBuilder::define), with the keys that a file would give it.
///
/// ```
/// use gasworks::{Content, Definition, ModifierOp, Setting};
///
/// let content = Content::builder()
///     .define(Definition::attribute("Health").set("base", 50).set("max", 100))
///     .define(Definition::effect("Potion").modifier("Health", ModifierOp::Add, 25))
///     .define(Definition::ability("Drink").step("commit").step(Setting::table("apply", "Potion")))
///     .build()?;
/// # Ok::<(), gasworks::ContentErrors>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Definition {
    section: &'static str,
    name: String,
    keys: Table,
}

macro_rules! constructors {
    ($($method:ident $section:literal,)*) => {$(
        #[doc = concat!("Starts an entry of `[", $section, "]`.")]
        pub fn $method(name: impl Into<String>) -> Self {
            Self { section: $section, name: name.into(), keys: Table::new() }
        }
    )*};
}

impl Definition {
    constructors! {
        tag "tags",
        input "inputs",
        attribute "attributes",
        attribute_set "attribute_sets",
        curve "curves",
        effect "effects",
        execution "executions",
        ability "abilities",
        archetype "archetypes",
        mode "modes",
        item "items",
        affix "affixes",
        item_set "item_sets",
        loot "loot",
        skill "skills",
        projectile "projectiles",
        zone "zones",
    }

    /// Sets a key.
    pub fn set(mut self, key: &str, value: impl Into<Setting>) -> Self {
        self.keys.insert(key.into(), value.into().0);
        self
    }

    /// Adds to the list under a key.
    pub fn push(mut self, key: &str, value: impl Into<Setting>) -> Self {
        let mut list = match self.keys.remove(key) {
            Some(Value::Array(list)) => list,
            single => single.into_iter().collect(),
        };
        list.push(value.into().0);
        self.set(key, Setting(Value::Array(list)))
    }

    /// Adds a modifier to an effect. Its magnitude is a number or a formula.
    pub fn modifier(self, attribute: &str, op: ModifierOp, magnitude: impl Into<Setting>) -> Self {
        self.push(
            "modifiers",
            Setting::table("attribute", attribute).and(op.key(), magnitude),
        )
    }

    /// Adds a step to an ability.
    pub fn step(self, step: impl Into<Setting>) -> Self {
        self.push("steps", step)
    }

    pub(crate) fn into_source(self) -> Result<Source, Problem> {
        let name = format!("<{}.{} in code>", self.section, self.name);
        let root = Setting::table(
            self.section,
            Setting::table(&self.name, Setting(Value::Table(self.keys))),
        );
        match toml::to_string(&root.0) {
            Ok(text) => Source::new(name, &text),
            Err(error) => Err(Problem::about(name, Flaw::Invalid(error.to_string()))),
        }
    }
}

/// The value of a key in a [`Definition`]: a number, a flag, text, a list or a table.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setting(Value);

impl Setting {
    /// A table with one key.
    pub fn table(key: &str, value: impl Into<Setting>) -> Self {
        Self(Value::Table(Table::new())).and(key, value)
    }

    /// This table with one more key. Anything but a table is replaced by one.
    pub fn and(self, key: &str, value: impl Into<Setting>) -> Self {
        let mut table = if let Value::Table(table) = self.0 {
            table
        } else {
            Table::new()
        };
        table.insert(key.into(), value.into().0);
        Self(Value::Table(table))
    }
}

macro_rules! settings_from {
    ($($plain:ty),*) => {$(
        impl From<$plain> for Setting {
            fn from(value: $plain) -> Self {
                Self(value.into())
            }
        }
    )*};
}

settings_from!(bool, i32, u32, f64, &str, String);

/// By way of its shortest decimal, so that `0.1_f32` hashes as a file's `0.1` does.
impl From<f32> for Setting {
    fn from(value: f32) -> Self {
        value.to_string().parse().unwrap_or(f64::from(value)).into()
    }
}

impl<T: Into<Setting>> From<Vec<T>> for Setting {
    fn from(items: Vec<T>) -> Self {
        Self(Value::Array(
            items.into_iter().map(|item| item.into().0).collect(),
        ))
    }
}

impl<T: Into<Setting>, const N: usize> From<[T; N]> for Setting {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
