//! What a mind needs to play an actor by the rules that players have.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use gasworks::ai::Senses;
use gasworks::{AbilityId, Controls, Error, Payload, Refusal};

use super::{ControllerOf, Restraint};
use crate::base::body::{Body, ToVector};
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::input::ActorInput;
use crate::base::lookup::ActorRef;
use crate::simulation::gameplay::Gameplay;
use crate::simulation::mind::TickCensus;
use crate::simulation::navigation::GoTo;

/// On a controller that the server's AI drives, which no client is sent.
///
/// [`Game::add_bot`](crate::Game::add_bot) makes one. With [`ControllerOf`], a game can give one
/// to any actor.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct AiController;

/// Plays actors, from a system in [`TickInput`](crate::TickInput) on the authority.
///
/// Wherever it takes an entity, that may be a controller, an actor or a pawn.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gasworks::prelude::*;
/// #[derive(Component)]
/// struct Hunter;
///
/// fn hunt(hunters: Query<Entity, With<Hunter>>, mut ai: Ai) {
///     for hunter in &hunters {
///         match ai.nearest_enemy(hunter) {
///             Some(enemy) => ai.follow(hunter, enemy, 1.5),
///             None => ai.stop(hunter),
///         }
///     }
/// }
///
/// # let content = Content::from_toml("attributes.Speed = 6")?;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, AbilityPlugin::new(content.clone())));
/// app.add_systems(TickInput, hunt.run_if(has_authority));
/// # let frame = std::time::Duration::from_millis(100);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame)).update();
/// # app.world_mut().spawn((Actor::default(), Body::new(Vec3::X * 9.0, 0.5)));
/// # let pawn = (Body::new(Vec3::ZERO, 0.5), Mover::new(content.find("Speed")?));
/// # let hunter = app.world_mut().spawn((Actor::default(), pawn, Hunter)).id();
/// # app.update();
/// # assert!(app.world().get::<Body>(hunter).unwrap().position.x > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(SystemParam)]
pub struct Ai<'w, 's> {
    gameplay: Gameplay<'w, 's>,
    inputs: Query<'w, 's, &'static mut ActorInput>,
    controllers: Query<'w, 's, &'static ControllerOf>,
    restraints: Query<'w, 's, &'static Restraint>,
    bodies: Query<'w, 's, (Entity, &'static Body)>,
    census: Res<'w, TickCensus>,
    commands: Commands<'w, 's>,
    content: Res<'w, GameContent>,
    clock: Res<'w, Clock>,
}

impl Ai<'_, '_> {
    /// The actor.
    pub fn actor(&self, who: Entity) -> Option<ActorRef<'_>> {
        let controlled = self.controllers.get(who).map_or(who, |of| of.0);
        self.gameplay.get(controlled)
    }

    /// Where its body is.
    pub fn position(&self, who: Entity) -> Option<Vec3> {
        let (_, body) = self.bodies.get(self.actor(who)?.avatar()?).ok()?;
        Some(body.position)
    }

    /// The nearest living actor with a body that is not on its team, at any distance and through any wall.
    pub fn nearest_enemy(&self, who: Entity) -> Option<Entity> {
        let (own, here) = (self.actor(who)?.system()?, self.position(who)?);
        let census = self.census.get(&self.gameplay, &self.bodies);
        self.gameplay
            .entity(census.nearest_enemy(own, here.to_vector())?)
    }

    /// The living enemies in its range and view that nothing hides, nearest first.
    pub fn perceive(&self, who: Entity, senses: Senses) -> impl Iterator<Item = Entity> {
        let ((rules, host), census) = (
            self.gameplay.parts(),
            self.census.get(&self.gameplay, &self.bodies),
        );
        let seen = self
            .actor(who)
            .map(|own| rules.perceive(host, census, own.id(), senses));
        seen.into_iter()
            .flatten()
            .filter_map(|id| self.gameplay.entity(id))
    }

