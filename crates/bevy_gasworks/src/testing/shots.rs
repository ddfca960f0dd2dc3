//! Whether a shooter's screen and the server agree on what each shot has hit.

use std::collections::BTreeMap;
use std::fmt;

use bevy::prelude::*;
use gasworks::{ActorId, Cause, CueKind, EventKind, Tag};
use serde::Serialize;

use super::{ClientHandle, Harness};
use crate::base::clock::Clock;
use crate::base::content::GameContent;
use crate::base::event::ActorEvent;
use crate::base::lookup::ActorRef;
use crate::base::role::Role;

/// The hitscan shots that one machine has seen. A shot is all the rays of one actor at one instant.
#[derive(Resource, Default)]
pub struct ShotLog {
    rays: BTreeMap<(ActorId, Cause), Ray>,
    /// Each death and each respawn, in order: whose, when, and whether it left them dead.
    lives: Vec<(ActorId, gasworks::Time, bool)>,
}

#[derive(Clone, Copy)]
struct Ray {
    at: gasworks::Time,
    verdict: Verdict,
}

/// The victim and the hit zone, unless it missed.
type Verdict = Option<(ActorId, Option<Tag>)>;

impl ShotLog {
    /// Logs each play of `cue` or of a cue below it, which content plays once for each ray, with its hit.
    /// Call it for the server's app and for each client's. A client logs only what it predicts.
    ///
    /// # Panics
    /// If the content has no such tag.
    pub fn keep(app: &mut App, cue: &str) {
        let content = app.world().resource::<GameContent>().clone();
        let wanted: Tag = content
            .find(cue)
            .expect("the content should have the shots' cue");
        let is_wanted = move |tag| {
            std::iter::successors(Some(tag), |&it| content.parent(it)).any(|it| it == wanted)
        };
        let note = move |mut events: MessageReader<ActorEvent>,
                         mut log: ResMut<Self>,
                         role: Res<Role>| {
            let is_client = *role == Role::Client;
            for event in events.read().filter(|it| it.is_predicted == is_client) {
                match &event.kind {
                    EventKind::Cue(cue) if cue.kind == CueKind::Executed && is_wanted(cue.tag) => {
                        let verdict = cue.hit.and_then(|hit| Some((hit.actor?, hit.zone)));
                        log.rays.entry((event.actor, cue.id)).or_insert(Ray {
                            at: event.at,
                            verdict,
                        });
                    }
                    EventKind::Died { .. } => log.lives.push((event.actor, event.at, true)),
                    EventKind::Respawned { .. } => log.lives.push((event.actor, event.at, false)),
                    _ => {}
                }
            }
        };
        app.init_resource::<Self>().add_systems(Last, note);
    }

    fn rays_of(&self, shooter: ActorId) -> impl Iterator<Item = (Cause, Ray)> {
        let own = self
            .rays
            .iter()
            .filter(move |((actor, _), _)| *actor == shooter);
        own.map(|(&(_, id), &ray)| (id, ray))
    }

    fn was_dead(&self, actor: ActorId, time: gasworks::Time) -> bool {
        let last = self
            .lives
            .iter()
            .rfind(|&&(who, at, _)| who == actor && at <= time);
        last.is_some_and(|&(.., is_dead)| is_dead)
    }
}

/// How a client's shots compare with the server's. Add up those of several clients with `sum`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ShotAgreement {
    /// The shots of a living shooter, on either machine.
    pub shots: u64,
    /// Those for which both named the same victim and hit zone, or none, for every ray.
    pub shots_agreed: u64,
    /// The shots that hit somebody on the shooter's screen.
    pub hits: u64,
    /// Those of them that agreed.
    pub hits_agreed: u64,
    /// Shots that the client showed before it heard that its player had died. The server never fired them.
    pub shots_after_death: u64,
    /// Those of them that hit somebody on the screen.
    pub hits_after_death: u64,
}

impl ShotAgreement {
    /// Compares the [`ShotLog`]s of a client and its server, up to the server's present.
    pub fn between(client: &World, server: &World) -> Self {
        let (seen, real) = (client.resource::<ShotLog>(), server.resource::<ShotLog>());
        let Some(shooter) = ActorRef::local(client).map(|own| own.id()) else {
            return Self::default();
        };
        // By the instant of each shot: what each of its rays found on the screen, and on the server.
        let mut shots = BTreeMap::<_, Vec<(Option<Ray>, Option<Ray>)>>::new();
        let mut fired: BTreeMap<_, _> = real.rays_of(shooter).collect();
        for (id, ray) in seen.rays_of(shooter) {
            shots
                .entry(ray.at)
                .or_default()
                .push((Some(ray), fired.remove(&id)));
        }
        for ray in fired.into_values() {
            shots.entry(ray.at).or_default().push((None, Some(ray)));
        }
        let past = shots.range(..server.resource::<Clock>().now());
        past.map(|(&at, rays)| Self::of_shot(rays, real.was_dead(shooter, at)))
            .sum()
    }

    fn of_shot(rays: &[(Option<Ray>, Option<Ray>)], was_dead: bool) -> Self {
        let verdict = |ray: &Option<Ray>| ray.and_then(|it| it.verdict);
        let is_hit = rays.iter().any(|(seen, _)| verdict(seen).is_some());
        if was_dead && rays.iter().all(|(_, real)| real.is_none()) {
            return Self {
                shots_after_death: 1,
                hits_after_death: is_hit.into(),
                ..default()
            };
        }
        let agrees = rays
            .iter()
            .all(|(seen, real)| verdict(seen) == verdict(real));
        Self {
            shots: 1,
            shots_agreed: agrees.into(),
            hits: is_hit.into(),
            hits_agreed: (is_hit && agrees).into(),
            ..default()
        }
    }
}

impl Harness {
    /// How a client's shots compare with the server's. Both must [keep](ShotLog::keep) a log.
    pub fn shot_agreement(&self, client: ClientHandle) -> ShotAgreement {
        let [server, client] = self.worlds(client);
        ShotAgreement::between(client, server)
    }
}

impl std::iter::Sum for ShotAgreement {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            shots: a.shots + b.shots,
            shots_agreed: a.shots_agreed + b.shots_agreed,
            hits: a.hits + b.hits,
            hits_agreed: a.hits_agreed + b.hits_agreed,
            shots_after_death: a.shots_after_death + b.shots_after_death,
            hits_after_death: a.hits_after_death + b.hits_after_death,
        })
    }
}

impl fmt::Display for ShotAgreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The server agreed with {} of {} shots, and with {} of the {} that hit on screen.\n\
             It never fired {} more, of which {} hit on screen, since their shooters had just died.",
            self.shots_agreed,
            self.shots,
            self.hits_agreed,
            self.hits,
            self.shots_after_death,
            self.hits_after_death,
        )
    }
}
