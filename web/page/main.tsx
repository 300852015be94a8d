/** Starts the page, or says why this browser can't. */

import { render } from "preact";

import { App } from "./components/App";
import { listenToGamepads } from "./input/gamepads";
import { listenToShortcuts } from "./input/shortcuts";
import { attempt, describe } from "./messages";
import { startPlay } from "./play";
import { connect } from "./storage/database";
import { readLibrary } from "./storage/library";
import { readSettings } from "./storage/settings";
import { whyUnsupported } from "./support";

async function start(page: Element): Promise<void> {
  const unsupported = whyUnsupported();
  if (unsupported) throw new Error(unsupported);
  await connect();
  await Promise.all([readSettings(), readLibrary()]);
  listenToGamepads();
  listenToShortcuts();
  const started = startPlay();
  render(<App />, page);
  attempt(started);
  // The copy for playing offline is made afterwards, so that it takes nothing from a first download.
  await started.catch(() => undefined);
  if ("serviceWorker" in navigator) await navigator.serviceWorker.register("service-worker.js").catch(console.warn);
}

const page = document.getElementById("page") ?? document.body;
document.getElementById("no-script")?.remove();
start(page).catch((error: unknown) => {
  render(
    <p class="dead-end" role="alert">
      {describe(error)}
    </p>,
    page,
  );
});
