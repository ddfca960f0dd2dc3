//! Up to a limit content loads, and past it the refusal names the limit.

use gasworks::Content;

use crate::{load, problems, refused};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[track_caller]
fn limited_to(most: usize, text: impl Fn(usize) -> String) {
    load(&text(most));
    let message = problems(&text(most + 1))[0].flaw().to_string();
    assert!(message.contains(&most.to_string()), "{message}");
}

#[test]
fn each_limit_is_exact() {
    limited_to(32, |count| {
        lines(count, |index| format!("inputs.I{index} = ''"))
    });
    limited_to(64, |count| {
        format!(
            "attributes.A = 0\neffects.E.modifiers = [{}]",
            "{ attribute = 'A', add = 1 },".repeat(count)
        )
    });
    limited_to(256, |count| format!("effects.{} = {{}}", "E".repeat(count)));
    limited_to(256, |count| {
        format!("executions.X.let = [{}]", "'a = 1',".repeat(count))
    });
    limited_to(2000, |count| {
        format!("attributes.A = '{}1'", " ".repeat(count - 1))
    });
    limited_to(4096, |count| {
        format!(
            "abilities.A.steps = [{{ repeat = 1, steps = [{}] }}]",
            "'commit',".repeat(count - 1)
        )
    });
    limited_to(64, |count| {
        format!(
            "tags.R{count} = ''\n{}",
            lines(count, |index| format!(
                "redirects.R{index} = 'R{}'",
                index + 1
            ))
        )
    });
}

#[test]
fn the_depth_of_extends_is_limited_whichever_end_is_read_first() {
    limited_to(32, |count| {
        format!(
            "archetypes.A{count:02} = {{}}\n{}",
            lines(count, |index| format!(
                "archetypes.A{index:02}.extends = 'A{:02}'",
                index + 1
            ))
        )
    });
    limited_to(32, |count| {
        format!(
            "archetypes.A00 = {{}}\n{}",
            lines(count, |index| format!(
                "archetypes.A{:02}.extends = 'A{index:02}'",
                index + 1
            ))
        )
    });
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(33 << 20).unwrap();
    assert!(
        Content::builder()
            .path(file.path())
            .build()
            .unwrap_err()
            .to_string()
            .contains("32 MB at most")
    );
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    refused(
        &format!("game.a = {}{}", "[".repeat(10_000), "]".repeat(10_000)),
        "80 deep",
    );
    refused(&format!("game{} = 1", ".a".repeat(10_000)), "80 deep");
    refused(
        &format!("attributes.A = '{}1{}'", "(".repeat(900), ")".repeat(900)),
        "48 deep",
    );
    // Dotted keys and inline tables multiply each other's depth.
    for (dots, gap, end) in [(1, "", ""), (78, "", ""), (78, "\n", ""), (78, "", "\n= =")] {
        let open = format!("{{ a{}{gap} = ", ".a".repeat(dots)).repeat(79);
        let text = format!("game.a = {open}1{}{end}", "}".repeat(79));
        refused(&text, "80 deep");
    }
    // The parser goes on after a mistake.
    for gap in [", =", "= ,", "= ]", "= }", "", "= 1 b =", "= =", "# c\n="] {
        let open = format!("{{ a{} {gap} ", ".a".repeat(78)).repeat(79);
        assert!(Content::from_toml(&format!("game.a = {open}1{}", "}".repeat(79))).is_err());
    }
    load(&format!(
        "abilities.A.steps = {}'end'{}",
        "{ branch = true, then = ".repeat(75),
        "}".repeat(75)
    ));
}

#[test]
fn many_dots_and_an_open_bracket_are_not_taken_for_depth() {
    let dotted = lines(400, |index| format!("attributes.A{index} = 0.5"));
    load(&format!("{dotted}\ngame.a = [{}[1]]", "0.5, ".repeat(400)));
    let open = format!("game.a = [\n{dotted}\n[effects.E]");
    let errors = Content::from_toml(&open).unwrap_err().to_string();
    assert!(!errors.contains("deep"), "{errors}");
}

#[test]
fn only_the_first_hundred_problems_are_listed() {
    let errors = Content::from_toml(&lines(250, |index| format!("attributes.A{index} = 'Nope'")))
        .unwrap_err();
    assert_eq!((errors.problems().len(), errors.omitted()), (100, 150));
    assert!(errors.to_string().ends_with("and 150 more"));
}

#[test]
fn a_very_long_line_is_shown_in_part() {
    let problem = refused(
        &format!(
            "effects.E = {{ description = '{}', nope = 1 }}",
            "é".repeat(5000)
        ),
        "unknown key",
    );
    assert!(problem.source_line().len() < 500 && problem.source_line().contains("nope"));
}

#[track_caller]
fn needs_too_much_memory(text: &str) {
    let errors = Content::from_toml(text).unwrap_err().to_string();
    assert!(errors.contains("2 GB of memory"), "{errors}");
}

#[test]
fn toml_that_is_dense_in_tables_is_refused_before_it_is_parsed() {
    let item = format!("{{ a{} = 1 }},", ".a".repeat(60));
    // With 32 bits, the same text takes about half the memory.
    let count = 40_000 * 8 / size_of::<usize>();
    needs_too_much_memory(&format!("game.a = [{}]", item.repeat(count)));
    load(&format!("game.a = [{}]", item.repeat(400)));
}

#[test]
fn inheritance_is_refused_by_what_all_the_copies_would_need() {
    let count = 8000;
    let names = lines(count, |index| format!("'N{index}',"));
    let attributes = lines(count, |index| format!("attributes.N{index} = 1"));
    let abilities = lines(count, |index| format!("abilities.N{index} = {{}}"));
    for (parent, link) in [
        (format!("{attributes}archetypes.Base.attributes"), "extends"),
        (
            format!("{attributes}attribute_sets.Base.attributes"),
            "sets",
        ),
        (format!("{abilities}archetypes.Base.abilities"), "extends"),
    ] {
        let with_heirs = |heirs| {
            let heirs = lines(heirs, |index| {
                format!("archetypes.H{index}.{link} = 'Base'")
            });
            format!("{parent} = [{names}]\n{heirs}")
        };
        needs_too_much_memory(&with_heirs(count));
        load(&with_heirs(3));
    }
}
