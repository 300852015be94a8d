/** What keeps two tabs of one browser apart. The browser frees a tab's locks when it closes, reloads or crashes. */

/** Long enough for the page before a reload to have let go. */
const RELOAD_TIME_MS = 500;
const SLOT_NOTE = "contra-slot";
const MAX_SLOTS = 256;

export type Release = () => void;

/** Gives nothing if another tab has the lock. */
export function lock(name: string, waits: boolean): Promise<Release | undefined> {
  const options = waits ? { signal: AbortSignal.timeout(RELOAD_TIME_MS) } : { ifAvailable: true };
  return new Promise((resolve) => {
    const hold = (held: Lock | null) => (held ? new Promise<void>((release) => resolve(release)) : resolve(undefined));
    navigator.locks.request(`contra ${name}`, options, hold).catch(() => resolve(undefined));
  });
}

/** A seat belongs to the player's identity and a slot together. So each tab has its own, and keeps it over a reload. */
export async function takeSlot(): Promise<number> {
  const earlier = sessionStorage.getItem(SLOT_NOTE);
  if (earlier !== null && (await lock(`slot ${earlier}`, true))) return Number(earlier);
  for (let slot = 0; slot < MAX_SLOTS; slot++) {
    if (await lock(`slot ${slot}`, false)) {
      sessionStorage.setItem(SLOT_NOTE, String(slot));
      return slot;
    }
  }
  throw new Error("Too many tabs have Contra open. Close some, and reload this one.");
}
