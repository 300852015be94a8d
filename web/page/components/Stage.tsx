/** The picture, and the way to play it: a line of keys, or a pad on a touch screen. */

import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

import { isPaused } from "../emulator";
import { BUTTONS, type Button } from "../input/buttons";
import { keyName } from "../input/keyboard";
import { view } from "../play";
import { screen } from "../screen";
import { isAudible } from "../sound";
import { Icon } from "./Icon";
import { TouchPad } from "./TouchPad";

function Keys({ mayTalk }: { mayTalk: boolean }) {
  const buttons: Button[] = ["b", "a", "select", "start", ...(mayTalk ? (["talk"] as const) : [])];
  return (
    <p class="keys">
      <span>
        {(["up", "left", "down", "right"] as const).map((button) => (
          <kbd key={button}>{keyName(button)}</kbd>
        ))}{" "}
        Move
      </span>
      {buttons.map((button) => (
        <span key={button}>
          <kbd>{keyName(button)}</kbd> {BUTTONS[button].label}
        </span>
      ))}
    </p>
  );
}

export function Stage({ title }: { title: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const aspect = useComputed(() => view.value?.aspect ?? 4 / 3);
  const mayTalk = useComputed(() => ["host", "guest"].includes(view.value?.room?.role ?? ""));
  const standsStill = useComputed(() => isPaused.value && !view.value?.isOnline);
  useLayoutEffect(() => {
    Object.assign(screen, {
      tabIndex: 0,
      role: "application",
      ariaLabel: `${title}. Tab leaves it, and Escape comes back.`,
    });
    frame.current?.prepend(screen);
  }, [title]);
  return (
    <div class="stage" style={{ "--aspect": aspect.value }}>
      <div class="picture" ref={frame}>
        {standsStill.value && <p class="over-picture">Paused</p>}
        {!isAudible.value && !standsStill.value && (
          <button type="button" class="over-picture">
            <Icon name="sound" /> Turn the sound on
          </button>
        )}
      </div>
      <Keys mayTalk={mayTalk.value} />
      <TouchPad mayTalk={mayTalk.value} />
    </div>
  );
}
