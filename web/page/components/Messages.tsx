import { useComputed } from "@preact/signals";

import { isRoomInView, news, problem } from "../messages";
import { view } from "../play";
import { IconButton } from "./Icon";

export function Messages() {
  // A game that the player lacks has a prompt of its own.
  const status = useComputed(() => (view.value?.room?.lackedGame ? "" : (view.value?.status ?? "")));
  const shown = news.value.filter(({ kind }) => kind !== "hint" || !isRoomInView.value);
  return (
    <div class="messages">
      <div role="status">{status.value && <p class="status-line">{status.value}</p>}</div>
      <div role="alert">
        {problem.value && (
          <div class="message problem">
            <p>{problem.value}</p>
            <IconButton icon="close" label="Close this message" onClick={() => (problem.value = undefined)} />
          </div>
        )}
      </div>
      <div role="log" aria-label="News">
        {shown.map(({ kind, text }) => (
          <p key={text} class="message" data-kind={kind}>
            {text}
          </p>
        ))}
      </div>
    </div>
  );
}
