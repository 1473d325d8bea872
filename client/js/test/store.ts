// What the tests share. They use the store at KV_URL, which test/clients starts, and each keeps to a prefix of its own.

import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { env } from "node:process";
import { onTestFinished } from "vitest";
import { RingKV } from "../src/index.js";

if (!env.KV_URL) throw new Error("these tests need a store of their own: run make test-clients");

export const kv = new RingKV();

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

export async function keysUnder(prefix: string): Promise<string[]> {
  return (await collect(kv.list({ prefix, limit: 1000 }))).map((entry) => entry.key);
}

/** Returns the URL of a server that is about to listen, and closes it when the test ends. */
export async function urlOf(server: Server): Promise<string> {
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export type Sent = Record<string, unknown> & { op: string };

/** A client whose requests go to `handle`, which may pass them on to the store. */
export function through(
  handle: (sent: Sent, pass: () => Promise<Response>, signal: AbortSignal) => Response | Promise<Response>,
  attempts = 1,
): RingKV {
  const intercept: typeof fetch = async (url, init) => {
    const fields =
      init?.method === "POST" ? (JSON.parse(new TextDecoder().decode(init.body as Uint8Array)) as object) : {};
    return handle({ ...fields, op: (url as string).split("/_/")[1]! }, () => fetch(url, init), init!.signal!);
  };
  return new RingKV({ attempts, fetch: intercept });
}

export const answer = (data: object) => new Response(JSON.stringify({ data }));
export const refusal = (status: number, code: string) =>
  new Response(JSON.stringify({ error: "injected", code }), { status });
export const silence = (signal: AbortSignal) =>
  new Promise<Response>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason as Error)));

/** Whole numbers below a bound, the same for the same seed. */
export function seeded(seed: number): (below: number) => number {
  return (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}
