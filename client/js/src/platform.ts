// What the client has to know of the platform's fetch: who caches it, and how it keeps connections.

/** Whether this is a page or one of its workers. All of a browser's tabs share six connections to a host. */
export function isBrowser(): boolean {
  const scope = globalThis as { document?: unknown; importScripts?: unknown };
  return scope.document !== undefined || scope.importScripts !== undefined;
}

/** Deno and Bun give a version of Node too. A bundler's stand-in for `process` does not. */
export function isNode(): boolean {
  const scope = globalThis as { process?: { versions?: { undici?: string } }; Deno?: unknown; Bun?: unknown };
  return Boolean(scope.process?.versions?.undici) && !scope.Deno && !scope.Bun && !isBrowser();
}

/** Whether this is Cloudflare Workers, where a promise and its timers belong to the request that made them. */
export function isWorkers(): boolean {
  return "WebSocketPair" in globalThis;
}

/** The options of fetch that keep a request away from every cache on the caller's side. */
export function uncached(method: string): RequestInit {
  // Next.js replaces fetch, and caches even a POST. It hands only an internal request straight on.
  const pastNext = { next: { internal: true } } as RequestInit;
  // An HTTP cache keeps only a GET, and some runtimes refuse the option.
  return method === "GET" ? { ...pastNext, cache: "no-store" } : pastNext;
}

// These are taken now, so that a test that fakes the timers later does not stall its requests.
const realTimeout = setTimeout;
const realClock = performance;

/** Half of the shortest time for which a server keeps an idle connection: a second, under a crowded `serve`. */
const longestPauseMs = 500;

/** When the event loop was last known to have caught up. */
let caughtUpAt: number | undefined;

/**
 * Lets fetch drop the connections that have idled too long, or that the server has closed.
 *
 * It learns of both from the event loop. So after the loop was blocked, or a Lambda was frozen, it would send the next
 * request on a dead connection, and nobody could tell whether a write had applied. A browser keeps its connections
 * outside the page's loop.
 */
export async function dropStaleConnections(): Promise<void> {
  // The caller may block between making its call and awaiting it.
  await Promise.resolve();
  caughtUpAt ??= realClock.now();
  if (isBrowser() || Math.abs(realClock.now() - caughtUpAt) < longestPauseMs) return;
  // Overdue timers run before the first of these, and sockets are read before the second.
  await nextTimerTurn();
  await nextTimerTurn();
  caughtUpAt = realClock.now();
}

function nextTimerTurn(): Promise<void> {
  return new Promise((resume) => realTimeout(resume, 1));
}
