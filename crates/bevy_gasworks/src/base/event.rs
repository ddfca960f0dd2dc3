//! The core's events as Bevy messages.

use bevy::prelude::*;
use gasworks::{ActorId, EventKind};

/// Something that happened to an actor: a changed attribute or tag, a cue, a hit and so on.
///
/// A client gets its own player's events as it predicts them, and after a correction only the net
/// difference. For other actors it gets changes, cues, and the hits that it dealt.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// #[derive(Component)]
/// struct Corpse;
///
/// fn mark_corpses(mut events: MessageReader<ActorEvent>, mut commands: Commands) {
///     for event in events.read() {
///         if let EventKind::Died { .. } = event.kind
///             && let Some(pawn) = event.avatar
///         {
///             commands.entity(pawn).try_insert(Corpse);
///         }
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Health = 100")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_systems(Update, mark_corpses);
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// # let mut troll = app.world_mut().spawn((Actor::default(), Body::new(Vec3::ZERO, 0.5)));
/// # let troll = troll.with_actor(|mut actor| actor.die(None)).id();
/// # app.update();
/// # assert!(app.world().entity(troll).contains::<Corpse>());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorEvent {
    /// Whom it happened to.
    pub actor: ActorId,
    /// The actor's entity at the time, unless this machine did not have it.
    pub entity: Option<Entity>,
    /// The actor's pawn at the time.
    pub avatar: Option<Entity>,
    /// When it happened.
    pub at: gasworks::Time,
    /// What happened.
    pub kind: EventKind,
    /// Whether this is a client's prediction, which the server may yet prove wrong.
    pub is_predicted: bool,
}
