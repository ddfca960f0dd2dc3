//! Running the minds that content describes.

use std::sync::OnceLock;

use bevy::prelude::*;
use gasworks::ai::{Census, Situation};

use crate::base::actor::Abilities;
use crate::base::body::Body;
use crate::base::clock::{Clock, TickInput};
use crate::base::content::GameContent;
use crate::base::input::{ActorInput, LocalPlayer, RemotelyControlled};
use crate::base::role::Role;
use crate::simulation::gameplay::{Gameplay, OrWarn};
use crate::simulation::mover::Mover;
use crate::simulation::navigation::{GoTo, Navigation};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TickCensus>()
        .add_systems(TickInput, think.run_if(any_with_component::<Mind>))
        .add_observer(give_mind);
}

/// What a monster has in mind. The authority gives one to each actor whose archetype has a `mind`.
///
/// It rests while a player controls the actor, or a [`GoTo`] leads it. Remove it to take over for good.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut)]
pub struct Mind(pub(crate) gasworks::ai::Mind);

/// Who is where, once somebody has asked in this tick.
#[derive(Resource, Default)]
pub(crate) struct TickCensus(OnceLock<Census>);

impl TickCensus {
    pub fn get(&self, gameplay: &Gameplay, pawns: &Query<(Entity, &Body)>) -> &Census {
        self.0.get_or_init(|| {
            let pawns = pawns.iter().filter_map(|(pawn, &body)| {
                let actor = gameplay
                    .get(pawn)
                    .filter(|actor| actor.avatar() == Some(pawn))?;
                Some((actor.system()?, body.into()))
            });
            Census::new(pawns)
        })
    }
}

fn give_mind(
    add: On<Add, Abilities>,
    actors: Query<&Abilities>,
    (content, role): (Res<GameContent>, Res<Role>),
    mut commands: Commands,
) {
    let archetype = actors.get(add.entity).ok().and_then(|it| it.archetype());
    if let Some(mind) = archetype
        .and_then(|it| gasworks::ai::Mind::new(&content, it))
        .filter(|_| *role != Role::Client)
    {
        commands.entity(add.entity).try_insert_if_new(Mind(mind));
    }
}

type LeftAlone = (
    Without<LocalPlayer>,
    Without<RemotelyControlled>,
    Without<GoTo>,
);

fn think(
    mut monsters: Query<(Entity, &mut Mind, &mut ActorInput), LeftAlone>,
    (pawns, movers): (Query<(Entity, &Body)>, Query<&Mover>),
    (census, navigation, clock): (Res<TickCensus>, Res<Navigation>, Res<Clock>),
    mut gameplay: Gameplay,
) {
    let situation = Situation {
        census: census.get(&gameplay, &pawns),
        nav_meshes: navigation.0.as_deref(),
        step: clock.step(),
    };
    let mut activations = Vec::new();
    for (entity, mut mind, mut input) in &mut monsters {
        let Some((id, pawn)) = gameplay
            .get(entity)
            .map(|actor| (actor.id(), actor.avatar()))
        else {
            continue;
        };
        let mover = pawn.and_then(|pawn| movers.get(pawn).ok()).map(|it| &it.0);
        let (rules, host) = gameplay.split();
        if let Some(decision) = rules.think(host, id, (&mut mind.0, mover), situation) {
            if **input != decision.controls {
                **input = decision.controls;
            }
            activations.extend(
                decision
                    .activation
                    .map(|it| (entity, decision.controls, it)),
            );
        }
    }
    for (entity, controls, (ability, payload)) in activations {
        if let Some(mut actor) = gameplay.actor_mut(entity) {
            actor.control(controls).or_warn();
            // A refusal is an event.
            let _ = actor.activate_with(ability, payload);
        }
    }
}
