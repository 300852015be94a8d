import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";

import { describe } from "../messages";
import { typedRoom } from "../play";
import type { Destination } from "../tab-note";

/** A mistake is shown beside the field. */
export function JoinForm({ enter }: { enter: (room: Destination) => Promise<void> }) {
  const mistake = useSignal("");
  const id = useId();
  const go = (role: Destination["role"]) => {
    mistake.value = "";
    enter({ role, codeOrLink: typedRoom.value }).catch((error: unknown) => (mistake.value = describe(error)));
  };
  return (
    <form
      class="join"
      onSubmit={(event) => {
        event.preventDefault();
        go("guest");
      }}
    >
      <label for={id}>Code or link</label>
      <div class="row">
        <input
          id={id}
          value={typedRoom.value}
          onInput={({ currentTarget }) => (typedRoom.value = currentTarget.value)}
          placeholder="K7QM-2XWD"
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          aria-invalid={mistake.value !== ""}
          aria-describedby={`${id}-mistake`}
        />
        <button type="submit">Join</button>
        <button type="button" class="quiet" onClick={() => go("spectator")}>
          Watch
        </button>
      </div>
      <p id={`${id}-mistake`} class="mistake" role="alert">
        {mistake.value}
      </p>
    </form>
  );
}
