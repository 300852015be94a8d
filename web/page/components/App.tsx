import { useSignal } from "@preact/signals";

import { takeFiles } from "../chosen-files";
import { attempt } from "../messages";
import { currentGame, isLoading } from "../play";
import { DeleteQuestion, deletion } from "./DeleteQuestion";
import { Home } from "./Home";
import { Messages } from "./Messages";
import { Play } from "./Play";

export function App() {
  const isDragging = useSignal(false);
  const drag = (event: DragEvent) => {
    event.preventDefault();
    isDragging.value = event.type === "dragover";
    if (event.type === "drop") attempt(takeFiles([...(event.dataTransfer?.files ?? [])]));
  };
  const game = currentGame.value;
  return (
    <div class={isDragging.value ? "app dragging" : "app"} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      {game ? <Play game={game} /> : <Home />}
      {isLoading.value && !game && (
        <p class="loading" role="status">
          Loading…
        </p>
      )}
      {deletion.value && <DeleteQuestion about={deletion.value} />}
      <Messages />
    </div>
  );
}
