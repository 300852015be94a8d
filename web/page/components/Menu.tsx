/** The room screen's menu as buttons, switches and sections that fold. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";

import type { MenuItem } from "../../shared/protocol";
import { withOwnKeys } from "../input/keyboard";
import { attempt } from "../messages";
import { choose, enterRoom, view } from "../play";
import { exportFile } from "../saves";
import { nameIn } from "../storage/transfer";
import { deletion } from "./DeleteQuestion";
import { GameList } from "./GameList";
import { JoinForm } from "./JoinForm";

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
      <small id={id}>{withOwnKeys(help)}</small>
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

interface SectionProps {
  item: MenuItem;
  onOpening?: () => void;
  children: ComponentChildren;
}

function Section({ item, onOpening, children }: SectionProps) {
  const isOpen = useSignal(false);
  const toggle = ({ currentTarget }: { currentTarget: HTMLDetailsElement }) => {
    isOpen.value = currentTarget.open;
    if (isOpen.value) onOpening?.();
  };
  return (
    <details onToggle={toggle}>
      <summary class="item" aria-label={`${item.label} ${item.value}`.trim()}>
        <span class="label">{item.label}</span>
        <span class="value">{item.value}</span>
        <small>{item.help}</small>
      </summary>
      {isOpen.value && children}
    </details>
  );
}

/** The list of games, which gives way to the others' answers while one is proposed. */
function Games({ item }: { item: MenuItem }) {
  const proposal = view.value?.room?.proposal ?? [];
  const content = useRef<HTMLDivElement>(null);
  const isProposed = proposal.length > 0;
  useEffect(() => {
    // The button that had the focus has gone.
    if (document.activeElement === document.body) content.current?.querySelector("button")?.focus();
    content.current?.scrollIntoView({ block: "nearest" });
  }, [isProposed]);
  return (
    <Section item={item}>
      <div ref={content}>{isProposed ? <Menu items={proposal} /> : <GameList />}</div>
    </Section>
  );
}

/** `refresh` has the list that these items are in read again. */
export function Menu({ items, refresh = () => undefined }: { items: MenuItem[]; refresh?: () => void }) {
  const replay = items.map(({ choice }) => (choice.kind === "act" ? choice.replay : null)).find(Boolean);
  const row = (item: MenuItem, at: number) => {
    const { label, choice } = item;
    // Two items may have one label. With its place among those as its key, each keeps the focus as others come and go.
    const key = `${label} ${items.slice(0, at).filter((earlier) => earlier.label === label).length}`;
    switch (choice.kind) {
      case "unavailable":
        return <Row key={key} {...item} onClick={undefined} />;
      case "act":
        return <Row key={key} {...item} onClick={() => choose(choice.action)} />;
      case "code":
        return <JoinForm key={key} enter={enterRoom} />;
      case "games":
        return <Games key={key} item={item} />;
      case "page": {
        const { onOpening } = choice;
        const refreshPage = onOpening === null ? refresh : () => choose(onOpening);
        return (
          <Section key={key} item={item} onOpening={refreshPage}>
            <Menu items={choice.items} refresh={refreshPage} />
          </Section>
        );
      }
    }
  };
  return (
    <div class="menu">
      {items.map(row)}
      {replay && <ReplayFileRows path={replay} refresh={refresh} />}
    </div>
  );
}
