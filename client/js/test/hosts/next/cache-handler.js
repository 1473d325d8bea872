import { RingKV } from "ringkv";

const kv = new RingKV();

/** Keeps the replies that Next.js caches for fetch. */
export default class CacheHandler {
  async get(key) {
    return (await kv.get(`next-cache:${key}`))?.json() ?? null;
  }

  async set(key, value) {
    if (value.kind === "FETCH") await kv.put(`next-cache:${key}`, { value, lastModified: Date.now() });
  }

  resetRequestCache() {}
}
