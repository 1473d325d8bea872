import { createStorage, snapshot } from "unstorage";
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

test("keys of any length are stored, listed and cleared by their names", async () => {
  const ours = driver({ base: "ul" });
  const storage = createStorage({ driver: ours });
  const folder = `${"é".repeat(300)}:`;
  const fitting = "f".repeat(512 - "ul:".length);
  const keys = [fitting, `${fitting}f`, `${folder}a:1`, `${folder}b:1`, "half\ud800", "half\ud801", "x".repeat(5000)];
  await storage.setItems(keys.map((key, value) => ({ key, value })));
  expect(await storage.getItems(keys)).toEqual(keys.map((key, value) => ({ key, value })));
  expect((await storage.getKeys()).sort()).toEqual([...keys].sort());
  expect((await kv.get(`ul:${fitting}`))!.text()).toBe("0");

  await storage.setItemRaw(keys[2]!, Uint8Array.of(10, 255));
  expect(await storage.getItemRaw(keys[2]!)).toEqual(Uint8Array.of(10, 255));
  expect(await storage.getMeta(keys[2]!)).toMatchObject({ size: 2 });
  expect(await ours.getKeys(`${folder}a:`, {})).toEqual([keys[2]]);
  await ours.clear!(`${folder}a:`, {});
  expect([await storage.hasItem(keys[2]!), await storage.hasItem(keys[3]!)]).toEqual([false, true]);
  await storage.removeItem(keys[3]!);
  expect(await storage.hasItem(keys[3]!)).toBe(false);
  await storage.clear();
  expect(await keysUnder("ul:")).toEqual([]);
});

test.each([Infinity, 1e12])("a ttl of %d is for ever", async (ttl) => {
  const storage = createStorage({ driver: driver({ base: "uf" }) });
  await storage.setItem("k", ttl.toString(), { ttl });
  await storage.setItems([{ key: "many", value: 1 }], { ttl });
  expect(await kv.get("uf:k")).toMatchObject({ expires: undefined });
});

test("a binary item stops neither a snapshot nor getItems", async () => {
  const storage = createStorage({ driver: driver({ base: "ub" }) });
  await storage.setItem("text", "a");
  await storage.setItemRaw("binary", Uint8Array.of(97, 255));
  expect(await snapshot(storage, "")).toEqual({ text: "a", binary: "a\ufffd" });
  expect(await storage.getItems(["binary"])).toEqual([{ key: "binary", value: "a\ufffd" }]);
});
