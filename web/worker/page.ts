/** The worker's way to the page. */

import type { WorkerEvent } from "../shared/protocol";

export function tellPage(event: WorkerEvent, transfer: Transferable[] = []): void {
  self.postMessage(event, transfer);
}

/** After a panic or a trap, nothing in the module can be trusted. The page has every save so far, and starts a new worker. */
export function crash(cause: unknown): void {
  tellPage({ kind: "crashed", cause: String(cause) });
  self.close();
}
