/** The buttons that are down, from every keyboard, screen and gamepad. */

import { computed, signal } from "@preact/signals";

/** The bits are those of `machine/src/input.rs`, and the keys are RetroArch's. */
export const BUTTONS = {
  up: { bit: 1 << 4, label: "Up", key: "ArrowUp" },
  down: { bit: 1 << 5, label: "Down", key: "ArrowDown" },
  left: { bit: 1 << 6, label: "Left", key: "ArrowLeft" },
  right: { bit: 1 << 7, label: "Right", key: "ArrowRight" },
  a: { bit: 1 << 0, label: "A", key: "KeyX" },
  b: { bit: 1 << 1, label: "B", key: "KeyZ" },
  start: { bit: 1 << 3, label: "Start", key: "Enter" },
  select: { bit: 1 << 2, label: "Select", key: "ShiftRight" },
  turboA: { bit: 1 << 8, label: "Turbo A", key: "KeyS" },
  turboB: { bit: 1 << 9, label: "Turbo B", key: "KeyA" },
  talk: { bit: 1 << 11, label: "Talk", key: "KeyW" },
  quickMenu: { bit: 1 << 10, label: "Quick chat", key: "KeyQ" },
  rewind: { bit: 1 << 12, label: "Rewind", key: "KeyR" },
};

export type Button = keyof typeof BUTTONS;
export const ALL_BUTTONS = Object.keys(BUTTONS) as Button[];

export function bitsOf(buttons: Iterable<Button>): number {
  return [...buttons].reduce((bits, button) => bits | BUTTONS[button].bit, 0);
}

/** These three play the first controller. */
export const heldKeys = signal(0);
export const heldTouches = signal(0);
export const heldPageButtons = signal(0);
/** Each plays a controller of its own. */
export const heldGamepads = signal<number[]>([]);

export const held = computed(() => {
  const [first = 0, ...others] = heldGamepads.value;
  return [first | heldKeys.value | heldTouches.value | heldPageButtons.value, ...others];
});

/** The same, without the presses that `shortcuts.ts` takes. */
export const heldForGame = signal<number[]>([]);

/** Of the eight directions, a diagonal is a little narrower than a straight one, since it is less often meant. */
const DIAGONAL_SLOPE = 0.5;

/** Where a stick or a thumb points, from the centre, with 1 at the rim. */
export function directionsAt(right: number, down: number, deadZone: number): Button[] {
  if (Math.hypot(right, down) < deadZone) return [];
  const directions: Button[] = [];
  if (Math.abs(right) > Math.abs(down) * DIAGONAL_SLOPE) directions.push(right > 0 ? "right" : "left");
  if (Math.abs(down) > Math.abs(right) * DIAGONAL_SLOPE) directions.push(down > 0 ? "down" : "up");
  return directions;
}
