import { useEffect, useRef } from "preact/hooks";

import { takeFiles } from "../chosen-files";
import { attempt } from "../messages";
import { missingGame } from "../play";
import { FileButton } from "./FileButton";
import { Problem } from "./Messages";

/** Asks for the host's game. The room is joined as soon as the file is there. */
export function MissingGame({ title }: { title: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby="missing-game" onClose={() => (missingGame.value = undefined)}>
      <h2 id="missing-game">The host is playing {title}</h2>
      <p>
        Choose your own copy of it, as a .nes or .zip file, and you join at once. Contra never sends a game from one
        player to another.
      </p>
      <Problem />
      <div class="row">
        <FileButton class="primary" onFiles={(files) => attempt(takeFiles(files))}>
          Choose the file
        </FileButton>
        <button type="button" class="quiet" onClick={() => dialog.current?.close()}>
          Not now
        </button>
      </div>
    </dialog>
  );
}
