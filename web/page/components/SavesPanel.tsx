import { useSignal, useSignalEffect } from "@preact/signals";

import type { LibraryGame } from "../../shared/database";
import { takeFiles } from "../chosen-files";
import { attempt } from "../messages";
import { ask, view } from "../play";
import { exportFile, exportSave, loadState, saveState, statesFolder, storedFile, playOnSave } from "../saves";
import { COPIES_FOLDER, isCopyOf } from "../storage/battery";
import { changeCount, pathsBelow } from "../storage/files";
import { nameIn, withoutEnding } from "../storage/transfer";
import { deletion } from "./DeleteQuestion";
import { FileButton } from "./FileButton";
import { Icon, IconButton } from "./Icon";

/** Each such file's name ends in the time at which it was made. */
function labelOf(path: string): string {
  const asDate = (milliseconds: string) =>
    new Date(Number(milliseconds)).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return withoutEnding(nameIn(path)).replace(/\d{13}$/, asDate);
}

interface FileListProps {
  folder: string;
  /** What the first button of each file says and does. There is none while that is not possible. */
  use: { verb: string; suits?: (path: string) => boolean; run: (path: string) => Promise<void> } | undefined;
  exportName: (path: string) => string;
}

function FileList({ folder, use, exportName }: FileListProps) {
  const paths = useSignal<string[]>([]);
  useSignalEffect(() => {
    const count = changeCount.value;
    attempt(pathsBelow(folder).then((found) => count === changeCount.peek() && (paths.value = found.reverse())));
  });
  const remove = (path: string) => (deletion.value = { label: labelOf(path), path });
  if (paths.value.length === 0) return <p class="faint">None yet.</p>;
  return (
    <ul class="files">
      {paths.value.map((path) => (
        <li key={path} class="row">
          <span>{labelOf(path)}</span>
          {use && (use.suits?.(path) ?? true) && (
            <button type="button" onClick={() => attempt(use.run(path))}>
              {use.verb}
            </button>
          )}
          <IconButton
            icon="download"
            label={`Export ${labelOf(path)}`}
            onClick={() => attempt(exportFile(path, exportName(path)))}
          />
          <IconButton icon="remove" label={`Delete ${labelOf(path)}`} onClick={() => remove(path)} />
        </li>
      ))}
    </ul>
  );
}

export function SavesPanel({ game }: { game: LibraryGame }) {
  const { mayChangeGame = false, isOnline = false } = view.value ?? {};
  const hasSave = game.saveLength > 0;
  const load = { verb: "Load", run: async (path: string) => loadState(game, await storedFile(path)) };
  const playOn = {
    verb: "Use",
    suits: (path: string) => isCopyOf(game, path),
    run: async (path: string) => playOnSave(await storedFile(path)),
  };
  return (
    <>
      <section>
        <h2>Battery save</h2>
        <p class="faint">{hasSave ? "It is stored in this browser as you play." : "This game has none."}</p>
        <div class="row">
          {hasSave && (
            <button type="button" onClick={() => attempt(exportSave(game))}>
              <Icon name="download" /> Export save
            </button>
          )}
          <FileButton onFiles={(files) => attempt(takeFiles(files))}>
            <Icon name="add" /> Import
          </FileButton>
        </div>
        <p class="faint">
          Import takes a .srm, .state or .replay file from Contra in RetroArch, or from another browser.
        </p>
      </section>
      <section>
        <h2>States</h2>
        <div class="row">
          <button type="button" class="primary" onClick={() => attempt(saveState(game))}>
            Save state
          </button>
          <button type="button" onClick={() => ask((worker) => worker.reset())}>
            Reset the game
          </button>
        </div>
        <FileList
          folder={statesFolder(game)}
          use={mayChangeGame ? load : undefined}
          exportName={() => `${game.title}.state`}
        />
      </section>
      <section>
        <h2>Copies of saves</h2>
        <p class="faint">From matches, and from before a state or an import. Using one keeps your present save here.</p>
        <FileList folder={COPIES_FOLDER} use={hasSave && !isOnline ? playOn : undefined} exportName={nameIn} />
      </section>
    </>
  );
}
