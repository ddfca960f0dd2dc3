//! Every key of `[scenario]`, with its shape and help. The reader and the schema both come from here.

pub(super) mod commands;
pub(super) mod expectations;
pub(super) mod measures;

use gasworks::grammar::shape::Shape::*;
use gasworks::grammar::shape::*;
use gasworks::grammar::{Key, keys, wall};

use commands::{CommandOptionKey, WorldCommandKey, changes};
use expectations::{ActorExpectationKey, ExpectationKey};

keys! {
    /// The keys of `[scenario]` that a variant cannot have.
    pub(crate) enum ScenarioKey {
        /// More files and folders of content, relative to this file.
        Content = "content": names();
        /// Each is a fresh run. Its keys replace the shared ones, and its timeline is merged in.
        Variants = "variants": named(table(&[SettingKey::declarations()]));
    }

    /// The keys of `[scenario]` and of each of its variants.
    pub(crate) enum SettingKey {
        /// For the reader.
        Description = "description": Text;
        /// Who takes part.
        Actors = "actors": list(name_or_table::<ActorKey>());
        /// Commands and expectations.
        Timeline = "timeline": list(Shared("entry", entry));
        /// Decides the rolls.
        Seed = "seed": Whole(0, u64::MAX), default 0;
        /// The results of the first rolls.
        Rolls = "rolls": list(Fraction);
        /// The most that the clock advances at once, as 0.05 or "60 Hz". It changes no result.
        Step = "step": either([NotNegative, Text]);
        /// Runs on to this time, after the last entry.
        Until = "until": NotNegative;
        /// Ends a run before `until`, as soon as any of these holds.
        StopWhen = "stop_when": list(measures::condition());
        /// What to measure in each run, by name.
        Measures = "measures": named(measures::measure());
        /// Values that the scenario uses as "$name", for `--set` and `--sweep` to change.
        Parameters = "parameters": named(Anything);
        /// A map of the content, with its level, platforms, actors and zones.
        Map = "map": Text;
        /// Whether pawns stand in one another's way.
        PawnsBlock = "pawns_block": Flag;
        /// Boxes between two corners.
        Walls = "walls": list(wall());
        /// Pickups and hazards.
        Zones = "zones": list(table(&[ZoneKey::declarations()]));
        /// The cues that a game would handle.
        CueHandlers = "cue_handlers": list(name_or_table::<CueHandlerKey>());
    }

    pub(crate) enum ActorKey {
        /// What the timeline calls it.
        Name = "name": Text, required;
        /// Without one, it has every ability, and every attribute that no item brings.
        Archetype = "archetype": Text;
        Level = "level": either([COUNT, Text]), default 1;
        /// Carried before those of its archetype, so that these take the slots.
        Items = "items": names();
        /// Bases to start with, in place of the archetype's.
        Attributes = "attributes": named(either([Number, Text]));
        /// Without one, it is everybody's enemy.
        Team = "team": TEAM;
        /// Without one, it has no body to target or hit.
        Position = "position": VECTOR;
        /// Of its body. The default is that of its archetype's `body`, or else 0.5.
        Radius = "radius": NotNegative;
        /// Lets `steer` walk it. A name alone is the `speed`.
        Mover = "mover": name_or_table::<MoverKey>();
        /// The name is for the next actor that the map places or an ability spawns.
        Summoned = "summoned": Flag;
    }

    pub(crate) enum MoverKey {
        /// The attribute that holds its speed, in units a second.
        Speed = "speed": Text, required;
        /// In units a second squared. With it, the actor falls onto walls and cannot steer up or down.
        Gravity = "gravity": NotNegative;
        /// Lets a button lift it off the ground. It needs `gravity`.
        Jump = "jump": table(&[JumpKey::declarations()]);
    }

    pub(crate) enum JumpKey {
        /// The button.
        Input = "input": Text, required;
        /// Upward, in units a second.
        Speed = "speed": NotNegative, required;
    }

    pub(crate) enum ZoneKey {
        /// What it is.
        Zone = "zone": Text, required;
        /// Its centre.
        Position = "position": VECTOR, required;
        /// Of its effects.
        Level = "level": Number;
        /// For its `team` filter.
        Team = "team": TEAM;
    }

    pub(crate) enum CueHandlerKey {
        /// The cue that it handles, with those under it.
        Cue = "cue": Text, required;
        /// The handlers of its ancestors do not run.
        Overrides = "overrides": Flag;
    }

    /// What any entry of a timeline may have.
    pub(crate) enum EntryKey {
        /// In seconds. Without it, the time of the entry above.
        At = "at": NotNegative;
    }

    /// Names the actor of a command or an expectation.
    pub(crate) enum SubjectKey {
        /// Which actor. It can be left out if there is only one.
        On = "on": Text;
        /// The same as `on`.
        By = "by": Text;
    }

    pub(crate) enum ExplainKey {
        /// Shows why an attribute, such as "hero.Health", has its value.
        Explain = "explain": Text;
    }
}

pub(crate) fn scenario() -> Shape {
    table(&[ScenarioKey::declarations(), SettingKey::declarations()])
}

fn entry() -> Shape {
    let timed = [EntryKey::declarations()];
    let of_an_actor = [EntryKey::declarations(), SubjectKey::declarations()];
    let command = [EntryKey::declarations(), CommandOptionKey::declarations()];
    let entries = [
        kinds::<ActorExpectationKey>(&of_an_actor),
        kinds::<ExpectationKey>(&timed),
        kinds::<ExplainKey>(&timed),
        kinds::<WorldCommandKey>(&command),
        changes(&command),
    ];
    either(entries.concat())
}
