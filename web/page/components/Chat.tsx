/** Chat and the button to talk. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

import { ask } from "../play";
import { HoldButton } from "./HoldButton";
import { Icon } from "./Icon";

/** That of a line on the wire. */
const MAX_LINE_LENGTH = 80;

function say(line: string): void {
  if (line.trim()) ask((worker) => worker.say(line));
}

/** With no ready-made lines, the player can only read. */
export function Chat({ lines, readyMade }: { lines: string[]; readyMade: string[] | null }) {
  const draft = useSignal("");
  const log = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [lines.join("\n")]);
  const send = (event: Event) => {
    event.preventDefault();
    say(draft.value);
    draft.value = "";
  };
  return (
    <section class="chat">
      <h2>Chat</h2>
      <ul ref={log} aria-label="Chat">
        {lines.map((line, at) => (
          <li key={at}>{line}</li>
        ))}
      </ul>
      {readyMade && (
        <>
          <form class="row" onSubmit={send}>
            <input
              aria-label="Your line"
              placeholder="Say something"
              autocomplete="off"
              maxLength={MAX_LINE_LENGTH}
              value={draft.value}
              onInput={({ currentTarget }) => (draft.value = currentTarget.value)}
            />
            <button type="submit">Send</button>
          </form>
          <div class="chips">
            {readyMade.map((line) => (
              <button key={line} type="button" onClick={() => say(line)}>
                {line}
              </button>
            ))}
          </div>
        </>
      )}
    </section>
  );
}

/** `level` is the microphone's, while it is open. */
export function TalkButton({ level }: { level: number | null }) {
  return (
    <HoldButton button="talk">
      <Icon name="microphone" /> Hold to talk
      {level !== null && <meter aria-hidden="true" min={-60} max={0} value={20 * Math.log10(level || 1e-3)} />}
    </HoldButton>
  );
}
