/** A copy in memory of the files that the player's Rust uses, which can't wait for IndexedDB. */

import { FILE_NEWS_CHANNEL, type FileNews, type StoredFile, filesBelow, openDatabase } from "../shared/database";

const FOLDERS = ["system/", "save/"];

export const files = new Map<string, StoredFile>();

const connection = openDatabase();

export async function readFileAgain(path: string): Promise<void> {
  const file = await (await connection).get("files", path);
  if (file) files.set(path, file);
  else files.delete(path);
}

/** Reads them all, and from then on each that the page or another tab changes. */
export async function loadFiles(tab: string): Promise<void> {
  const database = await connection;
  new BroadcastChannel(FILE_NEWS_CHANNEL).onmessage = ({ data: { path, madeBy } }: MessageEvent<FileNews>) => {
    if (madeBy !== tab && FOLDERS.some((folder) => path.startsWith(folder))) void readFileAgain(path);
  };
  for (const folder of FOLDERS) {
    for (const [path, file] of await filesBelow(database, folder)) files.set(path, file);
  }
}
