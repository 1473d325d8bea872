// Where the console starts: it signs in, and then shows the view that the address names.
//
// The views are keys.js, ring.js, indexes.js, journals.js, tokens.js and trust.js. In all of them, reads go
// through loading.js, writes through form.js, and moves through address.js.

import { currentAddress, hasDraft, link, mayLeave, watchMoves } from "./address.js";
import { call, forgetToken, hasToken, health, setToken } from "./api.js";
import { bytesOf } from "./bytes.js";
import { dismissConfirmations, openDialog } from "./dialog.js";
import { button, el, fill, input, labelled, muted, notice, row } from "./dom.js";
import { dropEchoes } from "./echo.js";
import { asksForSetUp, hasCode, messageOf } from "./errors.js";
import { form, submitButton } from "./form.js";
import { indexesView } from "./indexes.js";
import { journalsView } from "./journals.js";
import { keysView } from "./keys.js";
import { show } from "./loading.js";
import { Rights } from "./rights.js";
import { ringView } from "./ring.js";
import { spell } from "./spelling.js";
import { tickCountdowns } from "./time.js";
import { tokensView } from "./tokens.js";
import { trustView } from "./trust.js";

/** @typedef {{id: string, title: string, build: (rights: Rights) => View, needsAdmin?: boolean}} ViewKind */

/** @type {ViewKind[]} */
const VIEWS = [
  { id: "keys", title: "Keys", build: keysView },
  { id: "ring", title: "Ring", build: ringView },
  { id: "indexes", title: "Indexes", build: indexesView },
  { id: "journals", title: "Journals", build: journalsView, needsAdmin: true },
  { id: "tokens", title: "Tokens", build: tokensView, needsAdmin: true },
  { id: "trust", title: "Trust", build: trustView, needsAdmin: true },
];

const MEMORY_WARNING =
  "This store is in memory: its keys are lost when the process stops, and each Lambda container has its own. " +
  "Use the disk or dynamodb store to keep them.";
const WHICH_TOKEN = "Use a token from whoever runs this store, or its admin token. It is kept for this tab only.";
const TOKEN_ENDED = "The token has expired or was revoked. Enter another, then repeat your last action.";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const main = byId("main");

/** The views share this object, so they see a later sign-in. */
const rights = new Rights();
let isSignedIn = false;
/** @type {Map<ViewKind, View>} */
const builtViews = new Map();
/** @type {View | undefined} */
let shownView;

/** Draws the links to the views that the token may use, and returns the one that the address names. */
function drawNavigation() {
  const offered = VIEWS.filter((kind) => rights.isAdmin || !kind.needsAdmin);
  const wanted = offered.find((kind) => kind.id === currentAddress().view) ?? offered[0];
  const links = offered.map((kind) => link({ view: kind.id }, kind.title));
  links[offered.indexOf(wanted)].ariaCurrent = "page";
  fill(byId("views"), ...links);
  document.title = `${wanted.title} · ringkv`;
  return wanted;
}

function showView() {
  if (!isSignedIn) return;
  dismissConfirmations();
  const kind = drawNavigation();
  const view = builtViews.get(kind) ?? kind.build(rights);
  builtViews.set(kind, view);
  if (view !== shownView) {
    fill(main, ...view.parts);
    if (shownView) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownView = view;
  view.enter(currentAddress());
}

async function signOut() {
  if (!(await mayLeave())) return;
  // With the draft gone, the browser does not ask about it again.
  main.replaceChildren();
  forgetToken();
  location.reload();
}

/** Says who is signed in, and with what. */
function describeCaller() {
  const grants = rights.grants.map((grant) => {
    const prefix = bytesOf(grant, "prefix");
    return prefix ? `${grant.access} on ${spell(prefix)}` : grant.access;
  });
  const scope = rights.isAdmin ? "admin" : grants.join(", ");
  const isBuiltIn = rights.name.startsWith("(");
  return isBuiltIn ? scope : `${rights.name}: ${scope}`;
}

/** @param {Replies["whoami"]} caller */
function admit(caller) {
  const hasOtherRights = rights.adopt(caller);
  // A view offers only what the token that it was built for may do.
  if (hasOtherRights) builtViews.clear();
  isSignedIn = true;
  fill(byId("account"), muted(describeCaller()), hasToken() && button("Sign out", signOut));
}

/**
 * @param {string} reason
 * @param {() => void} whenSignedIn
 */
function signInForm(reason, whenSignedIn) {
  // A header can carry printable ASCII only.
  const token = input({ type: "password", required: true, pattern: " *[!-~][ -~]*" });
  async function signIn() {
    setToken(token.value.trim());
    try {
      admit(await call("whoami"));
    } catch (error) {
      forgetToken();
      throw error;
    }
    whenSignedIn();
  }
  setTimeout(() => token.focus());
  return form(
    signIn,
    el("h1", {}, "Enter a token"),
    muted(reason),
    labelled("Token", token),
    row(submitButton("Sign in", "Signing in…")),
  );
}

/** Asks for another token over the page, so that unsaved text stays. */
function signInAgain() {
  const isAskingAlready = document.querySelector("[type=password]") !== null;
  if (isAskingAlready) return;

  function resume() {
    dialog.close("done");
    for (const error of document.querySelectorAll(".unauthorized")) {
      const retry = error.querySelector("button");
      retry?.click();
      error.remove();
    }
    const hasSameRights = builtViews.size > 0;
    if (hasSameRights || hasDraft()) {
      drawNavigation();
    } else {
      showView();
    }
  }
  const dialog = openDialog("Enter a token", signInForm(TOKEN_ENDED, resume));
}

async function warnOfMemory() {
  const { store } = await health();
  fill(byId("warning"), store === "memory" && notice("warning", MEMORY_WARNING));
}

/** Shows the first view, or returns the form to sign in with. */
async function start() {
  const [warning, caller] = await Promise.allSettled([warnOfMemory(), call("whoami")]);
  if (warning.status === "rejected") throw warning.reason;
  if (caller.status === "fulfilled") {
    admit(caller.value);
    showView();
    return [];
  }
  if (!hasCode(caller.reason, "unauthorized")) throw caller.reason;
  const refusal = messageOf(caller.reason);
  const reason = hasToken() || asksForSetUp(refusal) ? refusal : WHICH_TOKEN;
  forgetToken();
  return [el("section", { className: "card narrow" }, signInForm(reason, showView))];
}

window.addEventListener("unauthorized", signInAgain);
window.addEventListener("arrive", showView);
dropEchoes();
watchMoves();
setInterval(tickCountdowns, 1000);

const opening = el("div");
fill(main, opening);
show(opening, start);
