//! The space that abilities see: the game's scenery, and bodies where the shooter saw them.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::prediction::Sight;
use gasworks::{
    ActorId, BodyHistory, CapsuleSweep, Hit, Overlap, SimpleSpace, Space, Sweep, TrackedBody,
    Vector,
};

use crate::base::actor::{Abilities, Avatar, AvatarOf};
use crate::base::body::Body;
use crate::base::clock::{Clock, Predicted, PredictedSystems};
use crate::simulation::platform::Platforms;

pub(crate) fn plugin(app: &mut App) {
    use PredictedSystems::{Movement, Projectiles};

    app.init_resource::<Scenery>()
        .init_resource::<Bodies>()
        .init_resource::<DrawnActors>()
        .init_resource::<HasNewcomers>()
        .add_observer(|_: On<Add, Abilities>, mut has: ResMut<HasNewcomers>| has.0 = true)
        .add_observer(|_: On<Insert, AvatarOf>, mut has: ResMut<HasNewcomers>| has.0 = true)
        .add_systems(
            Predicted,
            (
                locate_bodies.in_set(PredictedSystems::Abilities),
                record_bodies.after(Movement).before(Projectiles),
            ),
        );
}

/// The static map, which must be the same on the server and its clients.
///
/// It can be a [`SimpleSpace`] of boxes or a physics engine's query pipeline. Each pawn's [`Body`]
/// is added to what it answers. An engine that has its own colliders for pawns reports those hits
/// too, and leaves the radius of each body at 0.
#[derive(Resource, Deref)]
pub struct Scenery(pub(crate) Box<dyn Space + Send + Sync>);

impl Scenery {
    /// Uses `space` for all queries from now on.
    pub fn new(space: impl Space + Send + Sync + 'static) -> Self {
        Self(Box::new(space))
    }
}

impl Default for Scenery {
    fn default() -> Self {
        Self::new(SimpleSpace::default())
    }
}

/// Where pawns are, and where they were in recent ticks.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Bodies(BodyHistory);

/// On a client: the other actors, as the player saw them when it gave this tick's input.
#[derive(Resource, Default, Deref)]
pub(crate) struct DrawnActors(pub Sight);

#[derive(SystemParam)]
pub(crate) struct Surroundings<'w> {
    scenery: Res<'w, Scenery>,
    platforms: Res<'w, Platforms>,
    pub bodies: ResMut<'w, Bodies>,
    pub drawn: Res<'w, DrawnActors>,
}

impl Space for Surroundings<'_> {
    fn position(&self, actor: ActorId) -> Option<Vector> {
        let spaces: [&dyn Space; 3] = [&**self.bodies, &**self.drawn, &*self.scenery.0];
        spaces.iter().find_map(|it| it.position(actor))
    }

    fn body_seen_by(&self, actor: ActorId, viewer: Option<ActorId>) -> Option<gasworks::Body> {
        let spaces: [&dyn Space; 3] = [&**self.bodies, &**self.drawn, &*self.scenery.0];
        spaces.iter().find_map(|it| it.body_seen_by(actor, viewer))
    }

    fn sweep(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.scenery.sweep(sweep, hits);
        self.platforms.sweep(sweep, hits);
        self.bodies.sweep(sweep, hits);
        self.drawn.sweep(sweep, hits);
    }

    fn sweep_walls(&self, sweep: &Sweep, hits: &mut Vec<Hit>) {
        self.scenery.sweep_walls(sweep, hits);
        self.platforms.sweep_walls(sweep, hits);
    }

    fn sweep_capsule(&self, sweep: &CapsuleSweep, hits: &mut Vec<Hit>) {
        self.scenery.sweep_capsule(sweep, hits);
        self.platforms.sweep_capsule(sweep, hits);
    }

    fn overlap(&self, overlap: &Overlap, hits: &mut Vec<Hit>) {
        self.scenery.overlap(overlap, hits);
        self.bodies.overlap(overlap, hits);
        self.drawn.overlap(overlap, hits);
    }
}

type OwnBody = (Entity, &'static Body, &'static Abilities);

/// The bodies of the actors that this machine simulates.
#[derive(SystemParam)]
pub(crate) struct Pawns<'w, 's> {
    own_bodies: Query<'w, 's, OwnBody, Without<Avatar>>,
    possessed: Query<'w, 's, (Entity, &'static Body, &'static AvatarOf)>,
    owners: Query<'w, 's, &'static Abilities>,
}

impl Pawns<'_, '_> {
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &Abilities, gasworks::Body)> {
        let possessed = self.possessed.iter();
        let possessed = possessed
            .filter_map(|(pawn, body, of)| Some((pawn, body, self.owners.get(of.0).ok()?)));
        let all = self.own_bodies.iter().chain(possessed);
        all.map(|(pawn, &body, abilities)| (pawn, abilities, body.into()))
    }

    fn tracked(&self) -> impl Iterator<Item = TrackedBody> {
        self.iter()
            .map(|(pawn, actor, body)| TrackedBody::new(actor.id(), &body).of_pawn(pawn.to_bits()))
    }
}

/// Takes in whatever was spawned, moved or restored since the last tick.
pub(crate) fn locate_bodies(mut bodies: ResMut<Bodies>, pawns: Pawns) {
    bodies.locate(pawns.tracked());
}

#[derive(Resource, Default)]
struct HasNewcomers(bool);

/// Takes in the pawns that are new since the last tick, so that AI can aim from them and at them.
pub(crate) fn locate_newcomers(world: &mut World) {
    if std::mem::take(&mut world.resource_mut::<HasNewcomers>().0) {
        world
            .run_system_cached(locate_bodies)
            .expect("`AbilityPlugin` should have been added");
    }
}

pub(crate) fn record_bodies(mut bodies: ResMut<Bodies>, pawns: Pawns, clock: Res<Clock>) {
    bodies.record(clock.now(), pawns.tracked());
}
