/** Starts a real browser, and finds a page's controls by name. */

import { execFileSync } from "node:child_process";

import puppeteer from "puppeteer-core";

/** @import { Browser, ElementHandle, Page } from "puppeteer-core" */

/** Puppeteer would otherwise keep hidden tabs running at full speed, as no player's browser does. */
const KEEP_HIDDEN_TABS_AWAKE = [
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
];
const PATIENCE_MS = 40_000;

/** @param {string} program */
function onPath(program) {
  return execFileSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).trim();
}

/**
 * @param {string[]} flags
 * @param {boolean} headless
 * @returns {Promise<Browser>}
 */
export function startChromium(flags, headless) {
  return puppeteer.launch({
    executablePath: onPath("chromium"),
    headless,
    pipe: true,
    defaultViewport: null,
    timeout: PATIENCE_MS,
    ignoreDefaultArgs: KEEP_HIDDEN_TABS_AWAKE,
    args: [
      "--disable-component-update",
      "--disable-quic",
      "--disable-features=WebRtcHideLocalIpsWithMdns",
      // Without it, Chromium refuses to run as root.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      // With no display it would emulate a GPU, which takes a whole core.
      ...(headless ? ["--disable-gpu"] : []),
      ...flags,
    ],
  });
}

/** @returns {Promise<Browser>} */
export function startFirefox() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: onPath("firefox-esr"),
    acceptInsecureCerts: true,
    timeout: PATIENCE_MS,
    extraPrefsFirefox: { "media.peerconnection.ice.obfuscate_host_addresses": false },
  });
}

/**
 * Waits for the control that a screen reader would call by that name.
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<ElementHandle>}
 */
export async function control(page, name) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    for (const found of await page.$$(`aria/${name}`)) {
      if (await found.evaluate((node) => node.matches("button, summary, input, select, [role=button], [role=group]"))) {
        return found;
      }
    }
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`There is no ${name} in: ${await page.evaluate(() => document.body.innerText)}`);
}

/**
 * The link to the room that the page is in, as a player copies it from beside the QR code.
 * @param {Page} page
 * @returns {Promise<string>}
 */
export async function readLink(page) {
  await (await control(page, "QR code")).click();
  const link = await (await control(page, "Link")).evaluate((field) => /** @type {HTMLInputElement} */ (field).value);
  await (await control(page, "QR code")).click();
  return link;
}
