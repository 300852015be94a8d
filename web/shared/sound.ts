/** What the worker and the audio worklet send each other. */

/** Pairs of left and right samples a second, in the game's sound. */
export const GAME_SAMPLE_RATE = 48_000;

/** Left and right in turn. */
export type GameSound = Int16Array;

export interface MicrophoneSound {
  samples: Float32Array;
  rate: number;
}
