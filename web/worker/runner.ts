/** Runs a game's frames by the clock. A display's rate plays no part, and a worker's timers go on in a hidden tab. */

import type { Game } from "../generated/contra_web";
import type { Bytes, Circumstances, GameEvent, View } from "../shared/protocol";
import { GAME_SAMPLE_RATE } from "../shared/sound";
import { tellPage } from "./page";

const CONTROLLERS = 4;
const IDLE_PERIOD_MS = 1000 / 60;
/** Time that was lost beyond this, as while the computer slept, is not made up for. */
const MAX_LATENESS_MS = 50;
const FRAMES_BETWEEN_VIEWS = 12;
const STANDBY_PERIOD_MS = 100;

export class Runner {
  readonly game: Game;
  readonly #audio: MessagePort;
  circumstances: Circumstances;
  #held = new Uint16Array(CONTROLLERS);
  /** A tap may begin and end between two frames, and must still count for one. */
  #pressedSinceFrame = new Uint16Array(CONTROLLERS);
  #dueMs = performance.now();
  #timer: number;
  #framesUntilView = 0;
  #lastView = "";

  constructor(game: Game, audio: MessagePort, circumstances: Circumstances) {
    this.game = game;
    this.#audio = audio;
    this.circumstances = circumstances;
    this.#timer = setTimeout(this.#tick);
  }

  hold(held: number[]): void {
    const before = this.#held;
    this.#held = before.map((_, controller) => held[controller] ?? 0);
    this.#pressedSinceFrame = this.#pressedSinceFrame.map(
      (pressed, controller) => pressed | ((held[controller] ?? 0) & ~(before[controller] ?? 0)),
    );
  }

  /** Lets `work` use the game, and passes on what comes of that. */
  use<T>(work: (game: Game) => T): T {
    const result = work(this.game);
    this.#passEventsOn();
    this.#framesUntilView = 0;
    return result;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.game.unload();
    this.#passEventsOn();
    this.game.free();
  }

  #tick = (): void => {
    const { isVisible, isPaused } = this.circumstances;
    const standsStill = (isPaused || !isVisible) && this.game.mayPause();
    const periodMs = standsStill ? IDLE_PERIOD_MS : this.#runFrame();
    if (this.#framesUntilView-- <= 0) this.#sendView();
    const now = performance.now();
    this.#dueMs = Math.max(this.#dueMs, now - MAX_LATENESS_MS) + periodMs;
    this.#timer = setTimeout(this.#tick, this.#dueMs - now);
  };

  /** Returns how long the frame lasts. */
  #runFrame(): number {
    const { isVisible, isAudible, isStandingBy } = this.circumstances;
    const held = this.#held.map((buttons, controller) => buttons | (this.#pressedSinceFrame[controller] ?? 0));
    this.#pressedSinceFrame.fill(0);
    this.game.runFrame(held, isVisible && !isStandingBy);
    // Before the picture, so that a game which is put away leaves its own last one as its thumbnail.
    this.#passEventsOn();
    if (isStandingBy) return STANDBY_PERIOD_MS;
    const pixels = new Uint8Array(this.game.takePicture().buffer) as Bytes;
    if (pixels.length > 0) tellPage({ kind: "picture", pixels, width: this.game.pictureWidth() }, [pixels.buffer]);
    const sound = this.game.sound();
    const periodMs = (1000 * sound.length) / 2 / GAME_SAMPLE_RATE;
    if (isAudible) this.#audio.postMessage(sound, [sound.buffer]);
    return periodMs || IDLE_PERIOD_MS;
  }

  #passEventsOn(): void {
    for (let text = this.game.nextEvent(); text !== undefined; text = this.game.nextEvent()) {
      const event = JSON.parse(text) as GameEvent;
      tellPage(event.kind === "saveChanged" ? { ...event, save: this.game.saveOf(event.game) as Bytes } : event);
    }
  }

  #sendView(): void {
    this.#framesUntilView = FRAMES_BETWEEN_VIEWS;
    const view = this.game.view();
    if (view !== this.#lastView) tellPage({ kind: "view", view: JSON.parse(view) as View });
    this.#lastView = view;
  }
}
