// Keeps the exported files, and no others, so that the page works without a network.

/** The export lists them here. */
const FILES = /** @type {string[]} */ ([]);
const SLOW_MS = 4000;

const worker = /** @type {any} */ (self);
/** @type {string} */
const folder = worker.registration.scope;
const known = new Set(FILES.map((path) => folder + path));
const openCache = () => caches.open(`fewcam ${folder}`);

worker.addEventListener("install", (/** @type {any} */ event) => event.waitUntil(install()));
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const address = event.request.url.replace(/[?#].*/, "").replace(/\/$/, "/index.html");
  if (event.request.method === "GET" && known.has(address)) event.respondWith(respond(address, event));
});

/** The large files are kept as the page asks for them, since it needs only those for its own device. */
async function install() {
  const cache = await openCache();
  const small = [...known].filter((address) => !address.endsWith(".gz"));
  // The page must work offline even if someone has deleted the example.
  await Promise.allSettled(small.map((address) => cache.add(new Request(address, { cache: "no-cache" }))));
  await worker.skipWaiting();
}

async function activate() {
  const cache = await openCache();
  for (const request of await cache.keys()) if (!known.has(request.url)) await cache.delete(request);
  await worker.clients.claim();
}

/**
 * A file in `data` is named for its content, so a kept one is right. Any other may have been edited or exported anew.
 * @param {string} address
 * @param {{waitUntil(work: Promise<unknown>): void}} event
 */
async function respond(address, event) {
  const cache = await openCache();
  const kept = await cache.match(address);
  if (kept && address.startsWith(`${folder}data/`)) return isolated(kept, address);
  const fetching = fetch(address, { cache: "no-cache" }).then((response) => {
    if (response.ok) event.waitUntil(cache.put(address, response.clone()).catch(() => {}));
    return response.ok || !kept ? response : kept;
  });
  if (!kept) return isolated(await fetching, address);
  const late = new Promise((resume) => setTimeout(resume, SLOW_MS, kept));
  return isolated(await Promise.race([fetching.catch(() => kept), late]), address);
}

/**
 * WebAssembly may use several cores only in a page with these headers, which few static hosts send. The example goes
 * without them, because they would keep a sketch from loading anything from other sites.
 * @param {Response} response
 * @param {string} address
 */
function isolated(response, address) {
  const headers = new Headers(response.headers);
  if (!address.startsWith(`${folder}example/`)) {
    headers.set("Cross-Origin-Opener-Policy", "same-origin");
    headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  }
  return new Response(response.body, { status: response.status, headers });
}
