/** Asks before a file is deleted. The browser's own `confirm` would stop the page, and with it a match's input. */

import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";

import { attempt } from "../messages";
import { withWorker } from "../play";
import { changeFileNow } from "../storage/files";

interface Deletion {
  label: string;
  path: string;
  afterwards?: () => void;
}

export const deletion = signal<Deletion | undefined>();

async function remove({ path, afterwards }: Deletion): Promise<void> {
  await changeFileNow({ kind: "remove", path });
  await withWorker((worker) => worker.readFileAgain(path));
  afterwards?.();
}

export function DeleteQuestion({ about }: { about: Deletion }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-labelledby="deletion" onClose={() => (deletion.value = undefined)}>
      <h2 id="deletion">Delete {about.label}?</h2>
      <form class="row" method="dialog">
        <button type="submit" class="primary">
          Keep it
        </button>
        <button type="submit" onClick={() => attempt(remove(about))}>
          Delete for good
        </button>
      </form>
    </dialog>
  );
}
