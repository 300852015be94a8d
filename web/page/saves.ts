/** Saves, states and replays, in the files that the libretro core reads and writes. */

import type { LibraryGame } from "../shared/database";
import type { Bytes } from "../shared/protocol";
import { announce } from "./messages";
import { restartWithSave, withWorker } from "./play";
import { keepCopyWhenPossible } from "./storage/battery";
import { changeFileNow, readFile } from "./storage/files";
import { download, readChosenFile } from "./storage/transfer";

export function statesFolder(game: LibraryGame): string {
  return `games/${game.id}/states/`;
}

export async function storedFile(path: string): Promise<Bytes> {
  const content = await readFile(path);
  if (!content) throw new Error("That file has gone. Another tab may have deleted it.");
  return content;
}

export async function exportFile(path: string, name: string): Promise<void> {
  download(name, await storedFile(path));
}

/** It comes from the running game, so it is there even if the storage is full. */
export async function exportSave(game: LibraryGame): Promise<void> {
  download(`${game.title}.srm`, await withWorker((worker) => worker.saveOf(game.id)));
}

export async function playOnSave(file: Bytes): Promise<void> {
  await restartWithSave(await withWorker((worker) => worker.decodeSave(file)));
  announce("The game has started again on that save. Your earlier one is kept as a copy.");
}

export async function saveState(game: LibraryGame): Promise<void> {
  const content = await withWorker((worker) => worker.saveState());
  if (!content) return;
  await changeFileNow({ kind: "write", path: `${statesFolder(game)}${Date.now()}.state`, content });
  announce("The state is saved.");
}

/** A state has a battery save in it, which takes the place of the player's. */
export async function loadState(game: LibraryGame, file: Bytes): Promise<void> {
  const save = await withWorker((worker) => worker.saveOf(game.id));
  if (!(await withWorker((worker) => worker.loadState(file)))) return;
  const isSame = (await withWorker((worker) => worker.saveOf(game.id))).every((byte, at) => byte === save[at]);
  if (!isSame) keepCopyWhenPossible(game, save);
  announce(isSame ? "The state is loaded." : "The state is loaded. Your battery save from before is kept as a copy.");
}

export async function importFile(game: LibraryGame, file: File, isOnline: boolean): Promise<void> {
  if (/\.(srm|sav)$/i.test(file.name)) {
    if (game.saveLength === 0) throw new Error(`${game.title} has no battery save.`);
    if (isOnline) throw new Error("A new save starts the game again. Leave the room first.");
    await playOnSave(await readChosenFile(file));
  } else if (/\.state(\d*|\.auto)$/i.test(file.name)) {
    await loadState(game, await readChosenFile(file));
  } else {
    throw new Error(`${file.name} is not a save, a state or a replay. Their names end in .srm, .state and .replay.`);
  }
}
