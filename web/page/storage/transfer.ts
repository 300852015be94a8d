/** Files that the player brings into the browser, or takes out of it. */

import type { Bytes } from "../../shared/protocol";

export const MAX_FILE_MIB = 64;
/** It holds the longest name of a replay. */
const MAX_NAME_LENGTH = 150;
const KEEP_DOWNLOAD_MS = 60_000;

export async function readChosenFile(file: File): Promise<Bytes> {
  if (file.size > MAX_FILE_MIB << 20) throw new Error(`${file.name} is too large: the limit is ${MAX_FILE_MIB} MiB.`);
  const content = await file.arrayBuffer().catch((cause: unknown) => {
    throw new Error(`Can't read ${file.name}. If it is a folder, choose the files in it.`, { cause });
  });
  return new Uint8Array(content);
}

/** Text as part of a file's name, on any system. */
export function safeName(text: string): string {
  return text.replace(/[/\\:*?"<>|\p{Cc}]/gu, "_").slice(0, MAX_NAME_LENGTH);
}

export function nameIn(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function withoutEnding(name: string): string {
  return name.replace(/\.[^.]*$/, "");
}

export function download(name: string, content: Bytes): void {
  const stem = withoutEnding(name);
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: safeName(stem) + name.slice(stem.length) }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}
