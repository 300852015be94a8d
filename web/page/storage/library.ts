/** The player's games. They stay in this browser: nothing ever sends one anywhere. */

import { computed, signal } from "@preact/signals";
import type { Remote } from "comlink";

import type { LibraryGame } from "../../shared/database";
import type { Bytes, WorkerCalls } from "../../shared/protocol";
import { describe, problem } from "../messages";
import { gamesIn } from "./archive";
import { database } from "./database";

export const BUILT_IN_TITLE = "Star Scramble";

/** The last played first. The built-in game is not among them. */
export const library = signal<LibraryGame[]>([]);

/** Only the worker knows its id. */
const builtIn = signal<LibraryGame | undefined>();

/** With the built-in game, unless the player has a file of that too. */
export const allGames = computed(() => {
  const [own, extra] = [library.value, builtIn.value];
  return extra && !own.some(({ id }) => id === extra.id) ? [...own, extra] : [...own];
});

export async function readLibrary(): Promise<void> {
  library.value = (await database.getAll("games")).sort((one, other) => other.lastPlayedMs - one.lastPlayedMs);
}

export async function nameBuiltInGame(worker: Remote<WorkerCalls>): Promise<void> {
  builtIn.value = { ...(await worker.inspectGame(undefined, BUILT_IN_TITLE)), title: BUILT_IN_TITLE, lastPlayedMs: 0 };
}

/** With no id, it is the built-in game. The worker must have started. */
export async function findGame(id?: string): Promise<LibraryGame | undefined> {
  if (id === undefined) return builtIn.value;
  return (await database.get("games", id)) ?? (builtIn.value?.id === id ? builtIn.value : undefined);
}

/** The built-in game has none. */
export function romOf(game: LibraryGame): Promise<Bytes | undefined> {
  return database.get("roms", game.id);
}

async function addGame(title: string, rom: Bytes, worker: Remote<WorkerCalls>): Promise<LibraryGame> {
  const game = { ...(await worker.inspectGame(rom, title)), title, lastPlayedMs: Date.now() };
  const transaction = database.transaction(["games", "roms"], "readwrite");
  const writes = [transaction.objectStore("games").put(game), transaction.objectStore("roms").put(rom, game.id)];
  await Promise.all([transaction.done, ...writes]);
  return game;
}

/** Adds every game that it can, and tells the player of the first that it can't. */
export async function addGames(files: File[], worker: Remote<WorkerCalls>): Promise<LibraryGame[]> {
  const added: LibraryGame[] = [];
  const failures: string[] = [];
  for (const file of files) {
    const games = await gamesIn(file).catch((error: unknown) => void failures.push(describe(error)));
    for (const { title, content } of games ?? []) {
      try {
        added.push(await addGame(title, content, worker));
      } catch (error) {
        failures.push(`Can't add ${title}. ${describe(error)}`);
      }
    }
  }
  problem.value = failures.length > 1 ? `${failures[0] ?? ""} ${failures.length - 1} more failed too.` : failures[0];
  // Otherwise a browser that is short of space may clear the site's data unasked.
  if (added.length > 0) void navigator.storage.persist();
  await readLibrary();
  return added;
}

export async function notePlayed(game: LibraryGame, thumbnail: string): Promise<void> {
  if (await database.getKey("games", game.id))
    await database.put("games", { ...game, thumbnail, lastPlayedMs: Date.now() });
  await readLibrary();
}

/** Its save and states stay, and are there again when the game is added again. */
export async function removeGame(game: LibraryGame): Promise<void> {
  await database.delete("games", game.id);
  await database.delete("roms", game.id);
  await readLibrary();
}
