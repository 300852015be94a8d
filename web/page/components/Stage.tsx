/** The picture, and the way to play it: a line of keys, or a pad on a touch screen. */

import { useComputed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

import { isPaused } from "../emulator";
import { BUTTONS, type Button } from "../input/buttons";
import { keyName } from "../input/keyboard";
import { quickLines } from "../input/shortcuts";
import { view } from "../play";
import { screen } from "../screen";
import { isAudible } from "../sound";
import { Icon } from "./Icon";
import { Prompts } from "./Prompts";
import { ReplayBar } from "./ReplayBar";
import { TouchPad } from "./TouchPad";

/** Some buttons, and what they do. */
type Hint = [Button[], string];

const WHILE_REPLAY_PLAYS: Hint[] = [
  [["a"], "Pause"],
  [["left", "right"], "Seek"],
  [["down", "up"], "Speed"],
  [["b"], "Stop"],
];
const WHILE_REPLAY_IS_STILL: Hint[] = [
  [["a"], "Play"],
  [["left", "right"], "Step"],
  [["start"], "Play from here"],
  [["b"], "Stop"],
];

function hintsNow(mayTalk: boolean): Hint[] {
  const { replay, isOnline } = view.value ?? {};
  if (replay) return replay.isPlaying ? WHILE_REPLAY_PLAYS : WHILE_REPLAY_IS_STILL;
  const buttons: Button[] = ["b", "a", "select", "start"];
  if (!isOnline) buttons.push("rewind");
  if (mayTalk) buttons.push("talk");
  if (quickLines.value.length > 0) buttons.push("quickMenu");
  return [
    [["up", "left", "down", "right"], "Move"],
    ...buttons.map((button): Hint => [[button], BUTTONS[button].label]),
  ];
}

function Keys({ mayTalk }: { mayTalk: boolean }) {
  return (
    <p class="keys">
      {hintsNow(mayTalk).map(([buttons, meaning]) => (
        <span key={meaning}>
          {buttons.map((button) => (
            <kbd key={button}>{keyName(button)}</kbd>
          ))}{" "}
          {meaning}
        </span>
      ))}
    </p>
  );
}

export function Stage({ title }: { title: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const aspect = useComputed(() => view.value?.aspect ?? 4 / 3);
  const mayTalk = useComputed(() => ["host", "guest"].includes(view.value?.room?.role ?? ""));
  const isReplay = useComputed(() => Boolean(view.value?.replay));
  const isOnline = useComputed(() => view.value?.isOnline ?? false);
  const standsStill = useComputed(() => isPaused.value && !isOnline.value);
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
      </div>
      <div class="prompts">
        {!isAudible.value && !standsStill.value && (
          <button type="button">
            <Icon name="sound" /> Turn the sound on
          </button>
        )}
        <Prompts />
      </div>
      <ReplayBar />
      <Keys mayTalk={mayTalk.value} />
      {!isReplay.value && <TouchPad mayTalk={mayTalk.value} mayRewind={!isOnline.value} />}
    </div>
  );
}
