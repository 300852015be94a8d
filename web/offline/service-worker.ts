/** Keeps a copy of the site, so that it opens with no network. */

declare const self: ServiceWorkerGlobalScope;
/** The build fills these in. */
declare const SITE_FILES: string[];
declare const SITE_VERSION: string;

/** Another copy of the site may be under another path of the same origin. */
const CACHE_PREFIX = `contra ${self.registration.scope} `;
const CACHE = CACHE_PREFIX + SITE_VERSION;
/** After this long the copy is used, as on a network that is there but carries nothing. */
const NETWORK_TIMEOUT_MS = 4000;

async function copySite(): Promise<void> {
  // The browser's own cache may still have the last version's page.
  await (await caches.open(CACHE)).addAll(SITE_FILES.map((file) => new Request(file, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function removeOlderCopies(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** The site's owner may change `config.json` with no new build. */
async function fetchAndRenew(request: Request): Promise<Response> {
  const response = await fetch(request);
  if (response.ok && request.url.endsWith("/config.json")) {
    await (await caches.open(CACHE)).put(request, response.clone()).catch(console.warn);
  }
  return response;
}

/** An asset's name changes with its content. Any other file is fetched first, so that friends have the same version. */
async function answer(request: Request): Promise<Response> {
  const copy = await caches.match(request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true });
  if (!copy) return fetch(request);
  if (request.url.startsWith(`${self.registration.scope}assets/`)) return copy;
  const tooLate = new Promise<Response>((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS, copy));
  return Promise.race([fetchAndRenew(request).catch(() => copy), tooLate]);
}

self.addEventListener("install", (event) => event.waitUntil(copySite()));
self.addEventListener("activate", (event) => event.waitUntil(removeOlderCopies()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(self.registration.scope)) event.respondWith(answer(request));
});

export {};
