//! Nothing in a content folder that looks like content is passed over in silence.

use gasworks::package::Package;
use gasworks::{Content, ContentErrors};
use tempfile::TempDir;

use crate::{starting, warned};

const GROWING: (&str, &str) = ("a.toml", "attributes.Health = 'Growth(level)'");
const PLAIN: (&str, &str) = ("a.toml", "attributes.Health = 1");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn build(files: &[(&str, &str)]) -> Result<Content, ContentErrors> {
    Content::builder().path(folder(files).path()).build()
}

#[test]
fn a_tsv_is_read_like_a_csv() {
    let tabs = build(&[GROWING, ("T.TSV", "---\t1\t3\nGrowth\t10\t30")]).unwrap();
    let commas = build(&[GROWING, ("T.csv", "---,1,3\nGrowth,10,30")]).unwrap();
    assert_eq!(starting(&tabs, None, 2, ["Health"]), [20.0]);
    assert_eq!(tabs.hash(), commas.hash());
}

#[test]
fn a_tsv_does_not_stop_a_folder_that_loads_without_it() {
    let good = ("T.csv", "---,1\nGrowth,10");
    for (tsv, cause) in [
        ("---\t1\nMana\tlots", "2:6: `lots` is not a number"),
        ("---\t1\nGrowth\t99", "does not load with it: "),
        ("-\0-\0-\0\t\0", "not UTF-8"),
    ] {
        let content = build(&[GROWING, good, ("Old.tsv", tsv)]).unwrap();
        assert_eq!(starting(&content, None, 1, ["Health"]), [10.0]);
        let warnings = format!(
            "{:?}",
            Vec::from_iter(content.warnings().iter().map(|it| it.to_string()))
        );
        assert!(
            warnings.contains("this table is skipped") && warnings.contains(cause),
            "{warnings}"
        );
    }
    let needed = build(&[GROWING, ("T.tsv", "---\t1\nGrowth\tlots")]).unwrap_err();
    assert!(
        needed.to_string().contains("`lots` is not a number"),
        "{needed}"
    );
}

#[test]
fn a_file_that_is_not_read_says_how_to_make_it_so() {
    for (name, text, remedy) in [
        ("Stats.xls", "PK", "save it as `.csv`"),
        ("Stats.ODS", "PK", "save it as `.csv`"),
        ("Stats.uasset", "", "export a table"),
        ("spells.yaml", "", "content is `.toml`"),
        ("spells.toml.txt", "", "take `.txt` off"),
        ("Stats.txt", "Name\t1\nA\t2", "end its name in `.tsv`"),
    ] {
        warned(build(&[PLAIN, (name, text)]).unwrap().warnings(), &[remedy]);
        let alone = build(&[(name, text)]).unwrap_err().to_string();
        assert!(alone.contains(remedy), "{alone}");
    }
    let several = build(&[PLAIN, ("A.xls", ""), ("B.xls", ""), ("C.xls", "")]).unwrap();
    warned(several.warnings(), &["this file and 2 more"]);
}

#[test]
fn what_is_exported_ignored_or_plainly_no_content_is_not_warned_of() {
    let content = build(&[
        ("a.toml", "tables.Plans.kind = 'ignored'"),
        ("Plans.xlsx", ""),
        ("T.csv", "---,1\nGrowth,10"),
        ("T.xlsx", ""),
        ("~$T.xlsx", ""),
        ("notes.txt", "Ask about the boss"),
        ("icon.png", ""),
    ]);
    warned(content.unwrap().warnings(), &[]);
}

#[test]
fn a_package_holds_the_tables_that_are_read_and_no_others() {
    let toml = "attributes.Power.formula = 'Mana'\ntables.Loot.kind = 'tags'\ntables.Costs.kind = 'ignored'";
    let folder = folder(&[
        ("a.toml", toml),
        ("Costs.csv", "Name,BaseValue\nAxe,9"),
        ("Growth.tsv", "---\t1\nGrowth\t10"),
        ("Loot.csv", "Name,Tag,Price\nAxe,Loot.Axe,90"),
        ("Needed.csv", "Name,BaseValue,Notes\nMana,40,x"),
        ("Shop.csv", "Name,BaseValue,Weight\nAxe,90,3"),
    ]);
    let package = Package::from_path(folder.path()).unwrap();
    let names: Vec<_> = package.sources().map(|(name, _)| name).collect();
    assert_eq!(names, ["Growth.tsv", "Loot.csv", "Needed.csv", "a.toml"]);
    let [packed, loose] = [
        Content::builder().package(&package),
        Content::builder().path(folder.path()),
    ];
    assert_eq!(
        packed.build().unwrap().hash(),
        loose.build().unwrap().hash()
    );
}

#[test]
fn an_ignored_table_stays_out_of_a_package_that_needs_other_content() {
    let toml = "tables.Costs.kind = 'ignored'
        effects.Tonic.modifiers = { attribute = 'OfTheBaseGame', add = 5 }";
    let folder = folder(&[("mod.toml", toml), ("Costs.csv", "Name,BaseValue\nAxe,9")]);
    let package = Package::from_path(folder.path()).unwrap();
    let names: Vec<_> = package.sources().map(|(name, _)| name).collect();
    assert_eq!(names, ["mod.toml"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_reported_with_what_the_system_said() {
    let folder = folder(&[PLAIN]);
    std::os::unix::fs::symlink("missing", folder.path().join("b.toml")).unwrap();
    let errors = Content::builder().path(folder.path()).build().unwrap_err();
    assert!(
        errors.to_string().contains("b.toml: No such file"),
        "{errors}"
    );
}
