/** Whether this browser can run Contra. */

const NEEDED = ["WebAssembly", "Worker", "indexedDB", "BroadcastChannel", "AudioWorkletNode", "HTMLDialogElement"];

export const TOO_OLD =
  "This browser is too old for Contra. Update it, or open this link in Chrome, Edge, Firefox or Safari from 2023 or later.";

/** What to tell the player if it can't. */
export function whyUnsupported(): string | undefined {
  if (!isSecureContext)
    return "Contra needs a secure connection. Open this page with https:// at the start of its address.";
  return NEEDED.every((name) => name in window) && "locks" in navigator ? undefined : TOO_OLD;
}
