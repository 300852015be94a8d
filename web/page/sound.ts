/** The loudspeaker. A browser lets a page make no sound until the player has clicked or typed in it. */

import { signal } from "@preact/signals";

import processorAddress from "../audio/processor?worker&url";

export const isAudible = signal(false);

export class Sound {
  readonly context = new AudioContext({ latencyHint: "interactive" });
  readonly worklet = this.#startWorklet();

  constructor() {
    for (const gesture of ["click", "pointerup", "keydown"])
      addEventListener(gesture, () => void this.context.resume(), true);
  }

  async #startWorklet(): Promise<AudioWorkletNode> {
    const { context } = this;
    await context.audioWorklet.addModule(processorAddress);
    const worklet = new AudioWorkletNode(context, "contra", {
      outputChannelCount: [2],
      channelCount: 1,
      channelCountMode: "explicit",
    });
    worklet.connect(context.destination);
    context.onstatechange = () => (isAudible.value = context.state === "running");
    isAudible.value = context.state === "running";
    return worklet;
  }

  /** A port for a worker, which leads straight to the worklet. */
  openPort(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    void this.worklet.then((worklet) => worklet.port.postMessage(port1, [port1]));
    return port2;
  }
}
