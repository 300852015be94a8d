/**
 * Writes files to IndexedDB. Only the page does, so a worker that crashes takes no save with it.
 *
 * Many games change their battery RAM on every frame, so changes are gathered for a moment, and the last one wins.
 */

import { signal } from "@preact/signals";

import { FILE_NEWS_CHANNEL, type FileNews, joined } from "../../shared/database";
import type { FileChange } from "../../shared/protocol";
import { describe, problem } from "../messages";
import { database } from "./database";

const GATHERING_MS = 250;
const RETRY_MS = 3000;

interface Pending {
  change: FileChange;
  madeBy: string | undefined;
}

/** It goes up whenever a file is made, replaced or removed, so that a list of files can follow. */
export const changeCount = signal(0);

const news = new BroadcastChannel(FILE_NEWS_CHANNEL);
const pending = new Map<string, Pending>();
/** The last write to each file that could not be stored. It is tried again until it is, or a newer one comes. */
const failed = new Map<string, Pending>();
/** These files lack some bytes, so later ones would only damage them. */
const cutOff = new Set<string>();
let timer: number | undefined;

/** Each change has a transaction of its own, so that a replay which doesn't fit keeps no save from being stored. */
async function apply(change: FileChange): Promise<void> {
  const transaction = database.transaction("files", "readwrite");
  const { store } = transaction;
  const work = async () => {
    const modifiedMs = Date.now();
    if (change.kind === "remove") return store.delete(change.path);
    if (change.kind === "write") {
      const written = store.put({ content: change.content, modifiedMs }, change.path);
      transaction.commit();
      return written;
    }
    const file = await store.get(change.kind === "move" ? change.from : change.path);
    if (!file) return;
    if (change.kind === "move") return Promise.all([store.put(file, change.path), store.delete(change.from)]);
    return store.put({ content: joined(file.content, change.content), modifiedMs }, change.path);
  };
  await Promise.all([transaction.done, work()]);
}

/** Throws if the change can't be stored. */
export async function changeFileNow(change: FileChange, madeBy?: string): Promise<void> {
  await apply(change);
  if (change.kind === "remove") failed.delete(change.path);
  if (change.kind === "append") return;
  for (const path of change.kind === "move" ? [change.path, change.from] : [change.path]) {
    news.postMessage({ path, madeBy } satisfies FileNews);
  }
  changeCount.value++;
}

async function store(entry: Pending): Promise<void> {
  const { change, madeBy } = entry;
  const hasFailedBefore = failed.has(change.path);
  // So that no retry can bring an older content back.
  if (hasFailedBefore) failed.set(change.path, entry);
  try {
    await changeFileNow(change, madeBy);
    failed.delete(change.path);
  } catch (error) {
    if (change.kind === "write") failed.set(change.path, entry);
    if (change.kind !== "move") cutOff.add(change.path);
    if (!hasFailedBefore) {
      problem.value = describe(error);
      changeCount.value++;
    }
    timer ??= setTimeout(() => void flushFiles(), RETRY_MS);
  }
}

/** Starts every write at once, and ends when they have all been stored or have failed. */
export async function flushFiles(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  const entries = new Map([...failed, ...pending]);
  pending.clear();
  await Promise.all([...entries.values()].map(store));
}

/** `madeBy` is the tab whose worker has made the change. */
export function changeFile(change: FileChange, madeBy?: string): void {
  if (change.kind === "move") {
    void flushFiles();
    void store({ change, madeBy });
    return;
  }
  if (change.kind === "append" && cutOff.has(change.path)) return;
  const earlier = pending.get(change.path)?.change;
  if (change.kind === "append" && earlier && "content" in earlier)
    earlier.content = joined(earlier.content, change.content);
  else pending.set(change.path, { change, madeBy });
  timer ??= setTimeout(() => void flushFiles(), GATHERING_MS);
}

/** The newest content of a file, even if it could not be stored. */
export async function readFile(path: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  await flushFiles();
  const unstored = failed.get(path)?.change;
  return unstored?.kind === "write" ? unstored.content : (await database.get("files", path))?.content;
}

/** With those that could not be stored, so that the player can export them. */
export async function pathsBelow(prefix: string): Promise<string[]> {
  const stored = await database.getAllKeys("files", IDBKeyRange.bound(prefix, `${prefix}\uffff`));
  return [...new Set([...stored, ...failed.keys()])].filter((path) => path.startsWith(prefix)).sort();
}

addEventListener("pagehide", () => void flushFiles());
document.addEventListener("visibilitychange", () => void flushFiles());
addEventListener("beforeunload", (event) => {
  void flushFiles();
  // The browser then asks before it lets a save that is only in memory go.
  if ([...failed.keys()].some((path) => path.endsWith(".srm"))) event.preventDefault();
});
