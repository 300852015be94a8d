/** Which game is being played, and going into rooms with it. */

import { batch, computed, signal } from "@preact/signals";
import type { Remote } from "comlink";

import type { LibraryGame } from "../shared/database";
import type { Bytes, Message, View, WorkerCalls } from "../shared/protocol";
import { CRASHED, Emulator, type PlayEvent, isPaused, isStandingBy } from "./emulator";
import { takeSlot } from "./locks";
import { attempt, describe, news, outdateBy, post, problem } from "./messages";
import { type OpenGame, closeGames, findOpenGame, openGame } from "./open-games";
import { thumbnail } from "./screen";
import { readSiteConfig } from "./site-config";
import { Sound } from "./sound";
import { findGame, notePlayed, readLibrary, romOf } from "./storage/library";
import { settings } from "./storage/settings";
import { type Destination, readTabNote, writeTabNote } from "./tab-note";

/** The one that the page has loaded, or one that has been picked in its place. */
const gameInMachine = signal<LibraryGame | undefined>();
/** There is none at the first screen. */
export const currentGame = computed(() => (isStandingBy.value ? undefined : gameInMachine.value));
export const view = signal<View | undefined>();
/** The page is getting a game ready. */
export const isLoading = signal(false);
/** What the player was told of the host's game, when they last turned out to lack it. */
export const whyGameIsLacked = signal<string | undefined>();
/** What keeps the player from their room. It goes when they are in. */
export const obstacle = signal<string | undefined>();
/** What is in the field for joining. It outlasts that field, so it is still there after a typo or a full room. */
export const typedRoom = signal("");

let sound: Sound;
let emulator: Emulator;
let slot: Promise<number>;
/** It waits in the worker while a picked game is played. */
let loadedGame: LibraryGame | undefined;
/** The room that the player was last in, or on the way to. */
let lastRoom: Destination | undefined;
let lastChange: Promise<unknown> = Promise.resolve();

/** Lets `work` call the worker, once that has started. */
export async function withWorker<T>(work: (worker: Remote<WorkerCalls>) => Promise<T>): Promise<T> {
  const { ready, broken } = emulator;
  return Promise.race([work((await ready).calls), broken]);
}

/** The same, where no one waits for the result. */
export function ask(work: (worker: Remote<WorkerCalls>) => Promise<unknown>): void {
  attempt(withWorker(work));
}

/** Does what the view's action with that number does. */
export function choose(action: number): void {
  // An action's results come with the next frames, and the first screen has no place for a failure.
  isPaused.value = isStandingBy.value = false;
  ask((worker) => worker.choose(action));
}

/** Games are opened and closed one at a time, however fast the player clicks. */
function inTurn(work: (worker: Remote<WorkerCalls>) => Promise<void>): Promise<void> {
  const turn = lastChange.then(() => withWorker(work));
  lastChange = turn.catch(() => undefined);
  return turn;
}

async function forgetGame(): Promise<void> {
  batch(() => {
    gameInMachine.value = view.value = obstacle.value = loadedGame = undefined;
    isPaused.value = isStandingBy.value = false;
  });
  writeTabNote(undefined);
  await closeGames(() => true);
}

async function noteLeft(game: LibraryGame): Promise<void> {
  // A picture is not worth a message about full storage.
  await notePlayed(game, thumbnail()).catch(() => undefined);
}

async function close(worker: Remote<WorkerCalls>): Promise<void> {
  const game = currentGame.value;
  if (!loadedGame) return;
  // News of this game would only cover the first screen.
  if (game) news.value = [];
  await worker.unload();
  await forgetGame();
  if (game) await noteLeft(game);
}

async function load({ game, battery }: OpenGame, worker: Remote<WorkerCalls>): Promise<void> {
  try {
    const [rom, save, config] = await Promise.all([romOf(game), battery.read(), readSiteConfig()]);
    emulator.stun = config.stun;
    await worker.load(rom, save, {
      title: game.title,
      options: settings.options.value,
      services: config.services,
      slot: await slot,
      hasWebRtc: "RTCPeerConnection" in window,
      address: location.origin + location.pathname,
    });
  } catch (error) {
    await forgetGame();
    throw error;
  }
  gameInMachine.value = loadedGame = game;
}

/** Friends see each other only while a game runs. So with presence on, the built-in one runs behind the first screen. */
async function standBy(worker: Remote<WorkerCalls>): Promise<void> {
  const game = await findGame();
  if (!game || loadedGame || settings.options.value.contra_presence !== "on") return;
  isStandingBy.value = true;
  await load(await openGame(game), worker);
}

async function enter(room: Destination, worker: Remote<WorkerCalls>): Promise<void> {
  obstacle.value = problem.value = undefined;
  await worker.enter(room.role, room.codeOrLink);
  lastRoom = room;
}

export function enterRoom(room: Destination): Promise<void> {
  return withWorker((worker) => enter(room, worker));
}

