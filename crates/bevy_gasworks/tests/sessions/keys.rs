//! Making, saving and reading keys.

use std::fs;

use bevy_gasworks::{KeyError, PrivateKey};

const SEVENS: &str = "BwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwc=";

#[test]
fn a_saved_key_is_private_and_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (key, path) = (PrivateKey::generate(), folder.path().join("server.key"));
    key.write_new(&path).unwrap();

    let again = PrivateKey::generate().write_new(&path);
    assert!(matches!(again, Err(KeyError::Write { .. })));
    assert_eq!(PrivateKey::read(&path).unwrap().as_bytes(), key.as_bytes());
    assert_ne!(PrivateKey::generate().as_bytes(), key.as_bytes());
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_key_survives_an_editor() {
    let key: PrivateKey = format!("\u{FEFF} {SEVENS}\r\n\r\n").parse().unwrap();
    assert_eq!(key.as_bytes(), &[7; 32]);
}

#[test]
fn a_bad_key_is_named_by_its_file_and_never_quoted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("server.key");
    let utf16 = format!("\u{FEFF}{SEVENS}");
    let cases: [(Vec<u8>, &str); 5] = [
        (Vec::new(), "32 bytes in base64"),
        (SEVENS[..40].into(), "32 bytes in base64"),
        (SEVENS.repeat(1000).into(), "32 bytes in base64"),
        (format!("{}=", "A".repeat(43)).into(), "all zeros"),
        (
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "UTF-8",
        ),
    ];
    for (bytes, cause) in cases {
        fs::write(&path, bytes).unwrap();
        let error = PrivateKey::read(&path).unwrap_err();
        let said = format!("{error} {error:?}");
        assert!(
            said.contains(cause) && said.contains("server.key"),
            "{said}"
        );
        assert!(!said.contains("BwcH"), "{said}");
    }
}
