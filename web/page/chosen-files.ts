/** Files that the player has picked, or dropped anywhere on the page. */

import { announce, problem } from "./messages";
import { currentGame, view, withWorker } from "./play";
import { openReplay, playWaitingReplay } from "./replays";
import { importFile } from "./saves";
import { addGames } from "./storage/library";

const BELONGS_TO_A_GAME = /\.(srm|sav|state\d*|auto|replay)$/i;
/** By then the worker has taken the new list, and its view has followed. */
const TIME_TO_FIND_GAME_MS = 1500;

/** A room that waits for one of them goes on by itself, once the worker has the new list. */
async function takeGames(files: File[]): Promise<void> {
  const lacked = view.value?.room?.lackedGame;
  const added = await withWorker((worker) => addGames(files, worker));
  const [first] = added;
  if (!first || problem.value || (await playWaitingReplay())) return;
  announce(added.length === 1 ? `${first.title} is in your library.` : `${added.length} games are in your library.`);
  if (!lacked) return;
  setTimeout(() => {
    if (view.value?.room?.lackedGame === lacked)
      announce(`${first.title} is another game or revision than the host's.`);
  }, TIME_TO_FIND_GAME_MS);
}

export async function takeFiles(files: File[]): Promise<void> {
  const games = files.filter((file) => !BELONGS_TO_A_GAME.test(file.name));
  if (games.length > 0) await takeGames(games);
  for (const file of files.filter((file) => !games.includes(file))) {
    if (/\.replay$/i.test(file.name)) await openReplay(file);
    else if (currentGame.value) await importFile(currentGame.value, file, view.value?.isOnline ?? false);
    else throw new Error(`Start the game that ${file.name} belongs to, and import it under Saves.`);
  }
}
