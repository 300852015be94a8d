/** The room screen's scene as HTML. A few of its items have controls of their own, and the rest are a plain menu. */

import { useSignal } from "@preact/signals";

import type { MenuItem, Room, View } from "../../shared/protocol";
import { ask, enterRoom, obstacle, view } from "../play";
import { Chat, TalkButton } from "./Chat";
import { Invitation } from "./Invitation";
import { JoinForm } from "./JoinForm";
import { Menu } from "./Menu";
import { Seats } from "./Seats";

/** That of a name on the wire. */
const MAX_NAME_LENGTH = 24;

function plainItems(menu: MenuItem[]): MenuItem[] {
  return menu.filter(({ choice }) => !["say", "name", "code"].includes(choice.kind));
}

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

function Inside({ room, view: { menu, microphoneLevel } }: { room: Room; view: View }) {
  const readyMade = menu.map(({ choice }) => (choice.kind === "say" ? choice.readyMade : undefined)).find(Boolean);
  const isEntered = room.seats.length > 0;
  return (
    <>
      <Invitation room={room} />
      <p class="status" role="status">
        {room.status}
      </p>
      {isEntered && <Seats room={room} />}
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
      <Menu items={plainItems(now.menu)} />
      {!now.room && <JoinForm enter={enterRoom} />}
      <NameField name={now.name} />
    </>
  );
}
