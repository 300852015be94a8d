/** Gamepads. A browser tells of no change in one, so they are read often while any is plugged in. */

import { type Button, bitsOf, directionsAt, heldGamepads } from "./buttons";

const READ_EVERY_MS = 4;
const STICK_DEAD_ZONE = 0.45;

/** By their numbers in the standard layout. The face buttons are where RetroArch has them. */
const LAYOUT: [number, Button][] = [
  [0, "b"],
  [1, "a"],
  [2, "turboB"],
  [3, "turboA"],
  [4, "quickMenu"],
  [5, "talk"],
  [6, "rewind"],
  [8, "select"],
  [9, "start"],
  [12, "up"],
  [13, "down"],
  [14, "left"],
  [15, "right"],
];

function heldOn({ buttons, axes: [right = 0, down = 0] }: Gamepad): number {
  const pressed = LAYOUT.filter(([number]) => buttons[number]?.pressed).map(([, button]) => button);
  return bitsOf([...pressed, ...directionsAt(right, down, STICK_DEAD_ZONE)]);
}

export function listenToGamepads(): void {
  let timer: number | undefined;
  const read = () => {
    const gamepads = navigator.getGamepads().filter((gamepad) => gamepad !== null);
    // A hidden tab is told of no change, and would hold its last buttons for good.
    const now = document.hidden ? [] : gamepads.map(heldOn);
    if (now.join() !== heldGamepads.value.join()) heldGamepads.value = now;
    if (gamepads.length > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
  addEventListener("gamepadconnected", () => (timer ??= setInterval(read, READ_EVERY_MS)));
}
