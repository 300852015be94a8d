/** The microphone. The browser asks the player for it the first time that it is opened, and cancels its echo. */

import type { Sound } from "./sound";

const CAUSES: Record<string, string | undefined> = {
  NotAllowedError:
    "the browser refused the microphone. Allow it with the icon beside the page's address, then talk again",
  NotFoundError: "there is no microphone. Plug one in, then talk again",
};
const OTHER_CAUSE = "the microphone can't be opened. Close any other program that uses it, then talk again";

let opening: AbortController | undefined;

export function closeMicrophone(): void {
  opening?.abort();
  opening = undefined;
}

/** `fail` is told why, if it is refused or stops. */
export async function openMicrophone(sound: Sound, fail: (why: string) => void): Promise<void> {
  closeMicrophone();
  opening = new AbortController();
  const closed = opening.signal;
  try {
    const worklet = await sound.worklet;
    const audio = { echoCancellation: true, noiseSuppression: true, autoGainControl: true };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const source = sound.context.createMediaStreamSource(stream);
    source.connect(worklet);
    const stop = () => {
      source.disconnect();
      for (const track of stream.getTracks()) track.stop();
    };
    for (const track of stream.getTracks()) track.onended = () => fail("the microphone was unplugged, or has stopped");
    // The player may have left the room while the browser was asking.
    if (closed.aborted) stop();
    else closed.onabort = stop;
  } catch (error) {
    if (!closed.aborted) fail((error instanceof DOMException ? CAUSES[error.name] : undefined) ?? OTHER_CAUSE);
  }
}
