import { createStorage } from "unstorage";
import { expect, test } from "vitest";
import driver from "../src/adapters/unstorage.js";
import { keysUnder, kv } from "./store.js";

test("items, raw values and meta under the default base", async () => {
  const storage = createStorage({ driver: driver() });
  await storage.setItem("users/1", { name: "Ada" });
  await storage.setItemRaw("logo", Uint8Array.of(0, 255, 128));
  expect(await keysUnder("unstorage:")).toEqual(["unstorage:logo", "unstorage:users:1"]);
  expect(await storage.getItem("users:1")).toEqual({ name: "Ada" });
  expect(await storage.getItemRaw("logo")).toEqual(Uint8Array.of(0, 255, 128));
  expect(await storage.getMeta("logo")).toMatchObject({ size: 3, mtime: (await kv.get("unstorage:logo"))!.modified });
  expect(await storage.hasItem("logo")).toBe(true);
  await storage.removeItem("logo");
  expect([await storage.hasItem("logo"), await storage.getItem("logo"), await storage.getItemRaw("logo")]).toEqual([
    false,
    null,
    null,
  ]);
});

test("the ttl of an item, of a batch and of the driver", async () => {
  const storage = createStorage({ driver: driver({ base: "ut", ttl: 100 }) });
  await storage.setItem("a", 1);
  await storage.setItemRaw("b", "raw", { ttl: 200 });
  await storage.setItems(
    [
      { key: "c", value: 1 },
      { key: "d", value: 1, options: { ttl: 400 } },
    ],
    { ttl: 300 },
  );
  await storage.setItem("e", 1, { ttl: 0 });
  const entries = await Promise.all([..."abcde"].map((key) => kv.get(`ut:${key}`)));
  expect(
    entries.map((e) => e!.expires && Math.round((e!.expires.getTime() - e!.modified.getTime()) / 1e4) * 10),
  ).toEqual([100, 200, 300, 400, undefined]);
});

test("batches, getKeys and clear on a mount", async () => {
  const storage = createStorage().mount("cache", driver({ base: "um" }));
  const items = Array.from({ length: 2100 }, (_, n) => ({ key: `cache:${n % 2 ? "odd" : "even"}:${n}`, value: { n } }));
  await Promise.all([storage.setItems(items), kv.put("umbrella", "")]);
  expect(await storage.getItems([...items.map(({ key }) => key), "cache:none"])).toEqual([
    ...items,
    { key: "cache:none", value: null },
  ]);
  expect(await storage.getKeys()).toEqual(items.map(({ key }) => key).sort());
  expect(await storage.getKeys("cache:odd")).toHaveLength(1050);
  await storage.clear();
  expect(await keysUnder("um")).toEqual(["umbrella"]);
  expect(() => driver({ base: "" })).toThrow("may not be empty");
});
