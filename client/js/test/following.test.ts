import { expect, onTestFinished, test, vi } from "vitest";
import type { Change, Entry, Mirror } from "../src/index.js";
import { answer, collect, kv, refusal, seeded, through } from "./store.js";

async function startJournal(name: string): Promise<void> {
  await kv.createJournal({ name, prefix: `${name}:` });
  await expect.poll(async () => (await kv.journals()).find((journal) => journal.name === name)?.state).toBe("ready");
}

const described = (entries: Iterable<Entry>) =>
  [...entries].map((e) => [e.keyBytes(), e.version, e.expires?.getTime(), e.size, e.text().slice(0, 20)].join()).sort();

async function expectEqualToStore(mirror: Mirror, prefix: string): Promise<void> {
  await expect
    .poll(async () => {
      const stored = described(await collect(kv.list({ prefix, values: true })));
      expect(described(mirror)).toEqual(stored);
      return true;
    })
    .toBe(true);
}

test("a mirror equals the store after random writes, expiries, dropped connections and a gone", async () => {
  const [random, chance] = [seeded(17), seeded(18)];
  const keys = [..."abcdefghijkl"]
    .map((name) => new TextEncoder().encode(`m:${name}`))
    .concat([254, 255].map((byte) => Uint8Array.of(109, 58, byte)));
  async function write(count: number) {
    for (let n = 0; n < count; n++) {
      const key = keys[random(keys.length)]!;
      const writes = [
        () => kv.put(key, `v${n}`),
        () => kv.put(key, `${n}`.padEnd(40_000)),
        () => kv.put(key, `brief${n}`, { ttl: 0.05 }),
        () => kv.batch([{ op: "touch", key, ttl: [0.05, 600, "never"][random(3)]! }]),
        () => kv.delete(key),
        () =>
          kv.txn([
            { op: "incr", key: "m:count" },
            { op: "put", key, value: n },
          ]),
      ];
      await writes[random(writes.length)]!();
    }
  }

  let [online, isDropping] = [Promise.resolve(), false];
  const flaky = through(async (_, pass) => {
    await online;
    const reply = await pass();
    await online;
    return isDropping && chance(4) === 0 ? Promise.reject(new Error("dropped")) : reply;
  }, 2);
  const codes = new Set<unknown>();
  await write(20);
  await startJournal("m");
  await write(20);
  const [mirror] = await Promise.all([
    flaky.mirror("m:", { interval: 0.05, onError: (error) => codes.add((error as { code: string }).code) }),
    write(40),
  ]);
  onTestFinished(() => mirror.close());
  isDropping = true;
  await write(150);
  await expectEqualToStore(mirror, "m:");

  // What is written between two journals is in neither, so only a reload can find it.
  let reconnect = () => {};
  online = new Promise((resolve) => (reconnect = resolve));
  await kv.dropJournal("m");
  await kv.purge({ prefix: "m:" });
  await kv.put("m:between", "the journals");
  await expect.poll(() => startJournal("m").then(() => true)).toBe(true);
  reconnect();
  await write(50);
  await expectEqualToStore(mirror, "m:");
  expect(mirror.get("m:between")?.text()).toBe("the journals");
  expect(codes).toContain("gone");
}, 120_000);

test("a mirror loads past an erased value, and tells of changes", async () => {
  await startJournal("e");
  await kv.put("e:secret", "leaked");
  await kv.put("e:secret", "replaced");
  await kv.eraseHistory("e:secret");
  const seen: unknown[] = [];
  const mirror = await kv.mirror("e:", { onChange: (changed) => seen.push(changed.size) });
  onTestFinished(() => mirror.close());
  expect(mirror.get("e:secret")?.text()).toBe("replaced");
  await kv.put("e:more", "");
  await expect.poll(() => seen).toEqual([2]);
  expect(mirror.revision).toBe(3);
  expect(await kv.get("e:more", { revision: 2 })).toBeNull();
});

test("with no journal, a mirror, a watch and a get of a revision are refused", async () => {
  await expect(kv.get("none:k", { revision: 1 })).rejects.toMatchObject({ code: "not_found" });
  await expect(kv.mirror("none:")).rejects.toMatchObject({ code: "not_found" });
  await expect(kv.watch({ prefix: "none:" }).next()).rejects.toMatchObject({ code: "not_found" });
});

