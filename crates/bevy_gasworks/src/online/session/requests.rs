//! The game's end of sessions: what it asks for, and the order in which that is done.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::prelude::*;

use super::current::{self, Current};
use super::provider::Awaited;
use super::task::{Context, Request, Task};
use super::{
    FoundSession, RegisteredPlayer, RequestId, SessionError, SessionEvent, SessionInfo,
    SessionOperation, SessionOutcome, SessionProvider, SessionSearch, SessionSettings,
};
use crate::net::Join;

/// This machine's session, of which there is at most one, and the search for others.
///
/// Each operation returns at once, and ends in exactly one [`SessionEvent`]. Searches run side by
/// side; everything else runs in the order of asking.
///
/// To Bevy it changes when the session does, and while an operation other than a search runs.
///
/// An observer that an operation sets off, such as one of a new `Server`, may ask and cancel. It sees
/// no session and the default provider's name, and cannot change the provider.
#[derive(Resource)]
pub struct Sessions {
    pub(super) context: Context,
    requests_so_far: u64,
    queue: VecDeque<Task>,
    searches: Vec<Task>,
    /// Only a stand-in has this: what it has been asked to cancel.
    to_cancel: Option<Vec<RequestId>>,
}

impl Sessions {
    pub(super) fn new(game: &str, timeout: Duration) -> Self {
        Self {
            context: Context {
                game: super::info::fitted(game),
                timeout,
                provider: cfg_select! {
                    target_family = "wasm" => Box::new(super::no_lan::NoLan),
                    _ => Box::new(super::Lan::default()),
                },
                current: None,
                order: None,
            },
            requests_so_far: 0,
            queue: VecDeque::new(),
            searches: Vec::new(),
            to_cancel: None,
        }
    }

    /// Hosts a session: starts a server unless one is running, travels to its map, and advertises it.
    pub fn create(&mut self, settings: SessionSettings) -> RequestId {
        self.ask(SessionOperation::Create, Request::Create(settings))
    }

    /// Looks for sessions of this game.
    pub fn find(&mut self, search: SessionSearch) -> RequestId {
        let task = self.task(SessionOperation::Find, Request::Find(search));
        self.searches.push_mut(task).id
    }

    /// Travels to a session's server, and logs in with `join`.
    pub fn join(&mut self, session: &FoundSession, join: Join) -> RequestId {
        self.ask(SessionOperation::Join, Request::Join(session.clone(), join))
    }

    /// Joins the best session that `search` finds and that admits this player, or else hosts `own`.
    pub fn quick_match(
        &mut self,
        search: SessionSearch,
        join: Join,
        own: SessionSettings,
    ) -> RequestId {
        self.ask(
            SessionOperation::QuickMatch,
            Request::QuickMatch(search, join, Box::new(own)),
        )
    }

    /// Starts the host's match now, if the game mode has not already.
    pub fn start(&mut self) -> RequestId {
        self.ask(SessionOperation::Start, Request::Start)
    }

    /// Ends the host's match now, if the game mode has not already. The session goes on.
    pub fn end(&mut self) -> RequestId {
        self.ask(SessionOperation::End, Request::End)
    }

    /// Replaces the host's [`settings`](Self::settings). Those who are in the session stay.
    pub fn update(&mut self, settings: SessionSettings) -> RequestId {
        self.ask(SessionOperation::Update, Request::Update(settings))
    }

    /// Leaves the session, or closes it if this machine hosts it, and returns to the menu.
    pub fn destroy(&mut self) -> RequestId {
        self.ask(SessionOperation::Destroy, Request::Destroy)
    }

    /// Ends an operation with [`SessionError::Cancelled`], unless it has ended already. A session
    /// that was being created or joined is left.
    pub fn cancel(&mut self, request: RequestId) {
        let mut tasks = self.queue.iter_mut().chain(&mut self.searches);
        if let Some(task) = tasks.find(|task| task.id == request) {
            task.cancelled = true;
        } else if let Some(to_cancel) = &mut self.to_cancel {
            to_cancel.push(request);
        }
    }

    /// The session that this machine hosts or has joined. It follows the match, and goes with the
    /// server or the connection.
    pub fn current(&self) -> Option<&SessionInfo> {
        self.context.current.as_ref().map(Current::info)
    }

    /// Whether this machine hosts a session.
    pub fn is_host(&self) -> bool {
        self.settings().is_some()
    }

