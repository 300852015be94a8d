/** All that passes between the page and its worker. The shapes that the Rust in `src/` reads or writes are here too. */

export type Bytes = Uint8Array<ArrayBuffer>;
export type Role = "host" | "guest" | "spectator";

export interface GameFacts {
  /** Equal for two copies of one game, whatever their files are called. */
  id: string;
  /** It is 0 for a game with no battery save. */
  saveLength: number;
}

export interface NamedGame {
  id: string;
  title: string;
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
  | { kind: "games" }
  | { kind: "code" };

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
  isSittingOut: boolean;
  lacksGame: boolean;
}

export interface Shortcut {
  label: string;
  help: string;
  action: number;
}

/** What an evening needs most. Each is there only while it can be done. */
export type Shortcuts = Record<"pause" | "resume" | "seat" | "pass" | "goBack", Shortcut | null>;

export interface Room {
  role: Role;
  code: string;
  /** Each row of the QR code has a # for each dark square. */
  link: { address: string; qrCode: string[] | null } | null;
  /** There are none until the room is open or found. */
  seats: Seat[];
  size: number;
  watching: string[];
  /** Whoever is next up comes first. */
  queue: string[];
  isLocked: boolean;
  status: string;
  lines: string[];
  /** Lines of chat to choose from. There are none while no one would read them. */
  readyMade: string[] | null;
  /** For up, left, right and down. */
  quickLines: string[];
  shortcuts: Shortcuts;
  /** For a host: who has the game that they have proposed, and what to do about it. */
  proposal: MenuItem[];
  /** The title of the room's game, if the player doesn't have it. */
  lackedGame: string | null;
}

export interface Replay {
  isPlaying: boolean;
  /** As in "x1/2". */
  speed: string;
  /** How many of its frames have been played. */
  position: number;
  frames: number;
  framesASecond: number;
  showsPads: boolean;
}

export type ReplayControl =
  "stop" | "playFromHere" | "togglePause" | "togglePads" | "faster" | "slower" | { seekTo: number } | { step: number };

export interface View {
  name: string;
  closeReason: string | null;
  /** From 0 to 1, while the microphone is open. */
  microphoneLevel: number | null;
  /** What the player is waiting for. It is empty if that is nothing. */
  status: string;
  /** The last code that was entered, if it has not led into a room. */
  unusedCode: string | null;
  /** With the action for each answer. */
  question: { text: string; yes: number; no: number } | null;
  room: Room | null;
  replay: Replay | null;
  /** Invitations first. They are in the menu too. */
  friendsRooms: MenuItem[];
  menu: MenuItem[];
  /** The picture's width over its height. */
  aspect: number;
  /** The player is in a room, or is about to be. */
  isOnline: boolean;
  mayChangeGame: boolean;
}

export interface Message {
  kind: "shownElsewhere" | "hint" | "chat" | "news" | "problem" | "cantEnter" | "codeInUse" | "lacksGame";
  text: string;
  /** It outdates any older message with the same. */
  subject: string | null;
}

/** Each `game` is an id. */
export type GameEvent =
  | { kind: "saveChanged"; game: string }
  | { kind: "listWanted" }
  | { kind: "gameWanted"; game: string }
  | { kind: "gameChanged"; game: string }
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
  | { kind: "saveChanged"; game: string; save: Bytes }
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

  /** All the games that can be picked. It is also the answer to `listWanted`. */
  setLibrary(games: NamedGame[]): void;
  /** Proposes it if anyone else is in the room, and otherwise plays it. */
  chooseGame(id: string): void;
  /** These two answer `gameWanted`. */
  takeGame(game: NamedGame, file: Bytes | undefined, save: Bytes | undefined): void;
  takeGameFailure(id: string, why: string): void;

  gameOfReplay(file: Bytes): NamedGame;
  openReplay(file: Bytes): void;
  controlReplay(control: ReplayControl): void;

  /** The buttons that are down on each controller. */
  hold(held: number[]): void;
  setCircumstances(circumstances: Circumstances): void;
  /** Gives a message for the player if the change has to wait. */
  setOption(key: string, value: string): string | undefined;
  /** Ends when the worker knows of the page's change to that file. */
  readFileAgain(path: string): Promise<void>;
  reset(): void;
  saveOf(id: string): Bytes;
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
  /** The game runs unseen, only so that the first screen has friends' rooms. */
  isStandingBy: boolean;
}
