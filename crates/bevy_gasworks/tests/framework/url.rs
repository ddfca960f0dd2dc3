use bevy_gasworks::{Url, UrlError};

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

#[test]
fn a_url_names_a_map_or_a_server() {
    for (text, server) in [
        ("127.0.0.1:7000?name=Ana", "127.0.0.1:7000"),
        (" 10.0.0.1 ", "10.0.0.1:7777"),
        ("[::1]:7000", "[::1]:7000"),
        ("[::1]", "[::1]:7777"),
        ("::1", "[::1]:7777"),
        ("Localhost", "localhost:7777"),
        ("Play.Example.com:7000", "play.example.com:7000"),
    ] {
        assert_eq!((url(text).server(), url(text).map()), (Some(server), None));
    }
    for (text, map) in [
        ("Lobby?listen", "Lobby"),
        ("DM.Yard", "DM.Yard"),
        ("?listen", ""),
    ] {
        assert_eq!((url(text).map(), url(text).server()), (Some(map), None));
    }
}

#[test]
fn options_ignore_case_and_the_last_counts() {
    let url = url("Lobby?listen??game=DM?Game=a=b?name=Zo%C3%AB%3F");
    let options = ["listen", "GAME", "name", "port"].map(|key| url.option(key));
    assert_eq!(options, [Some(""), Some("a=b"), Some("Zoë?"), None]);
}

#[test]
fn a_password_is_never_shown() {
    let typed = url("10.0.0.1?PassWord=hunter2?name=Ana?pass%77ord=hunter2");
    let built = url("10.0.0.1?name=Ana").with_option("password", "hunter2");
    assert_eq!(typed, built);
    assert_eq!(format!("{typed} {typed:?}").matches("hunter").count(), 0);
    assert_eq!(typed.option("password"), None);
}

#[test]
fn what_is_no_url_is_an_error() {
    for (text, error) in [
        ("host:70000", UrlError::Address),
        (":7777", UrlError::Address),
        ("user:hunter2@host:7777", UrlError::Address),
        ("Lobby?name=%FF", UrlError::Escape),
        (&"x".repeat(2049), UrlError::TooLong),
    ] {
        assert_eq!(text.parse::<Url>(), Err(error));
    }
}

#[test]
fn any_text_as_an_option_survives_display_and_parsing() {
    let mut random = fastrand::Rng::with_seed(1);
    let letters = [
        '?', '=', '%', ' ', ':', '\n', '2', 'F', 'é', '\u{a0}', '[', ']', '.',
    ];
    for _ in 0..2000 {
        let text: String = (0..random.usize(..8))
            .map(|_| random.choice(letters).unwrap())
            .collect();
        let built = url("Lobby").with_option("name", &text);
        assert_eq!(url(&built.to_string()).option("name"), Some(&*text));
        if let Ok(parsed) = text.parse::<Url>() {
            assert_eq!(url(&parsed.to_string()).map(), parsed.map(), "{text:?}");
        }
    }
}
