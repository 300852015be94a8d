/** The room screen's scene as HTML. A few of its items have controls of their own, and the rest are a plain menu. */

import { useSignal } from "@preact/signals";

import type { Room, View } from "../../shared/protocol";
import { ask, choose, obstacle, view } from "../play";
import { Chat, TalkButton } from "./Chat";
import { Invitation } from "./Invitation";
import { Menu } from "./Menu";
import { Seats } from "./Seats";

/** That of a name on the wire. */
const MAX_NAME_LENGTH = 24;

function NameField({ name }: { name: string }) {
  const draft = useSignal<string | undefined>();
  const rename = ({ currentTarget: { value } }: { currentTarget: HTMLInputElement }) => {
    if (value !== name) ask((worker) => worker.rename(value));
  };
  return (
    <label class="field">
      Your name
      <input
        value={draft.value ?? name}
        placeholder="What friends call you"
        maxLength={MAX_NAME_LENGTH}
        onInput={({ currentTarget }) => (draft.value = currentTarget.value)}
        onChange={rename}
      />
    </label>
  );
}

/** Pausing is in the bar above. */
function TurnButtons({ shortcuts: { seat, pass } }: Room) {
  const offered = [seat, pass].filter((shortcut) => shortcut !== null);
  if (offered.length === 0) return null;
  return (
    <div class="row turns">
      {offered.map(({ label, help, action }, at) => (
        <button key={at} type="button" title={help} onClick={() => choose(action)}>
          {label}
        </button>
      ))}
    </div>
  );
}

function Inside({ room, view: { microphoneLevel } }: { room: Room; view: View }) {
  const { readyMade } = room;
  const isEntered = room.seats.length > 0;
  return (
    <>
      <Invitation room={room} />
      <p class="status" role="status">
        {room.status}
      </p>
      {isEntered && <Seats room={room} />}
      <TurnButtons {...room} />
      {isEntered && room.role !== "spectator" && <TalkButton level={microphoneLevel} />}
      {(readyMade ?? room.lines.length > 0) && <Chat lines={room.lines} readyMade={readyMade} />}
    </>
  );
}

export function RoomPanel() {
  const now = view.value;
  if (!now) return null;
  const warning = now.room ? obstacle.value : now.closeReason;
  return (
    <>
      <p class="warning" role="alert">
        {warning}
      </p>
      {now.room ? <Inside room={now.room} view={now} /> : <h2>Play with friends</h2>}
      <Menu items={now.menu} />
      <NameField name={now.name} />
    </>
  );
}
