/** The page's one connection to IndexedDB. */

import { type Database, openDatabase } from "../../shared/database";

/** Set by `connect`, before anything else runs. Closing a tab leaves no time to wait for a promise. */
export let database: Database;

export async function connect(): Promise<void> {
  database = await openDatabase().catch((cause: unknown) => {
    const advice = "Allow it to store site data, or leave private browsing, and reload the page.";
    throw new Error(`This browser lets Contra store nothing, so your saves would be lost. ${advice}`, { cause });
  });
}
