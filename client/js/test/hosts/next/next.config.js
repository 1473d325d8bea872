import { fileURLToPath } from "node:url";

export default {
  cacheHandler: fileURLToPath(new URL("cache-handler.js", import.meta.url)),
  cacheMaxMemorySize: 0,
  turbopack: { root: fileURLToPath(new URL("..", import.meta.url)) },
  experimental: { cpus: 1 },
};
