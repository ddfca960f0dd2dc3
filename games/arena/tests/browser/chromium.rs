//! Headless Chromium, worked over the WebDriver protocol.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const FLAGS: [&str; 10] = [
    "--headless",
    // Its own protection does not start as root, and it opens only the test's page.
    "--no-sandbox",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    // It draws without a graphics card.
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
];

pub struct Chromium {
    driver: Child,
    agent: ureq::Agent,
    /// Where its session takes commands.
    url: String,
}

impl Chromium {
    pub fn start() -> Self {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver should be installed");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines();
        let port = lines.find_map(|line| {
            let line = line.ok()?;
            let (_, port) = line.split_once("successfully on port ")?;
            port.trim_end_matches('.').parse::<u16>().ok()
        });
        std::thread::spawn(|| lines.for_each(drop));
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        let mut browser = Self {
            driver,
            agent: config.proxy(None).build().into(),
            url: format!("http://127.0.0.1:{}/session", port.unwrap()),
        };
        let options = json!({
            "goog:chromeOptions": {
                "args": FLAGS,
                // Without these, a hidden tab is treated as it is for a player.
                "excludeSwitches": ["disable-background-timer-throttling", "disable-backgrounding-occluded-windows"],
            },
            "goog:loggingPrefs": { "browser": "ALL" },
            "timeouts": { "script": 240_000 },
        });
        let session = browser.post("", json!({ "capabilities": { "alwaysMatch": options } }));
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.resize(480, 270);
        browser
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let request = self.agent.post(format!("{}{path}", self.url));
        value_of(request.send(body.to_string()))
    }

    fn get(&self, path: &str) -> Value {
        value_of(self.agent.get(format!("{}{path}", self.url)).call())
    }

    /// A command of Chromium's own protocol.
    pub fn command(&self, name: &str, parameters: Value) -> Value {
        self.post(
            "/goog/cdp/execute",
            json!({ "cmd": name, "params": parameters }),
        )
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.command("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn open(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        let script = format!("return {expression}");
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    /// Presses a key, holds it for a while and lets it go.
    pub fn press(&self, key: char, milliseconds: u32) {
        let actions = json!([
            { "type": "keyDown", "value": key },
            { "type": "pause", "duration": milliseconds },
            { "type": "keyUp", "value": key },
        ]);
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": actions });
        self.post("/actions", json!({ "actions": [keyboard] }));
    }

    /// Puts another tab in front until `meanwhile` returns.
    pub fn behind_another_tab(&self, meanwhile: impl FnOnce()) {
        let other = self.command("Target.createTarget", json!({ "url": "about:blank" }));
        self.command("Target.activateTarget", other.clone());
        meanwhile();
        self.command("Target.closeTarget", other);
        self.command("Page.bringToFront", json!({}));
    }

    /// What the page has written to the console since the last call.
    pub fn console(&self) -> String {
        let entries = self.post("/se/log", json!({ "type": "browser" }));
        let lines = entries.as_array().into_iter().flatten();
        lines
            .map(|it| format!("{} {}\n", it["level"], it["message"]))
            .collect()
    }

    pub fn save_screenshot(&self, path: &Path) {
        let png = BASE64_STANDARD.decode(self.get("/screenshot").as_str().unwrap());
        std::fs::write(path, png.unwrap()).unwrap();
    }
}

fn value_of(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Value {
    let mut response = response.unwrap();
    let text = response.body_mut().read_to_string().unwrap();
    assert!(response.status().is_success(), "{text}");
    serde_json::from_str::<Value>(&text).unwrap()["value"].take()
}

impl Drop for Chromium {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let request = self.agent.post(format!("{}/se/log", self.url));
            let log = request.send(r#"{"type":"browser"}"#);
            eprintln!(
                "The console: {:?}",
                log.map(|mut it| it.body_mut().read_to_string())
            );
        }
        // This closes the browser.
        _ = self.agent.delete(&self.url).call();
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}
