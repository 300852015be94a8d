/**
 * `driver.js chromium|firefox FOLDER FLAG...` is a test's hands in a browser. It reads one order a line, as JSON, and prints
 * one answer a line. `tests/src/browser.rs` is the other end. Downloads go to the folder.
 */

import { createInterface } from "node:readline";

import { control, readLink, startChromium, startFirefox } from "./browser.js";

/** @import { CDPSession, KeyInput, Page } from "puppeteer-core" */

const [kind, folder, ...flags] = process.argv.slice(2);
const browser = await (kind === "firefox" ? startFirefox() : startChromium(flags, true));
/** @type {Page[]} */
const tabs = [];
/** @type {Map<Page, CDPSession>} */
const sessions = new Map();
/** Errors that no script caught, and what the pages' security policy refused. */
const faults = /** @type {string[]} */ ([]);

/** @type {(json: string) => unknown} */
const parse = JSON.parse;
const nothing = () => undefined;

/**
 * @param {Page} page
 * @param {string} method
 * @param {string} parameters As JSON.
 */
async function devtools(page, method, parameters) {
  const session = sessions.get(page) ?? (await page.createCDPSession());
  sessions.set(page, session);
  return session.send(/** @type {never} */ (method), /** @type {never} */ (parse(parameters)));
}

/** @returns {Promise<Page>} */
async function newTab() {
  const page = await browser.newPage();
  page.on("dialog", (dialog) => void dialog.accept());
  // Firefox counts a dial that has lost its race as an error.
  page.on("pageerror", (error) => !String(error).includes("wss://") && faults.push(String(error)));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  if (kind === "chromium") {
    await devtools(page, "Browser.setDownloadBehavior", JSON.stringify({ behavior: "allow", downloadPath: folder }));
  }
  return page;
}

/** @type {Record<string, (page: Page, first: string, second: string) => Promise<unknown>>} */
const ORDERS = {
  open: (page, address) => page.goto(address).then(nothing),
  reload: (page) => page.reload().then(nothing),
  show: (page) => page.bringToFront(),
  resize: (page, viewport) => page.setViewport(/** @type {never} */ (parse(viewport))),
  click: async (page, name) => (await control(page, name)).click(),
  select: async (page, name, value) => (await control(page, name)).select(value),
  locate: async (page, name) => (await control(page, name)).boundingBox(),
  async type(page, name, text) {
    const field = await control(page, name);
    await field.click({ count: 3 });
    await field.type(text);
  },
  async chooseFile(page, name, path) {
    const picker = await (await control(page, name)).$("xpath/following-sibling::input");
    await (await picker?.toElement("input"))?.uploadFile(path);
  },
  keyDown: (page, key) => page.keyboard.down(/** @type {KeyInput} */ (key)),
  keyUp: (page, key) => page.keyboard.up(/** @type {KeyInput} */ (key)),
  link: readLink,
  evaluate: (page, script) => page.evaluate(script),
  evaluateFirst: (page, script) => page.evaluateOnNewDocument(script).then(nothing),
  evaluateInWorker: async (page, script) => page.workers()[0]?.evaluate(script),
  screenshot: (page, path) => page.screenshot({ path }).then(nothing),
  faults: () => Promise.resolve(faults),
  devtools,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [tab, order, first = "", second = ""] = /** @type {[number, string, string?, string?]} */ (parse(line));
  try {
    const obey = ORDERS[order];
    if (!obey) throw new Error("There is no such order.");
    console.log(JSON.stringify({ answer: await obey((tabs[tab] ??= await newTab()), first, second) }));
  } catch (error) {
    console.log(JSON.stringify({ failure: String(error) }));
  }
}
await browser.close();
