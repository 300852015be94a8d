/** What the page has to tell the player. */

import { signal } from "@preact/signals";

const MAX_NEWS = 3;
/** Long enough to read it twice. */
const NEWS_MS = 2500;
const NEWS_MS_A_CHARACTER = 45;

/** Each goes by itself. */
export const news = signal<string[]>([]);
/** It stays until the player closes it, or another takes its place. */
export const problem = signal<string | undefined>();

export function announce(text: string): void {
  news.value = [...news.value.filter((other) => other !== text), text].slice(-MAX_NEWS);
  const remove = () => (news.value = news.value.filter((other) => other !== text));
  setTimeout(remove, NEWS_MS + NEWS_MS_A_CHARACTER * text.length);
}

export function describe(error: unknown): string {
  if (error instanceof DOMException && error.name === "QuotaExceededError") {
    return "This browser's storage is full, so that was not stored. Export your save under Saves, then delete some replays, states or games.";
  }
  return error instanceof Error ? error.message : String(error);
}

/** Lets some work go on in the background, and shows the player why if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => (problem.value = describe(error)));
}
