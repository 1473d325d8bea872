// Runs in a page of another origin than the store's, and uses each method and header that needs the store's
// consent there.

import { RingKV } from "../src/index.js";

const kv = new RingKV();
const large = Uint8Array.from({ length: 4 << 20 }, (_, n) => n % 251);
const { version } = await kv.put("../large", large, { meta: { by: "é" }, ttl: 600 });
const entry = (await kv.get("../large", { maxAge: 60 }))!;
const hasVersion = version !== "" && entry.version === version;
console.log(hasVersion, entry.meta?.by, entry.expires! > entry.modified); // true é true
console.log(
  entry.size,
  entry.bytes().every((byte, n) => byte === large[n]),
); // 4194304 true
console.log((await kv.incr("n", { by: 2n ** 53n + 1n })).count); // 9007199254740993
