// Calls to the store's ordinary API, and the token that goes with them.
//
// Every address is relative to the console's own, so a stage or a base path needs no setting.
// A call returns the reply's `data`, or throws an ApiError.

import { fromText, toArray, toBase64URL } from "./bytes.js";
import { effects } from "./effects.js";
import { ApiError, allowMissing } from "./errors.js";
import { parseReply, stringifyWithRaw } from "./json.js";
import { setClock } from "./time.js";

// Two stacks can share an origin under different base paths.
const TOKEN_ITEM = "ringkv token " + location.pathname;

// The wait for a reply outlasts a gateway's 29 s, and then lets a body travel at 20 kB/s.
const REPLY_WAIT_MS = 35_000;
const SLOWEST_BYTES_PER_MS = 20;

/**
 * @typedef {object} Call
 * @property {string} method
 * @property {Bytes} [body]
 * @property {Record<string, string>} [headers]
 * @property {boolean} [isWrite] whether the store may have changed if no reply comes
 */

export function hasToken() {
  return sessionStorage.getItem(TOKEN_ITEM) !== null;
}

/**
 * Keeps a token for this tab only.
 * @param {string} token
 */
export function setToken(token) {
  sessionStorage.setItem(TOKEN_ITEM, token);
}

export function forgetToken() {
  sessionStorage.removeItem(TOKEN_ITEM);
}

/**
 * Returns as much as arrived in time: the response, and its body if that is JSON.
 * @param {string} path under /_/
 * @param {Call} request
 */
async function exchange(path, { method, body, headers = {} }) {
  if (hasToken()) headers.Authorization = "Bearer " + sessionStorage.getItem(TOKEN_ITEM);
  const controller = new AbortController();
  /** @param {number} bytes */
  const startTimer = (bytes) => setTimeout(() => controller.abort(), REPLY_WAIT_MS + bytes / SLOWEST_BYTES_PER_MS);

  let timer = startTimer(body?.length ?? 0);
  let response;
  try {
    response = await fetch("../" + path, {
      method,
      headers,
      body: body && toArray(body),
      cache: "no-store",
      signal: controller.signal,
    });
    setClock(response.headers.get("Date"));
    clearTimeout(timer);
    timer = startTimer(Number(response.headers.get("Content-Length")));
    return { response, reply: parseReply(await response.text()) };
  } catch {
    return { response };
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} path under /_/
 * @param {Call} request
 */
async function send(path, request) {
  const { response, reply } = await exchange(path, request);
  if (response?.ok && reply?.data) return reply.data;

  // A refused whoami is a sign-in that failed, which has its own form already.
  if (reply?.code === "unauthorized" && path !== "whoami") window.dispatchEvent(new Event("unauthorized"));
  if (reply?.code) throw new ApiError(reply.error, reply.code);

  const cause = response && !response.ok ? `The gateway answered ${response.status}.` : "The store did not answer.";
  const doubt = request.isWrite ? " This may or may not have taken effect." : "";
  throw new ApiError(cause + doubt, "no_reply");
}

/**
 * Runs an operation.
 * @template {keyof Replies} Op
 * @param {Op} op
 * @param {Record<string, unknown>} fields
 * @param {RawFields} rawFields
 * @returns {Promise<Replies[Op]>}
 */
export function call(op, fields = {}, rawFields = {}) {
  const { effect, readsWith = [] } = effects[op];
  return send(op, {
    method: "POST",
    body: fromText(stringifyWithRaw(fields, rawFields)),
    headers: { "Content-Type": "application/json" },
    isWrite: effect !== "reads" && !readsWith.some((name) => fields[name]),
  });
}

/**
 * Yields the replies of an operation that goes on by cursor.
 * @template {"count" | "purge" | "revert"} Op
 * @param {Op} op
 * @param {object} fields
 */
export async function* callInParts(op, fields) {
  let cursor;
  do {
    /** @type {Replies[Op]} */
    const part = await call(op, { ...fields, cursor });
    yield part;
    cursor = part.cursor;
  } while (cursor);
}

/**
 * Returns a key's entry, now or at a revision, or undefined if there is none. A large one has a `url` and no value.
 * @param {Bytes} key
 * @param {number} [revision]
 */
export function findEntry(key, revision) {
  return call("get", { key64: btoa(key), revision, urls: true }).catch(allowMissing);
}

/** @param {Scope} scope */
export function scopeFields({ key, prefix }) {
  return key === undefined ? { prefix64: btoa(prefix) } : { key64: btoa(key) };
}

/** @returns {Promise<{store: string}>} */
export function health() {
  return send("health", { method: "GET" });
}

/** A write needs one, since a browser sends a request again by itself if the connection drops. */
export function newIdempotencyKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join();
}

/**
 * Returns the fields of a put, but for its value and its meta.
 * @param {Bytes} key
 * @param {Draft} draft
 * @param {string} condition a version, or "absent"
 */
export function putFields(key, { type, ttl, expires }, condition) {
  return { key64: btoa(key), type, ...(ttl ? { ttl } : { expires }), if: condition };
}

/**
 * Stores a value that is not large, as bytes that no gateway changes.
 * @param {Bytes} key
 * @param {Bytes} value
 * @param {Draft} draft
 * @param {string} condition a version, or "absent"
 */
export function put(key, value, draft, condition) {
  const fields = { op: "put", ...putFields(key, draft, condition), value: "", idempotency_key: newIdempotencyKey() };
  const headers = {
    "Content-Type": "application/octet-stream",
    "KV-Fields": toBase64URL(fromText(stringifyWithRaw(fields, { meta: draft.meta }))),
  };
  return send("b64/" + toBase64URL(key), { method: "PUT", body: value, headers, isWrite: true });
}
