import { promisify } from "node:util";
import express from "express";
import session, { type SessionData } from "express-session";
import { expect, test } from "vitest";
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
