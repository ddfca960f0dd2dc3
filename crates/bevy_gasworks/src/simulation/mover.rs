//! Moving pawns by the core's [`gasworks::Mover`].

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use gasworks::{AttributeId, InputId, MoveContext, MoveReport, Obstacle};
use serde::{Deserialize, Serialize};

use crate::base::actor::{Abilities, AvatarOf};
use crate::base::body::Body;
use crate::base::clock::{Clock, Predicted, PredictedSystems};
use crate::base::content::{GameContent, Rules};
use crate::base::lookup::avatar_of;
use crate::base::role::Role;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::platform::Platforms;
use crate::simulation::space::{Scenery, record_bodies};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Obstacles>()
        .init_resource::<Reports>()
        .add_observer(equip_pawn::<Add, (Body, Abilities)>)
        .add_observer(equip_pawn::<Insert, AvatarOf>)
        .add_systems(
            Predicted,
            (
                (
                    find_obstacles.run_if(|rules: Res<Rules>| rules.pawns_block()),
                    move_pawns,
                )
                    .chain()
                    .in_set(PredictedSystems::Movement),
                follow_moves
                    .after(record_bodies)
                    .before(PredictedSystems::Projectiles),
            ),
        );
}

/// Moves a pawn's [`Body`] by its actor's controls, sliding along the [`Scenery`]. It walks, falls
/// and jumps, and is carried by dashes and knockback.
///
/// The pawn of an archetype with a `movement` is given its own, and is a character: a capsule that
/// accelerates, climbs steps and rides lifts.
///
/// To move another way, leave it off and change the body in [`PredictedSystems::Movement`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// # let content = Content::from_toml("attributes.Speed = 6")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// let mover = Mover::new(content.find("Speed")?);
/// let body = Body::new(Vec3::ZERO, 0.5);
/// let hero = app.world_mut().spawn((Actor::default(), LocalPlayer, body, mover)).id();
///
/// app.world_mut().resource_mut::<LocalInput>().set_movement(Vec3::X.to_vector());
/// app.update();
/// assert!(app.world().get::<Body>(hero).unwrap().position.x > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mover(pub(crate) gasworks::Mover);

impl Mover {
    /// Walks at the value of an attribute, in units a second, without gravity.
    pub fn new(speed: AttributeId) -> Self {
        Self(gasworks::Mover::new(speed))
    }

    /// Falls at this many units a second squared, and no longer steers up or down.
    #[must_use]
    pub fn gravity(self, gravity: f32) -> Self {
        Self(self.0.gravity(gravity))
    }

    /// Leaves the ground at `speed` when `input` is pressed, unless it cannot walk.
    #[must_use]
    pub fn jump(self, input: InputId, speed: f32) -> Self {
        Self(self.0.jump(input, speed))
    }

    /// Whether gravity holds it on a floor.
    pub fn is_grounded(&self) -> bool {
        self.0.is_grounded()
    }
}

impl From<Mover> for gasworks::Mover {
    fn from(mover: Mover) -> Self {
        mover.0
    }
}

/// By pawn, from before any has moved until all have.
#[derive(Resource, Default)]
struct Obstacles(EntityHashMap<Vec<Obstacle>>);

#[derive(Resource, Default)]
struct Reports(Vec<MoveReport>);

/// Gives a pawn its archetype's mover, once it has both a body and an actor.
fn equip_pawn<Change: EntityEvent, Parts: Bundle>(
    change: On<Change, Parts>,
    (content, role): (Res<GameContent>, Res<Role>),
    mut commands: Commands,
) {
    if *role == Role::Client || !content.has_characters() {
        return;
    }
    let entity = change.event_target();
    commands.queue(move |world: &mut World| {
        let actor = world
            .get::<AvatarOf>(entity)
            .map_or(entity, |owner| owner.0);
        let archetype = world.get::<Abilities>(actor).and_then(|it| it.archetype());
        let mover = archetype
            .and_then(|it| gasworks::Mover::character(world.resource::<GameContent>(), it));
        if let Some((pawn, mover)) = avatar_of(world, actor).zip(mover) {
            world.entity_mut(pawn).insert_if_new(Mover(mover));
        }
    });
}

fn find_obstacles(
    pawns: Query<Entity, With<Mover>>,
    mut gameplay: Gameplay,
    mut obstacles: ResMut<Obstacles>,
    clock: Res<Clock>,
) {
    for pawn in &pawns {
        if let Some(actor) = gameplay.get(pawn).map(|actor| actor.id()) {
            let (rules, host) = gameplay.split();
            obstacles
                .0
                .insert(pawn, rules.obstacles(host, actor, clock.step()));
        }
    }
}

fn move_pawns(
    mut pawns: Query<(Entity, &mut Body, &mut Mover, Option<&AvatarOf>)>,
    actors: Query<&Abilities>,
    (content, scenery, platforms, clock): (
        Res<GameContent>,
        Res<Scenery>,
        Res<Platforms>,
        Res<Clock>,
    ),
    (mut obstacles, mut reports): (ResMut<Obstacles>, ResMut<Reports>),
) {
    let context = MoveContext::new(
        &content,
        scenery.0.as_ref(),
        &platforms,
        clock.now(),
        clock.step(),
    );
    // A loop this short has many cache misses under way at once, and the next would have one.
    let moving = pawns
        .iter()
        .filter_map(|(pawn, .., owner)| actors.get(owner.map_or(pawn, |it| it.0)).ok());
    std::hint::black_box(
        moving
            .filter(|it| it.controls().clicked().is_some())
            .count(),
    );
    for (pawn, mut body, mut mover, owner) in &mut pawns {
        if let Ok(actor) = actors.get(owner.map_or(pawn, |owner| owner.0)) {
            let obstacles = obstacles.0.get(&pawn).map_or(&[][..], Vec::as_slice);
            let mut moved = gasworks::Body::from(*body);
            reports
                .0
                .extend(mover.0.step(&mut moved, actor, &context.among(obstacles)));
            body.set_if_neq(moved.into());
        }
    }
    obstacles.0.clear();
}

fn follow_moves(mut gameplay: Gameplay, mut reports: ResMut<Reports>) {
    let (rules, host) = gameplay.split();
    for report in reports.0.drain(..) {
        rules.report_move(host, report);
    }
    rules.follow_moves(host);
}
