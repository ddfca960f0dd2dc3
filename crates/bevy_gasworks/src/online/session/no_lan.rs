//! The default provider in a browser, which can neither search a network nor listen on one.

use super::{FoundSession, HostedSession, Reply, SessionError, SessionProvider, SessionSearch};

/// Fails every request.
pub(super) struct NoLan;

fn refuse<T>(reply: Reply<T>) {
    let why = "a browser cannot use the local network";
    reply.send(Err(SessionError::Provider(why.to_owned())));
}

impl SessionProvider for NoLan {
    fn name(&self) -> &str {
        "LAN"
    }

    fn create(&mut self, _: &HostedSession, reply: Reply<()>) {
        refuse(reply);
    }

    fn update(&mut self, _: &HostedSession, reply: Reply<()>) {
        refuse(reply);
    }

    fn find(&mut self, _: &str, _: &SessionSearch, reply: Reply<Vec<FoundSession>>) {
        refuse(reply);
    }

    fn destroy(&mut self, reply: Reply<()>) {
        reply.send(Ok(()));
    }
}
