import { RingKVError } from "./error.js";

/** Seconds, or a string such as "90s", "1h30m" or "7d". */
export type Duration = number | string;

const unitSeconds: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86400 };

/** Reads a duration that the client has to time itself. */
export function toSeconds(name: string, duration: Duration): number {
  let seconds = 0;
  const rest = String(duration).replace(/(\d*\.?\d+)(ms|[smhd]|$)/gy, (_, amount: string, unit: string) => {
    seconds += Number(amount) * (unitSeconds[unit] ?? 1);
    return "";
  });
  if (rest || duration === "") {
    throw new RingKVError(
      "invalid",
      `${name} is ${JSON.stringify(duration)}; give seconds, or a duration such as "30s"`,
    );
  }
  return seconds;
}

/** Seconds on a clock that never steps back. */
export const now = () => performance.now() / 1000;

/**
 * Calls `action` later, unless the returned function is called first. A timer overflows after 24 days, so that is
 * the longest wait.
 */
export function after(seconds: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.min(Math.max(seconds, 0) * 1000, 2 ** 31 - 1));
  return () => clearTimeout(timer);
}

/** Calls `action` when the signal aborts, or now if it has, unless the returned function is called first. */
export function onAbort(signal: AbortSignal | undefined, action: () => void): () => void {
  if (signal?.aborted) action();
  signal?.addEventListener("abort", action);
  return () => signal?.removeEventListener("abort", action);
}

/** Resolves after the time, or as soon as the signal aborts. */
export async function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  const cancels: (() => void)[] = [];
  await new Promise<void>((wake) => cancels.push(after(seconds, wake), onAbort(signal, wake)));
  for (const cancel of cancels) cancel();
}

/** Settles as the work does, unless the signal aborts first. The work goes on. */
export function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = onAbort(signal, () => reject(signal?.reason as Error));
    void work.then(resolve, reject).finally(cancel);
  });
}

/** Runs work with a signal that aborts after the time, or when `outer` does. */
export async function within<T>(
  seconds: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const inner = new AbortController();
  const cancels = [
    after(seconds, () => inner.abort(new Error(`timed out after ${seconds} s`))),
    onAbort(outer, () => inner.abort(outer?.reason)),
  ];
  try {
    return await work(inner.signal);
  } finally {
    for (const cancel of cancels) cancel();
  }
}

const firstRest = 0.05;
const longestRest = 5;

/** Waits after the nth failure: twice as long each time, with jitter, and at least as long as the server asked. */
export function backOff(n: number, signal?: AbortSignal, retryAfter = 0): Promise<void> {
  const rest = (Math.min(firstRest * 2 ** (n - 1), longestRest) * (1 + Math.random())) / 2;
  return sleep(Math.min(Math.max(rest, retryAfter), longestRest), signal);
}
