// The load of test/bench's BenchmarkMergingTypeScript. For each line of "SIDE CALLS SECONDS" it makes that many calls
// at a time for that long, and prints their number a second.

import { createRequire } from "node:module";
import { env, stdin } from "node:process";
import { createInterface } from "node:readline";
import { RingKV } from "../src/index.js";

interface Redis {
  get(key: string): Promise<string | null>;
  set(key: string, value: string): Promise<unknown>;
  disconnect(): void;
}

const value = "v".repeat(100);
const keys = Array.from({ length: 64 }, (_, n) => `users:${n}`);

const IORedis = createRequire(`${env.IOREDIS}/`)("ioredis") as new (url: string) => Redis;
const redis = new IORedis(env.REDIS_URL!);
const merging = new RingKV({ autoBatch: "all" });
const single = new RingKV({ autoBatch: false });

function check(found: string | null | undefined): void {
  if (found !== value) throw new Error(`a get gave ${found}`);
}

const sides: Record<string, (key: string) => Promise<unknown>> = {
  "merged-get": async (key) => check((await merging.get(key))?.text()),
  "single-get": async (key) => check((await single.get(key))?.text()),
  "redis-get": async (key) => check(await redis.get(key)),
  "merged-put": (key) => merging.put(key, value),
  "single-put": (key) => single.put(key, value),
};

async function rate(call: (key: string) => Promise<unknown>, atATime: number, seconds: number): Promise<number> {
  const wave = keys.slice(0, atATime);
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  let calls = 0;
  do {
    await Promise.all(wave.map(call));
    calls += wave.length;
  } while (elapsed() < seconds);
  return calls / elapsed();
}

await Promise.all(keys.flatMap((key) => [merging.put(key, value), redis.set(key, value)]));
for await (const line of createInterface(stdin)) {
  const [side, atATime, seconds] = line.split(" ");
  console.log(await rate(sides[side!]!, Number(atATime), Number(seconds)));
}
redis.disconnect();
