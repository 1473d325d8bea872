const { Buffer } = require("node:buffer");
const { RingKV, RingKVError } = require("ringkv");

const kv = new RingKV();

test("JSON and bytes, in Jest's own realm", async () => {
  const key = Buffer.from("jest:\xff", "latin1");
  await kv.put(key, { users: [{ name: "Ada" }] });
  expect((await kv.get(key)).json()).toEqual({ users: [{ name: "Ada" }] });
  await kv.put("jest:bytes", Buffer.of(0, 255));
  expect([...(await kv.get("jest:bytes")).bytes()]).toEqual([0, 255]);
}, 60_000);

test("errors", async () => {
  await expect(kv.check("jest:none", { if: "present" })).rejects.toBeInstanceOf(RingKVError);
}, 60_000);
