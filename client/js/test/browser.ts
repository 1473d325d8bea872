// Runs in a page of another origin than the store's, and uses each method and header that needs the store's
// consent there.

import { RingKV } from "../src/index.js";

const kv = new RingKV();
const large = Uint8Array.from({ length: 4 << 20 }, (_, n) => n % 251);
const { version } = await kv.put("../large", large, { meta: { by: "é" }, ttl: 600 });
const entry = (await kv.get("../large", { maxAge: 60 }))!;
const hasVersion = version !== "" && entry.version === version;
console.log(hasVersion, entry.meta?.by, entry.expires! > entry.modified); // true é true
const isIntact = entry.bytes().every((byte, n) => byte === large[n]);
console.log(entry.size, isIntact); // 4194304 true
console.log((await kv.incr("n", { by: 2n ** 53n + 1n })).count); // 9007199254740993

// A large value goes to a signed URL by XMLHttpRequest.
await kv.put("file", new File([large, "!"], "file", { type: "image/png" }));
const file = (await kv.get("file"))!;
console.log(file.type, file.bytes().length, file.bytes().at(-1)); // image/png 4194305 33

// Had the browser kept the reply to that get, force-cache would be given it.
const { KV_URL, KV_TOKEN } = process.env;
await kv.put("cached", "old");
await kv.get("cached", { maxAge: 60 });
await kv.put("cached", "new");
const headers = { Authorization: `Bearer ${KV_TOKEN}` };
const cached = await fetch(`${KV_URL}/_/b64/Y2FjaGVk`, { headers, cache: "force-cache" });
console.log((await cached.text()).includes("new")); // true

// Six requests that wait would take all of the browser's connections, and hold the rest back for 25 s.
await kv.createJournal({ name: "mirrored", prefix: "mirrored:" });
const signal = AbortSignal.timeout(20_000);
const mirrors = [];
for (let n = 0; n < 10; n++) mirrors.push(await kv.mirror(`mirrored:${n}:`, { signal }));
await kv.put("mirrored:9:k", "seen", { signal });
while (!mirrors[9]!.has("mirrored:9:k")) await kv.get("unrelated", { signal });
for (const mirror of mirrors) mirror.close();
console.log(mirrors[9]!.get("mirrored:9:k")!.text()); // seen
