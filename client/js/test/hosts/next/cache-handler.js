import { RingKV } from "ringkv";

const kv = new RingKV();
let reads = 0;

/** Keeps the replies that Next.js caches for fetch. */
export default class CacheHandler {
  async get(key) {
    // A handler that calls itself would otherwise take 4 GB before it failed.
    if (++reads > 100) {
      console.error("the cache handler is being called for its own requests");
      process.exit(1);
    }
    return (await kv.get(`next-cache:${key}`))?.json() ?? null;
  }

  async set(key, value) {
    if (value.kind === "FETCH") await kv.put(`next-cache:${key}`, { value, lastModified: Date.now() });
  }

  resetRequestCache() {}
}
