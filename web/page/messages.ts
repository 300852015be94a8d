/** What the page has to tell the player. */

import { signal } from "@preact/signals";

import type { Message } from "../shared/protocol";

const MAX_NEWS = 3;
/** Long enough to read it twice. */
const NEWS_MS = 2500;
const NEWS_MS_A_CHARACTER = 45;

/** Each goes by itself. */
export const news = signal<Message[]>([]);
/** It stays until the player closes it, or another takes its place. */
export const problem = signal<string | undefined>();
/** The first screen or the Room panel is open, so a hint that leads there has done its job. */
export const isRoomInView = signal(true);

/** The last problem that came from the player's Rust. */
let lastProblem: Message | undefined;

/** Takes away whatever is shown on the same subject, or with the same words. */
export function outdateBy({ subject, text }: Message): void {
  const isOutdated = (older: Message) => older.text === text || (subject !== null && older.subject === subject);
  news.value = news.value.filter((older) => !isOutdated(older));
  if (lastProblem && isOutdated(lastProblem) && problem.value === lastProblem.text) problem.value = undefined;
}

export function post(message: Message): void {
  outdateBy(message);
  if (message.kind === "problem") {
    lastProblem = message;
    problem.value = message.text;
  } else {
    news.value = [...news.value, message].slice(-MAX_NEWS);
    const remove = () => (news.value = news.value.filter((other) => other !== message));
    setTimeout(remove, NEWS_MS + NEWS_MS_A_CHARACTER * message.text.length);
  }
}

export function announce(text: string): void {
  post({ kind: "news", text, subject: null });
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
