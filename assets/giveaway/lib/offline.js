// Having the service worker keep the page, so that it opens without a network.

const WAIT_MS = 20_000;

/**
 * On the first visit, and after a new export, the page loads again under the new service worker. It waits for that
 * here, so that the large files are downloaded once. Where there can be no service worker, it just goes on.
 */
export async function keepOffline() {
  const workers = navigator.serviceWorker;
  if (!workers) return;
  workers.addEventListener("controllerchange", () => location.reload());
  const registration = await workers.register("service-worker.js").catch(() => null);
  const installing = registration?.installing;
  if (!installing) return;
  await new Promise((resume) => {
    installing.addEventListener("statechange", () => installing.state === "redundant" && resume(null));
    setTimeout(resume, WAIT_MS);
  });
}

/**
 * Whether the browser has kept the model. It may have had no room.
 * @param {Project} project
 */
export async function isKept(project) {
  return Boolean(navigator.serviceWorker?.controller && (await caches.match(project.graphs.weights)));
}
