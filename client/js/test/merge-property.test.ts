// The same calls, under the same faults, must end the same way with merging on and off.

import { expect, test } from "vitest";
import { RingKV, RingKVError, type Entry, type Settings } from "../src/index.js";
import { answer, kv, refusal, seeded } from "./store.js";

const keys = Array.from({ length: 8 }, (_, n) => `k${n}`);

const calls: ((client: RingKV, key: string, n: number) => Promise<unknown>)[] = [
  (client, key) => client.get(key),
  (client, key) => client.get(new TextEncoder().encode(key)),
  (client, key, n) => client.put(key, n),
  (client, key, n) => client.put(key, { n }, { meta: { n }, if: "absent" }),
  (client, key, n) => client.put(key, Uint8Array.of(0xff, n), { type: "image/png", ttl: "1h" }),
  (client, key) => client.delete(key),
  (client, key) => client.delete(key, { if: "present" }),
  (client, key, n) => client.incr(key, { by: n, max: 150 }),
  (client, key) => client.touch(key, { ttl: "1h" }),
  (client, key, n) => client.patch(key, { add: { n }, upsert: true }),
  (client, key) => client.put(key, "", { ttl: "soon" }),
  (client, key) => client.get(key.padEnd(513, "k")),
  (client, key) => {
    const controller = new AbortController();
    const call = client.incr(key, { signal: controller.signal });
    controller.abort("cancelled");
    return call;
  },
];

/** What happens to the first attempts on a key. A fault of the whole request is the same for all keys. */
interface Fault {
  times: number;
  applied: boolean;
  code: string;
  whole?: () => Response;
}

function lostReply(): never {
  throw new TypeError("the connection broke");
}

const faults: Omit<Fault, "times">[] = [
  { applied: false, code: "unavailable" },
  { applied: false, code: "outcome_unknown" },
  { applied: true, code: "outcome_unknown" },
  { applied: false, code: "internal" },
  { applied: false, code: "", whole: () => new Response("", { status: 429 }) },
  { applied: false, code: "", whole: () => new Response("", { status: 502 }) },
  { applied: true, code: "", whole: lostReply },
];

type Member = { key?: string; key64?: string };

/** A client whose keys lie under a prefix of its own, behind a line with faults. */
class Side {
  readonly client: RingKV;
  faults = new Map<string, Fault>();
  requests = 0;

  constructor(
    readonly prefix: string,
    autoBatch: Settings["autoBatch"],
  ) {
    this.client = new RingKV({ autoBatch, attempts: 2, fetch: (url, init) => this.#send(url as string, init!) });
  }

  async #send(url: string, init: RequestInit): Promise<Response> {
    this.requests++;
    const sent = JSON.parse(new TextDecoder().decode(init.body as Uint8Array)) as Member & { ops?: Member[] };
    const due = (sent.ops ?? [sent]).map((member) => this.#faultOf(member));
    const ops = sent.ops?.map((member, place) => (due[place]?.applied === false ? { op: "get", key: "-" } : member));
    const isHeldBack = !ops && due[0]?.applied === false;
    const body = ops ? JSON.stringify({ ops }) : init.body;
    const response = isHeldBack ? answer({}) : await fetch(url, { ...init, body });
    if (response.status === 400 || response.status === 413 || !due.some(Boolean)) return response;
    for (const fault of due) if (fault) fault.times--;
    const whole = due.find((fault) => fault?.whole)?.whole;
    if (whole) return whole();
    if (!ops) return refusal(500, due[0]!.code);
    const { data } = (await response.json()) as { data: { results: object[] } };
    const injected = due.map((fault) => fault && { error: "injected", code: fault.code });
    return answer({ results: data.results.map((result, place) => injected[place] ?? result) });
  }

  #faultOf({ key, key64 }: Member): Fault | undefined {
    const fault = this.faults.get((key ?? atob(key64!)).slice(this.prefix.length).slice(0, 2));
    return fault?.times ? fault : undefined;
  }

  /** All that a caller can see of a result or an error, less what differs between any two writes. */
  seen(outcome: unknown): unknown {
    if (outcome instanceof RingKVError) {
      return [outcome.code, outcome.message, outcome.member, this.seen(outcome.current)];
    }
    if (!outcome || typeof outcome !== "object") return outcome;
    const entry = outcome as Entry;
    const value = entry.hasValue && [...entry.bytes()];
    const [version, modified, expires] = [entry.version, entry.modified, entry.expires].map(Boolean);
    return { ...entry, key: entry.key.slice(this.prefix.length), value, version, modified, expires };
  }

  async contents(): Promise<unknown[]> {
    const { entries } = await kv.listPage({ prefix: this.prefix, values: true });
    return entries.map((entry) => this.seen(entry));
  }
}

test.concurrent.each([1, 2, 3, 4])("merging changes no outcome, with the seed %i", async (seed) => {
  const random = seeded(seed);
  const pick = <T>(list: T[]) => list[random(list.length)]!;
  const on = new Side(`merged:${seed}:`, "all");
  const off = new Side(`single:${seed}:`, false);
  for (let round = 0; round < 15; round++) {
    const plan = keys.map((key) => ({ key, call: pick(calls), n: random(100) }));
    const fault = pick(faults);
    const times = random(3);
    const struck = keys.filter(() => fault.whole ?? random(2));
    const run = async (side: Side) => {
      side.faults = new Map(struck.map((key) => [key, { ...fault, times }]));
      const running = plan.map(({ key, call, n }) => call(side.client, side.prefix + key, n));
      const outcomes = await Promise.all(running.map((call) => call.catch((error: unknown) => error)));
      return { outcomes: outcomes.map((outcome) => side.seen(outcome)), contents: await side.contents() };
    };
    const [merged, single] = await Promise.all([run(on), run(off)]);
    expect(merged, `round ${round}`).toEqual(single);
  }
  expect(on.requests).toBeLessThan(off.requests);
});
