import { news, problem } from "../messages";
import { IconButton } from "./Icon";

export function Problem() {
  return (
    <div role="alert">
      {problem.value && (
        <div class="message problem">
          <p>{problem.value}</p>
          <IconButton icon="close" label="Close this message" onClick={() => (problem.value = undefined)} />
        </div>
      )}
    </div>
  );
}

export function Messages() {
  return (
    <div class="messages">
      <Problem />
      <div role="log" aria-label="News">
        {news.value.map((text) => (
          <p key={text} class="message">
            {text}
          </p>
        ))}
      </div>
    </div>
  );
}
