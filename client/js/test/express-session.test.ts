import { EventEmitter, once } from "node:events";
import { promisify } from "node:util";
import express from "express";
import session, { type SessionData } from "express-session";
import { expect, onTestFinished, test, vi } from "vitest";
import RingKVStore from "../src/adapters/express-session.js";
import { keysUnder, kv, urlOf } from "./store.js";

declare module "express-session" {
  interface SessionData {
    user: string;
  }
}

function startApp(store: RingKVStore): Promise<string> {
  const app = express().use(
    session({ store, secret: "test", resave: false, saveUninitialized: false, cookie: { maxAge: 600_000 } }),
  );
  app.post("/login", (request, response) => {
    request.session.user = "ada";
    response.end();
  });
  app.post("/logout", (request, response) => request.session.destroy(() => response.end()));
  app.get("/me", (request, response) => response.send(request.session.user ?? "nobody"));
  return urlOf(app.listen(0, "127.0.0.1"));
}

const lasting = (seconds: number) =>
  ({ user: "ada", cookie: { expires: new Date(Date.now() + seconds * 1000) } }) as SessionData;

test("a user logs in at one server, is known at another, and logs out", async () => {
  const [one, other] = await Promise.all([startApp(new RingKVStore()), startApp(new RingKVStore())]);
  const login = await fetch(`${one}/login`, { method: "POST" });
  await login.text();
  const headers = { cookie: login.headers.get("set-cookie")!.split(";")[0]! };
  const me = async (url: string) => (await fetch(`${url}/me`, { headers })).text();
  expect(await me(other)).toBe("ada");
  const [key] = await keysUnder("sess:");
  expect((await kv.get(key!))!.expires!.getTime() - Date.now()).toBeCloseTo(600_000, -5);
  await (await fetch(`${other}/logout`, { method: "POST", headers })).text();
  expect(await me(one)).toBe("nobody");
  expect(await keysUnder("sess:")).toEqual([]);
});

test("touch prolongs a session, and never revives one", async () => {
  const store = new RingKVStore({ prefix: "st:" });
  const [set, touch] = [promisify(store.set.bind(store)), promisify(store.touch.bind(store))];
  await set("id", lasting(60));
  await touch("id", lasting(6000));
  expect((await kv.get("st:id"))!.expires!.getTime() - Date.now()).toBeCloseTo(6_000_000, -5);
  await promisify(store.destroy.bind(store))("id");
  await touch("id", lasting(6000));
  await set("expired", lasting(-1));
  expect(await keysUnder("st:")).toEqual([]);
});

test("all, length and clear keep to the prefix", async () => {
  const store = new RingKVStore({ prefix: "sa:" });
  await Promise.all([promisify(store.set.bind(store))("id", lasting(600)), kv.put("sa", "not a session")]);
  expect(await promisify(store.all.bind(store))()).toMatchObject({ id: { user: "ada" } });
  expect(await promisify(store.length.bind(store))()).toBe(1);
  await promisify(store.clear.bind(store))();
  expect(await keysUnder("sa")).toEqual(["sa"]);
});

test("a failing store is an error, not a missing session", async () => {
  const store = new RingKVStore({ token: "wrong" });
  await expect(promisify(store.get.bind(store))("id")).rejects.toMatchObject({ code: "unauthorized" });
});

type Handler = (session: session.Session & Partial<SessionData>, response: express.Response) => unknown;

/**
 * A logged-in user of an app with rolling sessions of ten minutes. Each visit runs a handler, and gives the user's
 * name.
 */
async function logIn(prefix: string) {
  const handlers: Handler[] = [];
  const store = new RingKVStore({ prefix });
  const options = { store, secret: "test", rolling: true, resave: false, saveUninitialized: false };
  const app = express().use(session({ ...options, cookie: { maxAge: 600_000 } }));
  app.get("/:handler", async (request, response) => {
    const { user = "nobody" } = request.session;
    await handlers[Number(request.params.handler)]!(request.session, response);
    response.end(user);
  });
  const url = await urlOf(app.listen(0, "127.0.0.1"));
  let cookie = "";
  async function visit(handler: Handler = () => {}): Promise<string> {
    const response = await fetch(`${url}/${handlers.push(handler) - 1}`, { headers: { cookie } });
    cookie ||= response.headers.get("set-cookie")!.split(";")[0]!;
    return response.text();
  }
  await visit((session) => (session.user = "ada"));
  const [key] = await keysUnder(prefix);
  const secondsLeft = async () => ((await kv.get(key!))!.expires!.getTime() - Date.now()) / 1000;
  return { visit, secondsLeft, key: key! };
}

