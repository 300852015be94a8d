/** What this tab is doing, kept over a reload so that it goes back to the same game and seat. */

import type { Role } from "../shared/protocol";

const KEY = "contra-playing";

export interface Destination {
  role: Role;
  codeOrLink: string;
}

export interface TabNote {
  game: string;
  room: Destination | undefined;
}

export function readTabNote(): TabNote | undefined {
  return (JSON.parse(sessionStorage.getItem(KEY) ?? "null") as TabNote | null) ?? undefined;
}

export function writeTabNote(note: TabNote | undefined): void {
  const text = JSON.stringify(note ?? null);
  if (text !== sessionStorage.getItem(KEY)) sessionStorage.setItem(KEY, text);
}
