//! Saves as files: atomic writes, and the errors for bad ones.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use gasworks::World;
use gasworks::save::{Encoding, Save, SaveError};

use crate::play::{CONTENT, play, start};
use crate::{json, through};

fn sample() -> Save {
    let mut world = start(&CONTENT, 1);
    play(&mut world, &[1, 2, 3, 4, 5, 6]);
    world.save()
}

fn error(bytes: impl AsRef<[u8]>) -> String {
    Save::from_bytes(bytes.as_ref()).unwrap_err().to_string()
}

#[test]
fn a_file_cut_anywhere_says_so() {
    let empty = World::new(CONTENT.clone(), 0).save();
    for bytes in [
        sample().to_bytes(Encoding::Binary).unwrap(),
        json(&empty).trim().into(),
    ] {
        for length in 0..bytes.len() {
            assert_eq!(
                error(&bytes[..length]),
                "the save is cut short",
                "at {length}"
            );
        }
    }
}

#[test]
fn any_changed_byte_of_a_binary_file_is_noticed() {
    let bytes = sample().to_bytes(Encoding::Binary).unwrap();
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        let expected = match place {
            0..=7 => "this is not a Gasworks save",
            _ => "the save is corrupt",
        };
        assert!(
            error(&damaged).starts_with(expected),
            "at {place}: {}",
            error(damaged)
        );
    }
}