const save = (session: session.Session) => promisify(session.save.bind(session))();

/** Starts a visit that stops once its session is loaded. The function that this gives lets it go on. */
async function slowVisit(visit: (handler: Handler) => Promise<string>, handler: Handler) {
  const steps = new EventEmitter();
  const visiting = visit(async (session, response) => {
    steps.emit("loaded");
    await once(steps, "resume");
    await handler(session, response);
  });
  await once(steps, "loaded");
  return () => {
    steps.emit("resume");
    return visiting;
  };
}

test("a user who stays past the first maxAge is not logged out by a save", async () => {
  const { visit, secondsLeft, key } = await logIn("s-rolling:");
  // As touches leave a session: the value has the first expiry, which has passed.
  await kv.patch(key, { merge: { cookie: { expires: new Date(Date.now() - 1000) } }, ttl: 300 });
  await visit(save);
  expect(await secondsLeft()).toBeCloseTo(600, -2);
  expect(await visit()).toBe("ada");
});

test.each([6_000_000, 200_000])("a maxAge that was changed to %d lasts", async (maxAge) => {
  const { visit, secondsLeft } = await logIn(`s-changed-${maxAge}:`);
  await visit((session) => (session.cookie.maxAge = maxAge));
  await visit();
  expect(await secondsLeft()).toBeCloseTo(maxAge / 1000, -2);
});

test("a maxAge of 0 ends the session", async () => {
  const { visit } = await logIn("s-zero:");
  await visit((session) => (session.cookie.maxAge = 0));
  expect(await visit()).toBe("nobody");
});

test.each<[string, Handler]>([
  ["changes the data", (session) => (session.user = "back")],
  ["saves", save],
  ["changes the cookie", (session) => (session.cookie.maxAge = 6_000_000)],
])("a slow request that %s does not undo a logout", async (name, handler) => {
  const { visit } = await logIn(`s-slow-${name}:`);
  const finish = await slowVisit(visit, handler);
  await visit((session) => promisify(session.destroy.bind(session))());
  await finish();
  expect(await keysUnder(`s-slow-${name}:`)).toEqual([]);
});

test("a slow request that changes only the cookie leaves newer data alone", async () => {
  const { visit } = await logIn("s-newer:");
  const finish = await slowVisit(visit, (session) => (session.cookie.maxAge = 6_000_000));
  await visit((session) => (session.user = "grace"));
  await finish();
  expect(await visit()).toBe("grace");
});

test("a response that outlasts maxAge does not end a session that is alive", async () => {
  const { visit } = await logIn("s-stream:");
  onTestFinished(() => void vi.useRealTimers());
  await visit((_, response) => {
    response.write("");
    vi.setSystemTime(Date.now() + 700_000);
  });
  vi.useRealTimers();
  expect(await visit()).toBe("ada");
});

test("a regenerated session is saved under its new id", async () => {
  const { visit, key } = await logIn("s-regenerated:");
  await visit(async (session, response) => {
    await promisify(session.regenerate.bind(session))();
    response.req.session.user = "grace";
  });
  const keys = await keysUnder("s-regenerated:");
  expect(keys).toHaveLength(1);
  expect(keys).not.toContain(key);
});

test("an id and a maxAge past the store's limits", async () => {
  const store = new RingKVStore({ prefix: "s-long:" });
  const id = "i".repeat(600);
  await promisify(store.set.bind(store))(id, lasting(1e10));
  await promisify(store.touch.bind(store))(id, lasting(2e10));
  expect(await promisify(store.all.bind(store))()).toMatchObject({ [id]: { user: "ada" } });
});
