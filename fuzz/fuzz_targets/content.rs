//! TOML content, alone and beside Unreal's files. Each form feed starts the next file.

#![no_main]

use gasworks::{Content, ContentBuilder};
use libfuzzer_sys::fuzz_target;

const NAMES: [&str; 5] = ["a.toml", "A.csv", "B.csv", "DefaultGame.ini", "B.json"];

fuzz_target!(|bytes: &[u8]| {
    let mut files: Vec<_> = NAMES
        .into_iter()
        .zip(bytes.split(|&byte| byte == b'\x0c'))
        .collect();
    let load = |files: &[(&str, &[u8])]| {
        let add =
            |builder: ContentBuilder, &(name, bytes): &(&str, &[u8])| builder.file(name, bytes);
        files.iter().fold(Content::builder(), add).check()
    };
    match load(&files) {
        Err(errors) => drop(errors.to_string()),
        Ok(content) => {
            files.reverse();
            assert_eq!(load(&files).unwrap().hash(), content.hash());
        }
    }
});
