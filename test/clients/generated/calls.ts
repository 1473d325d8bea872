// Calls through openapi-fetch, on the types that openapi-typescript makes. They are compiled, not run.
import createClient from "openapi-fetch";
import type { components, paths } from "./stock";

const kv = createClient<paths>();
const path = { key: "k" };

export async function valid(): Promise<(string | number | boolean | undefined)[]> {
  await kv.PUT("/{key}", { params: { path, query: { ttl: "7d" }, header: { "If-None-Match": "*" } }, body: "bytes" });
  await kv.PATCH("/{key}", { params: { path }, body: { name: "Ada", old: null } });
  await kv.DELETE("/_/b64/{key}", { params: { path } });
  await kv.GET("/", { params: { query: { prefix: "a", delimiter: "/", limit: 5 } } });
  await kv.POST("/_/put", { body: { key: "k", value: "" } });
  await kv.POST("/_/put", { body: { key64: "_w", value64: "_w", if: ["v1", "v2"], idempotency_key: "i" } });
  await kv.POST("/_/put", { body: { key: "k", value: { a: [1] }, ttl: 0.5, meta: { by: "me" }, if: "absent" } });
  await kv.POST("/_/upload", { body: { key: "k", size: 5_000_000 } });
  await kv.POST("/_/put", { body: { key: "k", upload: "id" } });
  await kv.POST("/_/get", { body: { key: "k", urls: true } });
  await kv.POST("/_/delete", { body: { key: "k" } });
  await kv.POST("/_/touch", { body: { key: "k", ttl: "never" } });
  await kv.POST("/_/patch", { body: { key: "k", merge: { a: null }, add: { "stats.wins": 1 }, upsert: true } });
  await kv.POST("/_/check", { body: { key: "k", if: "present" } });
  await kv.POST("/_/list");
  await kv.POST("/_/count", { body: { prefix: "a", delimiter: "/" } });
  await kv.POST("/_/purge", { body: { prefix: "a" } });
  await kv.POST("/_/purge", { body: { all: true } });
  await kv.POST("/_/purge", { body: { receipts: true } });
  await kv.POST("/_/ring", { body: { key: "k" } });
  await kv.POST("/_/index.create", { body: { name: "i", field: "a.b" } });
  await kv.POST("/_/index.create", { body: { name: "i", fields: ["a", "b"], unique: true } });
  await kv.POST("/_/query", { body: { index: "i", eq: ["ada", 1], reverse: true } });
  await kv.POST("/_/journal.create", { body: { name: "j", prefix: "flags:", keep: "30d" } });
  await kv.POST("/_/history", { body: { key: "k", values: true } });
  await kv.POST("/_/revert", { body: { prefix: "flags:", to: "2030-01-01T00:00:00Z", dry_run: true } });
  await kv.POST("/_/token.create", { body: { name: "t", access: "read", default_ttl: 60 } });
  await kv.POST("/_/token.rotate", { body: { name: "t", grace: 0 } });
  await kv.POST("/_/terraform/lock/{key}", { params: { path }, body: { ID: "a", Who: "me" } });

  const value = await kv.GET("/{key}", { params: { path, query: { revision: 3 } } });
  const entry = await kv.POST("/_/get", { body: { key: "k" } });
  const counter = await kv.POST("/_/incr", { body: { key: "n" } });
  const page = await kv.POST("/_/list", { body: { prefix: "a" } });
  const rank = await kv.POST("/_/query", { body: { index: "i", start: 7, count: true } });
  const feed = await kv.POST("/_/changes", { body: { prefix: "flags:", after: 0, wait: 25 } });
  const txn = await kv.POST("/_/txn", { body: { ops: [{ op: "get", key: "k" }, { op: "incr", key: "n", by: -1, min: 0 }] } });
  const batch = await kv.POST("/_/batch", { body: { ops: [{ op: "put", key: "k", value: 1 }, { op: "patch", key: "p", merge: {} }] } });
  return [
    value.data?.data.value,
    entry.data?.data.version,
    entry.error?.current?.expires,
    counter.data?.data.count,
    page.data?.data.entries[0].key,
    rank.data?.data.count,
    feed.data?.data.changes[0].entry?.value,
    txn.data?.data.results[0]?.value,
    ...(batch.data?.data.results.map((outcome) => ("data" in outcome ? outcome.data.stored : outcome.code)) ?? []),
  ];
}

export async function invalid(): Promise<unknown> {
  // @ts-expect-error: no key
  await kv.POST("/_/get", { body: {} });
  // @ts-expect-error: no value
  await kv.POST("/_/put", { body: { key: "k" } });
  // @ts-expect-error: no key
  await kv.POST("/_/put", { body: { value: "v" } });
  // @ts-expect-error: a value of null
  await kv.POST("/_/put", { body: { key: "k", value: null } });
  // @ts-expect-error: an unknown field, which openapi-fetch lets pass unless the body's type is named
  await kv.POST("/_/put", { body: { key: "k", value: "v", tll: 5 } satisfies components["schemas"]["PutRequest"] });
  // @ts-expect-error: text for a number
  await kv.POST("/_/incr", { body: { key: "n", by: "1" } });
  // @ts-expect-error: no size
  await kv.POST("/_/upload", { body: { key: "k" } });
  // @ts-expect-error: no ttl
  await kv.POST("/_/touch", { body: { key: "k" } });
  // @ts-expect-error: no condition
  await kv.POST("/_/check", { body: { key: "k" } });
  // @ts-expect-error: text to add
  await kv.POST("/_/patch", { body: { key: "k", add: { wins: "1" } } });
  // @ts-expect-error: an operation that cannot be a member
  await kv.POST("/_/txn", { body: { ops: [{ op: "list", key: "k" }] } });
  // @ts-expect-error: a member with no op
  await kv.POST("/_/txn", { body: { ops: [{ key: "k" }] } });
  // @ts-expect-error: a member's put with no value
  await kv.POST("/_/batch", { body: { ops: [{ op: "put", key: "k" }] } });
  // @ts-expect-error: an idempotency key in a member
  await kv.POST("/_/batch", { body: { ops: [{ op: "delete", key: "k", idempotency_key: "i" }] } });
  // @ts-expect-error: nothing to purge
  await kv.POST("/_/purge", { body: {} });
  // @ts-expect-error: no field
  await kv.POST("/_/index.create", { body: { name: "i" } });
  // @ts-expect-error: neither a key nor a prefix
  await kv.POST("/_/history", { body: { limit: 5 } });
  // @ts-expect-error: no such access
  await kv.POST("/_/token.create", { body: { name: "t", access: "root" } });
  // @ts-expect-error: the wrong method
  await kv.GET("/_/list");
  // @ts-expect-error: a put's reply has no value
  return (await kv.POST("/_/put", { body: { key: "k", value: "v" } })).data?.data.value;
}
