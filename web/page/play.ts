/** Which game is being played, and going into rooms with it. */

import { batch, signal } from "@preact/signals";
import type { Remote } from "comlink";

import type { LibraryGame } from "../shared/database";
import type { Bytes, Message, View, WorkerCalls } from "../shared/protocol";
import { CRASHED, Emulator, type PlayEvent, isPaused } from "./emulator";
import { takeSlot } from "./locks";
import { announce, attempt, problem } from "./messages";
import { thumbnail } from "./screen";
import { readSiteConfig } from "./site-config";
import { Sound } from "./sound";
import { Battery } from "./storage/battery";
import { builtInGame, findGame, notePlayed, romOf } from "./storage/library";
import { settings } from "./storage/settings";
import { type Destination, readTabNote, writeTabNote } from "./tab-note";

export const currentGame = signal<LibraryGame | undefined>();
export const view = signal<View | undefined>();
/** The page is getting a game ready. */
export const isLoading = signal(false);
/** The host's game, which this player lacks. */
export const missingGame = signal<{ id: string; title: string; room: Destination } | undefined>();
/** What keeps the player from their room. It goes when they are in. */
export const obstacle = signal<string | undefined>();
/** What is in the field for joining. It outlasts that field, so it is still there after a typo or a full room. */
export const typedRoom = signal("");

let sound: Sound;
let emulator: Emulator;
let slot: Promise<number>;
let battery: Battery | undefined;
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

/** Games are opened and closed one at a time, however fast the player clicks. */
function inTurn(work: (worker: Remote<WorkerCalls>) => Promise<void>): Promise<void> {
  const turn = lastChange.then(() => withWorker(work));
  lastChange = turn.catch(() => undefined);
  return turn;
}

async function forgetGame(): Promise<void> {
  batch(() => {
    currentGame.value = view.value = obstacle.value = undefined;
    isPaused.value = false;
  });
  writeTabNote(undefined);
  await battery?.close();
  battery = undefined;
}

async function close(worker: Remote<WorkerCalls>): Promise<void> {
  const game = currentGame.value;
  if (!game) return;
  await worker.unload();
  await forgetGame();
  // A picture is not worth a message about full storage.
  await notePlayed(game, thumbnail()).catch(() => undefined);
}

async function load(game: LibraryGame, worker: Remote<WorkerCalls>, save: Bytes | undefined): Promise<void> {
  const [rom, config] = await Promise.all([romOf(game), readSiteConfig()]);
  emulator.stun = config.stun;
  await worker.load(rom, save, {
    title: game.title,
    options: settings.options.value,
    services: config.services,
    slot: await slot,
    hasWebRtc: "RTCPeerConnection" in window,
    address: location.origin + location.pathname,
  });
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
    const game = chosen ?? (await builtInGame(worker));
    await close(worker);
    battery = await Battery.open(game);
    await load(game, worker, await battery.read()).catch(async (error: unknown) => {
      await forgetGame();
      throw error;
    });
    currentGame.value = game;
    if (room === "new room") await worker.host();
    else if (room) await enter(room, worker);
  });
  return turn.finally(() => (isLoading.value = false));
}

export function quit(): Promise<void> {
  return inTurn(close);
}

/** Starts the game again on that battery save. The earlier one is kept as a copy. */
export function restartWithSave(save: Bytes): Promise<void> {
  return inTurn(async (worker) => {
    const [game, current] = [currentGame.value, battery];
    if (!game || !current) return;
    current.checkReplaceable();
    await worker.unload();
    try {
      await current.replace(save);
    } finally {
      await load(game, worker, await current.read());
    }
  });
}

function takeView(next: View): void {
  const { room } = next;
  if (!currentGame.value) return;
  view.value = next;
  if (room) lastRoom = { role: room.role, codeOrLink: room.link?.address ?? room.code };
  if (room?.seats.length || !next.isOnline) obstacle.value = undefined;
  writeTabNote({ game: currentGame.value.id, room: next.isOnline || missingGame.value ? lastRoom : undefined });
}

/** Joins at once if the player has the host's game, and otherwise asks for it. */
async function switchToHostsGame(hosts: { id: string; title: string }, room: Destination): Promise<void> {
  const game = await withWorker((worker) => findGame(hosts.id, worker));
  if (game) await play(game, room);
  else missingGame.value = { ...hosts, room };
}

function takeMessage(message: Message): void {
  if (message.kind === "wrongGame" && lastRoom) {
    attempt(switchToHostsGame(message.game, lastRoom));
  } else if (message.kind === "codeInUse" && lastRoom) {
    // While this host was reloading, the others chose a new one.
    attempt(enterRoom({ ...lastRoom, role: "guest" }));
  } else if (message.kind === "cantEnter") {
    obstacle.value = message.text;
  } else if (message.kind === "problem") {
    problem.value = message.text;
  } else {
    announce(message.text);
    if (message.kind === "chooseGame") attempt(quit());
  }
}

function takeEvent(event: PlayEvent): void {
  if (event.kind === "view") takeView(event.view);
  else if (event.kind === "message") takeMessage(event.message);
  else if (event.kind === "saveChanged") battery?.store(event.save);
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
  const game = await withWorker(async (worker) => note && findGame(note.game, worker));
  if (game) await play(game, note?.room);
  else if (note) isLoading.value = false;
}
