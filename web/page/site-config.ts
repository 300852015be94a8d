/** The site's `config.json`, which names its relays, lookup services and STUN servers. */

import type { Services } from "../shared/protocol";
import { describe } from "./messages";

const KEYS = ["relays", "relay_token", "lookup", "stun"];

export interface SiteConfig {
  services: Services;
  stun: string[];
}

function list(key: string, value: unknown, start: RegExp, shape: string): string[] {
  const isAddress = (item: unknown): item is string => typeof item === "string" && start.test(item);
  if (Array.isArray(value) && value.every(isAddress)) return value;
  throw new Error(`${key} must be ${shape}`);
}

function webAddresses(key: string, value: unknown): string[] | undefined {
  if (value === "public") return undefined;
  return list(key, value, /^https?:\/\//i, '"public", or a list of https:// addresses').map((url) => new URL(url).href);
}

function parse(file: object): SiteConfig {
  const entries = new Map(Object.entries(file).map(([key, value]: [string, unknown]) => [key.toLowerCase(), value]));
  const unknown = [...entries.keys()].find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw new Error(`it has an unknown key, ${unknown}`);
  const relayToken = entries.get("relay_token");
  if (relayToken !== undefined && typeof relayToken !== "string") throw new Error("relay_token must be text");
  const relays = webAddresses("relays", entries.get("relays"));
  if (relays?.length === 0) throw new Error("it lists no relay, and a browser needs one");
  return {
    services: { usable: { relays, relayToken, lookup: webAddresses("lookup", entries.get("lookup")) } },
    stun: list("stun", entries.get("stun"), /^stun:/i, "a list of stun: addresses"),
  };
}

/** If it can't be used, the player stays offline. Falling back to the public services could be against the site's wishes. */
export async function readSiteConfig(): Promise<SiteConfig> {
  try {
    const response = await fetch("config.json");
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return parse((await response.json()) as object);
  } catch (error) {
    const unusable = `Online play is off, since this site's config.json can't be used: ${describe(error)}. Reload the page, or tell whoever runs the site.`;
    return { services: { unusable }, stun: [] };
  }
}
