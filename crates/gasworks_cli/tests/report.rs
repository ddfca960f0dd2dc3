//! The page of `simulate --report`, as a browser shows it. `.ci/report` runs these.

use std::process::Command;

use tempfile::TempDir;

const HOSTILE: &str = "</script><img src=x onerror=document.title='broken'>";

/// The page's elements once its script, and then `actions`, have run.
fn rendered(scenario: &str, options: &[&str], actions: &str) -> String {
    let folder = TempDir::new().unwrap();
    let [file, page] = ["a.toml", "out.html"].map(|it| folder.path().join(it));
    std::fs::write(&file, scenario).unwrap();
    let mut gasworks = Command::new(env!("CARGO_BIN_EXE_gasworks"));
    gasworks
        .arg("simulate")
        .arg(&file)
        .arg("--report")
        .arg(&page);
    let output = gasworks.args(options).output().unwrap();
    assert_ne!(output.status.code(), Some(2), "{output:?}");
    let written = std::fs::read_to_string(&page).unwrap();
    let finish = "document.querySelectorAll('script, style').forEach((it) => it.remove())";
    std::fs::write(
        &page,
        format!("{written}<script>{actions};{finish}</script>"),
    )
    .unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--no-sandbox", "--dump-dom"])
        // It may reach no host, which also shows that the page needs none.
        .args([
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ])
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(format!("file://{}", page.display()))
        .output()
        .unwrap();
    let elements = String::from_utf8(output.stdout).unwrap();
    assert!(
        elements.contains("One fight") && !elements.contains("<script"),
        "{elements}"
    );
    elements
}

const PAPER: &str = include_str!("v1/measures.toml");
const GRID: [&str; 4] = [
    "--sweep",
    "power=1,6,61",
    "--sweep",
    "effects.Burn.duration=4,5",
];

#[test]
#[ignore = "needs Chromium"]
fn it_draws_the_grid_and_follows_a_click() {
    let page = rendered(PAPER, &GRID, "document.querySelectorAll('td')[1].click()");
    let cells = page.split("<td ").skip(1);
    let means: Vec<_> = cells
        .map(|it| it.split(['>', '<']).nth(1).unwrap())
        .collect();
    assert_eq!(means, ["16", "8", "0", "14", "6", "0"]);
    assert_eq!(page.matches("<path ").count(), 2);
    for shown in [
        "<h3>kill: 8</h3>",
        "hero: Strike",
        "45 (69%)",
        "data:image/svg+xml",
        "dummy: died",
    ] {
        assert!(page.contains(shown), "`{shown}` is not in {page}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text() {
    let scenario = PAPER
        .replace("Strike = ", &format!("\"{HOSTILE}\" = "))
        .replace("\"Strike\"", &format!("\"{HOSTILE}\""))
        .replace("\nkill = ", &format!("\n\"{HOSTILE}\" = "));
    let sweep = format!("scenario.description={HOSTILE},plain");
    let page = rendered(
        &scenario,
        &["--sweep", &sweep],
        "document.title += document.images.length",
    );
    assert!(page.contains("<title>Gasworks report1</title>"), "{page}");
    assert!(
        page.contains("hero: &lt;/script&gt;&lt;img src=x"),
        "{page}"
    );
}
