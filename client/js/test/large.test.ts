// What only this client does with large values. These tests use the store on disk at KV_DISK_URL.

import { Buffer } from "node:buffer";
import { env } from "node:process";
import { Readable } from "node:stream";
import Keyv from "keyv";
import { expect, test } from "vitest";
import KeyvRingKV from "../src/adapters/keyv.js";
import { RingKV, type Settings } from "../src/index.js";
import { collect, silence } from "./store.js";

const url = env.KV_DISK_URL!;
const kv = new RingKV({ url });
const large = Buffer.alloc((4 << 20) + 3, "a pattern of 23 bytes.\xff", "latin1");

const holds = async (key: string, value: Buffer) => value.equals((await kv.get(key))!.bytes());
const streamOf = (value: Buffer) => Readable.from([value.subarray(0, 3), Buffer.alloc(0), value.subarray(3)]);

/** A client whose requests to signed URLs go to `handle`. */
function withSigned(handle: typeof fetch, settings: Settings = {}): RingKV {
  const route: typeof fetch = (to, init) => ((to as string).includes("/_/object") ? handle : fetch)(to, init);
  return new RingKV({ url, fetch: route, ...settings });
}

test.each([0, 4 << 20, large.length])("each kind of source of %i bytes is stored as its bytes", async (size) => {
  const value = large.subarray(0, size);
  const key = (kind: string) => `source:${size}:${kind}`;
  await kv.put(key("blob"), new Blob([value], { type: "image/png" }));
  await kv.put(key("web"), new Blob([value]).stream());
  await kv.put(key("sized"), streamOf(value), { size });
  await kv.batch([{ op: "put", key: key("member"), value: streamOf(value) }]);
  for (const kind of ["blob", "web", "sized", "member"]) expect(await holds(key(kind), value), kind).toBe(true);
  expect((await kv.download(key("blob")))?.type).toBe("image/png");
});

test("a stream that fails, or has another size, stores nothing", async () => {
  async function* failing() {
    yield await Promise.resolve(large.subarray(0, 9));
    throw new Error("the disk broke");
  }
  const size = large.length;
  await expect(kv.put("bad", failing(), { size })).rejects.toThrow("the disk broke");
  await expect(kv.put("bad", streamOf(large), { size: size + 1 })).rejects.toThrow("fewer bytes");
  await expect(kv.put("bad", Readable.from([large, "!"]), { size })).rejects.toThrow("more bytes");
  await expect(kv.put("bad", Readable.from([1]))).rejects.toThrow("gave a Number");
  await expect(kv.put("bad", streamOf(large), { size: 2 ** 30 + 1 })).rejects.toMatchObject({ code: "too_large" });
  expect(await kv.get("bad")).toBeNull();
});

test("a stream that has been read is not taken for an empty one", async () => {
  const stream = Readable.from(["once"]);
  await kv.put("used", stream);
  await expect(kv.put("used", stream)).rejects.toThrow("read already");
});

test("a stream with a size is read only as it is sent", async () => {
  let given = 0;
  async function* endless() {
    for (;;) yield await Promise.resolve(new Uint8Array(1 << 20).fill(++given));
  }
  const refusing = withSigned(async (_, init) => {
    await (init!.body as ReadableStream).getReader().read();
    return new Response("", { status: 503 });
  });
  await expect(refusing.put("lazy", endless(), { size: 1 << 26 })).rejects.toMatchObject({ code: "unavailable" });
  expect(given).toBe(1);
});

test("a transfer ends when it stalls, or is cancelled", async () => {
  await kv.put("stalls", large);
  const stalling = withSigned((_, init) => silence(init!.signal!), { timeout: 2, attempts: 1 });
  const stalled = (call: Promise<unknown>) => expect(call).rejects.toThrow("no progress");
  await Promise.all([stalled(stalling.put("stalls", large)), stalled(stalling.get("stalls"))]);

  for (const call of ["put", "get"] as const) {
    const cancelling = new AbortController();
    const { signal } = cancelling;
    const cancelled = withSigned((_, init) => {
      const reply = silence(init!.signal!);
      cancelling.abort(new Error("enough"));
      return reply;
    });
    const work = call === "put" ? cancelled.put("stalls", large, { signal }) : cancelled.get("stalls", { signal });
    await expect(work).rejects.toThrow("enough");
  }
});

test("a download from S3 goes on from where it was cut", async () => {
  await kv.put("resumed", large);
  const ranges: (string | null)[] = [];
  const likeS3: typeof fetch = async (to, init) => {
    if (to !== "http://127.0.0.1:9/s3") {
      const reply = await fetch(to, init);
      return new Response((await reply.text()).replace(/"url":"[^"]*"/, '"url":"http://127.0.0.1:9/s3"'), reply);
    }
    ranges.push(new Headers(init!.headers).get("Range"));
    return ranges.length === 1 ? new Response(large.subarray(0, 7)) : new Response(large.subarray(7), { status: 206 });
  };
  expect(large.equals((await new RingKV({ url, fetch: likeS3 }).get("resumed"))!.bytes())).toBe(true);
  expect(ranges).toEqual([null, "bytes=7-"]);
});

test("an expired URL is renewed only for the same value", async () => {
  const expiringOnce = (meanwhile: () => unknown) => {
    let requests = 0;
    return withSigned(async (to, init) => {
      if (requests++) return fetch(to, init);
      await meanwhile();
      return new Response("", { status: 403 });
    });
  };
  await kv.put("expires", large);
  expect((await expiringOnce(() => undefined).get("expires"))?.bytes().length).toBe(large.length);
  await expect(expiringOnce(() => kv.put("expires", large)).get("expires")).rejects.toThrow("has changed");
  const listing = expiringOnce(() => kv.put("expires", "newer")).list({ prefix: "expires", values: true });
  expect((await collect(listing)).map((entry) => entry.text())).toEqual(["newer"]);
});

test("maxAge, a mirror and an adapter fetch a large value", async () => {
  await kv.createJournal({ name: "large", prefix: "mirrored:" });
  await kv.put("mirrored:a", large);
  expect((await kv.get("mirrored:a", { maxAge: 60 }))?.bytes().length).toBe(large.length);
  const mirror = await kv.mirror("mirrored:");
  await kv.put("mirrored:b", large);
  await expect.poll(() => [...mirror].filter((entry) => large.equals(entry.bytes())).length).toBe(2);
  mirror.close();
  await expect(new RingKV({ url, maxFetch: 0 }).mirror("mirrored:")).rejects.toMatchObject({ code: "large_value" });

  const keyv = new Keyv(new KeyvRingKV({ url }), { throwOnErrors: true });
  const text = "t".repeat(large.length);
  await keyv.set("big", text);
  expect((await keyv.getMany(["big"]))[0] === text).toBe(true);
});

test("a merged get or touch of a large value works, beside a small one", async () => {
  await Promise.all([kv.put("merged:large", large), kv.put("merged:small", "small")]);
  const merging = new RingKV({ url, autoBatch: "all" });
  const [first, second, small, touched] = await Promise.all([
    merging.get("merged:large"),
    merging.get("merged:large"),
    merging.get("merged:small"),
    merging.touch("merged:large", { ttl: 60 }),
  ]);
  expect([large.equals(first!.bytes()), large.equals(second!.bytes())]).toEqual([true, true]);
  expect([small?.text(), touched.size]).toEqual(["small", large.length]);
});
