//! One operation, from its request through its waits to its result.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bevy::prelude::*;

use super::current::{self, Current, Host};
use super::provider::Awaited;
use super::{
    FoundSession, RequestId, Route, SessionError, SessionOperation, SessionOutcome,
    SessionProvider, SessionSearch, SessionSettings,
};
use crate::base::role::Role;
use crate::framework::state::GameState;
use crate::framework::travel::{Travel, TravelCommands, Whereabouts};
use crate::net::transport::PeerId;
use crate::net::{Client, Join, Server, build_fingerprint};

/// False advertisements cannot keep a quick match from hosting for longer than this many take.
const QUICK_MATCH_ATTEMPTS: usize = 4;

pub(super) enum Request {
    Create(SessionSettings),
    Find(SessionSearch),
    Join(FoundSession, Join),
    QuickMatch(SessionSearch, Join, Box<SessionSettings>),
    Start,
    End,
    Update(SessionSettings),
    Destroy,
}

/// What every operation works with.
pub(super) struct Context {
    pub game: String,
    pub timeout: Duration,
    pub provider: Box<dyn SessionProvider>,
    pub current: Option<Current>,
    /// Waits until `Sessions` is back in the world, since the mode's hooks may use that.
    pub order: Option<fn(&mut crate::framework::mode::Game)>,
}

/// What an operation waits for.
enum Step {
    /// Its turn.
    Asked(Request),
    Searching(SessionSearch, Awaited<Vec<FoundSession>>),
    /// The end of an earlier travel, which would undo the new server.
    Settling(SessionSettings),
    /// The host's map.
    Opening(SessionSettings, Serving),
    /// The provider's word that the session exists.
    Announcing(Host, Serving, Awaited<()>),
    Routing(FoundSession, Join, Awaited<Route>),
    /// The end of the travel, which makes the client with this id.
    Joining(FoundSession, Arc<OnceLock<PeerId>>),
    /// The mode, to start or end the match.
    Ordering(SessionOutcome),
    /// The provider's word that it has taken a change.
    Confirming(SessionOutcome, Awaited<()>),
}

/// The server that a session is being created on.
#[derive(Clone, Copy)]
struct Serving {
    instance: u64,
    is_new: bool,
}

enum Progress {
    Waiting,
    Next(Box<Step>),
    Done(SessionOutcome),
}

impl From<Step> for Progress {
    fn from(step: Step) -> Self {
        Self::Next(Box::new(step))
    }
}

/// What a quick match has left to try.
struct Alternatives {
    /// The best is last.
    sessions: Vec<FoundSession>,
    join: Join,
    own: SessionSettings,
}

pub(super) struct Task {
    pub id: RequestId,
    pub operation: SessionOperation,
    pub cancelled: bool,
    step: Step,
    /// In this step.
    waited: Duration,
    alternatives: Option<Alternatives>,
}