    /// Makes it walk to a point by the shortest way, until told otherwise. It may be told on every tick.
    pub fn go_to(&mut self, who: Entity, point: Vec3) {
        self.send(who, GoTo::point(point));
    }

    /// Makes it follow an actor in the same way, and keep `within` this distance of it.
    pub fn follow(&mut self, who: Entity, other: Entity, within: f32) {
        if let Some(other) = self.actor(other).map(|actor| actor.entity()) {
            self.send(who, GoTo::actor(other, within));
        }
    }

    fn send(&mut self, who: Entity, goal: GoTo) {
        if let Some(actor) = self.actor(who).map(|actor| actor.entity()) {
            let (mut entity, new) = (self.commands.entity(actor), goal.clone());
            entity
                .entry::<GoTo>()
                .and_modify(|mut it| it.redirect(goal))
                .or_try_insert(new);
        }
    }

    fn call_off(&mut self, who: Entity) {
        if let Some(actor) = self.actor(who).map(|actor| actor.entity()) {
            self.commands.entity(actor).try_remove::<GoTo>();
        }
    }

    /// The abilities that it could start now, in the order of their granting.
    pub fn usable(&self, who: Entity) -> Vec<AbilityId> {
        let Some(system) = self.free_actor(who).and_then(|actor| actor.system()) else {
            return Vec::new();
        };
        let (content, now) = (&self.content, self.clock.now());
        let granted = system.abilities().iter().map(|it| it.ability());
        granted
            .filter(|&it| system.can_activate(content, it, now).is_ok())
            .collect()
    }

    /// Aims at `target`, and starts an ability with it as the target.
    ///
    /// The refusal is [`Refusal::NoAvatar`] if either has no body, or if the mode lets nobody act.
    pub fn activate_at(
        &mut self,
        who: Entity,
        ability: AbilityId,
        target: Entity,
    ) -> Result<(), Error> {
        let parts = || {
            let (own, aimed) = (self.free_actor(who)?, self.actor(target)?);
            let offset = self.position(target)? - self.position(who)?;
            Some((own.entity(), aimed.id(), offset.to_vector()))
        };
        let (own, target, offset) = parts().ok_or(Refusal::NoAvatar)?;
        self.control(own, |controls| controls.set_aim(offset));
        let mut actor = self.gameplay.actor_mut(own).ok_or(Refusal::NoAvatar)?;
        actor.aim(offset)?;
        actor.activate_with(ability, Payload::default().with_target(target))
    }

    /// Turns it to a point.
    pub fn aim_at(&mut self, who: Entity, point: Vec3) {
        if let Some(here) = self.position(who) {
            self.control(who, |it| it.set_aim((point - here).to_vector()));
        }
    }

    /// Makes it walk straight at a point until told otherwise, more slowly in the last unit. It takes
    /// no notice of walls, and [`stop`](Self::stop) must end a `go_to` first.
    pub fn move_towards(&mut self, who: Entity, point: Vec3) {
        if let Some(here) = self.position(who) {
            self.control(who, |it| it.set_movement((point - here).to_vector()));
        }
    }

    /// Makes it stand, and let go of its buttons.
    pub fn stop(&mut self, who: Entity) {
        self.call_off(who);
        self.control(who, |controls| *controls = controls.neutral());
    }

    /// Changes its controls, as a player would: to hold a button, for one.
    pub fn control(&mut self, who: Entity, change: impl FnOnce(&mut Controls)) {
        let actor = self.actor(who).map(|actor| actor.entity());
        if let Some(Ok(mut input)) = actor.map(|actor| self.inputs.get_mut(actor)) {
            change(&mut input);
        }
    }

    fn free_actor(&self, who: Entity) -> Option<ActorRef<'_>> {
        let actor = self.actor(who)?;
        let restraint = self.restraints.get(actor.entity()).ok();
        restraint
            .is_none_or(|it| *it == Restraint::Free)
            .then_some(actor)
    }
}
