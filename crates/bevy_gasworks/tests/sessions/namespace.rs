//! Running a test again, in a process and a network of its own.
//!
//! `mdns-sd` joins its group on every interface as it starts, even if it is then kept to loopback.

use std::process::Command;
use std::{env, thread};

const INSIDE: &str = "GASWORKS_TEST_NAMESPACE";

/// Runs `test` where there is only loopback, and gives all that it printed. In that process, and on
/// a system that has no network namespaces, it gives `None`.
pub fn isolated(prepare: impl FnOnce(&mut Command), test: impl FnOnce()) -> Option<String> {
    if env::var_os(INSIDE).is_some() {
        test();
        return None;
    }
    if !within_namespace("true")
        .output()
        .is_ok_and(|it| it.status.success())
    {
        assert!(
            env::var_os("CI").is_none() || !cfg!(target_os = "linux"),
            "no namespace"
        );
        eprintln!("skipped: this test needs `unshare --map-root-user --net` and `ip`");
        return None;
    }
    let mut command = within_namespace(env::current_exe().unwrap());
    command.args([thread::current().name().unwrap(), "--exact", "--nocapture"]);
    prepare(command.env(INSIDE, "1"));
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && printed.contains("1 passed"),
        "{printed}"
    );
    Some(printed)
}

fn within_namespace(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("unshare");
    let script = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$0" "$@""#;
    command
        .args(["--map-root-user", "--net", "sh", "-c", script])
        .arg(program);
    command
}
