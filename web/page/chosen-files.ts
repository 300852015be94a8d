/** Files that the player has picked, or dropped anywhere on the page. */

import { announce, problem } from "./messages";
import { currentGame, missingGame, play, view, withWorker } from "./play";
import { importFile } from "./saves";
import { addGames } from "./storage/library";

const BELONGS_TO_A_GAME = /\.(srm|sav|state\d*|auto|replay)$/i;

async function takeGames(files: File[]): Promise<void> {
  const added = await withWorker((worker) => addGames(files, worker));
  const [first, missing] = [added[0], missingGame.value];
  if (!first) return;
  if (missing) {
    const wanted = added.find((game) => game.id === missing.id);
    if (!wanted)
      throw new Error(`${first.title} is another game or revision than the host's. It is in your library now.`);
    missingGame.value = undefined;
    await play(wanted, missing.room);
  } else if (!problem.value) {
    announce(added.length === 1 ? `${first.title} is in your library.` : `${added.length} games are in your library.`);
  }
}

export async function takeFiles(files: File[]): Promise<void> {
  const games = files.filter((file) => !BELONGS_TO_A_GAME.test(file.name));
  if (games.length > 0) await takeGames(games);
  for (const file of files.filter((file) => !games.includes(file))) {
    if (!currentGame.value) throw new Error(`Start the game that ${file.name} belongs to, and import it under Saves.`);
    await importFile(currentGame.value, file, view.value?.isOnline ?? false);
  }
}
