/** The worker: it holds the WebAssembly module, and answers the page's calls. */

import { expose } from "comlink";

import startModule, * as contra from "../generated/contra_web";
import type { Bytes, Circumstances, GameFacts, NamedGame, OptionDefinition, WorkerCalls } from "../shared/protocol";
import type { MicrophoneSound } from "../shared/sound";
import { loadFiles, readFileAgain } from "./files";
import { crash } from "./page";
import { Runner } from "./runner";

let audio: MessagePort | undefined;
let runner: Runner | undefined;
let circumstances: Circumstances = { isVisible: true, isAudible: false, isPaused: false, isStandingBy: false };
/** A list of `NamedGame`s, as JSON. */
let library: string | undefined;

/** The Rust throws text for a player's mistake. Anything else that it throws is a trap. */
function guarded<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (typeof thrown !== "string") crash(thrown);
    throw new Error(String(thrown), { cause: thrown });
  }
}

function withGame<T>(work: (game: contra.Game) => T): T {
  const current = runner;
  if (!current) throw new Error("No game is running.");
  return guarded(() => current.use(work));
}

function passLibraryOn(): void {
  guarded(() => runner?.use((game) => library !== undefined && game.setLibrary(library)));
}

function unload(): void {
  guarded(() => runner?.stop());
  runner = undefined;
}

const calls: WorkerCalls = {
  async start(port, tab) {
    await Promise.all([startModule(), loadFiles(tab)]);
    audio = port;
    audio.onmessage = ({ data }: MessageEvent<MicrophoneSound>) =>
      contra.takeMicrophoneSamples(data.samples, data.rate);
    return JSON.parse(contra.optionTable()) as OptionDefinition[];
  },
  inspectGame: (file, title) => JSON.parse(guarded(() => contra.inspectGame(file, title))) as GameFacts,
  checkCodeOrLink: (text) => guarded(() => contra.checkCodeOrLink(text)),
  load(file, save, setup) {
    unload();
    if (!audio) throw new Error("The worker has not been started.");
    runner = new Runner(
      guarded(() => new contra.Game(file, save, JSON.stringify(setup))),
      audio,
      circumstances,
    );
    passLibraryOn();
  },
  unload,

  setLibrary(games) {
    library = JSON.stringify(games);
    passLibraryOn();
  },
  chooseGame: (id) => withGame((game) => game.chooseGame(id)),
  takeGame: ({ id, title }, file, save) => withGame((game) => game.takeGame(id, title, file, save)),
  takeGameFailure: (id, why) => withGame((game) => game.takeGameFailure(id, why)),

  gameOfReplay: (file) => JSON.parse(guarded(() => contra.gameOfReplay(file))) as NamedGame,
  openReplay: (file) => withGame((game) => game.openReplay(file)),
  controlReplay: (control) => withGame((game) => game.controlReplay(JSON.stringify(control))),

  hold: (held) => runner?.hold(held),
  setCircumstances(now) {
    circumstances = now;
    if (runner) runner.circumstances = now;
  },
  setOption: (key, value) => guarded(() => runner?.use((game) => game.setOption(key, value))),
  readFileAgain,
  reset: () => withGame((game) => game.reset()),
  saveOf: (id) => withGame((game) => game.saveOf(id) as Bytes),
  decodeSave: (file) => withGame((game) => game.decodeSave(file) as Bytes),
  saveState: () => withGame((game) => game.saveState() as Bytes | undefined),
  loadState: (file) => withGame((game) => game.loadState(file)),

  host: () => withGame((game) => game.host()),
  enter: (role, codeOrLink) => withGame((game) => game.enter(role, codeOrLink)),
  choose: (action) => withGame((game) => game.choose(action)),
  rename: (name) => withGame((game) => game.rename(name)),
  say: (line) => withGame((game) => game.say(line)),

  takePeerSignal: (peer, signal) => guarded(() => contra.takePeerSignal(peer, signal)),
  takePeerPacket: (peer, packet) => guarded(() => contra.takePeerPacket(peer, packet)),
  takeMicrophoneFailure: (why) => guarded(() => contra.takeMicrophoneFailure(why)),
};

// A trap in a frame, or in one of the network's tasks, comes here.
self.addEventListener("error", (event) => crash(event.message));
self.addEventListener("unhandledrejection", ({ reason }) => {
  if (reason instanceof WebAssembly.RuntimeError) crash(reason);
});
expose(calls);
