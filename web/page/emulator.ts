/** The worker that runs the game, and the devices that the page lends it. */

import { effect, signal } from "@preact/signals";
import { type Remote, transfer, wrap } from "comlink";

import type { OptionDefinition, WorkerCalls, WorkerEvent } from "../shared/protocol";
import { heldForGame } from "./input/buttons";
import { closeMicrophone, openMicrophone } from "./microphone";
import { closeAllPeers, takePeerRequest } from "./peers";
import { showPicture } from "./screen";
import { type Sound, isAudible } from "./sound";
import { changeFile } from "./storage/files";
import { allGames, nameBuiltInGame } from "./storage/library";
import { changeSettings } from "./storage/settings";
import { TOO_OLD } from "./support";

/** The events that are about the game that is being played, and not about a device. */
export type PlayEvent = Exclude<WorkerEvent, { kind: "picture" | "peer" | "file" | "optionChanged" | "microphone" }>;

export const isPaused = signal(false);
export const isStandingBy = signal(false);
export const optionTable = signal<OptionDefinition[]>([]);

const isVisible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => (isVisible.value = !document.hidden));

function whyNotStarted(cause: unknown): Error {
  const isTooOld = cause instanceof Error && cause.name === "CompileError";
  return new Error(isTooOld ? TOO_OLD : "Contra has not loaded. Check your connection, and reload the page.", {
    cause,
  });
}

export class Emulator {
  readonly #worker = new Worker(new URL("../worker/main.ts", import.meta.url), { type: "module" });
  readonly #calls = wrap<WorkerCalls>(this.#worker);
  readonly #tab = crypto.randomUUID();
  readonly #sound: Sound;
  readonly #stopEffects: (() => void)[];
  /** It fails if the worker can't start, and when it has crashed, since no call would be answered. */
  readonly broken: Promise<never>;
  /** Its calls, once it has started. They are inside an object because a promise would ask them for a `then`. */
  readonly ready: Promise<{ calls: Remote<WorkerCalls> }>;
  stun: string[] = [];

  constructor(sound: Sound, takeEvent: (event: PlayEvent) => void) {
    this.#sound = sound;
    this.broken = new Promise((_, reject) => {
      this.#worker.onerror = (event) => reject(whyNotStarted(event));
      this.#worker.onmessage = ({ data: event }: MessageEvent<WorkerEvent>) => {
        if (event.kind === "crashed") this.#stop();
        if (event.kind === "crashed") reject(new Error(CRASHED));
        const forPlay = this.#serveDevice(event);
        if (forPlay) takeEvent(forPlay);
      };
    });
    this.ready = Promise.race([this.#start(), this.broken]);
    this.#stopEffects = [
      effect(() => void this.#calls.hold(heldForGame.value)),
      effect(() => void this.#calls.setLibrary(allGames.value.map(({ id, title }) => ({ id, title })))),
      effect(() => {
        void this.#calls.setCircumstances({
          isVisible: isVisible.value,
          isAudible: isAudible.value,
          isPaused: isPaused.value,
          isStandingBy: isStandingBy.value,
        });
      }),
    ];
  }

  async #start(): Promise<{ calls: Remote<WorkerCalls> }> {
    const audio = this.#sound.openPort();
    optionTable.value = await this.#calls.start(transfer(audio, [audio]), this.#tab).catch((cause: unknown) => {
      throw whyNotStarted(cause);
    });
    await nameBuiltInGame(this.#calls);
    return { calls: this.#calls };
  }

  /** Gives the event back if it is not for a device. The answers to calls come this way too, and match no case. */
  #serveDevice(event: WorkerEvent): PlayEvent | undefined {
    switch (event.kind) {
      case "picture":
        showPicture(event.pixels, event.width);
        break;
      case "peer":
        takePeerRequest(event.request, this.stun, this.#calls);
        break;
      case "file":
        changeFile(event.change, this.#tab);
        break;
      case "optionChanged":
        changeSettings("options", { [event.key]: event.value });
        break;
      case "microphone":
        if (event.isWanted) void openMicrophone(this.#sound, (why) => void this.#calls.takeMicrophoneFailure(why));
        else closeMicrophone();
        break;
      case "view":
      case "message":
      case "saveChanged":
      case "listWanted":
      case "gameWanted":
      case "gameChanged":
      case "crashed":
        return event;
    }
    return undefined;
  }

  #stop(): void {
    this.#worker.onmessage = null;
    this.#worker.terminate();
    for (const stop of this.#stopEffects) stop();
    closeAllPeers();
    closeMicrophone();
  }
}

export const CRASHED =
  "The emulated console broke down, so the game and any match have ended. Your save is safe. Start the game again to go on.";
