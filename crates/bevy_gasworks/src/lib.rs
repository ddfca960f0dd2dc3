#![doc = include_str!("guide/basics.md")]
#![cfg_attr(feature = "net", doc = include_str!("guide/multiplayer.md"))]
#![doc = include_str!("guide/reference.md")]

// The layers, lowest first. Each imports only from those before it: see `docs/architecture.md`.
mod base;

mod simulation;

mod storage;

#[cfg(feature = "net")]
mod net;

mod framework;

#[cfg(feature = "net")]
mod online;

mod presentation;

mod app;

#[cfg(feature = "net")]
pub mod testing;

#[cfg(feature = "net")]
pub use bevy_replicon as replicon;
pub use gasworks;
pub use gasworks::store;
#[cfg(feature = "net")]
pub use gasworks_net;
#[cfg(feature = "physics")]
pub use gasworks_physics;

pub use app::{AbilityPlugin, InputAppExt};
pub use base::actor::{Abilities, Actor, Avatar, AvatarOf, Seen};
pub use base::asset::{
    ContentAppExt, ContentAsset, ContentSource, LoadProgress, ObjectAppExt, ObjectError, Objects,
    PackagePlugin, Soft, StartupFailure, load_blocking,
};
pub use base::body::{Body, ToVec3, ToVector};
pub use base::clock::{Authoritative, Clock, Predicted, PredictedSystems, TickInput, TickSystems};
pub use base::content::{ContentChanged, GameContent};
pub use base::event::ActorEvent;
pub use base::geometry;
pub use base::input::{
    ActorInput, InputPayload, LocalInput, LocalPayload, LocalPlayer, LocalRequests,
};
pub use base::lookup::{ActorRef, Actors};
pub use base::role::{Role, has_authority};
pub use base::unsent::TooLargeToSend;
pub use base::url::{Url, UrlError};
pub use framework::dedicated::{Dedicated, DedicatedPlugins};
pub use framework::mode::storage::{CharacterStorage, StoreFailed};
pub use framework::mode::{
    Death, Game, GameMode, GameModeAppExt, GameModePlugin, LoginRequest, WithGame, with_game,
};
pub use framework::player::{
    Ai, AiController, ControlledBy, Controller, ControllerOf, Hud, PlayerId, PlayerReady,
    PlayerRequest, PlayerScore, PlayerState, PlayerStatus, SpectatorView,
};
#[cfg(feature = "net")]
pub use framework::player::{LocalAccount, Rejoin};
pub use framework::round::{Round, RoundResult};
pub use framework::state::{GameState, MatchState, MatchStateChanged, in_match_state};
pub use framework::systems::GameModeSystems;
pub use framework::travel::{
    Arrived, Travel, TravelCommands, TravelError, TravelFailed, Whereabouts,
};
#[cfg(feature = "net")]
pub use net::{
    Account, AccountKey, Admission, AlwaysRelevant, CertificateHashes, Client, ClientJoined,
    ClientLeft, ClientStats, ConnectToken, ConnectionCommands, Correction, DisconnectReason,
    Disconnected, Faults, Fingerprint, ForceRollback, FromOwner, FromServer, HiddenFrom, Join,
    Joined, KeyError, KnownServer, Login, LoginRequested, NetError, NetPlugin, NetSettings,
    NetStats, OwnedBy, OwnerAppExt, Owns, PredictAppExt, PrivateKey, RejoinSecret, ReplicationMode,
    RpcAppExt, Server, ServerIdentity, ServerOptions, StandIn, ToAll, ToOwner, ToServer,
    TokenRequest, Viewpoint, transport,
};
#[cfg(feature = "agones")]
pub use online::hosting::{Agones, AgonesError, AgonesOptions, AgonesPlugin, AgonesState};
#[cfg(feature = "net")]
pub use online::session;
#[cfg(feature = "animation")]
pub use presentation::animation;
pub use presentation::binding::{BindingSystems, DeviceButton, InputBindings};
pub use presentation::first_person::{FirstPersonSystems, FirstPersonView};
pub use presentation::kill_cam::{Ghost, KillCam};
pub use presentation::muzzle::Muzzle;
#[cfg(feature = "ui")]
pub use presentation::ui;
pub use presentation::{PresentationPlugin, cue, debug, widget};
#[cfg(feature = "avian")]
pub use simulation::avian::AvianPlugin;
pub use simulation::gameplay::{Gameplay, WithActor, with_gameplay};
pub use simulation::map::{
    CurrentMap, MapAsset, MapError, MapFailed, MapLoaded, MapPlugin, Placed, load_map, unload_map,
};
pub use simulation::mind::Mind;
pub use simulation::mover::Mover;
pub use simulation::navigation::{GoTo, Navigation};
pub use simulation::platform::{MovesWithPlatform, Platforms};
pub use simulation::pool::{Lease, Pool, PoolWorldExt, Pools};
pub use simulation::shot::Shot;
pub use simulation::space::Scenery;
pub use simulation::summon::Summoned;
pub use simulation::sweep::{Root, SweepAppExt, sweep};
pub use simulation::zone::Area;
pub use storage::reload::{ContentPlugin, ReloadError, ReloadFailed, replace_content};
pub use storage::save;

