/** What lies over the foot of the picture while it waits for the player: a question, a pause, or the quick menu. */

import { computed } from "@preact/signals";

import { takeFiles } from "../chosen-files";
import { BUTTONS, type Button, heldGamepads } from "../input/buttons";
import { keyName } from "../input/keyboard";
import { type QuickChoice, isQuickMenuOpen, quickActions, quickLines } from "../input/shortcuts";
import { attempt } from "../messages";
import { choose, view, whyGameIsLacked } from "../play";
import { FileButton } from "./FileButton";
import { Icon } from "./Icon";

const hasGamepad = computed(() => heldGamepads.value.length > 0);

/** With a gamepad plugged in, it names the button too. */
function Key({ button }: { button: Button }) {
  return <kbd>{hasGamepad.value ? `${BUTTONS[button].label} (${keyName(button)})` : keyName(button)}</kbd>;
}

function Question() {
  const question = view.value?.question;
  return (
    <div role="alert">
      {question && (
        <div class="prompt">
          <p>{question.text}</p>
          <button type="button" class="primary" onClick={() => choose(question.yes)}>
            Yes
          </button>
          <button type="button" onClick={() => choose(question.no)}>
            No
          </button>
        </div>
      )}
    </div>
  );
}

function LackedGame() {
  const title = view.value?.room?.lackedGame;
  return (
    <div role="alert">
      {title && (
        <div class="prompt">
          <p>
            {whyGameIsLacked.value ?? `You need ${title}.`}{" "}
            <span class="faint">Contra never sends a game from one player to another.</span>
          </p>
          <FileButton class="primary" onFiles={(files) => attempt(takeFiles(files))}>
            Choose the file
          </FileButton>
        </div>
      )}
    </div>
  );
}

function QuickButton({ choice: { button, label, run } }: { choice: QuickChoice }) {
  const runAndClose = () => {
    isQuickMenuOpen.value = false;
    run();
  };
  return (
    <button type="button" class={button} aria-label={label} onClick={runAndClose}>
      <Key button={button} /> {label}
    </button>
  );
}

function QuickMenu() {
  const buttons = (choices: QuickChoice[]) =>
    choices.map((choice) => <QuickButton key={choice.button} choice={choice} />);
  return (
    <div class="prompt quick-menu" role="group" aria-label="Quick chat and actions">
      <div class="lines">{buttons(quickLines.value)}</div>
      <div class="actions">{buttons(quickActions.value)}</div>
    </div>
  );
}

export function Prompts() {
  const { room, question } = view.value ?? {};
  const resume = question ? null : room?.shortcuts.resume;
  const showsQuickMenu = isQuickMenuOpen.value && quickLines.value.length > 0;
  return (
    <>
      <LackedGame />
      <Question />
      {resume && !showsQuickMenu && (
        <button type="button" class="primary" aria-label="Resume for everyone" onClick={() => choose(resume.action)}>
          <Icon name="play" /> Resume <Key button="start" />
        </button>
      )}
      {showsQuickMenu && <QuickMenu />}
    </>
  );
}
