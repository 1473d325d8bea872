import { afterEach, describe, expect, test, vi } from "vitest";
import { answer, kv, refusal, silence, through } from "./store.js";

test("one holder at a time, with rising fences", async () => {
  const events: (number | string)[] = [];
  const work = () =>
    kv.withLock("l:turns", { ttl: "1m" }, async ({ fence, version }) => {
      events.push(fence);
      await kv.check("l:turns", { if: version });
      events.push("done");
    });
  await Promise.all([work(), work(), work()]);
  expect(events).toEqual([1, "done", 2, "done", 3, "done"]);
  expect([await kv.get("l:turns"), (await kv.get("l:turns:fence"))!.expires]).toEqual([null, undefined]);
});

test("work that throws releases the lock", async () => {
  await expect(kv.withLock("l:throws", {}, () => Promise.reject(new Error("mine")))).rejects.toThrow("mine");
  expect(await kv.get("l:throws")).toBeNull();
});

test("waiting ends with wait or a signal", async () => {
  const lock = await kv.lock("l:wait");
  await expect(kv.lock("l:wait", { wait: 0 })).rejects.toMatchObject({ code: "condition_failed" });
  await expect(kv.lock("l:wait", { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: "TimeoutError" });
  await lock.release();
});

test("a lock that another has taken is reported lost, and is left to them", async () => {
  await expect(kv.withLock("l:taken", {}, () => kv.put("l:taken", "another"))).rejects.toMatchObject({
    code: "lock_lost",
  });
  expect((await kv.get("l:taken"))!.text()).toBe("another");
});

test("lost replies cost neither the lock nor a fence", async () => {
  let requests = 0;
  const lossy = through(async (_, pass) => {
    const reply = await pass();
    return ++requests % 2 ? Promise.reject(new Error("lost")) : reply;
  }, 2);
  expect(await lossy.withLock("l:lossy", {}, ({ fence }) => fence)).toBe(1);
});

describe("on a fake clock, with a lease of 30 s", () => {
  const entry = { key: "k", value: "1", version: "v", size: 1, modified: "2030-01-01T00:00:00Z" };
  const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);
  afterEach(() => vi.useRealTimers());

  /** Takes a lock from a store that answers the txn after `delay` seconds, and leaves renewals to `renew`. */
  function take(delay: number, renew: (signal: AbortSignal) => Response | Promise<Response>) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    return through(async ({ op }, _, signal) => {
      if (op === "touch") return renew(signal);
      if (op === "txn") vi.advanceTimersByTime(delay * 1000);
      return answer({ results: [entry, entry] });
    }).lock("k", { ttl: 30 });
  }

  test("a holder that is cut off is told before the lease ends, timed from the first send", async () => {
    const lock = await take(9, silence);
    await pass(14);
    expect(lock.signal.aborted).toBe(false);
    await pass(2);
    expect(lock.signal.reason).toMatchObject({ code: "lock_lost" });
    await expect(lock.release()).rejects.toMatchObject({ code: "lock_lost" });
    expect(vi.getTimerCount()).toBe(0);
  });

  test("a renewal that hangs is followed by another in time, and none follows the release", async () => {
    let renewals = 0;
    const lock = await take(0, (signal) => (++renewals === 1 ? silence(signal) : answer(entry)));
    await pass(100);
    expect(lock.signal.aborted).toBe(false);
    await lock.release();
    expect(vi.getTimerCount()).toBe(0);
  });

  test("a refused renewal tells the holder at once", async () => {
    const lock = await take(0, () => refusal(412, "condition_failed"));
    await pass(11);
    expect(lock.signal.aborted).toBe(true);
  });

  test("a lock that came late is renewed before it is handed over", async () => {
    const renew = vi.fn(() => answer(entry));
    const lock = await take(28, renew);
    expect(renew).toHaveBeenCalledOnce();
    await lock.release();
  });
});
