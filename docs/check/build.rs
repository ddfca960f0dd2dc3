//! Makes a macro of each Rust block in the README and the manual, for `tests/manual` to expand.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

const README: &str = "../../README.md";
const MANUAL: &str = "..";
const STARTER: &str = "../../crates/gasworks_cli/starter";
/// They need the feature `media`, with which `.ci/slow` compiles them.
const MEDIA_BLOCKS: [&str; 2] = ["presentation_sound", "presentation_montages"];

struct Block {
    /// The nearest one above it.
    heading: String,
    /// The line of its opening fence.
    line: usize,
    code: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={README}");
    println!("cargo::rerun-if-changed={MANUAL}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut pages = vec![PathBuf::from(README)];
    find_pages(Path::new(MANUAL), &mut pages)?;

    let (mut macros, mut namesakes) = (String::new(), HashMap::<String, usize>::new());
    for page in &pages {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy();
        for block in rust_blocks(&fs::read_to_string(page)?) {
            let mut name = snake_case(&format!("{stem} {}", block.heading));
            let count = namesakes.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                write!(name, "_{count}")?;
            }
            if MEDIA_BLOCKS.contains(&&*name) && env::var_os("CARGO_FEATURE_MEDIA").is_none() {
                continue;
            }
            // Blank lines give each line of code its number in the page, for the compiler's errors.
            let (file, blank_lines) = (out.join(format!("{name}.rs")), "\n".repeat(block.line));
            fs::write(&file, format!("{{{blank_lines}{}}}", block.code))?;
            writeln!(
                macros,
                "macro_rules! {name} {{ // {stem}.md:{} needs a context in docs/check/tests/manual\n\
                 () => {{ include!({file:?}) }} }}",
                block.line
            )?;
        }
    }
    Ok(fs::write(out.join("blocks.rs"), macros)?)
}

fn find_pages(folder: &Path, pages: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_pages(&path, pages)?;
        } else if path.extension().is_some_and(|it| it == "md") {
            pages.push(path);
        }
    }
    Ok(())
}

fn rust_blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut heading, mut text) = (Vec::new(), String::new(), String::new());
    let mut is_wanted = false;
    for (event, span) in Parser::new(page).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                is_wanted = is_rust(&label) && !is_file_of_starter(&label);
                text.clear();
            }
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => heading = text.clone(),
            Event::End(TagEnd::CodeBlock) if is_wanted => {
                is_wanted = false;
                blocks.push(Block {
                    heading: heading.clone(),
                    line: page[..span.start].matches('\n').count() + 1,
                    code: text.clone(),
                });
            }
            _ => {}
        }
    }
    blocks
}

/// Whatever follows the language, so that `rust,ignore` is no way out.
fn is_rust(label: &str) -> bool {
    let language = label.split([',', ' ']).next().unwrap_or_default();
    matches!(&*language.to_lowercase(), "rust" | "rs")
}

/// As in `rust src/game.rs`. `games/starter` compiles those files, and a test of `gasworks new`
/// compares them with the tutorial.
fn is_file_of_starter(label: &str) -> bool {
    label
        .split_once(' ')
        .is_some_and(|(_, file)| Path::new(STARTER).join(file).is_file())
}

fn snake_case(title: &str) -> String {
    let title = title.to_lowercase().replace('\'', "");
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("_")
}