test("a watch misses and repeats nothing over failures, and ends with its signal", async () => {
  await startJournal("w");
  let requests = 0;
  const flaky = through(async (_, pass) =>
    ++requests === 3
      ? refusal(401, "unauthorized")
      : pass().then((reply) => (requests === 1 || requests === 5 ? refusal(502, "internal") : reply)),
  );
  const stop = new AbortController();
  const seen: number[] = [];
  const watching = (async () => {
    for await (const change of flaky.watch({ prefix: "w:", after: 0, limit: 2, signal: stop.signal })) {
      seen.push(change.entry!.json());
    }
  })();
  for (let n = 0; n < 10; n++) await kv.put("w:k", n);
  await expect.poll(() => seen).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  stop.abort();
  await watching;
});

test("a watch rests between the polls of a server that does not wait, and throws gone", async () => {
  const times: number[] = [];
  const lambda = through(() =>
    times.push(performance.now()) < 4 ? answer({ changes: [], cursor: "c", revision: 1 }) : refusal(410, "gone"),
  );
  await expect(collect(lambda.watch({ prefix: "w:", interval: 0.1 }))).rejects.toMatchObject({
    code: "gone",
    status: 410,
  });
  expect(times[3]! - times[0]!).toBeGreaterThan(190);
});

async function take(count: number, changes: AsyncIterable<Change>): Promise<Change[]> {
  const taken = [];
  for await (const change of changes) {
    taken.push(change);
    if (taken.length === count) break;
  }
  return taken;
}

test("a watch resumes from a change's cursor, which never parts a revision", async () => {
  await startJournal("r");
  await kv.txn([
    { op: "put", key: "r:a", value: "" },
    { op: "put", key: "r:b", value: "" },
  ]);
  await kv.put("r:c", "");
  const [first, second] = await take(2, kv.watch({ prefix: "r:", after: 0, limit: 1 }));
  expect(first!.cursor).toBeUndefined();
  expect(await take(1, kv.watch({ prefix: "r:", cursor: second!.cursor }))).toMatchObject([{ key: "r:c" }]);
});

test("a watch fetches large values as they were, over a failure, and leaves out those that have expired", async () => {
  await startJournal("v");
  await kv.put("v:brief", "".padEnd(40_000), { ttl: 0.001 });
  for (const letter of "ab") await kv.put("v:k", letter.repeat(40_000));
  await kv.delete("v:k");
  let gets = 0;
  const flaky = through(({ op }, pass) => (op === "get" && ++gets === 2 ? refusal(503, "unavailable") : pass()));
  const changes = await take(4, flaky.watch({ prefix: "v:", after: 0 }));
  const letterIn = (entry?: Entry) => entry?.hasValue && entry.text().at(-1);
  expect(changes.map(({ entry }) => letterIn(entry))).toEqual([false, "a", "b", undefined]);
  expect(changes.map(({ previous }) => letterIn(previous))).toEqual([undefined, undefined, "a", "b"]);
});

test("a mirror drops what a restore has undone", async () => {
  const entry = (key: string) => ({ key, value: "", version: "v", size: 0, modified: "2030-01-01T00:00:00Z" });
  let history = { cursor: "before", revision: 7, entries: [entry("kept"), entry("undone")] };
  const store = through(({ op, cursor }) => {
    if (op === "list") return answer({ entries: history.entries });
    if (cursor && cursor !== history.cursor) return refusal(410, "gone");
    return answer({ changes: [], cursor: history.cursor, revision: history.revision });
  });
  const mirror = await store.mirror("", { interval: 0.01 });
  onTestFinished(() => mirror.close());
  history = { cursor: "after", revision: 2, entries: [entry("kept")] };
  await expect.poll(() => [...mirror].map(({ key }) => key)).toEqual(["kept"]);
  expect(mirror.revision).toBe(2);
});

test.each([
  ["document", undefined],
  ["importScripts", undefined],
  ["nothing of a browser's", 25],
])("with %s, a watch's wait is %s", async (global, wait) => {
  vi.stubGlobal(global, {});
  onTestFinished(() => void vi.unstubAllGlobals());
  const waits: unknown[] = [];
  const store = through((sent) => {
    waits.push(sent.wait);
    return sent.cursor ? refusal(410, "gone") : answer({ changes: [], cursor: "c", revision: 1 });
  });
  await expect(collect(store.watch({ prefix: "" }))).rejects.toMatchObject({ code: "gone" });
  expect(waits).toEqual([undefined, wait]);
});
