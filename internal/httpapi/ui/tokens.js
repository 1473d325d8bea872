// The Tokens view, for admins: the list of tokens, and the form for a new one.
// The store keeps no secret, so a new one is shown once, in a dialog that only Done closes.

import { call, setToken } from "./api.js";
import { bytesOf } from "./bytes.js";
import { confirmWrite, openDialog } from "./dialog.js";
import {
  button,
  buttonFor,
  card,
  el,
  empty,
  fill,
  input,
  labelled,
  muted,
  pathName,
  row,
  select,
  table,
} from "./dom.js";
import { form, submitButton } from "./form.js";
import { poll, update } from "./loading.js";
import { base64Of } from "./spelling.js";
import { countdown, duration, hasPassed, readDuration } from "./time.js";

const HEADINGS = ["Name", "Access", "Prefix", "Time left", "Keys expire after", "Actions"];

/** @param {Schemas["NewToken"]} token */
function showSecret({ name, token: secret }) {
  const box = input({ readOnly: true, value: secret, onfocus: () => box.select() });
  const status = el("span", { role: "status" });

  async function copy() {
    try {
      await navigator.clipboard.writeText(secret);
      fill(status, "Copied.");
    } catch {
      box.focus();
      fill(status, "The browser refuses. Copy the selected text yourself.");
    }
  }

  const done = button("Done", () => dialog.close("done"));
  const dialog = openDialog(
    "New token",
    el("p", {}, `This is the secret of ${name}. Copy it now: it is not shown again.`),
    labelled("New token", box),
    row(button("Copy", copy, "primary"), done, status),
  );
  dialog.classList.add("held");
}

/**
 * Shows the keys that a token reaches: its prefix, or that of each of its grants.
 * @param {Token} token
 */
function reachOf(token) {
  const grants = token.grants ?? [];
  if (grants.length <= 1) return pathName(bytesOf(grants[0] ?? token, "prefix"));
  return el("div", {}, ...grants.map((grant) => el("div", {}, pathName(bytesOf(grant, "prefix")), ` ${grant.access}`)));
}

/** @param {() => unknown} refresh */
function createForm(refresh) {
  const name = input({ required: true, placeholder: "web-app" });
  const access = select({ read: "read", write: "write", admin: "admin" });
  const prefix = input({ name: "prefix", placeholder: "empty for all keys" });
  const ttl = input({ name: "ttl", placeholder: "never; or 30 d" });
  const defaultTTL = input({ name: "default_ttl", placeholder: "never; or 1 h" });
  access.onchange = () => {
    prefix.disabled = access.value === "admin";
  };

  async function create() {
    const fields = {
      name: name.value.trim(),
      access: access.value,
      prefix64: prefix.disabled ? undefined : base64Of(prefix),
      ttl: readDuration(ttl),
      default_ttl: readDuration(defaultTTL),
    };
    try {
      showSecret(await call("token.create", fields));
    } finally {
      refresh();
    }
    element.reset();
    prefix.disabled = false;
  }

  const element = form(
    create,
    row(labelled("Name", name), labelled("Access", access), labelled("Key prefix", prefix)),
    row(labelled("Token expires after", ttl), labelled("Its keys expire after", defaultTTL)),
    row(submitButton("Create token", "Creating…")),
  );
  return element;
}

/**
 * @param {Rights} rights
 * @returns {View}
 */
export function tokensView(rights) {
  const status = el("div");
  const list = el("div");

  /** @param {string} name */
  function revoke(name) {
    confirmWrite({
      verb: "Revoke token",
      busyText: "Revoking…",
      question: [`Revoke the token ${name}? It stops working within 10 s.`],
      async action() {
        await call("token.revoke", { name }).finally(refresh);
      },
    });
  }

  /** @param {string} name */
  function rotate(name) {
    const grace = input({ name: "grace", required: true, value: "1 h" });
    confirmWrite({
      verb: "Rotate token",
      busyText: "Rotating…",
      question: [
        `Give ${name} a new secret? Its scope and expiry stay.`,
        labelled("The old secret works for", grace),
        muted("0 stops it at once. So does rotating again, even if the first reply was lost."),
      ],
      async action() {
        const rotated = await call("token.rotate", { name, grace: readDuration(grace) });
        if (name === rights.name && rotated.token) setToken(rotated.token);
        showSecret(rotated);
      },
      afterwards: refresh,
    });
  }

  /** @param {Token} token */
  function cellsOf(token) {
    const { name, grace_until: graceUntil } = token;
    const grace = graceUntil && muted("Old secret ends in ", countdown(graceUntil, refresh));
    const rotateButton = buttonFor("Rotate", name, () => rotate(name));
    const revokeButton = buttonFor("Revoke", name, () => revoke(name), "danger");
    return [
      name,
      token.access,
      reachOf(token),
      el("span", {}, countdown(token.expires, refresh), grace),
      token.default_ttl ? duration(token.default_ttl) : "never",
      row(rotateButton, revokeButton),
    ];
  }

  /** @param {Replies["token.list"]} reply */
  function draw(reply) {
    const tokens = reply.tokens.filter((token) => !hasPassed(token.expires));
    if (tokens.length === 0) {
      const advice = "Create one below for each program, with only the access that it needs.";
      update(list, empty("There are no tokens yet. ", advice));
    } else {
      update(list, table(HEADINGS, tokens.map(cellsOf)));
    }
  }

  const refresh = poll(status, () => call("token.list"), draw);
  return { enter: refresh, parts: [card("Tokens", status, list), card("New token", createForm(refresh))] };
}
