/** The controls of the replay on screen. The pad and its keys work it too, which the player's Rust sees to. */

import { useSignal } from "@preact/signals";

import type { Replay, ReplayControl } from "../../shared/protocol";
import { ask, view } from "../play";
import { IconButton } from "./Icon";

/** How far an arrow key moves the time bar. */
const SECONDS_A_KEY = 5;
const KEY_DIRECTIONS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

function control(wish: ReplayControl): void {
  ask((worker) => worker.controlReplay(wish));
}

function TimeBar({ replay: { position, frames, framesASecond } }: { replay: Replay }) {
  /** Where the thumb is while it is dragged. The replay would otherwise pull it back. */
  const dragged = useSignal<number | undefined>();
  const time = (frame: number) => {
    const seconds = Math.floor(frame / framesASecond);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  };
  const seekByKey = (event: KeyboardEvent) => {
    const direction = KEY_DIRECTIONS[event.key];
    if (!direction) return;
    event.preventDefault();
    control({ seekTo: Math.max(0, position + direction * SECONDS_A_KEY * framesASecond) });
  };
  const seek = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    control({ seekTo: currentTarget.valueAsNumber });
    dragged.value = undefined;
  };
  const shown = dragged.value ?? position;
  return (
    <div class="row time-bar">
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={`${time(shown)} of ${time(frames)}`}
        max={frames}
        value={shown}
        onInput={({ currentTarget }) => (dragged.value = currentTarget.valueAsNumber)}
        onChange={seek}
        onKeyDown={seekByKey}
      />
      <span>
        {time(shown)} / {time(frames)}
      </span>
    </div>
  );
}

export function ReplayBar() {
  const replay = view.value?.replay;
  if (!replay) return null;
  return (
    <section class="replay-bar" aria-label="Replay">
      <TimeBar replay={replay} />
      <div class="row">
        <IconButton icon="stepBack" label="One frame back" onClick={() => control({ step: -1 })} />
        <IconButton
          icon={replay.isPlaying ? "pause" : "play"}
          label={replay.isPlaying ? "Pause the replay" : "Play the replay"}
          onClick={() => control("togglePause")}
        />
        <IconButton icon="stepOn" label="One frame on" onClick={() => control({ step: 1 })} />
        <IconButton icon="less" label="Slower" onClick={() => control("slower")} />
        <output aria-label="Speed">{replay.speed}</output>
        <IconButton icon="add" label="Faster" onClick={() => control("faster")} />
      </div>
      <div class="row">
        <button type="button" class="quiet tab" aria-pressed={replay.showsPads} onClick={() => control("togglePads")}>
          Pads
        </button>
        <button type="button" class="primary" onClick={() => control("playFromHere")}>
          Play from here
        </button>
        <button type="button" onClick={() => control("stop")}>
          Stop
        </button>
      </div>
    </section>
  );
}
