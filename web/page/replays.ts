/** Replays that the player brings into the page. */

import type { Bytes, NamedGame } from "../shared/protocol";
import { isPaused } from "./emulator";
import { announce, problem } from "./messages";
import { currentGame, play, view, withWorker } from "./play";
import { changeFileNow, readFile } from "./storage/files";
import { findGame } from "./storage/library";
import { readChosenFile, safeName, withoutEnding } from "./storage/transfer";

/** Nothing in it is ever pruned. */
const KEPT_REPLAYS = "save/replays/kept/";

/** The last replay whose game the player lacked. It plays when they add that. */
let waiting: { game: NamedGame; content: Bytes } | undefined;

/** Under its own name, with a number if another replay has that. */
async function keep(name: string, content: Bytes): Promise<void> {
  for (let number = 1; ; number++) {
    const path = `${KEPT_REPLAYS}${safeName(withoutEnding(name))}${number > 1 ? ` (${number})` : ""}.replay`;
    const other = await readFile(path);
    if (!other) return changeFileNow({ kind: "write", path, content });
    if (indexedDB.cmp(other, content) === 0) return;
  }
}

/** Returns whether it has started. */
export async function playWaitingReplay(): Promise<boolean> {
  const replay = waiting;
  const game = replay && (await findGame(replay.game.id));
  if (!game || view.value?.isOnline) return false;
  waiting = problem.value = undefined;
  if (!currentGame.value) await play(game);
  isPaused.value = false;
  await withWorker((worker) => worker.openReplay(replay.content));
  return true;
}

export async function openReplay(file: File): Promise<void> {
  const content = await readChosenFile(file);
  const game = await withWorker((worker) => worker.gameOfReplay(content));
  if (view.value?.isOnline) {
    await keep(file.name, content);
    announce(`You stay in your room. When you have left it, the replay is under Replays in ${game.title}.`);
    return;
  }
  waiting = { game, content };
  if (!(await playWaitingReplay())) {
    problem.value = `This replay is of ${game.title}, which is not among your games. Add that game, and it plays.`;
  }
  await keep(file.name, content);
}
