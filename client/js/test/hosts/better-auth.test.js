import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { oneTimeToken } from "better-auth/plugins/one-time-token";
import { RingKV } from "ringkv";
import { secondaryStorage } from "ringkv/better-auth";
import { expect, test } from "vitest";

const kv = new RingKV();
const baseURL = "http://127.0.0.1:9"; // never called: requests go straight to the handler

/** Starts two servers that share a database of users and a store. Each is a function that makes a request of it. */
function startServers(prefix, rateLimit = { enabled: false }) {
  const tables = { user: [], account: [] };
  return [0, 1].map(() => {
    const auth = betterAuth({
      baseURL,
      secret: "a secret of the tests, and of nothing else",
      database: memoryAdapter(tables),
      secondaryStorage: secondaryStorage({ prefix }),
      emailAndPassword: { enabled: true },
      plugins: [oneTimeToken()],
      rateLimit,
      telemetry: { enabled: false },
    });
    return (path, { cookie = "", body } = {}) => {
      const headers = { cookie, origin: baseURL, "content-type": "application/json", "x-forwarded-for": "192.0.2.1" };
      const method = body ? "POST" : "GET";
      return auth.handler(new Request(`${baseURL}/api/auth/${path}`, { method, headers, body: JSON.stringify(body) }));
    };
  });
}

/** Returns the new user's cookie. */
async function signUp(server) {
  const body = { name: "Ada", email: "ada@example.com", password: "a long password" };
  const response = await server("sign-up/email", { body });
  expect(response.status).toBe(200);
  return response.headers.getSetCookie()[0].split(";")[0];
}

/** Makes ten requests at once, in turn of each server, and returns their statuses. */
async function race(servers, path, options) {
  const responses = await Promise.all(Array.from({ length: 10 }, (_, n) => servers[n % 2](path, options)));
  return responses.map(({ status }) => status).sort();
}

test("a user signs up at one server, has a session at another, and signs out", async () => {
  const [one, other] = startServers("session:");
  const cookie = await signUp(one);
  const { user, session } = await (await other("get-session", { cookie })).json();
  expect(user.name).toBe("Ada");
  expect((await kv.get(`session:${session.token}`)).expires - new Date(session.expiresAt)).toBeCloseTo(0, -5);
  await other("sign-out", { cookie, body: {} });
  expect(await (await one("get-session", { cookie })).json()).toBeNull();
});

test("a rate limit holds across servers", async () => {
  const servers = startServers("rate:", { enabled: true, storage: "secondary-storage", max: 3, window: 600 });
  expect(await race(servers, "ok")).toEqual([...Array(3).fill(200), ...Array(7).fill(429)]);
  const [counter] = (await kv.listPage({ prefix: "rate:" })).entries;
  expect(counter.expires - Date.now()).toBeCloseTo(600_000, -5);
});

test("of ten requests with a one-time token, one succeeds", async () => {
  const servers = startServers("once:");
  const cookie = await signUp(servers[0]);
  const body = await (await servers[0]("one-time-token/generate", { cookie })).json();
  expect(await race(servers, "one-time-token/verify", { body })).toEqual([200, ...Array(9).fill(400)]);
});

test("a count's window always ends, and a long key is like any other", async () => {
  const storage = secondaryStorage();
  await storage.set("reset", "0");
  expect(await storage.increment("reset", 600)).toBe(1);
  expect((await kv.get("better-auth:reset")).expires - Date.now()).toBeCloseTo(600_000, -5);

  const key = "k".repeat(610);
  expect([await storage.increment(key, 600), await storage.increment(key, 600)]).toEqual([1, 2]);
  expect(await storage.get(key)).toBe("2");
  await storage.set(key, "two\nlines", Infinity);
  expect([await storage.getAndDelete(key), await storage.getAndDelete(key)]).toEqual(["two\nlines", null]);
});
