//! The top level of a file, and the sections that are settings rather than definitions.

use super::abilities::ability;
use super::actors::{archetype, attribute, attribute_set, curve, item};
use super::definition;
use super::effects::{effect, execution};
use super::loot::{affix, item_set, loot, skill};
use super::maps::map;
use super::modes::mode;
use super::spawnables::{projectile, zone};
use super::tags::tag;
use super::words::{Keyword, TableKind};
use crate::content::document::USED_BY_GAME;
use crate::grammar::shape::Shape::*;
use crate::grammar::shape::*;

crate::keys! {
    /// The top level of a content file. All other keys are found through the shapes of these.
    #[non_exhaustive]
    pub enum FileKey {
        /// The version of the file format.
        Format = "format": Whole(1, 1);
        /// The game's code uses all that this file defines, so `gasworks check` calls none of it unused.
        UsedByGame = USED_BY_GAME: Flag;
        /// Dotted names, in quotes, such as "State.Stunned". Cues are under `GameplayCue`.
        Tags = "tags": named(tag());
        /// Old names, each with the name that it now stands for.
        Redirects = "redirects": named(Text);
        /// Buttons that no ability names as its `input`.
        Inputs = "inputs": named(either([Text, definition(&[])]));
        /// An actor's numbers. A number or formula alone is the `base`.
        Attributes = "attributes": named(either([Formula, attribute()]));
        /// Groups of attributes, for archetypes.
        AttributeSets = "attribute_sets": named(attribute_set());
        /// Values by level. Formulas call them: `Name(level)`.
        Curves = "curves": named(curve());
        /// What the CSV and JSON tables beside the content are, each by the name of its file without the extension.
        Tables = "tables": named(table(&[DeclaredTableKey::declarations()]));
        /// Definitions to make of each row of a table, by the table's name. `$Column` stands for a cell.
        Templates = "templates": named(named(named(Anything)));
        /// Changes to single values of other files, as in `effects.Burn.duration = 4`. The highest `layer` wins.
        Patch = "patch": named(Anything);
        /// Changes to attributes and tags. Without a `duration`, an effect is instant.
        Effects = "effects": named(effect());
        /// Calculations that effects and attributes run.
        Executions = "executions": named(execution());
        /// What actors can do.
        Abilities = "abilities": named(ability());
        /// What actors start with.
        Archetypes = "archetypes": named(archetype());
        /// Attributes, effects and abilities that an actor has while the item is equipped.
        Items = "items": named(item());
        /// Properties that loot tables roll for items.
        Affixes = "affixes": named(affix());
        /// Bonuses for wearing several items together.
        ItemSets = "item_sets": named(item_set());
        /// What a `drop` step rolls.
        Loot = "loot": named(loot());
        /// What points are spent on: attributes, spells and talents.
        Skills = "skills": named(skill());
        /// What a `spawn` step launches.
        Projectiles = "projectiles": named(projectile());
        /// Pickups, auras and hazards.
        Zones = "zones": named(zone());
        /// Walls, starts, actors and zones.
        Maps = "maps": named(map());
        /// The settings of game modes.
        Modes = "modes": named(mode());
        /// Default maps and modes, and limits on players.
        Project = "project": table(&[ProjectKey::declarations()]);
        /// The names of the game's own Rust code.
        Native = "native": table(&[NativeKey::declarations()]);
        /// The game's own tables.
        Game = "game": named(Anything);
        /// A test for `gasworks simulate`. Games ignore it.
        Scenario = "scenario": Anything;
    }

    pub(crate) enum DeclaredTableKey {
        /// What to read it as, whatever other columns it has.
        Kind = "kind": words(TableKind::WORDS);
        /// Makes `MinValue` and `MaxValue` the `min` and `max` of all its rows, or of those named.
        Bounds = "bounds": either([Flag, names()]);
        /// For the reader.
        Description = "description": Text;
    }

    pub(crate) enum NativeKey {
        /// Functions for formulas.
        Calculations = "calculations": names();
        /// For an execution's `native`.
        Executions = "executions": names();
        /// For the step `native`.
        Steps = "steps": names();
        /// For an attribute's `hooks`.
        Hooks = "hooks": names();
        /// For the `modes` of an archetype's `movement`.
        MovementModes = "movement_modes": names();
    }

    pub(crate) enum ProjectKey {
        /// The map that the game opens first, and returns to.
        DefaultMap = "default_map": Text;
        /// The same for a dedicated server.
        ServerDefaultMap = "server_default_map": Text;
        /// The game mode where nothing else names one.
        DefaultMode = "default_mode": Text;
        /// The same for a dedicated server.
        ServerDefaultMode = "server_default_mode": Text;
        /// Game modes by the start of a map's name.
        MapPrefixes = "map_prefixes": named(Text);
        /// Short names for game modes, for `?game=`.
        ModeAliases = "mode_aliases": named(Text);
        /// For modes that give no limit.
        MaxPlayers = "max_players": Whole(1, u32::MAX.into());
        /// For modes that give no limit.
        MaxSpectators = "max_spectators": Whole(0, u32::MAX.into());
        /// The service for sessions, such as "Steam".
        OnlineSubsystem = "online_subsystem": Text;
    }
}
