// The Tokens view, for admins: the list of tokens, and the form for a new one.
// The store keeps no secret, so a new one is shown once, in a dialog that only Done closes.

import { call, setToken } from "./api.js";
import { confirmWrite, openDialog } from "./dialog.js";
import { button, buttonFor, card, el, empty, fill, input, labelled, muted, row, table } from "./dom.js";
import { grantList } from "./grants.js";
import { limitList } from "./limits.js";
import { poll, update } from "./loading.js";
import { countdown, duration, hasPassed, readDuration } from "./time.js";
import { tokenForm } from "./tokenform.js";

const HEADINGS = ["Name", "Grants", "Time left", "Limits", "Actions"];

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

  /** @param {Token} token */
  function rotate({ name, mint }) {
    // What the old secret has minted ends with it.
    const grace = input({ name: "grace", required: true, value: mint ? duration(mint) : "1 h" });
    confirmWrite({
      verb: "Rotate token",
      busyText: "Rotating…",
      question: [
        `Give ${name} a new secret? Its grants and expiry stay.`,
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
    const rotateButton = buttonFor("Rotate", name, () => rotate(token));
    const revokeButton = buttonFor("Revoke", name, () => revoke(name), "danger");
    return [
      name,
      token.access === "admin" ? "admin" : grantList(token.grants ?? []),
      el("span", {}, countdown(token.expires, refresh), grace),
      limitList(token),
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
  const creation = tokenForm(showSecret, refresh);
  return { enter: refresh, parts: [card("Tokens", status, list), card("New token", creation)] };
}
