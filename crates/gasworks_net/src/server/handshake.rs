//! From a bare connection to a checked login: the token, the build, the password, and then room.

use std::time::Duration;

use gasworks::prediction::wire;

use super::ledger::GoodToken;
use super::member::Member;
use super::{ConnectionId, Login, Server, ServerEvent};
use crate::connection::Channel;
use crate::protocol::Build;
use crate::protocol::login::{Application, Hello, LoginReply, LoginStep, accept_release};
use crate::security::password::{Exchange, Proofs};
use crate::security::token::calendar_seconds;
use crate::security::{Account, Binding, Password, Proof, tls};
use crate::{Admission, DisconnectReason};

/// After this much silence, a connection gives way to a new one that is known to be the same client.
const REPLACEABLE_AFTER: Duration = Duration::from_secs(2);

/// A new connection waits this long for that.
const VACANCY_PATIENCE: Duration = Duration::from_secs(4);

/// The wrong passwords that one source may give at once, and then how often.
pub(super) const GUESSES: (u32, Duration) = (5, Duration::from_secs(4));

/// A login under way.
#[derive(Default)]
pub(super) struct Handshake {
    stage: Stage,
    binding: Binding,
    /// The user data of its token.
    credentials: Option<Vec<u8>>,
    /// The password that it has proved.
    password: Option<Password>,
}

/// What a login waits for.
#[derive(Default)]
enum Stage {
    #[default]
    Release,
    Hello,
    /// The end of an earlier connection with its id.
    Vacancy(Box<Hello>),
    Proof(Password, Proofs),
    /// Its source's turn to guess.
    Verdict(Password, Proofs, Proof),
    Application,
    Done(Application),
}

/// What a stage has come to.
enum Progress {
    Next(Stage),
    Wait(Stage),
}

impl Handshake {
    /// Why it has not finished in time.
    pub fn why_late(&self) -> DisconnectReason {
        match self.stage {
            Stage::Verdict(..) => DisconnectReason::TooManyGuesses,
            _ => DisconnectReason::LoginTimedOut,
        }
    }
}

impl Server {
    /// Goes on with each login that is under way. A player for whom the host `keeps_seat` gets in
    /// even when the server is full.
    pub fn read_logins(&mut self, mut keeps_seat: impl FnMut(&Login) -> bool) {
        let under_way = self.members.iter().filter(|(_, it)| {
            it.handshake.is_some() && it.ending.is_none() && it.connection.is_established()
        });
        for id in under_way.map(|(&id, _)| id).collect::<Vec<_>>() {
            let Some(handshake) = self.member(id).handshake.take() else {
                continue;
            };
            if let Err(reason) = self.advance_login(id, handshake, &mut keeps_seat) {
                self.member(id).end(reason);
            }
        }
    }

    fn member(&mut self, id: ConnectionId) -> &mut Member {
        let member = self.members.get_mut(&id);
        member.expect("no connection is removed while logins are read")
    }

    fn advance_login(
        &mut self,
        id: ConnectionId,
        mut handshake: Box<Handshake>,
        keeps_seat: impl FnOnce(&Login) -> bool,
    ) -> Result<(), DisconnectReason> {
        loop {
            let progress = match std::mem::take(&mut handshake.stage) {
                Stage::Vacancy(hello) => self.claim_id(id, hello, &mut handshake)?,
                Stage::Verdict(password, proofs, given) => {
                    self.judge_guess(id, (password, proofs, given), &mut handshake)?
                }
                Stage::Done(application) => {
                    return self.finish_login(id, *handshake, application, keeps_seat);
                }
                stage => match self.member(id).connection.receive(Channel::LOGIN) {
                    Some(step) => Progress::Next(stage.follow(wire::decode(&step)?)?),
                    None => Progress::Wait(stage),
                },
            };
            match progress {
                Progress::Next(stage) => handshake.stage = stage,
                Progress::Wait(stage) => {
                    handshake.stage = stage;
                    self.member(id).handshake = Some(handshake);
                    return Ok(());
                }
            }
        }
    }

    /// Finds out which client this is. From then on the host knows of the connection.
    fn claim_id(
        &mut self,
        id: ConnectionId,
        hello: Box<Hello>,
        handshake: &mut Handshake,
    ) -> Result<Progress, DisconnectReason> {
        let token = self.check_token(&hello)?;
        let vouched = match &token {
            Some(token) => Some(token.terms.client),
            None => self.peers.vouched_client(self.members[&id].remote()),
        };
        let (client, is_vouched_for) = (vouched.unwrap_or(hello.client), vouched.is_some());
        // The host hears of the old connection's end before the new one's start.
        if let Some(holder) = self.connection(client) {
            let is_leaving = self.vacate(holder, is_vouched_for);
            let may_wait = is_vouched_for && self.member(id).age < VACANCY_PATIENCE;
            return match is_leaving || may_wait {
                true => Ok(Progress::Wait(Stage::Vacancy(hello))),
                false => Err(DisconnectReason::NoAnswer),
            };
        }
        if let Some(token) = token {
            self.tokens.spend(&token, calendar_seconds());
            handshake.credentials = Some(token.user_data);
        }
        let phase = self.clients.len() as u64;
        self.member(id).identify(client, phase);
        self.clients.insert(client, id);
        self.events.push_back(ServerEvent::Connected(id, client));
        self.welcome(id, &hello, handshake).map(Progress::Next)
    }