    /// The settings of the session that this machine hosts.
    pub fn settings(&self) -> Option<&SessionSettings> {
        Some(&self.context.current.as_ref()?.host()?.settings)
    }

    /// Those who take the slots of the session that this machine hosts.
    pub fn registered_players(&self) -> &[RegisteredPlayer] {
        let host = self.context.current.as_ref().and_then(Current::host);
        host.map_or(&[], |host| &host.published.players)
    }

    /// What the provider is called, such as `LAN`.
    pub fn provider_name(&self) -> &str {
        self.context.provider.name()
    }

    /// Changes the provider, unless this machine is in a session or on its way into one.
    pub fn set_provider(&mut self, provider: impl SessionProvider) -> Result<(), SessionError> {
        let is_busy = self.to_cancel.is_some() || self.queue.front().is_some_and(Task::has_begun);
        if is_busy || self.current().is_some() {
            return Err(SessionError::AlreadyInSession);
        }
        self.context.provider = Box::new(provider);
        Ok(())
    }

    fn task(&mut self, operation: SessionOperation, request: Request) -> Task {
        self.requests_so_far += 1;
        Task::new(RequestId(self.requests_so_far), operation, request)
    }

    fn ask(&mut self, operation: SessionOperation, request: Request) -> RequestId {
        let task = self.task(operation, request);
        self.queue.push_back_mut(task).id
    }

    fn advance(&mut self, world: &mut World) {
        let (context, mut is_first) = (&mut self.context, true);
        let mut goes_on = |task: &mut Task| match task.advance(context, world) {
            Some(result) => {
                report(world, task, result);
                false
            }
            None => true,
        };
        self.searches.retain_mut(&mut goes_on);
        self.queue.retain_mut(|task| {
            let stays = !(is_first || task.cancelled) || goes_on(task);
            is_first &= !stays;
            stays
        });
    }
}

fn report(world: &mut World, task: &Task, result: Result<SessionOutcome, SessionError>) {
    world.write_message(SessionEvent {
        request: task.id,
        operation: task.operation,
        result,
    });
}

/// Lends the sessions beside the world. A `resource_scope` would count as adding them each time.
fn lend<T>(world: &mut World, run: impl FnOnce(&mut Sessions, &mut World) -> T) -> T {
    let mut sessions = world.resource_mut::<Sessions>();
    let sessions = sessions.bypass_change_detection();
    let mut stand_in = Sessions::new("", Duration::ZERO);
    stand_in.requests_so_far = sessions.requests_so_far;
    stand_in.to_cancel = Some(Vec::new());
    let mut lent = std::mem::replace(sessions, stand_in);
    let result = run(&mut lent, world);

    // An observer, such as one of a new `Server`, may have asked the stand-in for something.
    let mut sessions = world.resource_mut::<Sessions>();
    let sessions = sessions.bypass_change_detection();
    let stand_in = std::mem::replace(sessions, lent);
    sessions.requests_so_far = stand_in.requests_so_far;
    sessions.queue.extend(stand_in.queue);
    sessions.searches.extend(stand_in.searches);
    stand_in
        .to_cancel
        .into_iter()
        .flatten()
        .for_each(|request| sessions.cancel(request));
    result
}

pub(super) fn carry_out(world: &mut World) {
    let mut sessions = world.resource_mut::<Sessions>();
    let sessions = sessions.bypass_change_detection();
    sessions.context.provider.poll();
    let is_busy = !sessions.queue.is_empty();
    if !is_busy && sessions.searches.is_empty() && sessions.current().is_none() {
        return;
    }
    let (has_news, order) = lend(world, |sessions, world| {
        let has_news = current::follow(&mut sessions.context, world);
        sessions.advance(world);
        (has_news, sessions.context.order.take())
    });
    if has_news || is_busy {
        world.resource_mut::<Sessions>().set_changed();
    }
    if let Some(order) = order {
        crate::framework::mode::with_game(world, order);
    }
}

pub(super) fn leave_on_exit(world: &mut World) {
    lend(world, |sessions, world| {
        let tasks = sessions.queue.iter_mut().chain(&mut sessions.searches);
        tasks.for_each(|task| task.cancelled = true);
        sessions.advance(world);
        if sessions.context.current.is_some() {
            current::forget(&mut sessions.context, world);
            Awaited::tell(|reply| sessions.context.provider.destroy(reply));
        }
    });
}
