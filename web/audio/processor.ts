/** The audio worklet. It plays what the worker sends, and sends the worker whatever microphone is plugged into it. */

import type { GameSound, MicrophoneSound } from "../shared/sound";
import { Playback } from "./playback";

class ContraProcessor extends AudioWorkletProcessor implements AudioWorkletProcessorImpl {
  readonly #playback = new Playback();
  #worker: MessagePort | undefined;

  constructor() {
    super();
    // The page sends a port to each worker that it starts, so that sound never waits for the page.
    this.port.onmessage = ({ data: worker }: MessageEvent<MessagePort>) => {
      this.#worker = worker;
      worker.onmessage = ({ data: sound }: MessageEvent<GameSound>) => this.#playback.add(sound);
    };
  }

  process(inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    this.#playback.play(outputs[0] ?? [], sampleRate);
    const samples = inputs[0]?.[0];
    if (samples) this.#worker?.postMessage({ samples, rate: sampleRate } satisfies MicrophoneSound);
    return true;
  }
}

registerProcessor("contra", ContraProcessor);
