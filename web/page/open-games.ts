/** The games that the worker has open: the one that the page has loaded, and one that has been picked in its place. */

import type { LibraryGame } from "../shared/database";
import { Battery } from "./storage/battery";

export interface OpenGame {
  game: LibraryGame;
  /** Each game has its own, so no save can reach another game's record. */
  battery: Battery;
}

const byId = new Map<string, OpenGame>();

export function findOpenGame(id: string): OpenGame | undefined {
  return byId.get(id);
}

export async function openGame(game: LibraryGame): Promise<OpenGame> {
  const open = byId.get(game.id) ?? { game, battery: await Battery.open(game) };
  byId.set(game.id, open);
  return open;
}

/** Ends when their saves are stored, and another tab may have them. */
export async function closeGames(isToClose: (id: string) => boolean): Promise<void> {
  const closing = [...byId.values()].filter(({ game }) => isToClose(game.id));
  for (const { game } of closing) byId.delete(game.id);
  await Promise.all(closing.map(({ battery }) => battery.close()));
}