impl Task {
    pub fn new(id: RequestId, operation: SessionOperation, request: Request) -> Self {
        Self {
            id,
            operation,
            cancelled: false,
            step: Step::Asked(request),
            waited: Duration::ZERO,
            alternatives: None,
        }
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.step, Step::Asked(_))
    }

    /// Runs a frame of it, and gives the result if it has ended.
    pub fn advance(
        &mut self,
        context: &mut Context,
        world: &mut World,
    ) -> Option<Result<SessionOutcome, SessionError>> {
        self.waited += world.resource::<Time<Real>>().delta();
        let progress = match self.cancelled {
            true => Err(SessionError::Cancelled),
            false => self.take_step(context, world),
        };
        let error = match progress {
            Ok(Progress::Done(outcome)) => return Some(Ok(outcome)),
            Ok(Progress::Next(step)) => {
                (self.step, self.waited) = (*step, Duration::ZERO);
                return None;
            }
            Ok(Progress::Waiting) if self.waited <= self.patience(context) => return None,
            Ok(Progress::Waiting) => SessionError::TimedOut,
            Err(error) => error,
        };
        self.undo(context, world, &error);
        let may_try_another = matches!(self.step, Step::Routing(..) | Step::Joining(..))
            && !matches!(error, SessionError::Cancelled);
        match may_try_another.then(|| self.next_alternative()).flatten() {
            Some(request) => (self.step, self.waited) = (Step::Asked(request), Duration::ZERO),
            None => return Some(Err(error)),
        }
        None
    }

    fn patience(&self, context: &Context) -> Duration {
        match &self.step {
            Step::Searching(search, _) => context.timeout.saturating_add(search.listening_time()),
            _ => context.timeout,
        }
    }

    fn take_step(
        &mut self,
        context: &mut Context,
        world: &mut World,
    ) -> Result<Progress, SessionError> {
        let travelling = world.resource::<Whereabouts>().is_travelling();
        Ok(match &self.step {
            Step::Asked(request) => {
                if let Request::QuickMatch(_, join, own) = request {
                    self.alternatives = Some(Alternatives {
                        sessions: Vec::new(),
                        join: join.clone(),
                        own: SessionSettings::clone(own),
                    });
                }
                begin(request, context, world)?.into()
            }
            Step::Searching(search, answer) => match answer.poll()? {
                Some(found) => {
                    let found = search.select(found, &context.game);
                    self.take_results(found)
                }
                None => Progress::Waiting,
            },
            Step::Settling(_) | Step::Opening(..) | Step::Joining(..) if travelling => {
                Progress::Waiting
            }
            Step::Settling(settings) => open(settings, context, world)?.into(),
            Step::Opening(settings, serving) => {
                announce(settings, *serving, context, world)?.into()
            }
            Step::Announcing(host, _, answer) => answer.poll()?.map_or(Progress::Waiting, |()| {
                context.current = Some(Current::Host(Box::new(host.clone())));
                Progress::Done(SessionOutcome::Created)
            }),
            Step::Routing(session, join, answer) => match answer.poll()? {
                Some(route) => set_out(session, join, route, world).into(),
                None => Progress::Waiting,
            },
            Step::Joining(session, client) => {
                let client = own_client(world, client).ok_or_else(|| why_elsewhere(world))?;
                context.current = Some(Current::Guest(Box::new(session.info.clone()), client));
                Progress::Done(SessionOutcome::Joined)
            }
            Step::Ordering(outcome) => {
                Step::Confirming(outcome.clone(), current::publish(context, world)?).into()
            }
            Step::Confirming(outcome, answer) => answer
                .poll()?
                .map_or(Progress::Waiting, |()| Progress::Done(outcome.clone())),
        })
    }

    fn take_results(&mut self, mut found: Vec<FoundSession>) -> Progress {
        if let Some(Alternatives { sessions, join, .. }) = &mut self.alternatives {
            found.retain(|it| !it.has_password() || join.has_password());
            // A provider's own route may bring a token, so the others are only tried later.
            found.sort_by_key(|it| it.needs_token() != join.has_token());
            sessions.extend(found.drain(..).take(QUICK_MATCH_ATTEMPTS).rev());
        }
        match self.next_alternative() {
            Some(request) => Step::Asked(request).into(),
            None => Progress::Done(SessionOutcome::Found(found)),
        }
    }

    fn next_alternative(&mut self) -> Option<Request> {
        let Alternatives {
            sessions,
            join,
            own,
        } = self.alternatives.as_mut()?;
        Some(match sessions.pop() {
            Some(session) => Request::Join(session, join.clone()),
            None => Request::Create(own.clone()),
        })
    }

    /// Takes back what a failed step, and those before it, have set going.
    fn undo(&self, context: &mut Context, world: &mut World, error: &SessionError) {
        let leaves = match &self.step {
            Step::Opening(_, serving) | Step::Announcing(_, serving, _) => {
                current::forget(context, world);
                serving.is_new && current::is_serving(world, serving.instance)
            }
            Step::Routing(..) => false,
            // A travel that has failed is on its way to the menu, with its reason.
            Step::Joining(..) if matches!(error, SessionError::Travel(_)) => false,
            Step::Joining(..) => self.cancelled || matches!(error, SessionError::TimedOut),
            _ => return,
        };
        Awaited::tell(|reply| context.provider.destroy(reply));
        if leaves {
            world.return_to_menu();
        }
    }
}

