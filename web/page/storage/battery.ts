/** A game's battery save. Two tabs may have one game open, and neither may overwrite the other's progress. */

import { type LibraryGame, joined } from "../../shared/database";
import type { Bytes } from "../../shared/protocol";
import { type Release, lock } from "../locks";
import { announce } from "../messages";
import { changeFile, changeFileNow, flushFiles, readFile } from "./files";
import { nameIn, safeName } from "./transfer";

/** Copies of saves, which nothing removes but the player. The player's Rust keeps other people's here too. */
export const COPIES_FOLDER = "save/saves/";
const LETTERS_COMPARED = 30;

/** The player's Rust cuts a long title short, and leaves out more of its marks than the page does. */
export function isCopyOf(game: LibraryGame, path: string): boolean {
  const letters = (text: string) => text.normalize().replace(/[^\p{L}\p{N}]/gu, "");
  return letters(nameIn(path)).startsWith(letters(game.title).slice(0, LETTERS_COMPARED));
}

/** If the storage is full, the copy waits in memory. */
export function keepCopyWhenPossible(game: LibraryGame, content: Bytes): void {
  changeFile({ kind: "write", path: pathForCopy(game), content });
}

function pathForCopy(game: LibraryGame): string {
  return `${COPIES_FOLDER}${safeName(game.title)} ${Date.now()}.srm`;
}

export class Battery {
  readonly #game: LibraryGame;
  readonly #path: string;
  /** There is none if another tab had the game open first. */
  readonly #release: Release | undefined;
  #copy: string | undefined;
  /** A copy of the game with another header may have left a longer save, whose end must stay. */
  #asRead: Bytes | undefined;

  private constructor(game: LibraryGame, release: Release | undefined) {
    this.#game = game;
    this.#path = `games/${game.id}/battery.srm`;
    this.#release = release;
  }

  static async open(game: LibraryGame): Promise<Battery> {
    return new Battery(game, game.saveLength > 0 ? await lock(`save ${game.id}`, true) : undefined);
  }

  async read(): Promise<Bytes | undefined> {
    this.#asRead = await readFile(this.#copy ?? this.#path);
    return this.#asRead;
  }

  store(save: Bytes): void {
    const content = this.#asRead ? joined(save, this.#asRead.subarray(save.length)) : save;
    if (!this.#release && !this.#copy) {
      this.#copy = pathForCopy(this.#game);
      announce("Another tab has this game open. What you save in this one goes to a copy, under Saves.");
    }
    changeFile({ kind: "write", path: this.#copy ?? this.#path, content });
  }

  checkReplaceable(): void {
    if (!this.#release)
      throw new Error("Another tab has this game open. Close it and reload this one, then try again.");
  }

  /** For a game that is not running. The earlier save is kept as a copy. */
  async replace(content: Bytes): Promise<void> {
    const earlier = await this.read();
    if (earlier) await changeFileNow({ kind: "write", path: pathForCopy(this.#game), content: earlier });
    await changeFileNow({ kind: "write", path: this.#path, content });
  }

  async close(): Promise<void> {
    await flushFiles();
    this.#release?.();
  }
}
