/** The screen of a running game: a bar, the picture, and one panel beside it or over it. */

import { useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";

import type { LibraryGame } from "../../shared/database";
import { isPaused } from "../emulator";
import { listenToKeyboard } from "../input/keyboard";
import { isQuickMenuOpen, quickLines } from "../input/shortcuts";
import { attempt, isRoomInView } from "../messages";
import { choose, obstacle, quit, view } from "../play";
import { screen } from "../screen";
import { HoldButton } from "./HoldButton";
import { Icon, IconButton } from "./Icon";
import { RoomPanel } from "./RoomPanel";
import { SavesPanel } from "./SavesPanel";
import { SettingsPanel } from "./SettingsPanel";
import { Stage } from "./Stage";

const PANELS = [
  { name: "Room", icon: "room" },
  { name: "Saves", icon: "saves" },
  { name: "Settings", icon: "settings" },
] as const;
type Panel = (typeof PANELS)[number]["name"];

/** The same width is in `play.css`. */
const hasSpaceForPanel = () => matchMedia("(min-width: 900px) and (min-height: 500px)").matches;

function giveKeysToGame(): void {
  screen.focus({ preventScroll: true });
}

/** Otherwise the Enter key would press the last button that was clicked, and not Start. */
function afterClick({ detail, target }: MouseEvent): void {
  if (detail > 0 && target instanceof Element && target.closest("button:not(.keeps-focus), summary")) giveKeysToGame();
}

let isUsingPointer = false;

/** Otherwise the arrows would go on changing an option or a time that was chosen with the mouse. */
function afterChange({ target }: Event): void {
  if (isUsingPointer && target instanceof Element && target.matches("select, [type=range]")) giveKeysToGame();
}

function afterKey({ key }: KeyboardEvent): void {
  isUsingPointer = false;
  if (key !== "Escape") return;
  isQuickMenuOpen.value = false;
  giveKeysToGame();
}

async function toggleFullScreen(): Promise<void> {
  await (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
}

/** Alone they pause and rewind. In a room they pause for all, and open the quick menu. A replay has its own. */
function GameButtons() {
  const { isOnline, room, replay } = view.value ?? {};
  if (replay) return null;
  if (!isOnline) {
    return (
      <>
        <HoldButton button="rewind" class="quiet" label="Hold to rewind">
          <Icon name="rewind" />
        </HoldButton>
        <IconButton
          icon={isPaused.value ? "play" : "pause"}
          label={isPaused.value ? "Resume" : "Pause"}
          onClick={() => (isPaused.value = !isPaused.value)}
        />
      </>
    );
  }
  const shortcut = room?.shortcuts.pause ?? room?.shortcuts.resume;
  return (
    <>
      {quickLines.value.length > 0 && (
        <button
          type="button"
          class="quiet tab"
          aria-label="Quick chat"
          title="Quick chat"
          aria-expanded={isQuickMenuOpen.value}
          onClick={() => (isQuickMenuOpen.value = !isQuickMenuOpen.value)}
        >
          <Icon name="chat" />
        </button>
      )}
      {shortcut && (
        <IconButton
          icon={room?.shortcuts.pause ? "pause" : "play"}
          label={shortcut.label}
          onClick={() => choose(shortcut.action)}
        />
      )}
    </>
  );
}

export function Play({ game }: { game: LibraryGame }) {
  const panel = useSignal<Panel | undefined>(hasSpaceForPanel() ? "Room" : undefined);
  const players = useComputed(() => view.value?.room?.seats.length ?? 0);
  const hasCompany = useComputed(() => players.value >= 2 || Boolean(view.value?.room?.watching.length));
  const waitsAsHost = useComputed(() => view.value?.room?.role === "host" && !hasCompany.value);
  const hasBeenStopped = useComputed(() => Boolean(obstacle.value ?? view.value?.closeReason));
  const hasMuchToSee = useComputed(() => hasCompany.value || Boolean(view.value?.replay));
  useEffect(listenToKeyboard, []);
  useEffect(giveKeysToGame, []);
  useSignalEffect(() => {
    if (waitsAsHost.value || hasBeenStopped.value) panel.value = "Room";
    // On a phone the panel covers the pad.
    else if (hasMuchToSee.value && !hasSpaceForPanel()) panel.value = undefined;
  });
  useSignalEffect(() => {
    isRoomInView.value = panel.value === "Room";
    return () => void (isRoomInView.value = true);
  });
  const toggleFullScreenAndPanel = () => {
    if (!document.fullscreenElement) panel.value = undefined;
    attempt(toggleFullScreen());
  };

  return (
    <main
      class="play"
      onClick={afterClick}
      onKeyDown={afterKey}
      onChange={afterChange}
      onPointerDown={() => (isUsingPointer = true)}
    >
      <header class="bar">
        <IconButton icon="back" label="Close the game" onClick={() => attempt(quit())} />
        <h1>{game.title}</h1>
        <GameButtons />
        {document.fullscreenEnabled && (
          <IconButton icon="fullScreen" label="Full screen" onClick={toggleFullScreenAndPanel} />
        )}
        <nav aria-label="Panels">
          {PANELS.map(({ name, icon }) => (
            <button
              key={name}
              type="button"
              class="quiet tab"
              aria-label={name}
              aria-expanded={panel.value === name}
              onClick={() => (panel.value = panel.value === name ? undefined : name)}
            >
              <Icon name={icon} />
              <span>{name}</span>
              {name === "Room" && players.value > 0 && <b class="count">{players.value}</b>}
            </button>
          ))}
        </nav>
      </header>
      <Stage title={game.title} />
      {panel.value && (
        <aside class="panel" aria-label={`${panel.value} panel`}>
          {panel.value === "Room" && <RoomPanel />}
          {panel.value === "Saves" && <SavesPanel key={game.id} game={game} />}
          {panel.value === "Settings" && <SettingsPanel />}
        </aside>
      )}
    </main>
  );
}
