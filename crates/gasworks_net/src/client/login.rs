//! A client's side of a login. It says nothing until it knows who the server is.

use gasworks::prediction::wire;

use super::Join;
use crate::DisconnectReason;
use crate::connection::{Channel, Connection};
use crate::protocol::Build;
use crate::protocol::login::{Application, Hello, LoginReply, LoginStep, MAX_LOGIN};
use crate::security::password::{Exchange, Share};
use crate::security::{Binding, Fingerprint, KnownServer, Proof, tls};
use crate::transport::PeerId;

pub(super) struct Login {
    pub id: PeerId,
    pub server: Option<KnownServer>,
    join: Join,
    binding: Binding,
    stage: Stage,
}

/// What a login waits for.
enum Stage {
    Handshake(Build),
    Welcome(Fingerprint, Option<Box<Exchange>>),
    /// The server's proof that it knows the password too.
    Proof(Proof),
    Done,
    Failed,
}

impl Login {
    pub fn new(join: Join, build: Build) -> Self {
        Self {
            id: PeerId::random(),
            server: None,
            join,
            binding: Binding::default(),
            stage: Stage::Handshake(build),
        }
    }

    /// Whether it knows its server and has sent its application, and waits only to be admitted.
    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done)
    }

    pub fn advance(&mut self, connection: &mut Connection) -> Result<(), DisconnectReason> {
        if let Stage::Handshake(build) = &self.stage
            && connection.is_established()
        {
            self.stage = self.greet(build.clone(), connection)?;
        }
        while let Some(message) = connection.receive(Channel::LOGIN) {
            let reply = wire::decode(&message)?;
            let stage = std::mem::replace(&mut self.stage, Stage::Failed);
            self.stage = self.follow(stage, reply, connection)?;
        }
        Ok(())
    }

    fn greet(
        &mut self,
        build: Build,
        connection: &mut Connection,
    ) -> Result<Stage, DisconnectReason> {
        let proved = tls::server_fingerprint(&connection.quic).zip(tls::binding(&connection.quic));
        let (identity, binding) = proved.ok_or(DisconnectReason::Malformed)?;
        self.check_identity(identity)?;
        if self.join.options.len() + self.join.attachment.len() > MAX_LOGIN {
            return Err(DisconnectReason::TooLarge);
        }
        self.binding = binding;
        let password = self.join.password.as_ref();
        let (exchange, share) = password.map(|it| Exchange::as_client(it, binding)).unzip();
        let hello = Hello {
            client: self.id,
            token: self.join.token.as_ref().map(|it| it.sealed.clone()),
            build,
            password: share,
        };
        say(connection, &LoginStep::release());
        say(connection, &LoginStep::Hello(Box::new(hello)));
        if exchange.is_none() {
            self.apply(connection);
        }
        Ok(Stage::Welcome(identity, exchange.map(Box::new)))
    }

    fn check_identity(&self, found: Fingerprint) -> Result<(), DisconnectReason> {
        match (&self.join.token, self.join.identity) {
            // This server has another key or none, and would not take the token.
            (Some(token), _) if token.identity() != found => Err(DisconnectReason::NoAnswer),
            (_, Some(expected)) if expected != found => {
                Err(DisconnectReason::OtherIdentity { expected, found })
            }
            _ => Ok(()),
        }
    }

    fn follow(
        &mut self,
        stage: Stage,
        reply: LoginReply,
        connection: &mut Connection,
    ) -> Result<Stage, DisconnectReason> {
        match (stage, reply) {
            (
                Stage::Welcome(fingerprint, exchange),
                LoginReply::Welcome {
                    has_lasting_identity,
                    password,
                },
            ) => {
                self.server = Some(KnownServer {
                    fingerprint,
                    is_lasting: has_lasting_identity,
                });
                match exchange {
                    Some(exchange) => self.prove_password(*exchange, password, connection),
                    None => Ok(Stage::Done),
                }
            }
            (Stage::Proof(expected), LoginReply::Proof(proof)) if proof == expected => {
                self.apply(connection);
                Ok(Stage::Done)
            }
            (Stage::Proof(_), LoginReply::Proof(_)) => Err(DisconnectReason::WrongPassword),
            _ => Err(DisconnectReason::Malformed),
        }
    }

    /// A server without a password sends no share, and is joined all the same.
    fn prove_password(
        &mut self,
        exchange: Exchange,
        theirs: Option<Share>,
        connection: &mut Connection,
    ) -> Result<Stage, DisconnectReason> {
        let Some(theirs) = theirs else {
            self.apply(connection);
            return Ok(Stage::Done);
        };
        let proofs = exchange.finish(&theirs)?;
        say(connection, &LoginStep::Proof(proofs.client));
        Ok(Stage::Proof(proofs.server))
    }

    fn apply(&mut self, connection: &mut Connection) {
        let application = Application {
            options: std::mem::take(&mut self.join.options),
            attachment: std::mem::take(&mut self.join.attachment),
            rejoin: self.join.secret.map(|it| it.prove(self.binding)),
            account: self.join.account.as_ref().map(|it| it.prove(self.binding)),
        };
        say(connection, &LoginStep::Application(application));
    }
}

fn say(connection: &mut Connection, step: &LoginStep) {
    connection.send_reliably(Channel::LOGIN, &wire::encode(step));
}
