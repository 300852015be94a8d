/**
 * Plays the game's sound at the loudspeaker's rate. The game keeps time by one clock and the loudspeaker by another, so
 * the sound is stretched by up to half a percent, which no one hears, to keep just enough of it waiting.
 */

import { GAME_SAMPLE_RATE, type GameSound } from "../shared/sound";

const PAIRS_A_MS = GAME_SAMPLE_RATE / 1000;
const CAPACITY = 1 << 15;
const FIRST_TARGET = 30 * PAIRS_A_MS;
const MAX_TARGET = 150 * PAIRS_A_MS;
/** Added to the target whenever the sound runs out, for a device that takes it in large gulps. */
const TARGET_STEP = 10 * PAIRS_A_MS;
/** A longer gap is a pause, and says nothing of the device. More than this above the target is skipped. */
const LONGEST_HICCUP = 80 * PAIRS_A_MS;
const MAX_STRETCH = 0.005;
/** The share by which the mean of what is waiting follows it, in each block of output. */
const SMOOTHING = 0.005;
/** A level that is left when the sound runs out falls by this share for each sample, so that there is no click. */
const FADE = 0.995;

export class Playback {
  readonly #channels = [new Float32Array(CAPACITY), new Float32Array(CAPACITY)];
  readonly #levels = [0, 0];
  /** Both count pairs from the start. */
  #written = 0;
  #position = 0;
  #target = FIRST_TARGET;
  #meanWaiting = FIRST_TARGET;
  /** How long the sound has been out for, in pairs. It is 0 while it plays. */
  #gap = Infinity;

  add(sound: GameSound): void {
    const pairs = sound.length / 2;
    this.#channels.forEach((ring, channel) => {
      for (let pair = 0; pair < pairs; pair++) {
        ring[(this.#written + pair) % CAPACITY] = (sound[2 * pair + channel] ?? 0) / 0x8000;
      }
    });
    this.#written += pairs;
    if (this.#written - this.#position > this.#target + LONGEST_HICCUP) this.#position = this.#written - this.#target;
  }

  /** Fills a block of output for each channel, at that many samples a second. */
  play(outputs: Float32Array[], rate: number): void {
    const waiting = this.#written - this.#position;
    this.#meanWaiting += (waiting - this.#meanWaiting) * SMOOTHING;
    const stretch = MAX_STRETCH * Math.min(1, this.#meanWaiting / this.#target - 1);
    const step = (GAME_SAMPLE_RATE / rate) * (1 + stretch);
    const needed = step * (outputs[0]?.length ?? 0);
    if (waiting < (this.#gap > 0 ? this.#target : needed + 2)) {
      this.#gap += needed;
      outputs.forEach((output, channel) => this.#fadeOut(output, channel));
      return;
    }
    if (this.#gap > 0 && this.#gap < LONGEST_HICCUP) this.#target = Math.min(MAX_TARGET, this.#target + TARGET_STEP);
    this.#gap = 0;
    outputs.forEach((output, channel) => this.#interpolate(output, channel, step));
    this.#position += needed;
  }

  #fadeOut(output: Float32Array, channel: number): void {
    let level = this.#levels[channel] ?? 0;
    for (let at = 0; at < output.length; at++) output[at] = level *= FADE;
    this.#levels[channel] = level;
  }

  #interpolate(output: Float32Array, channel: number, step: number): void {
    const ring = this.#channels[channel] ?? [];
    for (let at = 0; at < output.length; at++) {
      const position = this.#position + at * step;
      const whole = Math.floor(position);
      const before = ring[whole % CAPACITY] ?? 0;
      output[at] = before + ((ring[(whole + 1) % CAPACITY] ?? 0) - before) * (position - whole);
    }
    this.#levels[channel] = output.at(-1) ?? 0;
  }
}
