// The driver through which test/clients runs its cases. Its protocol is in test/clients/doc.go.

import { Buffer } from "node:buffer";
import process from "node:process";
import { createInterface } from "node:readline";
import {
  RingKV,
  RingKVError,
  type Change,
  type Entry,
  type Grant,
  type Key,
  type Keyed,
  type Lock,
  type Member,
  type Outcome,
} from "../src/index.js";
import { parse, stringify } from "../src/json.js";
import { fromWire, toWire } from "../src/wire.js";

/** A request's fields in the client's spelling. The cases vouch for their types. */
type Fields = { op: string; key: Key; value: unknown; name: string; ops: Member[]; count?: boolean | number };

let kv: RingKV;
let lock: Lock;

const base64 = (data: Key) => Buffer.from(data).toString("base64");

function result(given: Keyed | null | undefined) {
  if (!given) return null;
  const entry = given as Entry;
  return { ...entry, key64: base64(entry.keyBytes()), value64: entry.hasValue ? base64(entry.bytes()) : undefined };
}

const change = (c: Change) => ({ ...result(c), entry: result(c.entry), previous: result(c.previous) });
const failure = (e: RingKVError) => ({
  error: e.message,
  code: e.code,
  member: e.member,
  index: e.index,
  retry_after: e.retryAfter,
  current: result(e.current),
});
const outcome = ({ data, error }: Outcome) => (error ? failure(error) : { data: result(data) });
const spellGrant = (grant: Grant) => ({ ...toWire(grant), prefix64: base64(grant.prefix) });
const spelled = (reply: { grants?: Grant[] }) => toWire({ ...reply, grants: reply.grants?.map(spellGrant) });

const member = (wire: object) => fromWire(wire) as Member;

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

/** The client's method for an operation, by the protocol's rule. */
function methodOf(op: string): string {
  const [noun = "", verb] = op.split(".");
  if (verb === "list") return noun + (noun.endsWith("x") ? "es" : "s");
  return verb ? verb + noun.charAt(0).toUpperCase() + noun.slice(1) : noun;
}

/** A method that acts on something by its name takes that first. One that creates takes a whole definition. */
async function callByName(op: string, request: { name?: string; grants?: object[] }): Promise<unknown> {
  const method = methodOf(op);
  const fields = request.grants ? { ...request, grants: request.grants.map(fromWire) } : request;
  const { name, ...options } = fields;
  const parameters = name === undefined || op.endsWith(".create") ? [fields] : [name, options];
  const methods = kv as unknown as Record<string, (...parameters: unknown[]) => Promise<object | object[]>>;
  const reply = await methods[method]!(...parameters);
  return Array.isArray(reply) ? { [op === "trust.list" ? "rules" : method]: reply.map(spelled) } : spelled(reply);
}

async function run({ op, ...fields }: Fields): Promise<unknown> {
  const all = fields as never;
  const { key, value, ops, count, ...others } = fields;
  const options = others as never;
  switch (op) {
    case "connect": {
      const { tokens, ...settings } = fields as { tokens?: string[] };
      kv = new RingKV(tokens ? { ...settings, token: () => tokens.shift()! } : settings);
      return {};
    }
    case "get":
      return result(await kv.get(key, options)) ?? Promise.reject(new RingKVError("not_found", "null"));
    case "download": {
      const found = await kv.download(key, options);
      if (!found) throw new RingKVError("not_found", "null");
      const value = new Uint8Array(await new Response(found.body).arrayBuffer());
      return { ...found, body: undefined, key64: base64(found.keyBytes()), value64: base64(value) };
    }
    case "put":
      return result(await kv.put(key, value, options));
    case "delete":
    case "incr":
    case "patch":
    case "touch":
    case "check":
      return result(await kv[op](key, options));
    case "txn":
      return { results: (await kv.txn(ops.map(member), options)).map(result) };
    case "batch":
      return { results: (await kv.batch(ops.map(member), options)).map(outcome) };
    case "list": {
      if (!("delimiter" in fields)) return { entries: (await collect(kv.list(all))).map(result) };
      const { entries, prefixes } = await kv.folder(all);
      return { entries: entries.map(result), prefixes64: prefixes.map(base64) };
    }
    case "query":
      return count ? { count: await kv.queryCount(options) } : { entries: (await collect(kv.query(all))).map(result) };
    case "count": {
      const totals = await kv.count(all);
      return {
        ...totals,
        groups: totals.groups.map((group) => ({ ...group, prefix: undefined, prefix64: base64(group.prefix) })),
      };
    }
    case "purge":
      return { deleted: await kv.purge(all) };
    case "history":
      return { changes: (await collect(kv.history(all))).map(change) };
    case "changes": {
      const page = await kv.changes(all);
      return { ...page, changes: page.changes.map(change) };
    }
    case "watch": {
      const changes: Change[] = [];
      for await (const next of kv.watch(options)) {
        changes.push(next);
        if (changes.length === Number(count)) break;
      }
      return { changes: changes.map(change), cursor: changes.at(-1)?.cursor };
    }
    case "revert": {
      const { reverted, refused, revision } = await kv.revert(all);
      return {
        reverted64: reverted.map(base64),
        refused: refused.map(({ key, code }) => ({ key64: base64(key), code })),
        revision,
      };
    }
    case "journal.erase":
      return kv.eraseHistory(key).then(() => ({}));
    case "limit":
      return toWire(await kv.limit(key, options));
    case "lock":
      lock = await kv.lock(key, options);
      return { fence: lock.fence };
    case "await_lost":
      if (!lock.signal.aborted) await new Promise((lost) => lock.signal.addEventListener("abort", lost));
      return {};
    case "unlock":
      return lock.release().then(() => ({}));
  }
  return callByName(op, fields);
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await run(fromWire(parse(line) as object) as Fields).then(
    (data) => ({ data }),
    (error: unknown) => {
      if (error instanceof RingKVError) return failure(error);
      throw error;
    },
  );
  process.stdout.write(`${stringify(reply)}\n`);
}
process.exit();