fn begin(
    request: &Request,
    context: &mut Context,
    world: &mut World,
) -> Result<Step, SessionError> {
    let in_session = context.current.is_some();
    let search_for = |mut search: SessionSearch, Context { game, provider, .. }: &mut Context| {
        search.build = build_fingerprint(world);
        let answer = Awaited::ask(|reply| provider.find(game, &search, reply));
        Step::Searching(search, answer)
    };
    Ok(match request {
        Request::Create(_) | Request::Join(..) | Request::QuickMatch(..) if in_session => {
            return Err(SessionError::AlreadyInSession);
        }
        Request::Create(settings) => {
            settings.check()?;
            if *world.resource::<Role>() == Role::Client {
                world.return_to_menu();
            }
            Step::Settling(settings.clone())
        }
        Request::Find(search) => search_for(search.clone(), context),
        Request::QuickMatch(search, _, own) => {
            own.check()?;
            search_for(search.clone().joinable(), context)
        }
        Request::Join(session, join) => {
            let answer = Awaited::ask(|reply| context.provider.join(session, reply));
            Step::Routing(session.clone(), join.clone(), answer)
        }
        Request::Start => {
            current::start(context, world).map(|()| Step::Ordering(SessionOutcome::Started))?
        }
        Request::End => {
            current::end(context, world).map(|()| Step::Ordering(SessionOutcome::Ended))?
        }
        Request::Update(settings) => Step::Confirming(
            SessionOutcome::Updated,
            current::update(settings, context, world)?,
        ),
        Request::Destroy if !in_session => return Err(SessionError::NoSession),
        Request::Destroy => {
            current::forget(context, world);
            world.return_to_menu();
            Step::Confirming(
                SessionOutcome::Destroyed,
                Awaited::ask(|it| context.provider.destroy(it)),
            )
        }
    })
}

fn open(
    settings: &SessionSettings,
    context: &mut Context,
    world: &mut World,
) -> Result<Step, SessionError> {
    let is_new = !world.contains_resource::<Server>();
    if is_new {
        world.insert_resource(
            context
                .provider
                .listen(settings.bind, settings.server.clone())?,
        );
    }
    let mut server = world.resource_mut::<Server>();
    let password = settings
        .password
        .clone()
        .or(settings.server.gate()?.password);
    server.gate.password = password.or(server.gate.password.take());
    let instance = server.instance;
    current::set_rules(world, settings);

    let has_map = GameState::of(world).is_some() && !world.resource::<Whereabouts>().is_in_menu();
    if settings.map.is_some() || !has_map {
        world.server_travel(settings.map.as_deref().unwrap_or_default());
    }
    Ok(Step::Opening(
        settings.clone(),
        Serving { instance, is_new },
    ))
}

fn announce(
    settings: &SessionSettings,
    serving: Serving,
    context: &mut Context,
    world: &mut World,
) -> Result<Step, SessionError> {
    // A dedicated server goes back to its last map when a travel fails.
    let has_failed = settings.map.is_some() && world.resource::<Whereabouts>().failure().is_some();
    let has_arrived = !has_failed && current::is_serving(world, serving.instance);
    let host = has_arrived
        .then(|| Host::new(&context.game, settings, world))
        .flatten();
    let host = host.ok_or_else(|| why_elsewhere(world))?;
    let answer = Awaited::ask(|reply| context.provider.create(&host.published, reply));
    Ok(Step::Announcing(host, serving, answer))
}

fn set_out(session: &FoundSession, join: &Join, route: Route, world: &mut World) -> Step {
    let id = Arc::new(OnceLock::new());
    let noted = id.clone();
    let connect = move |join| route.0(join).inspect(|client| _ = noted.set(client.id()));
    let join = match session.identity().filter(|_| !join.has_identity()) {
        Some(advertised) => join.clone().identity(advertised),
        None => join.clone(),
    };
    world.travel(Travel::through(session.id(), connect).join(join));
    Step::Joining(session.clone(), id)
}

fn own_client(world: &World, id: &OnceLock<PeerId>) -> Option<PeerId> {
    world
        .get_resource()
        .map(Client::id)
        .filter(|it| id.get() == Some(it))
}

/// Without a failure, it was the game that sent this machine somewhere else.
fn why_elsewhere(world: &World) -> SessionError {
    let failure = world.resource::<Whereabouts>().failure().cloned();
    failure.map_or(SessionError::Cancelled, SessionError::Travel)
}