    fn check_token(&self, hello: &Hello) -> Result<Option<GoodToken>, DisconnectReason> {
        let check = |wanted| {
            self.tokens
                .check(hello.token.as_ref(), wanted, calendar_seconds())
        };
        self.gate.tokens.as_ref().map(check).transpose()
    }

    /// Tells whether the holder of an id is about to be closed.
    fn vacate(&mut self, holder: ConnectionId, may_replace: bool) -> bool {
        let holder = self.member(holder);
        if may_replace && holder.connection.silence() >= REPLACEABLE_AFTER {
            holder.end(DisconnectReason::lost("the client has gone"));
        }
        holder.ending.is_some()
    }

    fn welcome(
        &mut self,
        id: ConnectionId,
        hello: &Hello,
        handshake: &mut Handshake,
    ) -> Result<Stage, DisconnectReason> {
        Build::new(&self.protocol, &self.settings).accepts(&hello.build, &self.protocol.content)?;
        let binding = tls::binding(&self.member(id).connection.quic);
        handshake.binding = binding.ok_or(DisconnectReason::Malformed)?;
        let (stage, share) = match (&self.gate.password, &hello.password) {
            (None, _) => (Stage::Application, None),
            (Some(_), None) => return Err(DisconnectReason::PasswordNeeded),
            (Some(password), Some(theirs)) => {
                let (exchange, share) = Exchange::as_server(password, handshake.binding);
                let proofs = exchange.finish(theirs)?;
                (Stage::Proof(password.clone(), proofs), Some(share))
            }
        };
        let welcome = LoginReply::Welcome {
            has_lasting_identity: self.gate.identity.is_lasting(),
            password: share,
        };
        self.reply(id, &welcome);
        Ok(stage)
    }

    /// A right guess waits its turn too, or the delay would tell a wrong one at once.
    fn judge_guess(
        &mut self,
        id: ConnectionId,
        (password, proofs, given): (Password, Proofs, Proof),
        handshake: &mut Handshake,
    ) -> Result<Progress, DisconnectReason> {
        let source = self.member(id).source;
        if !self.guesses.allows(source) {
            return Ok(Progress::Wait(Stage::Verdict(password, proofs, given)));
        }
        if given != proofs.client {
            self.guesses.count(source);
            return Err(DisconnectReason::WrongPassword);
        }
        self.reply(id, &LoginReply::Proof(proofs.server));
        handshake.password = Some(password);
        Ok(Progress::Next(Stage::Application))
    }

    fn reply(&mut self, id: ConnectionId, reply: &LoginReply) {
        let connection = &mut self.member(id).connection;
        connection.send_reliably(Channel::LOGIN, &wire::encode(reply));
    }

    fn finish_login(
        &mut self,
        id: ConnectionId,
        handshake: Handshake,
        application: Application,
        keeps_seat: impl FnOnce(&Login) -> bool,
    ) -> Result<(), DisconnectReason> {
        // The password may have changed during the login.
        if self.gate.password.is_some() && handshake.password != self.gate.password {
            return Err(match handshake.password {
                Some(_) => DisconnectReason::WrongPassword,
                None => DisconnectReason::PasswordNeeded,
            });
        }
        let member = &self.members[&id];
        let peer = self.peers.describe(member.remote());
        let client_id = member.client.ok_or(DisconnectReason::Malformed)?;
        let account = match (&handshake.credentials, &application.account) {
            (Some(_), _) => Some(Account::Token(client_id)),
            (None, Some(proof)) => Some(
                proof
                    .account(handshake.binding)
                    .ok_or(DisconnectReason::Malformed)?,
            ),
            (None, None) => None,
        };
        let login = Login {
            client_id,
            account,
            address: peer.address,
            credentials: handshake.credentials.unwrap_or(peer.credentials),
            application,
            binding: handshake.binding,
        };
        self.check_room(member, || keeps_seat(&login))?;
        self.member(id).login = Some(login);
        self.events.push_back(ServerEvent::LoginRequested(id));
        if self.settings.admission == Admission::Everyone {
            self.admit(id);
        }
        Ok(())
    }

    fn check_room(
        &self,
        newcomer: &Member,
        has_seat: impl FnOnce() -> bool,
    ) -> Result<(), DisconnectReason> {
        let members = self.members.values();
        let inside = members.filter(|it| it.login.is_some() && it.ending.is_none());
        let neighbours = inside.clone().filter(|it| it.source == newcomer.source);
        let (inside, neighbours) = (inside.count(), neighbours.count());
        let refusal = if inside >= self.gate.max_clients {
            DisconnectReason::Full
        } else if neighbours >= self.gate.limit_for(newcomer.source) {
            DisconnectReason::AddressFull
        } else {
            return Ok(());
        };
        let has_spare_room = inside < self.gate.connection_limit()
            && neighbours < self.gate.limit_with_seats_for(newcomer.source);
        match has_spare_room && has_seat() {
            true => Ok(()),
            false => Err(refusal),
        }
    }
}

impl Stage {
    fn follow(self, step: LoginStep) -> Result<Self, DisconnectReason> {
        match (self, step) {
            (Self::Release, LoginStep::Release(theirs)) => {
                accept_release(&theirs).map(|()| Self::Hello)
            }
            (Self::Hello, LoginStep::Hello(hello)) => Ok(Self::Vacancy(hello)),
            (Self::Proof(password, proofs), LoginStep::Proof(given)) => {
                Ok(Self::Verdict(password, proofs, given))
            }
            (Self::Application, LoginStep::Application(application)) => Ok(Self::Done(application)),
            _ => Err(DisconnectReason::Malformed),
        }
    }
}
