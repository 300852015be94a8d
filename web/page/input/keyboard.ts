/** The keyboard as a pad. Keys are known by their place, so the layout is the same in every language. */

import { changeSettings, settings } from "../storage/settings";
import { ALL_BUTTONS, BUTTONS, type Button, bitsOf, heldKeys } from "./buttons";

const ARROWS: Record<string, string | undefined> = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** It is empty if the player has given the button's usual key to another, and none to this one. */
export function keyOf(button: Button): string {
  const [chosen, usual] = [settings.keys.value, BUTTONS[button].key];
  return chosen[button] ?? (Object.values(chosen).includes(usual) ? "" : usual);
}

/** As in "Right Shift" for ShiftRight, or "X" for KeyX. */
export function keyName(button: Button): string {
  const key = keyOf(button) || "None";
  return (ARROWS[key] ?? key).replace(/^(Key|Digit)/, "").replace(/^(.+)(Left|Right)$/, "$2 $1");
}

/** Contra's own words, with the key that this player has chosen. */
export function withOwnKeys(text: string): string {
  return text.replaceAll("Talk (W key)", `Talk (${keyName("talk")} key)`);
}

/** A button that had that key gets this one's old key, so that none is left without. */
export function setKey(button: Button, key: string): void {
  const displaced = ALL_BUTTONS.filter((other) => keyOf(other) === key).map((other) => [other, keyOf(button)] as const);
  changeSettings("keys", { ...Object.fromEntries(displaced), [button]: key });
}

export function resetKeys(): void {
  changeSettings("keys", Object.fromEntries(ALL_BUTTONS.map((button) => [button, BUTTONS[button].key])));
}

/** Whether the control with the focus, or the browser, has a use of its own for this key. */
function isForPage({ target, code, key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isShortcut = (ctrlKey || metaKey || altKey) && !["Control", "Meta", "Alt"].includes(key);
  if (isShortcut || !(target instanceof Element)) return isShortcut;
  if (target.closest("input, select, dialog")) return true;
  return ["Enter", "Space"].includes(code) && target.closest("button, summary, a") !== null;
}

/** Returns the way to stop. */
export function listenToKeyboard(): () => void {
  const down = new Set<string>();
  const update = () => (heldKeys.value = bitsOf(ALL_BUTTONS.filter((button) => down.has(keyOf(button)))));
  const releaseAll = () => {
    down.clear();
    update();
  };
  const listening = new AbortController();
  const { signal } = listening;
  const press = (event: KeyboardEvent) => {
    if (isForPage(event) || !ALL_BUTTONS.some((button) => keyOf(button) === event.code)) return;
    event.preventDefault();
    down.add(event.code);
    update();
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", ({ code }) => down.delete(code) && update(), { signal });
  addEventListener("blur", releaseAll, { signal });
  return () => {
    listening.abort();
    releaseAll();
  };
}
