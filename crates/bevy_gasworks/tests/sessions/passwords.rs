//! A server's password.

use bevy_gasworks::prelude::*;

use crate::stage::*;

#[test]
fn only_the_right_password_reaches_the_game() {
    let (mut server, address) = serve(ServerOptions::default().password("sesame"));
    let mut attempt =
        |password| log_in(&mut server, address, Join::default().password(password)).err();

    assert_eq!(attempt(""), Some(DisconnectReason::PasswordNeeded));
    assert_eq!(attempt("Sesame"), Some(DisconnectReason::WrongPassword));
    assert_eq!(attempt("sesame"), None);
    assert_eq!(heard::<LoginRequested>(&server).len(), 1);
}

#[test]
fn a_new_password_binds_only_newcomers() {
    let (mut server, address) = serve(ServerOptions::default());
    let mut early = log_in(&mut server, address, Join::default().password("unasked")).unwrap();

    server
        .world_mut()
        .resource_mut::<Server>()
        .set_password(Some("sesame"));
    assert!(log_in(&mut server, address, Join::default()).is_err());
    server
        .world_mut()
        .resource_mut::<Server>()
        .set_password(None);
    assert!(log_in(&mut server, address, Join::default()).is_ok());

    early.update();
    assert_eq!(verdict(&early), Some(Ok(())));
}

#[test]
fn a_password_among_the_options_is_proved_and_not_sent() {
    let (mut server, address) = serve(ServerOptions::default().password("open sesame?"));
    for (given, sent) in [
        ("password=open%20sesame%3F", ""),
        ("name=Ana? PassWord=open sesame%3f?100%", "name=Ana?100%"),
        ("password=old?a?%70assword=open sesame%3F", "a"),
    ] {
        let _client = log_in(&mut server, address, Join::default().options(given)).unwrap();
        let connection = heard::<LoginRequested>(&server).last().unwrap().connection;
        let login = server.world().get::<Login>(connection).unwrap();
        assert_eq!(login.options(), sent);
    }
}
