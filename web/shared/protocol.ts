/** All that passes between the page and its worker. The shapes that the Rust in `src/` reads or writes are here too. */

export type Bytes = Uint8Array<ArrayBuffer>;
export type Role = "host" | "guest" | "spectator";

export interface GameFacts {
  /** Equal for two copies of one game, whatever their files are called. */
  id: string;
  /** It is 0 for a game with no battery save. */
  saveLength: number;
}

export interface OptionDefinition {
  key: string;
  label: string;
  help: string;
  category: string;
  /** The default is first. */
  values: { value: string; label: string }[];
}

/** A list that is left out means the public services. */
export type Services = { usable: { relays?: string[]; relayToken?: string; lookup?: string[] } } | { unusable: string };

export interface GameSetup {
  title: string;
  options: Record<string, string>;
  services: Services;
  slot: number;
  hasWebRtc: boolean;
  address: string;
}

export type Choice =
  | { kind: "unavailable" }
  | { kind: "act"; action: number; replay: string | null }
  | { kind: "page"; onOpening: number | null; items: MenuItem[] }
  | { kind: "say"; readyMade: string[] }
  | { kind: "name" }
  | { kind: "code"; role: Role };

export interface MenuItem {
  label: string;
  value: string;
  help: string;
  choice: Choice;
}

export interface Seat {
  seat: number;
  /** From 1. There is none while it is another player's turn. */
  pad: number | null;
  name: string;
  route: "you" | "direct" | "relayed" | "by host" | "paused" | "missing";
  pingMs: number | null;
  isSlow: boolean;
  isReady: boolean;
}

export interface Room {
  role: Role;
  code: string;
  /** Each row of the QR code has a # for each dark square. */
  link: { address: string; qrCode: string[] | null } | null;
  /** There are none until the room is open or found. */
  seats: Seat[];
  size: number;
  watching: number;
  isLocked: boolean;
  status: string;
  lines: string[];
}

export interface View {
  name: string;
  closeReason: string | null;
  /** From 0 to 1, while the microphone is open. */
  microphoneLevel: number | null;
  room: Room | null;
  menu: MenuItem[];
  /** The picture's width over its height. */
  aspect: number;
  /** The player is in a room, or is about to be. */
  isOnline: boolean;
  isReplay: boolean;
  mayChangeGame: boolean;
}

export type Message =
  | { kind: "news" | "chat" | "problem" | "cantEnter" | "codeInUse" | "chooseGame"; text: string }
  | { kind: "wrongGame"; text: string; game: { id: string; title: string } };

export type GameEvent =
  | { kind: "saveChanged" }
  | { kind: "message"; message: Message }
  | { kind: "optionChanged"; key: string; value: string };

export type FileChange =
  | { kind: "write" | "append"; path: string; content: Bytes }
  | { kind: "move"; path: string; from: string }
  | { kind: "remove"; path: string };

export type PeerRequest =
  | { kind: "open"; peer: number; makesOffer: boolean }
  | { kind: "signal"; peer: number; signal: string }
  | { kind: "send"; peer: number; packet: Bytes }
  | { kind: "close"; peer: number };

export type WorkerEvent =
  | Exclude<GameEvent, { kind: "saveChanged" }>
  | { kind: "saveChanged"; save: Bytes }
  | { kind: "picture"; pixels: Bytes; width: number }
  | { kind: "view"; view: View }
  | { kind: "file"; change: FileChange }
  | { kind: "peer"; request: PeerRequest }
  | { kind: "microphone"; isWanted: boolean }
  | { kind: "crashed"; cause: string };

/** What the page can ask of the worker. A call that the player's input makes fail throws a message for the player. */
export interface WorkerCalls {
  /** `audio` leads to the audio worklet. `tab` marks the changes to files that this worker has made itself. */
  start(audio: MessagePort, tab: string): Promise<OptionDefinition[]>;
  /** With no file, it is the built-in game. */
  inspectGame(file: Bytes | undefined, title: string): GameFacts;
  checkCodeOrLink(text: string): void;
  load(file: Bytes | undefined, save: Bytes | undefined, setup: GameSetup): void;
  unload(): void;

  /** The buttons that are down on each controller. */
  hold(held: number[]): void;
  setCircumstances(circumstances: Circumstances): void;
  /** Gives a message for the player if the change has to wait. */
  setOption(key: string, value: string): string | undefined;
  /** Ends when the worker knows of the page's change to that file. */
  readFileAgain(path: string): Promise<void>;
  reset(): void;
  save(): Bytes;
  decodeSave(file: Bytes): Bytes;
  saveState(): Bytes | undefined;
  loadState(file: Bytes): boolean;

  host(): void;
  enter(role: Role, codeOrLink: string): void;
  choose(action: number): void;
  rename(name: string): void;
  say(line: string): void;

  takePeerSignal(peer: number, signal: string): void;
  takePeerPacket(peer: number, packet: Bytes): void;
  takeMicrophoneFailure(why: string): void;
}

export interface Circumstances {
  isVisible: boolean;
  isAudible: boolean;
  /** It counts only while the player is alone. */
  isPaused: boolean;
}
