//! Files and folders as people really save them.

use std::fs;

use gasworks::{Content, ContentErrors, EffectId, Flaw};

use crate::{load, refused};

const TEXT: &str =
    "# 체력\n[attributes]\n\"Santé\" = 5\nHalf = { formula = \"\"\"\nSanté\n/ 2\"\"\" }\n";

fn load_bytes(bytes: impl AsRef<[u8]>) -> Result<Content, ContentErrors> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), bytes).unwrap();
    Content::builder().path(folder.path()).build()
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let windows = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let hashes = [
        load(&windows),
        load_bytes(&windows).unwrap(),
        load_bytes(utf16).unwrap(),
    ]
    .map(|content| content.hash());
    assert_eq!(hashes, [load(TEXT).hash(); 3]);
}

#[test]
fn places_are_right_in_a_windows_file() {
    let errors = load_bytes("\u{feff}[attributes]\r\n\"Santé\" = 'Nope'\r\n").unwrap_err();
    let problem = &errors.problems()[0];
    assert_eq!(
        (problem.line(), problem.column(), problem.source_line()),
        (2, 12, "\"Santé\" = 'Nope'")
    );
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let errors = load_bytes(b"[attributes]\n\"Sant\xe9\" = 5").unwrap_err();
    assert!(
        errors.problems()[0]
            .to_string()
            .ends_with("a.toml:2:6: this is not UTF-8; save the file as UTF-8"),
        "{errors}"
    );
}

#[test]
fn a_folder_is_read_at_any_depth_without_hidden_and_other_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("spells")).unwrap();
    let files = [
        ("a.toml", "effects.A = {}"),
        ("spells/B.TOML", "effects.B = {}"),
        ("._a.toml", "\0"),
        ("a.toml.bak", "effects.A = {}"),
    ];
    files
        .iter()
        .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let content = Content::builder().path(folder.path()).build().unwrap();
    assert_eq!(
        content
            .all::<EffectId>()
            .map(|effect| content.name(effect))
            .collect::<Vec<_>>(),
        ["A", "B"]
    );
}

#[test]
fn a_missing_file_and_an_empty_folder_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    let errors = Content::builder()
        .path(folder.path())
        .path(folder.path().join("gone.toml"))
        .build()
        .unwrap_err();
    let [empty, missing] = errors.problems() else {
        panic!("{errors}")
    };
    assert!(empty.to_string().contains("no `.toml` file"), "{empty}");
    assert!(
        missing.file().ends_with("gone.toml") && matches!(missing.flaw(), Flaw::Unreadable(_)),
        "{missing}"
    );
}

#[test]
fn characters_pasted_from_a_document_are_named_as_the_cause() {
    refused("attributes.Health =\u{a0}1", "special space, U+00A0");
    refused("attributes.Health\u{a0}= 1", "special space, U+00A0");
    refused("effects.Buff.duration = “infinite”", "curly");
}

#[test]
fn a_slip_for_infinite_is_not_taken_for_an_attribute() {
    for word in ["INFINITE", "infinite.", "infinity"] {
        refused(
            &format!("effects.Buff.duration = '{word}'"),
            "a formula or \"infinite\"",
        );
    }
    load("attributes.Infinity = 1\neffects.Buff.duration = 'Infinity'");
}
