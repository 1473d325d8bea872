// A web service that keeps its users, sessions and feature flags in ringkv.

import { randomBytes, randomUUID } from "node:crypto";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import express, { type Request } from "express";
import session from "express-session";
import { RingKV, RingKVError } from "ringkv";
import RingKVStore from "ringkv/express-session";
import { hashPassword, passwordMatches } from "./passwords.js";

declare module "express-session" {
  interface SessionData {
    email: string;
  }
}

interface User {
  email: string;
  passwordHash: string;
}

const kv = new RingKV();

/** Creates the index and the journal unless they exist, and waits until the index is ready. */
async function prepareStore(): Promise<void> {
  await kv.createJournal({ name: "flags", prefix: "flags:" });
  await kv.createIndex({ name: "email", prefix: "user:", field: "email", unique: true, ignoreCase: true });
  for (;;) {
    const index = (await kv.indexes()).find(({ name }) => name === "email");
    if (index?.state === "ready") return;
    if (index?.state !== "building") throw new Error(`the index of emails cannot be built: ${index?.error}`);
    await sleep(200);
  }
}

async function findUser(email: string): Promise<User | null> {
  for await (const entry of kv.query({ index: "email", eq: email })) return entry.json<User>();
  return null;
}

function credentialsIn(request: Request): { email: string; password: string } | null {
  const { email, password } = (request.body ?? {}) as Record<string, unknown>;
  if (typeof email !== "string" || typeof password !== "string") return null;
  if (!/^[!-~]{1,254}$/.test(email) || password === "") return null;
  return { email, password };
}

/** Starts a session under a new id, so that an id from before the login is worth nothing. */
async function startSession(request: Request, email: string): Promise<void> {
  await new Promise<void>((resolve, reject) => {
    request.session.regenerate((error?: Error) => (error ? reject(error) : resolve()));
  });
  request.session.email = email;
}

await prepareStore();
const flags = await kv.mirror("flags:");

const app = express();
app.use(express.urlencoded());
app.use(
  session({
    store: new RingKVStore({ prefix: "session:" }),
    secret: process.env.SESSION_SECRET ?? randomBytes(32).toString("hex"),
    cookie: { sameSite: "lax" },
    resave: false,
    saveUninitialized: false,
  }),
);

app.get("/", (request, response) => {
  const sale = flags.get("flags:sale")?.text() === "true";
  response.json({ user: request.session.email ?? null, sale });
});

app.post("/signup", async (request, response) => {
  const credentials = credentialsIn(request);
  if (!credentials) return response.status(400).json({ error: "send an email in ASCII and a password" });

  const user: User = { email: credentials.email, passwordHash: await hashPassword(credentials.password) };
  try {
    await kv.put(`user:${randomUUID()}`, user, { idempotencyKey: randomUUID() });
  } catch (error) {
    const isTaken = error instanceof RingKVError && error.code === "duplicate";
    if (isTaken) return response.status(409).json({ error: "that email is taken" });
    throw error;
  }
  await startSession(request, user.email);
  return response.status(201).json({ user: user.email });
});

app.post("/login", async (request, response) => {
  const credentials = credentialsIn(request);
  const user = credentials && (await findUser(credentials.email));
  if (!user || !(await passwordMatches(credentials.password, user.passwordHash))) {
    return response.status(401).json({ error: "wrong email or password" });
  }
  await startSession(request, user.email);
  return response.json({ user: user.email });
});

app.post("/logout", (request, response, next) => {
  request.session.destroy((error?: Error) => (error ? next(error) : response.json({ user: null })));
});

const server = app.listen(Number(process.env.PORT ?? 8086), "127.0.0.1", (error) => {
  if (error) throw error;
  const { port } = server.address() as AddressInfo;
  console.log(`The example is listening on http://127.0.0.1:${port}`);
});
