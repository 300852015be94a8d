/** The room screen's menu as buttons, switches and sections that fold. */

import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";

import type { MenuItem } from "../../shared/protocol";
import { isPaused } from "../emulator";
import { attempt } from "../messages";
import { ask } from "../play";
import { exportFile } from "../saves";
import { nameIn } from "../storage/transfer";
import { deletion } from "./DeleteQuestion";

const SWITCH_STATES: Record<string, boolean | undefined> = { yes: true, on: true, no: false, off: false };

interface RowProps {
  label: string;
  value?: string;
  help: string;
  /** Without it, the row is greyed out, and the help says why. It keeps its place in the order of the Tab key. */
  onClick: (() => void) | undefined;
}

function Row({ label, value = "", help, onClick }: RowProps) {
  const id = useId();
  const isOn = SWITCH_STATES[value];
  const isSwitch = isOn !== undefined;
  return (
    <button
      type="button"
      class="item"
      {...(isSwitch && { role: "switch", "aria-checked": isOn })}
      aria-label={isSwitch ? label : `${label} ${value}`.trim()}
      aria-describedby={id}
      aria-disabled={!onClick}
      onClick={onClick}
    >
      <span class="label">{label}</span>
      <span class={isSwitch ? "switch" : "value"}>{!isSwitch && value}</span>
      <small id={id}>{help}</small>
    </button>
  );
}

function ReplayFileRows({ path, refresh }: { path: string; refresh: () => void }) {
  const remove = () => (deletion.value = { label: "this replay", path, afterwards: refresh });
  return (
    <>
      <Row
        label="Export"
        help="As a file, for a friend or RetroArch."
        onClick={() => attempt(exportFile(path, nameIn(path)))}
      />
      <Row label="Delete" help="It can't be brought back." onClick={remove} />
    </>
  );
}

function Section({ item, items, refresh }: { item: MenuItem; items: MenuItem[]; refresh: () => void }) {
  const isOpen = useSignal(false);
  const toggle = ({ currentTarget }: { currentTarget: HTMLDetailsElement }) => {
    isOpen.value = currentTarget.open;
    if (isOpen.value) refresh();
  };
  return (
    <details onToggle={toggle}>
      <summary class="item" aria-label={`${item.label} ${item.value}`.trim()}>
        <span class="label">{item.label}</span>
        <span class="value">{item.value}</span>
        <small>{item.help}</small>
      </summary>
      {isOpen.value && <Menu items={items} refresh={refresh} />}
    </details>
  );
}

/** `refresh` has the list that these items are in read again. */
export function Menu({ items, refresh = () => undefined }: { items: MenuItem[]; refresh?: () => void }) {
  const choose = (action: number) => () => {
    // An action's results come with the next frames.
    isPaused.value = false;
    ask((worker) => worker.choose(action));
  };
  const replay = items.map(({ choice }) => (choice.kind === "act" ? choice.replay : null)).find(Boolean);
  const row = (item: MenuItem, at: number) => {
    const { label, choice } = item;
    // Two items may have one label. With its place among those as its key, each keeps the focus as others come and go.
    const key = `${label} ${items.slice(0, at).filter((earlier) => earlier.label === label).length}`;
    if (choice.kind !== "page")
      return <Row key={key} {...item} onClick={choice.kind === "act" ? choose(choice.action) : undefined} />;
    return (
      <Section
        key={key}
        item={item}
        items={choice.items}
        refresh={choice.onOpening === null ? refresh : choose(choice.onOpening)}
      />
    );
  };
  return (
    <div class="menu">
      {items.map(row)}
      {replay && <ReplayFileRows path={replay} refresh={refresh} />}
    </div>
  );
}
