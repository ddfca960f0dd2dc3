//! Running the `arena` command, and waiting for what it says.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// A running `arena --json`, away from its sources. It is killed when this is dropped.
pub struct Arena {
    process: Child,
    /// Another thread reads them, so that the process never waits for the test.
    lines: Receiver<String>,
    commentary: String,
}

pub struct Ending {
    pub code: Option<i32>,
    pub json: Value,
    pub commentary: String,
}

impl Arena {
    pub fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
        command
            .args(arguments.split(' '))
            .arg("--json")
            .current_dir(env!("CARGO_TARGET_TMPDIR"));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (said, (sender, lines)) = (
            BufReader::new(process.stderr.take().unwrap()),
            mpsc::channel(),
        );
        thread::spawn(move || {
            said.lines()
                .try_for_each(|line| sender.send(line.ok()?).ok())
        });
        Self {
            process,
            lines,
            commentary: format!("$ arena {arguments:?}\n"),
        }
    }

    /// A server that stops by itself if nothing else stops it, and its address.
    pub fn serve() -> (Self, String) {
        let mut server = Self::start("serve --bind 127.0.0.1:0 --seconds 180");
        let address = server.wait_for("Listening on ");
        (server, address)
    }

    /// The rest of the next line that has `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Some(line) = self.next_line(deadline) {
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
        panic!("it never said `{text}`:\n{}", self.commentary);
    }

    /// Whether a line that has been waited for, or passed over, had `text`.
    pub fn has_said(&self, text: &str) -> bool {
        self.commentary.contains(text)
    }

    fn next_line(&mut self, deadline: Instant) -> Option<String> {
        let line = self
            .lines
            .recv_timeout(deadline.checked_duration_since(Instant::now())?);
        line.inspect(|line| self.commentary += &format!("{line}\n"))
            .ok()
    }

    /// Types a line to `serve --console`.
    pub fn order(&mut self, order: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{order}").unwrap();
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.process.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Ends it without giving it the chance to say goodbye.
    pub fn kill(self) {}

    #[track_caller]
    pub fn finish(mut self) -> Ending {
        let deadline = Instant::now() + PATIENCE;
        while self.next_line(deadline).is_some() {}
        assert!(
            Instant::now() < deadline,
            "it never ended:\n{}",
            self.commentary
        );
        let json = serde_json::from_reader(self.process.stdout.take().unwrap()).unwrap_or_default();
        Ending {
            code: self.process.wait().unwrap().code(),
            json,
            commentary: std::mem::take(&mut self.commentary),
        }
    }

    #[track_caller]
    pub fn succeed(self) -> Value {
        let Ending {
            code,
            json,
            commentary,
        } = self.finish();
        assert_eq!(code, Some(0), "{commentary}{json}");
        json
    }

    #[track_caller]
    pub fn fail_with(self, text: &str) {
        let Ending {
            code, commentary, ..
        } = self.finish();
        let said = commentary.split_once('\n').map_or("", |(_, said)| said);
        assert!(
            code == Some(2) && said.contains(text),
            "{code:?}: {commentary}"
        );
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