/** With no game, it is the built-in one. */
export function play(chosen: LibraryGame | undefined, room?: Destination | "new room"): Promise<void> {
  isLoading.value = true;
  const turn = inTurn(async (worker) => {
    if (typeof room === "object") await worker.checkCodeOrLink(room.codeOrLink);
    const game = chosen ?? (await findGame());
    if (!game) return;
    await close(worker);
    await load(await openGame(game), worker);
    if (room === "new room") await worker.host();
    else if (room) await enter(room, worker);
  });
  return turn.finally(() => (isLoading.value = false));
}

export function quit(): Promise<void> {
  return inTurn(async (worker) => {
    await close(worker);
    await standBy(worker);
  });
}

/** Starts the game again on that battery save. The earlier one is kept as a copy. */
export function restartWithSave(save: Bytes): Promise<void> {
  return inTurn(async (worker) => {
    const open = currentGame.value && findOpenGame(currentGame.value.id);
    if (!open) return;
    open.battery.checkReplaceable();
    await worker.unload();
    await closeGames((id) => id !== open.game.id);
    try {
      await open.battery.replace(save);
    } finally {
      await load(open, worker);
    }
  });
}

/** Gives the worker a game from the library, with that game's own save. */
async function supplyGame(id: string, worker: Remote<WorkerCalls>): Promise<void> {
  if (!loadedGame) return;
  try {
    const game = await findGame(id);
    if (!game) throw new Error("it is no longer among your games");
    const { battery } = await openGame(game);
    await worker.takeGame({ id, title: game.title }, await romOf(game), await battery.read());
  } catch (error) {
    await worker.takeGameFailure(id, describe(error));
  }
}

function takeGameChange(id: string): void {
  const earlier = gameInMachine.value;
  gameInMachine.value = findOpenGame(id)?.game;
  if (!earlier) return;
  if (earlier !== loadedGame) attempt(closeGames((other) => other === earlier.id));
  void noteLeft(earlier);
}

function takeView(next: View): void {
  const { room } = next;
  if (!loadedGame) return;
  if (!view.value && next.unusedCode) typedRoom.value ||= next.unusedCode;
  view.value = next;
  if (next.isOnline) isStandingBy.value = false;
  if (room) lastRoom = { role: room.role, codeOrLink: room.link?.address ?? room.code };
  if (room?.seats.length || !next.isOnline) obstacle.value = undefined;
  if (currentGame.value) writeTabNote({ game: currentGame.value.id, room: next.isOnline ? lastRoom : undefined });
}

function takeMessage(message: Message): void {
  outdateBy(message);
  switch (message.kind) {
    case "shownElsewhere":
      break;
    case "codeInUse":
      // While this host was reloading, the others chose a new one.
      if (lastRoom) attempt(enterRoom({ ...lastRoom, role: "guest" }));
      break;
    case "cantEnter":
      obstacle.value = message.text;
      break;
    case "lacksGame":
      whyGameIsLacked.value = message.text;
      break;
    case "hint":
    case "chat":
    case "news":
    case "problem":
      post(message);
  }
}

function takeEvent(event: PlayEvent): void {
  if (event.kind === "view") takeView(event.view);
  else if (event.kind === "message") takeMessage(event.message);
  else if (event.kind === "saveChanged") findOpenGame(event.game)?.battery.store(event.save);
  else if (event.kind === "listWanted") attempt(readLibrary());
  else if (event.kind === "gameWanted") attempt(inTurn((worker) => supplyGame(event.game, worker)));
  else if (event.kind === "gameChanged") takeGameChange(event.game);
  else {
    console.error(event.cause);
    problem.value = CRASHED;
    lastChange = forgetGame().then(() => (emulator = new Emulator(sound, takeEvent)));
  }
}

/**
 * An invite is in the address's fragment, which no server sees. It is taken out once the page has started, so that it stays
 * out of bookmarks too. It is then in the field for joining, in case the room is full.
 */
function followLink(): boolean {
  const codeOrLink = location.hash.slice(1);
  if (!codeOrLink) return false;
  typedRoom.value = location.href;
  const room: Destination = { role: "guest", codeOrLink };
  attempt(emulator.ready.then(() => history.replaceState(null, "", location.pathname + location.search)));
  attempt(currentGame.value ? enterRoom(room) : play(undefined, room));
  return true;
}

/** Starts the worker, and goes where the page's link leads, or back to where this tab was before a reload. */
export async function startPlay(): Promise<void> {
  sound = new Sound();
  emulator = new Emulator(sound, takeEvent);
  slot = takeSlot();
  addEventListener("hashchange", followLink);
  const note = followLink() ? undefined : readTabNote();
  isLoading.value ||= note !== undefined;
  const game = await withWorker(async () => note && findGame(note.game));
  if (game) await play(game, note?.room);
  else if (note) isLoading.value = false;
  await inTurn(standBy);
}
