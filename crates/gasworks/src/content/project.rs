//! `[project]`: where a game starts, and under which mode.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::unreal::short_name;

/// The project's default maps and modes, and its limits on players.
///
/// They come from `[project]`, and from Unreal's `DefaultEngine.ini` and `DefaultGame.ini`. The names
/// are not checked, since modes are a game's code.
///
/// ```
/// let content = gasworks::Content::from_toml(r#"
///     [project]
///     map_prefixes = { "DM-" = "Deathmatch" }
///     mode_aliases = { DM = "Deathmatch" }
/// "#)?;
/// assert_eq!(content.project().mode_for_map("DM-Yard"), Some("Deathmatch"));
/// assert_eq!(content.project().resolve_mode("dm"), "Deathmatch");
/// # Ok::<(), gasworks::ContentErrors>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ProjectSettings {
    pub(crate) default_map: Option<String>,
    pub(crate) server_default_map: Option<String>,
    pub(crate) default_mode: Option<String>,
    pub(crate) server_default_mode: Option<String>,
    pub(crate) map_prefixes: BTreeMap<String, String>,
    pub(crate) mode_aliases: BTreeMap<String, String>,
    pub(crate) max_players: Option<u32>,
    pub(crate) max_spectators: Option<u32>,
    pub(crate) online_subsystem: Option<String>,
}

impl ProjectSettings {
    /// The map that the game starts on.
    pub fn default_map(&self) -> Option<&str> {
        self.default_map.as_deref()
    }

    /// The map that a dedicated server starts on, if it has one of its own.
    pub fn server_default_map(&self) -> Option<&str> {
        self.server_default_map.as_deref()
    }

    /// The mode for a map that nothing else gives one.
    pub fn default_mode(&self) -> Option<&str> {
        self.default_mode.as_deref()
    }

    /// The default mode of a dedicated server, if it has one of its own.
    pub fn server_default_mode(&self) -> Option<&str> {
        self.server_default_mode.as_deref()
    }

    /// The mode of the longest prefix that the map's name starts with, ignoring case.
    pub fn mode_for_map(&self, map: &str) -> Option<&str> {
        let map = map.to_lowercase();
        self.map_prefixes()
            .filter(|(prefix, _)| map.starts_with(&prefix.to_lowercase()))
            .max_by_key(|(prefix, _)| prefix.len())
            .map(|(_, mode)| mode)
    }

    /// The mode that `name` stands for: an alias's, ignoring case, or that of an Unreal class path.
    /// Any other name stands for itself.
    pub fn resolve_mode<'a>(&'a self, name: &'a str) -> &'a str {
        let wanted = name.to_lowercase();
        self.mode_aliases()
            .find(|(alias, _)| alias.to_lowercase() == wanted)
            .map_or_else(|| short_name(name), |(_, mode)| mode)
    }

    /// Each prefix of map names, with its mode.
    pub fn map_prefixes(&self) -> impl Iterator<Item = (&str, &str)> {
        pairs(&self.map_prefixes)
    }

    /// Each alias, with its mode.
    pub fn mode_aliases(&self) -> impl Iterator<Item = (&str, &str)> {
        pairs(&self.mode_aliases)
    }

    /// The most players that a server admits.
    pub fn max_players(&self) -> Option<u32> {
        self.max_players
    }

    /// The most spectators that a server admits.
    pub fn max_spectators(&self) -> Option<u32> {
        self.max_spectators
    }

    /// The service that the project finds its sessions through, such as `Steam`.
    pub fn online_subsystem(&self) -> Option<&str> {
        self.online_subsystem.as_deref()
    }
}

fn pairs(map: &BTreeMap<String, String>) -> impl Iterator<Item = (&str, &str)> {
    map.iter().map(|(key, value)| (&**key, &**value))
}
