/** What the first controller can do in a room with the game in view. The game never sees a press that is taken for that. */

import { computed, signal } from "@preact/signals";

import type { Shortcut } from "../../shared/protocol";
import { announce } from "../messages";
import { ask, choose, view } from "../play";
import { BUTTONS, type Button, held, heldForGame } from "./buttons";

export interface QuickChoice {
  button: Button;
  label: string;
  run: () => void;
}

/** In the order of the room's `quickLines`. */
const DIRECTIONS = ["up", "left", "right", "down"] as const;

/** It is open while its button is held, or from a click on the page's own until something is chosen. */
export const isQuickMenuOpen = signal(false);

function sayQuickly(line: string): void {
  ask((worker) => worker.say(line));
  announce(`You: ${line}`);
}

function choiceFor(button: Button, shortcut: Pick<Shortcut, "label" | "action"> | null): QuickChoice[] {
  return shortcut ? [{ button, label: shortcut.label, run: () => choose(shortcut.action) }] : [];
}

/** There are none until someone else is in the room. */
export const quickLines = computed((): QuickChoice[] => {
  const room = view.value?.room;
  if (!room?.readyMade) return [];
  return DIRECTIONS.map((button, at) => {
    const line = room.quickLines[at] ?? "";
    return { button, label: line, run: () => sayQuickly(line) };
  });
});

export const quickActions = computed((): QuickChoice[] => {
  const { room, question } = view.value ?? {};
  if (!room) return [];
  const { pause, resume, seat, pass, goBack } = room.shortcuts;
  return [
    ...choiceFor("start", pause ?? resume),
    ...choiceFor("select", seat),
    // Not A and B, which someone who opens the menu by mistake is likely to be pressing.
    ...choiceFor("turboA", pass),
    ...choiceFor("turboB", question ? null : goBack),
    ...choiceFor("a", question ? { label: "Yes", action: question.yes } : null),
    ...choiceFor("b", question ? { label: "No", action: question.no } : null),
  ];
});

function choicesInForce(): QuickChoice[] {
  if (isQuickMenuOpen.value) return [...quickLines.value, ...quickActions.value];
  return choiceFor("start", view.value?.room?.shortcuts.resume ?? null);
}

export function listenToShortcuts(): void {
  let before = 0;
  let taken = 0;
  held.subscribe(([first = 0, ...others]) => {
    const pressed = first & ~before;
    if ((first ^ before) & BUTTONS.quickMenu.bit) {
      isQuickMenuOpen.value = (first & BUTTONS.quickMenu.bit) !== 0 && quickLines.value.length > 0;
    }
    before = first;
    taken &= first;
    const choice = choicesInForce().find(({ button }) => pressed & BUTTONS[button].bit);
    if (choice) {
      taken |= BUTTONS[choice.button].bit;
      isQuickMenuOpen.value = false;
      choice.run();
    }
    heldForGame.value = [first & ~taken, ...others].map((buttons) => buttons & ~BUTTONS.quickMenu.bit);
  });
}
