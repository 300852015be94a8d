/**
 * `demo.js RELAY SCREENSHOT` serves the site with a relay, both on loopback, and opens two windows in a match. With no
 * display it plays by script and leaves a screenshot.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { control, readLink, startChromium } from "./browser.js";
import { PATH, site } from "./site.js";

/** @import { Browser, Page } from "puppeteer-core" */

const STAY_ON_LOOPBACK = [
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
];

const [relayProgram = "", screenshot = ""] = process.argv.slice(2);
const isScripted = !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;

/** @param {import("node:http").Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/**
 * @param {Browser} browser
 * @param {string} address
 * @param {string} name
 * @returns {Promise<Page>}
 */
async function openWindow(browser, address, name) {
  const page = await (await browser.createBrowserContext()).newPage();
  if (isScripted) await page.setViewport({ width: 1200, height: 750 });
  await page.goto(address);
  if (name === "Host") await (await control(page, "Host Star Scramble")).click();
  await (await control(page, "Your name")).type(`${name}\n`);
  await page.click("canvas");
  return page;
}

const placeholder = createServer();
const relayAddress = await listen(placeholder);
await once(placeholder.close(), "close");
const folder = mkdtempSync(join(tmpdir(), "contra-"));
writeFileSync(join(folder, "relay.toml"), `http_bind_addr = "${relayAddress}"\nenable_metrics = false\n`);
const relay = spawn(relayProgram, ["--config-path", join(folder, "relay.toml")], { stdio: "ignore" });
const server = createServer(site(JSON.stringify({ relays: [`http://${relayAddress}`], lookup: [], stun: [] })));
const address = `http://${await listen(server)}${PATH}`;
const browser = await startChromium([...STAY_ON_LOOPBACK, "--window-size=1000,700"], isScripted);
try {
  const host = await openWindow(browser, address, "Host");
  const guest = await openWindow(browser, await readLink(host), "Guest");
  await (await control(guest, "Ready when you are")).click();
  await host.waitForFunction(() => document.body.innerText.includes("Guest: Ready when you are"));
  if (isScripted) {
    await Promise.all([
      host.keyboard.press("ArrowRight", { delay: 900 }),
      guest.keyboard.press("ArrowUp", { delay: 300 }),
    ]);
    // Until the notices have gone.
    await host.waitForSelector(".message", { hidden: true });
    await host.evaluate(() => document.querySelector(".panel")?.scrollTo(0, 0));
    await host.screenshot({ path: screenshot });
    console.log(`There is no display, so the match was played by script. The screenshot is ${screenshot}.`);
  } else {
    console.log(`The site is at ${address}. In either window, steer with the arrows and dash with X.`);
    console.log("Close either window to end the demo.");
    while (!host.isClosed() && !guest.isClosed()) await sleep(200);
  }
} finally {
  await browser.close();
  server.close().closeAllConnections();
  relay.kill();
  rmSync(folder, { recursive: true });
}
