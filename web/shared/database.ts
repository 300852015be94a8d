/** All that the site keeps, in IndexedDB. It is a stored format: `docs/formats.md` describes it. */

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

import type { Bytes, GameFacts } from "./protocol";

export interface StoredFile {
  content: Bytes;
  modifiedMs: number;
}

export interface LibraryGame extends GameFacts {
  title: string;
  lastPlayedMs: number;
  /** A data URL of the picture when it was last closed. */
  thumbnail?: string;
}

interface Schema extends DBSchema {
  /** By path. */
  files: { key: string; value: StoredFile };
  games: { key: string; value: LibraryGame };
  /** By the game's id. */
  roms: { key: string; value: Bytes };
  settings: { key: "options" | "keys"; value: Record<string, string> };
}

export type Database = IDBPDatabase<Schema>;

export function openDatabase(): Promise<Database> {
  return openDB<Schema>("contra", 1, {
    upgrade(database) {
      database.createObjectStore("files");
      database.createObjectStore("games", { keyPath: "id" });
      database.createObjectStore("roms");
      database.createObjectStore("settings");
    },
  });
}

export async function filesBelow(database: Database, prefix: string): Promise<[string, StoredFile][]> {
  const range = IDBKeyRange.bound(prefix, `${prefix}\uffff`);
  const { store } = database.transaction("files");
  const [paths, files] = await Promise.all([store.getAllKeys(range), store.getAll(range)]);
  return files.map((file, at) => [paths[at] ?? "", file]);
}

/** Every tab's worker listens on this channel for `FileNews`. */
export const FILE_NEWS_CHANNEL = "contra-files";

export interface FileNews {
  path: string;
  /** The tab whose worker made the change, and so knows of it. */
  madeBy: string | undefined;
}

export function joined(first: Bytes, second: Bytes): Bytes {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