#[test]
fn a_newer_file_says_so_whatever_is_in_it() {
    let expected =
        "the save is from a newer release: its format is version 99, and this one reads up to 2";
    assert_eq!(
        error(r#"{ "actors": 5, "format": "gasworks-save", "version": 99 }"#),
        expected
    );
    let sum = blake3::hash(b"\x63\0\0\0anything");
    let header = [b"GASWSAVE\x63\0\0\0\x08\0\0\0", &sum.as_bytes()[..16]].concat();
    assert_eq!(error([&header[..], b"anything"].concat()), expected);
}

#[test]
fn other_files_are_not_saves() {
    for bytes in [
        &b"format = 1"[..],
        b"{ \"name\": \"x\" }",
        b"[1]",
        b"\x89PNG\r\n",
    ] {
        assert_eq!(
            (error(bytes).as_str(), Encoding::of(bytes)),
            ("this is not a Gasworks save", None)
        );
    }
}

#[test]
fn a_slip_in_an_edited_file_is_named_with_its_line() {
    let text = json(&sample());
    let line = text
        .lines()
        .position(|line| line.contains("\"level\""))
        .unwrap()
        + 1;
    let message = error(text.replacen("\"level\"", "\"levle\"", 1));
    assert!(
        message.contains("unknown field `levle`") && message.contains(&format!("line {line} ")),
        "{message}"
    );
}

#[test]
fn json_as_windows_editors_save_it_reads_the_same() {
    let save = sample();
    let text = format!("\u{feff}{}", json(&save).replace('\n', "\r\n"));
    let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [wide, text.into_bytes()] {
        assert_eq!(Encoding::of(&bytes), Some(Encoding::Json));
        assert_eq!(Save::from_bytes(&bytes).unwrap(), save);
    }
}

#[test]
fn the_size_limit_holds_for_what_a_small_file_unpacks_to() {
    let mut save = sample();
    save.set("padding", &" ".repeat(1 << 20)).unwrap();
    let [binary, text] = [Encoding::Binary, Encoding::Json].map(|it| save.to_bytes(it).unwrap());
    assert!(binary.len() < 50_000);
    for bytes in [binary, text] {
        assert!(matches!(
            Save::from_bytes_within(&bytes, 500_000),
            Err(SaveError::TooLarge(500_000))
        ));
        assert!(Save::from_bytes_within(&bytes, 2 << 20).is_ok());
    }
}

#[test]
fn a_games_own_data_comes_back_exactly_or_is_refused_at_once() {
    let (mut save, data) = (
        sample(),
        ("퀘스트 \"1\"".to_owned(), 0.1_f32, 1.0_f64 / 3.0, u64::MAX),
    );
    save.set("quest", &data).unwrap();
    assert_eq!(
        through(Encoding::Binary, &save).get("quest").unwrap(),
        Some(data)
    );
    assert_eq!(save.get::<u8>("absent").unwrap(), None);
    assert!(
        save.get::<u8>("quest")
            .unwrap_err()
            .to_string()
            .starts_with("`quest` in the save: ")
    );
    assert!(
        save.set("odd", &f32::NAN)
            .unwrap_err()
            .to_string()
            .contains("would not read back")
    );
    let reserved = save.set("gasworks.entities", &0).unwrap_err();
    assert!(reserved.to_string().contains("the library's"), "{reserved}");
    let deep = (0..100).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
    assert!(
        save.set("deep", &deep)
            .unwrap_err()
            .to_string()
            .contains("nested")
    );
}

#[test]
fn a_file_that_cannot_be_read_or_written_is_named() {
    let path = tempfile::tempdir().unwrap().path().join("nowhere/slot.sav");
    for error in [
        Save::read(&path).unwrap_err(),
        sample().write(&path, Encoding::Binary).unwrap_err(),
    ] {
        assert!(error.to_string().contains("slot.sav: "), "{error}");
    }
}

const WRITER: &str = "GASWORKS_TEST_SAVE_PATH";

fn large(letter: &str) -> Save {
    let mut save = sample();
    save.set("padding", &letter.repeat(2 << 20)).unwrap();
    save
}

fn files_in(folder: &Path) -> usize {
    folder.read_dir().unwrap().count()
}

/// The test runs itself as the writer. A temporary file that is left behind shows that a kill fell mid-save.
#[test]
fn a_process_killed_mid_save_leaves_a_whole_save() {
    let (saves, start) = (["a", "b"].map(large), Instant::now());
    if let Some(path) = std::env::var_os(WRITER) {
        let for_a_while = saves
            .iter()
            .cycle()
            .take_while(|_| start.elapsed().as_secs() < 60);
        return for_a_while.for_each(|save| save.write(&path, Encoding::Json).unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot.json");
    let mut kills_mid_save = 0;
    while kills_mid_save < 3 {
        assert!(start.elapsed().as_secs() < 300, "no kill fell mid-save");
        // This write removes what the last kill left.
        saves[1].write(&path, Encoding::Json).unwrap();
        assert_eq!(files_in(folder.path()), 1);
        let mut writer = Command::new(std::env::current_exe().unwrap())
            .arg("a_process_killed_mid_save_leaves_a_whole_save")
            .env(WRITER, &path)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while files_in(folder.path()) == 1 && writer.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(100));
        }
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(saves.contains(&Save::read(&path).unwrap()));
        kills_mid_save += files_in(folder.path()) - 1;
    }
}

#[test]
fn a_save_with_a_comment_above_it_is_still_known_for_one() {
    let text = format!("// before the boss\n{}", json(&sample()));
    assert_eq!(Encoding::of(text.as_bytes()), Some(Encoding::Json));
    assert_eq!(
        error(text),
        "the save is corrupt: expected value at line 1 column 1"
    );
}

#[test]
fn a_small_save_that_would_fill_the_memory_is_refused_unread() {
    let save = |body: String| format!(r#"{{"format":"gasworks-save","version":1,{body}}}"#);
    let nested = format!("{}0{},", r#"{"":"#.repeat(40), "}".repeat(40));
    let game = |count| save(format!(r#""game":{{"a":[{}0]}}"#, nested.repeat(count)));
    // With 32 bits, the same save takes about half the memory.
    let scale = 8 / size_of::<usize>();
    let actors = save(format!(
        r#""actors":[{}[]]"#,
        "[],".repeat(5_000_000 * scale)
    ));
    for text in [game(90_000 * scale), actors] {
        let refusal = Save::from_bytes(text.as_bytes()).unwrap_err();
        assert!(matches!(refusal, SaveError::Memory(_)), "{refusal}");
    }
    Save::from_bytes(game(900).as_bytes()).unwrap();
}
