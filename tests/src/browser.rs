//! A real browser on a test network. A test uses the page as a player does, through controls that it knows by name.

use std::{
    cell::{Cell, RefCell},
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Stdio},
    rc::Rc,
};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    PATIENCE,
    network::{Network, SERVERS},
    poll_for, project_file,
    remote::Setup,
    scripts, site, speech,
};

pub const DESKTOP: &str = r#"{"width": 1000, "height": 560}"#;
pub const PHONE: &str = r#"{"width": 390, "height": 760, "isMobile": true, "hasTouch": true}"#;
pub const PHONE_ON_ITS_SIDE: &str = r#"{"width": 800, "height": 360, "isMobile": true, "hasTouch": true}"#;

/// The witness cartridge saves on every frame, and the host's save changes only with a frame that is confirmed.
const WATCH_CONFIRMED_FRAMES: &str = "
    window.confirmedAt = [];
    window.Worker = new Proxy(Worker, { construct(Real, settings) {
        const worker = new Real(...settings);
        worker.addEventListener('message', ({ data }) => data.kind == 'saveChanged' && confirmedAt.push(Date.now()));
        return worker;
    } });";

/// `web/tools/driver.js`, and the browser that it has started.
struct Driver {
    setup: Setup,
    process: RefCell<Child>,
    answers: RefCell<BufReader<ChildStdout>>,
    tabs_opened: Cell<usize>,
}

impl Drop for Driver {
    /// It closes the browser when its input ends.
    fn drop(&mut self) {
        let _ = self.process.get_mut().wait();
    }
}

pub struct Tab {
    driver: Rc<Driver>,
    number: usize,
}

impl Setup {
    /// With a new profile. Its microphone says [`speech::SENTENCE`] over and over.
    pub fn start_chromium(&self) -> Tab {
        let sentence = self.folder.path().join("sentence.wav");
        speech::write_sentence(&sentence);
        let microphone = format!("--use-file-for-fake-audio-capture={}", sentence.display());
        // A page with a certificate that is merely ignored can't be installed.
        let trust =
            format!("--unsafely-treat-insecure-origin-as-secure={}", site::origin(Network::address(SERVERS[0])));
        let flags = ["--ignore-certificate-errors", &trust, "--use-fake-device-for-media-stream", &microphone];
        self.start_browser("chromium", &flags)
    }

    pub fn start_firefox(&self) -> Tab {
        self.start_browser("firefox", &[])
    }

    fn start_browser(&self, kind: &str, flags: &[&str]) -> Tab {
        crate::network::assert_isolated();
        let mut command = self.command("node");
        command
            .arg(project_file("web/tools/driver.js"))
            .arg(kind)
            .arg(self.folder.path().join("downloads"))
            .args(flags);
        let mut process =
            command.env("HOME", self.folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap()).into();
        Tab::new(Rc::new(Driver { setup: self.clone(), process: process.into(), answers, tabs_opened: Cell::new(0) }))
    }
}

impl Tab {
    fn new(driver: Rc<Driver>) -> Self {
        let tab = Self { number: driver.tabs_opened.replace(driver.tabs_opened.get() + 1), driver };
        tab.order("resize", &[DESKTOP]);
        tab
    }

    /// In the same browser. It hides this one.
    pub fn new_tab(&self) -> Self {
        Self::new(self.driver.clone())
    }

    pub fn setup(&self) -> &Setup {
        &self.driver.setup
    }

    /// One of those in `web/tools/driver.js`.
    #[track_caller]
    pub fn order(&self, order: &str, arguments: &[&str]) -> Value {
        let line = json!([self.number, order, arguments.first().unwrap_or(&""), arguments.get(1).unwrap_or(&"")]);
        writeln!(self.driver.process.borrow_mut().stdin.as_ref().unwrap(), "{line}").unwrap();
        let mut answer = String::new();
        self.driver.answers.borrow_mut().read_line(&mut answer).unwrap();
        let mut answer: Value = serde_json::from_str(&answer).expect("the browser is running");
        assert!(answer["failure"].is_null(), "{}: {order} {arguments:?}: {}", self.setup().name, answer["failure"]);
        answer["answer"].take()
    }

    #[track_caller]
    fn act(&self, order: &str, arguments: &[&str]) -> &Self {
        self.order(order, arguments);
        self
    }

    #[track_caller]
    pub fn open(&self, address: &str) -> &Self {
        self.act("open", &[address])
    }

    pub fn reload(&self) -> &Self {
        self.act("reload", &[])
    }

    /// Brings the tab to the front.
    pub fn show(&self) -> &Self {
        self.act("show", &[])
    }

    #[track_caller]
    pub fn click(&self, name: &str) -> &Self {
        self.act("click", &[name])
    }

