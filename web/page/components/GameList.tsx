/** The player's games, of which one can be played without leaving the room. */

import { useSignal } from "@preact/signals";

import { takeFiles } from "../chosen-files";
import { isPaused } from "../emulator";
import { attempt } from "../messages";
import { ask, currentGame } from "../play";
import { allGames } from "../storage/library";
import { FileButton } from "./FileButton";
import { Icon } from "./Icon";

/** A longer list gets a field to search it. */
const MAX_LISTED = 12;

function chooseGame(id: string): void {
  isPaused.value = false;
  ask((worker) => worker.chooseGame(id));
}

export function GameList() {
  const search = useSignal("");
  const others = allGames.value.filter(({ id }) => id !== currentGame.value?.id);
  const found = others.filter(({ title }) => title.toLowerCase().includes(search.value.trim().toLowerCase()));
  return (
    <div class="menu">
      {(others.length > MAX_LISTED || search.value) && (
        <input
          type="search"
          aria-label="Search your games"
          placeholder="Search your games"
          value={search.value}
          onInput={({ currentTarget }) => (search.value = currentTarget.value)}
        />
      )}
      {found.slice(0, MAX_LISTED).map(({ id, title }) => (
        <button key={id} type="button" class="item" onClick={() => chooseGame(id)}>
          {title}
        </button>
      ))}
      {found.length > MAX_LISTED && <p class="faint">And {found.length - MAX_LISTED} more.</p>}
      <FileButton class="quiet" onFiles={(files) => attempt(takeFiles(files))}>
        <Icon name="add" /> Add a game
      </FileButton>
    </div>
  );
}
