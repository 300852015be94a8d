/**
 * A pad for thumbs. A touch that begins on the d-pad steers until it ends, wherever it slides. Any other presses the
 * buttons that are under it now, so a thumb can roll from B to A, or rest on both.
 */

import { useEffect, useRef } from "preact/hooks";

import { BUTTONS, type Button, bitsOf, directionsAt, heldTouches } from "../input/buttons";
import { Icon, type IconName } from "./Icon";

const DEAD_ZONE = 0.2;
/** A thumb reaches a button from this far outside it, in CSS pixels. */
const REACH = 12;
const TICK_MS = 8;
const ICONS: Partial<Record<Button, IconName>> = { talk: "microphone", rewind: "rewind" };

interface Touch {
  steers: boolean;
  bits: number;
}

function buttonsUnder(pad: HTMLElement, x: number, y: number): Button[] {
  const isUnder = (element: HTMLElement) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return x > left - REACH && x < right + REACH && y > top - REACH && y < bottom + REACH;
  };
  return [...pad.querySelectorAll<HTMLElement>("[data-button]")]
    .filter(isUnder)
    .map(({ dataset }) => dataset.button as Button);
}

function directionsFrom(cross: Element, x: number, y: number): Button[] {
  const { left, top, width } = cross.getBoundingClientRect();
  return directionsAt((2 * (x - left)) / width - 1, (2 * (y - top)) / width - 1, DEAD_ZONE);
}

export function TouchPad({ mayTalk, mayRewind }: { mayTalk: boolean; mayRewind: boolean }) {
  const cross = useRef<HTMLDivElement>(null);
  const touches = useRef(new Map<number, Touch>()).current;
  useEffect(() => () => void (heldTouches.value = 0), []);

  const follow = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const { type, pointerId, clientX: x, clientY: y, currentTarget: pad } = event;
    if (!cross.current) return;
    if (type === "pointerdown") {
      pad.setPointerCapture(pointerId);
      touches.set(pointerId, { steers: event.composedPath().includes(cross.current), bits: 0 });
    }
    if (type === "pointerup" || type === "pointercancel") touches.delete(pointerId);
    const touch = touches.get(pointerId);
    if (touch) touch.bits = bitsOf(touch.steers ? directionsFrom(cross.current, x, y) : buttonsUnder(pad, x, y));
    const bits = [...touches.values()].reduce((all, { bits }) => all | bits, 0);
    if (bits & ~heldTouches.value && "vibrate" in navigator) navigator.vibrate(TICK_MS);
    heldTouches.value = bits;
  };
  const look = (button: Button) => (heldTouches.value & BUTTONS[button].bit ? `${button} pressed` : button);
  const key = (button: Button) => (
    <div class={look(button)} data-button={button} role="button" aria-label={`${BUTTONS[button].label} button`}>
      {ICONS[button] ? <Icon name={ICONS[button]} /> : BUTTONS[button].label}
    </div>
  );

  return (
    <div
      class="touch-pad"
      onPointerDown={follow}
      onPointerMove={follow}
      onPointerUp={follow}
      onPointerCancel={follow}
      onContextMenu={(event) => event.preventDefault()}
    >
      <div class="cross" ref={cross} role="group" aria-label="D-pad">
        {(["up", "left", "right", "down"] as const).map((button) => (
          <div key={button} class={look(button)} />
        ))}
      </div>
      {key("b")}
      {key("a")}
      {key("select")}
      {key("start")}
      {mayTalk && key("talk")}
      {mayRewind && key("rewind")}
    </div>
  );
}
