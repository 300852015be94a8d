import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

interface Props {
  class?: string;
  onFiles: (files: File[]) => void;
  children: ComponentChildren;
}

/** Opens the file picker. It asks for no particular ending, since a phone greys out any that it doesn't know. */
export function FileButton({ class: className, onFiles, children }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    onFiles([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  };
  return (
    <>
      <button type="button" class={className} onClick={() => picker.current?.click()}>
        {children}
      </button>
      <input ref={picker} type="file" multiple hidden onChange={take} />
    </>
  );
}