/// What most games need, with nothing that clashes with Bevy's prelude.
pub mod prelude {
    #[cfg(feature = "net")]
    pub use crate::session::{
        FoundSession, RequestId, SessionError, SessionEvent, SessionInfo, SessionOperation,
        SessionOutcome, SessionPlugin, SessionSearch, SessionSettings, SessionState, Sessions,
    };

    #[cfg(feature = "net")]
    pub use bevy_replicon::prelude::{AppRuleExt, Replicated};
    pub use gasworks::prediction::Tick;
    pub use gasworks::{
        AbilityId, ActorId, ActorRequest, ArchetypeId, AttributeId, Content, Controls, Cue,
        CueKind, EffectId, EventKind, InputId, ItemId, ProjectileId, Span, Tag, Team, ZoneId, ids,
    };

    pub use crate::cue::{CueAppExt, CueEvent, CueHandler};
    pub use crate::widget::WidgetAppExt;
    pub use crate::{InputBindings, PresentationPlugin};

    #[cfg(feature = "net")]
    pub use crate::Rejoin;
    pub use crate::{
        Abilities, AbilityPlugin, Actor, ActorEvent, ActorInput, ActorRef, Actors, Area,
        Authoritative, Avatar, AvatarOf, Body, Clock, GameContent, Gameplay, GoTo, InputAppExt,
        InputPayload, LocalInput, LocalPayload, LocalPlayer, LocalRequests, Mover, Predicted,
        PredictedSystems, Role, Scenery, Seen, Shot, Summoned, TickInput, TickSystems, ToVec3,
        ToVector, WithActor, has_authority, with_gameplay,
    };
    #[cfg(feature = "net")]
    pub use crate::{
        Admission, AlwaysRelevant, Client, ClientJoined, ClientLeft, ConnectionCommands,
        Correction, DisconnectReason, Disconnected, Faults, FromOwner, FromServer, HiddenFrom,
        Join, Joined, Login, LoginRequested, NetError, NetPlugin, NetSettings, NetStats, OwnedBy,
        OwnerAppExt, Owns, PredictAppExt, ReplicationMode, RpcAppExt, Server, ServerOptions,
        StandIn, ToAll, ToOwner, ToServer, Viewpoint,
    };
    pub use crate::{
        Ai, AiController, Arrived, ControlledBy, Controller, ControllerOf, Death, Dedicated,
        DedicatedPlugins, Game, GameMode, GameModeAppExt, GameModePlugin, GameModeSystems,
        GameState, Hud, LoginRequest, MatchState, MatchStateChanged, PlayerId, PlayerReady,
        PlayerRequest, PlayerScore, PlayerState, PlayerStatus, SpectatorView, Travel,
        TravelCommands, TravelError, TravelFailed, Url, Whereabouts, WithGame, in_match_state,
        with_game,
    };
    pub use crate::{
        ContentAppExt, ContentChanged, ContentPlugin, ContentSource, CurrentMap, Lease, MapFailed,
        MapLoaded, MapPlugin, ObjectAppExt, Objects, PackagePlugin, Placed, Pool, PoolWorldExt,
        Pools, Root, Soft, SweepAppExt,
    };
}
