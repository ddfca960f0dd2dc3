//! For tests: a virtual screen with a game's windows side by side on it.
//!
//! It needs Xvfb, xdotool and a Vulkan driver, such as Mesa's software one.

use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const WIDTH: usize = 480;
const HEIGHT: usize = 270;

/// Only a failure waits this long. Shaders can take most of a minute on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(240);

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// It is killed if a test ends first.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop {
    program: &'static str,
    xvfb: Process,
    display: String,
    /// Xvfb keeps its screen in a file here.
    folder: TempDir,
    windows: Cell<usize>,
}

impl Desktop {
    /// `program` is the path of the game's command.
    pub fn start(program: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        let screen = format!(
            "-displayfd 1 -nolisten tcp -noreset -screen 0 {}x{HEIGHT}x24",
            2 * WIDTH
        );
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(screen.split(' '))
            .arg("-fbdir")
            .arg(folder.path());
        let mut xvfb = Process(
            xvfb.stdout(Stdio::piped())
                .spawn()
                .expect("Xvfb should be installed"),
        );
        let mut lines = BufReader::new(xvfb.0.stdout.as_mut().unwrap()).lines();
        let display = format!(":{}", lines.next().expect("Xvfb should start").unwrap());
        Self {
            program,
            xvfb,
            display,
            folder,
            windows: Cell::new(0),
        }
    }

    /// Opens a window to the right of the last.
    pub fn play(&self, name: &str, flags: &str) -> Window<'_> {
        let arguments =
            format!("play --json --verbose --name {name} --size {WIDTH}x{HEIGHT} {flags}");
        let mut game = Command::new(self.program);
        game.args(arguments.split(' '))
            .current_dir(self.folder.path());
        game.env("DISPLAY", &self.display)
            .env("XDG_DATA_HOME", self.folder.path())
            .env("WINIT_X11_SCALE_FACTOR", "1");
        let mut game = Process(
            game.stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let (sender, lines) = channel();
        let stderr = BufReader::new(game.0.stderr.take().unwrap()).lines();
        let speaker = name.to_owned();
        std::thread::spawn(move || {
            for line in stderr.map_while(Result::ok) {
                println!("{speaker}: {line}");
                _ = sender.send(line);
            }
        });

        let mut id = String::new();
        until("the window to open", || {
            assert_eq!(game.0.try_wait().unwrap(), None, "it ended");
            id = self.xdotool(&format!("search --onlyvisible --name {name}$"));
            !id.is_empty()
        });
        let left = self.windows.replace(self.windows.get() + 1) * WIDTH;
        self.xdotool(&format!("windowmove {id} {left} 0"));
        Window {
            desktop: self,
            game,
            id,
            left,
            lines,
            said: Vec::new(),
        }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display);
        let output = xdotool.output().expect("xdotool should be installed");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

impl Drop for Desktop {
    /// SIGTERM lets Xvfb remove its socket.
    fn drop(&mut self) {
        let stop = format!("kill {}", self.xvfb.0.id());
        if Command::new("sh").args(["-c", &stop]).status().is_ok() {
            _ = self.xvfb.0.wait();
        }
    }
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    game: Process,
    id: String,
    left: usize,
    lines: Receiver<String>,
    said: Vec<String>,
}

impl Window<'_> {
    /// Taps keys, given by X11's names.
    pub fn press(&self, keys: &str) {
        self.focused(&format!("key {keys}"));
    }

    pub fn hold(&self, key: &str) {
        self.focused(&format!("keydown {key}"));
    }

    pub fn release(&self, key: &str) {
        self.focused(&format!("keyup {key}"));
    }

    pub fn write(&self, text: &str) {
        self.focused(&format!("type {text}"));
    }

    /// Moves the mouse to a place given in parts of the window's size.
    pub fn point_at(&self, x: f32, y: f32) {
        let (x, y) = (
            (x * WIDTH as f32) as usize,
            (y * (HEIGHT - 1) as f32) as usize,
        );
        self.desktop
            .xdotool(&format!("mousemove {} {y}", self.left + x));
    }

    /// Moves the mouse by some pixels, as a hand does.
    pub fn move_mouse(&self, right: i32, down: i32) {
        self.focused(&format!("mousemove_relative -- {right} {down}"));
    }

    /// Presses the left button, or lets it go.
    pub fn set_button(&self, is_down: bool) {
        self.focused(if is_down { "mousedown 1" } else { "mouseup 1" });
    }

    fn focused(&self, command: &str) {
        self.desktop
            .xdotool(&format!("windowfocus --sync {} {command}", self.id));
    }

    /// Whether more of it has this colour than a stray shape would.
    pub fn shows(&self, [red, green, blue]: [u8; 3]) -> bool {
        // The file ends with the pixels, four bytes each, blue first.
        let file = std::fs::read(self.desktop.folder.path().join("Xvfb_screen0")).unwrap();
        let rows = file[file.len() - 2 * WIDTH * HEIGHT * 4..].chunks(2 * WIDTH * 4);
        let pixels = rows.flat_map(|row| row[self.left * 4..][..WIDTH * 4].chunks(4));
        let is_it = |pixel: &&[u8]| {
            pixel
                .iter()
                .zip([blue, green, red])
                .all(|(a, b)| a.abs_diff(b) < 4)
        };
        pixels.filter(is_it).count() > 300
    }

    /// The rest of the next line that has `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let Ok(line) = self.lines.recv_timeout(left) else {
                panic!("it never said `{text}`");
            };
            self.said.push(line.clone());
            if let Some((_, rest)) = line.split_once(text) {
                return rest.to_owned();
            }
        }
    }

    pub fn has_said(&mut self, text: &str) -> bool {
        self.said.extend(self.lines.try_iter());
        self.said.iter().any(|line| line.contains(text))
    }

    /// Waits for it to end well, and gives its result.
    pub fn finish(mut self) -> Value {
        until("it to end", || self.game.0.try_wait().unwrap().is_some());
        assert!(self.game.0.wait().unwrap().success());
        serde_json::from_reader(self.game.0.stdout.take().unwrap()).unwrap()
    }
}
