// Takes 50 MiB into a deployed stack and out again, on Node and in a page. test/deploy runs it.

import { RingKV } from "../src/index.js";

const kv = new RingKV();
const value = new Uint8Array(50 << 20).map((_, n) => n % 251);
await kv.put("by-javascript", new Blob([value]));
const { body } = (await kv.download("by-javascript"))!;
const copy = new Uint8Array(await new Response(body).arrayBuffer());
const isIntact = copy.every((byte, n) => byte === value[n]);
await kv.delete("by-javascript");
console.log(`${copy.length} bytes, intact: ${isIntact}`);
