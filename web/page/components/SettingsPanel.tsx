import { useSignal } from "@preact/signals";

import type { OptionDefinition } from "../../shared/protocol";
import { optionTable } from "../emulator";
import { ALL_BUTTONS, BUTTONS, type Button } from "../input/buttons";
import { keyName, resetKeys, setKey, withOwnKeys } from "../input/keyboard";
import { announce } from "../messages";
import { ask } from "../play";
import { changeSettings, settings } from "../storage/settings";

function KeyField({ button }: { button: Button }) {
  const isAsking = useSignal(false);
  const takeKey = (event: KeyboardEvent) => {
    if (!isAsking.value || event.code === "Tab") return;
    event.preventDefault();
    event.stopPropagation();
    // With one of these held, the other keys would be the browser's shortcuts.
    if (["Control", "Alt", "Meta"].includes(event.key)) announce("Ctrl, Alt and the system key can't be buttons.");
    else if (event.code !== "Escape") setKey(button, event.code);
    isAsking.value = false;
  };
  const startAsking = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    // Safari gives no button the focus by itself.
    currentTarget.focus();
    isAsking.value = true;
  };
  return (
    <button
      type="button"
      class="item keeps-focus"
      onClick={startAsking}
      onKeyDown={takeKey}
      onBlur={() => (isAsking.value = false)}
    >
      <span class="label">{BUTTONS[button].label}</span>{" "}
      <kbd aria-live="polite">{isAsking.value ? "Press a key" : keyName(button)}</kbd>
    </button>
  );
}

function OptionField({ option: { key, label, help, values } }: { option: OptionDefinition }) {
  const choose = ({ currentTarget: { value } }: { currentTarget: HTMLSelectElement }) => {
    changeSettings("options", { [key]: value });
    ask(async (worker) => {
      const message = await worker.setOption(key, value);
      if (message) announce(message);
    });
  };
  return (
    <label class="item">
      <span class="label">{label}</span>
      <select
        aria-label={label}
        aria-describedby={key}
        value={settings.options.value[key] ?? values[0]?.value}
        onChange={choose}
      >
        {values.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <small id={key}>{withOwnKeys(help)}</small>
    </label>
  );
}

export function SettingsPanel() {
  const categories = [...new Set(optionTable.value.map(({ category }) => category))];
  return (
    <>
      <h2>Settings</h2>
      <div class="menu">
        <details>
          <summary class="item">Keyboard</summary>
          <div class="menu">
            {ALL_BUTTONS.map((button) => (
              <KeyField key={button} button={button} />
            ))}
            <button type="button" class="item" onClick={resetKeys}>
              Reset the keys
            </button>
          </div>
        </details>
        {categories.map((category) => (
          <details key={category}>
            <summary class="item">{category}</summary>
            <div class="menu">
              {optionTable.value
                .filter((option) => option.category === category)
                .map((option) => (
                  <OptionField key={option.key} option={option} />
                ))}
            </div>
          </details>
        ))}
      </div>
      <p class="faint">
        To play with a gamepad, press any of its buttons. Its shoulder buttons are Quick chat and Talk, and its left
        trigger is Rewind.
      </p>
    </>
  );
}
