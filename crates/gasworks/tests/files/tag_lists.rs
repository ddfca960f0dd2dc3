//! Gameplay tags from `.ini` files and tables.

use gasworks::Tag;

use crate::{load, read, refused, utf16, warned};

const LIST: &str = r#";METADATA=(Diff=true)
[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\"\',"
+CommonlyReplicatedTags=Not.Declared
+GameplayTagRedirects=(OldTagName="State.OnFire",NewTagName="State.Burning")
+GameplayTagList=(Tag="State.Burning",DevComment="불타는 상태, \"Tag=\"Other\")")
; +GameplayTagList=(Tag="Commented.Out",DevComment="")

[Other]
Key=1

[/Script/GameplayTags.GameplayTagsSettings]
  +GameplayTagList = ( DevComment = "眩晕" , Tag = State.Stunned.Long )
"#;

fn list(lines: &str) -> String {
    format!("[/Script/GameplayTags.GameplayTagsList]\n{lines}")
}

fn tag(prefix: &str, name: &str) -> String {
    format!("{prefix}GameplayTagList=(Tag=\"{name}\",DevComment=\"\")\n")
}

fn redirect(old: &str, new: &str) -> String {
    format!("+GameplayTagRedirects=(OldTagName=\"{old}\",NewTagName=\"{new}\")\n")
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let forms = [
        LIST.into(),
        format!("\u{feff}{}", LIST.replace('\n', "\r\n")).into_bytes(),
        LIST.replace('\n', "\r").into_bytes(),
        utf16(LIST, u16::to_le_bytes),
        utf16(LIST, u16::to_be_bytes),
        encoding_rs::EUC_KR.encode(LIST).0.into(),
        encoding_rs::GBK.encode(LIST).0.into(),
    ];
    for bytes in forms {
        let file = read("Tags.ini", bytes);
        assert_eq!(
            file.tags(),
            [
                "State",
                "State.Burning",
                "State.Stunned",
                "State.Stunned.Long"
            ]
        );
        assert!(file.redirects().eq([("State.OnFire", "State.Burning")]));
        warned(file.warnings(), &[]);
    }
}

#[test]
fn a_comment_whose_last_byte_looks_like_a_backslash_loses_no_tag() {
    let text = list("GameplayTagList=(Tag=\"A\",DevComment=\"表\")\nGameplayTagList=(Tag=\"B\")");
    assert_eq!(
        read("Tags.ini", encoding_rs::SHIFT_JIS.encode(&text).0).tags(),
        ["A", "B"]
    );
}

#[test]
fn a_name_in_another_encoding_is_refused() {
    let text = list(&tag("", "상태"));
    refused(
        "Tags.ini",
        encoding_rs::EUC_KR.encode(&text).0,
        "2:1: this name is not UTF-8",
    );
    refused(
        "Tags.ini",
        &utf16(&text, u16::to_le_bytes)[2..],
        "save the file as UTF-8",
    );
}

#[test]
fn prefixes_add_remove_and_clear() {
    let lines = [
        tag("+", "Cleared"),
        "!GameplayTagList=ClearArray\n".into(),
        tag("", "Bare"),
        tag(".", "Twice"),
        tag(".", "Twice"),
        tag("+", "Removed"),
        "-GameplayTagList=( Tag=\"Removed\", DevComment=\"\" )\n".into(),
        tag("-", "Readded"),
        tag("+", "Readded"),
        "+GameplayTagList=(Tag=\"Continued\", \\\\\n  DevComment=\"\")\n".into(),
    ];
    let file = read("Tags.ini", list(&lines.concat()));
    assert_eq!(file.tags(), ["Bare", "Continued", "Readded", "Twice"]);
}

#[test]
fn a_line_that_cannot_be_read_is_named() {
    for value in [
        "A.B",
        "(Tag=\"A.B,DevComment=\"\")",
        "(Name=\"A\")",
        "(Tag=“A”)",
        "(Tag=\"A\"",
    ] {
        let text = list(&format!("{}+GameplayTagList={value}", tag("+", "Fine")));
        assert_eq!(
            refused("Tags.ini", text, "expected `GameplayTagList=(Tag=").line(),
            3
        );
    }
}

#[test]
fn what_is_mended_or_skipped_is_warned_of() {
    let lines = [
        tag("+", "A. B."),
        tag("+", "None"),
        "+GameplayTagsList=(Tag=\"C\")\n[Other]\n".into(),
        tag("+", "D"),
    ];
    let file = read("Tags.ini", list(&lines.concat()));
    assert_eq!(file.tags(), ["A", "A.B"]);
    warned(
        file.warnings(),
        &[
            "read as `A.B`",
            "names no tag",
            "did you mean `GameplayTagList`",
            "belongs under",
        ],
    );
}

#[test]
fn a_table_gives_its_tag_column() {
    let tables = [
        (
            "T.csv",
            "---,Tag,DevComment\nRow,\"A.B\",\"one, \"\"two\"\"\nthree\"\n1,C\n2,a.b,again",
        ),
        (
            "T.csv",
            ",Tag,DevComment,CategoryText\n0, A.B ,with, commas, unquoted\n1,C,,",
        ),
        ("T.csv", "Tag;DevComment\nA.B;one, two\nC;"),
        (
            "T.json",
            r#"[{ "Name": "0", "Tag": "A.B", "DevComment": "{\"" }, { "Name": 1, "Tag": "C" }]"#,
        ),
    ];
    for (name, text) in tables {
        assert_eq!(read(name, text).tags(), ["A", "A.B", "C"], "{text}");
    }
    refused(
        "T.csv",
        "---,Tag,DevComment\n0,A,\"open\n1,B,\n",
        "never closed",
    );
}

#[test]
fn toml_uses_and_refines_tags_that_any_number_of_files_declare() {
    let toml = r#"
        tags."state.burning".owner_only = true
        effects.Burn = { duration = 1, grants_tags = ["State.OnFire", "State.Stunned"] }
    "#;
    let table = "---,Tag,DevComment\n0,STATE.BURNING,\n1,State.Stunned.Long,Other words";
    let mut files = [
        ("a.toml", toml),
        ("Tags.ini", LIST),
        ("Copy.ini", LIST),
        ("T.csv", table),
    ];
    let content = load(&files);
    warned(content.warnings(), &[]);
    assert_eq!(content.all::<Tag>().len(), 4);
    assert!(content.is_owner_only(content.find::<Tag>("State.OnFire").unwrap()));
    files.reverse();
    assert_eq!(load(&files).hash(), content.hash());
}

#[test]
fn redirects_that_unreal_tolerates_are_skipped_with_a_warning() {
    let lines = [
        tag("+", "Kept.Child"),
        tag("+", "New"),
        redirect("Oldest", "Old"),
        redirect("Old", "New"),
        redirect("NEW", "New"),
        redirect("Kept", "New"),
        redirect("Old", "Kept"),
        redirect("Lost", "Native"),
        redirect("Round", "About"),
        redirect("About", "Round"),
    ];
    let content = load(&[("Tags.ini", &list(&lines.concat()))]);
    let name = |name| content.find::<Tag>(name).map(|tag| content.name(tag)).ok();
    assert_eq!(
        ["Oldest", "Old", "Kept", "Lost"].map(name),
        [Some("New"), Some("New"), Some("Kept"), None]
    );
    let nowhere = "leads to no tag";
    warned(
        content.warnings(),
        &[
            "still exists",
            "already redirected",
            nowhere,
            nowhere,
            nowhere,
        ],
    );
}

#[test]
fn a_listed_table_is_missed_until_it_is_exported() {
    let ini = (
        "Tags.ini",
        &*list("+GameplayTagTableList=/Game/DT_Tags.DT_Tags"),
    );
    warned(
        load(&[ini]).warnings(),
        &["keep `DT_Tags.csv` with the content"],
    );
    warned(
        load(&[ini, ("data/DT_Tags.csv", "---,Tag,DevComment\n0,A,")]).warnings(),
        &[],
    );
}