    /// Replaces what is in that field. A line break is the Enter key.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) -> &Self {
        self.act("type", &[name, text])
    }

    #[track_caller]
    pub fn select(&self, name: &str, value: &str) -> &Self {
        self.act("select", &[name, value])
    }

    #[track_caller]
    pub fn choose_file(&self, button: &str, path: &Path) -> &Self {
        self.act("chooseFile", &[button, path.to_str().unwrap()])
    }

    /// By its `KeyboardEvent.code`.
    pub fn set_key(&self, key: &str, is_down: bool) -> &Self {
        self.act(if is_down { "keyDown" } else { "keyUp" }, &[key])
    }

    pub fn tap_key(&self, key: &str) -> &Self {
        self.set_key(key, true).set_key(key, false)
    }

    #[track_caller]
    pub fn evaluate<T: DeserializeOwned>(&self, script: &str) -> T {
        serde_json::from_value(self.order("evaluate", &[script])).unwrap()
    }

    /// The script runs in each page from now on, before the page's own.
    pub fn evaluate_first(&self, script: &str) -> &Self {
        self.act("evaluateFirst", &[script])
    }

    /// For a host of the witness cartridge, before the page is opened.
    pub fn watch_confirmed_frames(&self) -> &Self {
        self.evaluate_first(WATCH_CONFIRMED_FRAMES)
    }

    /// In milliseconds since 1970. Frames that were confirmed together count as one.
    pub fn frames_confirmed_at(&self) -> Vec<f64> {
        self.evaluate("confirmedAt")
    }

    /// A command of Chromium's DevTools protocol.
    #[track_caller]
    pub fn devtools(&self, method: &str, parameters: Value) -> Value {
        self.order("devtools", &[method, &parameters.to_string()])
    }

    /// Leaves a picture in `target/screenshots`, for a person to look at.
    pub fn photograph(&self, name: &str) -> &Self {
        let folder = project_file("target/screenshots");
        fs::create_dir_all(&folder).unwrap();
        self.act("screenshot", &[folder.join(format!("web-{name}.png")).to_str().unwrap()])
    }

    pub fn text(&self) -> String {
        self.evaluate("document.body.innerText")
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) -> &Self {
        let look = || {
            // Each look costs the browser a little.
            std::thread::sleep(std::time::Duration::from_millis(60));
            holds().then_some(())
        };
        let has_happened = poll_for(PATIENCE, look).is_some();
        assert!(has_happened, "{} waited in vain for {what}, and shows:\n{}", self.setup().name, self.text());
        self
    }

    #[track_caller]
    pub fn wait_to_see(&self, words: &str) -> &Self {
        self.wait_until(words, || self.text().contains(words))
    }

    /// Adds the setup's game to the library, from the first screen. The page then calls it by its file's name.
    pub fn add_game(&self) -> &Self {
        self.choose_file("Add a game", &self.setup().game).wait_to_see("is in your library")
    }

    /// From the first screen. It returns once the game runs.
    #[track_caller]
    pub fn play(&self, title: &str) -> &Self {
        self.click(&format!("Play {title}")).wait_to_see("Play with friends")
    }

    pub fn link(&self) -> String {
        self.order("link", &[]).as_str().unwrap().into()
    }

    /// Changes one of A, B, Up and Left this often a second, on average, until the page is closed or the rate is 0.
    pub fn mash(&self, rate: f64) -> &Self {
        let script = format!(
            "clearInterval(window.masher);
             window.down ??= {{ KeyX: false, KeyZ: false, ArrowUp: false, ArrowLeft: false }};
             window.masher = setInterval(() => {{
                 if (Math.random() * 20 >= {rate}) return;
                 const code = Object.keys(down)[Math.floor(Math.random() * 4)];
                 dispatchEvent(new KeyboardEvent((down[code] = !down[code]) ? 'keydown' : 'keyup', {{ code }}));
             }}, 50)"
        );
        self.act("evaluate", &[&script])
    }

    /// The files in IndexedDB that have those words in their paths, in order.
    pub fn stored(&self, words: &str) -> Vec<Vec<u8>> {
        self.evaluate(&format!(
            "(async () => {{
                 const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
                 const files = (await done(indexedDB.open('contra'))).transaction('files').objectStore('files');
                 const paths = (await done(files.getAllKeys())).filter((path) => path.includes({words:?}));
                 return Promise.all(paths.map(async (path) => [...(await done(files.get(path))).content]));
             }})()"
        ))
    }

    /// Clicks that, and returns the file that it stores with those words in its path.
    #[track_caller]
    fn store_by_clicking(&self, name: &str, words: &str) -> Vec<u8> {
        let before = self.stored(words).len();
        self.click(name).wait_until(words, || self.stored(words).len() > before).stored(words).pop().unwrap()
    }

    /// The RAM of the player's own game, or of a match on their save, from a state that is saved for the purpose. The
    /// Saves panel must be open.
    #[track_caller]
    pub fn ram(&self) -> Vec<u8> {
        let state = self.store_by_clicking("Save state", "/states/");
        state[scripts::registers_in(&state) - 0x800..][..0x800].into()
    }

    /// Clicks that, and returns the file that is downloaded.
    #[track_caller]
    pub fn download(&self, name: &str, ending: &str) -> PathBuf {
        let folder = self.setup().folder.path().join("downloads");
        let _ = fs::remove_dir_all(&folder);
        let find = || {
            fs::read_dir(&folder)
                .ok()?
                .flatten()
                .map(|entry| entry.path())
                .find(|path| path.extension() == Some(ending.as_ref()))
        };
        self.click(name).wait_until("a download", || find().is_some());
        find().unwrap()
    }

    /// Leaves the room and closes the game. Returns the report of the last match in that role, which is `host` or `guest`.
    /// No script may have failed meanwhile.
    #[track_caller]
    pub fn finish(&self, role: &str) -> Value {
        self.click("Leave").wait_to_see("Play with friends").click("Close the game").wait_to_see("Your games");
        assert_eq!(self.order("faults", &[]), json!([]));
        serde_json::from_slice(&self.stored(&format!("-{role}.json")).pop().expect("a report")).unwrap()
    }
}

/// A match's two ends compared at least that many hashes, and none differed.
#[track_caller]
pub fn assert_hashes_equal(reports: [Value; 2], at_least: u64) {
    for report in reports {
        assert!(report["hashes_compared"].as_u64().unwrap() >= at_least && report["desyncs"] == 0, "{report:#}");
    }
}
