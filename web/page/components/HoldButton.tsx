import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";

import { BUTTONS, type Button, held, heldPageButtons } from "../input/buttons";

interface Props {
  button: Button;
  class?: string;
  /** For one that shows only an icon. */
  label?: string;
  children: ComponentChildren;
}

/** A control that holds one of the pad's buttons for as long as a pointer or a key holds it. */
export function HoldButton({ button, class: className = "", label, children }: Props) {
  const { bit } = BUTTONS[button];
  const hold = (isHeld: boolean) => (heldPageButtons.value = (heldPageButtons.peek() & ~bit) | (isHeld ? bit : 0));
  const followKey = ({ key, type }: KeyboardEvent) => [" ", "Enter"].includes(key) && hold(type === "keydown");
  useEffect(() => () => void hold(false), []);
  return (
    <button
      type="button"
      class={`hold-button ${className} ${(held.value[0] ?? 0) & bit ? "pressed" : ""}`}
      aria-label={label}
      title={label}
      onPointerDown={() => hold(true)}
      onPointerUp={() => hold(false)}
      onPointerLeave={() => hold(false)}
      onBlur={() => hold(false)}
      onKeyDown={followKey}
      onKeyUp={followKey}
      onContextMenu={(event) => event.preventDefault()}
    >
      {children}
    </button>
  );
}
