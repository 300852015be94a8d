/** The player's options and keys. Only those that they have changed are stored. */

import { signal } from "@preact/signals";

import { attempt } from "../messages";
import { database } from "./database";

type Kind = "options" | "keys";

export const settings = {
  /** Each option's value by its key, as in RetroArch's files. */
  options: signal<Record<string, string>>({}),
  /** Each button's key, as a `KeyboardEvent.code`. */
  keys: signal<Record<string, string>>({}),
};

export async function readSettings(): Promise<void> {
  for (const kind of ["options", "keys"] as const) settings[kind].value = (await database.get("settings", kind)) ?? {};
}

/** The stored settings are read again first, since another tab may have changed others. */
export function changeSettings(kind: Kind, changes: Record<string, string>): void {
  settings[kind].value = { ...settings[kind].value, ...changes };
  const store = async () => database.put("settings", { ...(await database.get("settings", kind)), ...changes }, kind);
  attempt(store());
}
