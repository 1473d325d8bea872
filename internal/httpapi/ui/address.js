// The page's address, which says what is shown: `#keys?key=K`, `#keys?prefix=P`, `#ring` and so on.
//
// Every move passes `mayLeave`, so that none loses a draft or the outcome of a write. A move that may
// go ahead ends in `arrive`, whose event has main.js show the view.

import { fromPercents, toPercents } from "./bytes.js";
import { openDialog } from "./dialog.js";
import { button, el, pathName, row } from "./dom.js";
import { writesUnderWay } from "./form.js";

/** The address of what is on the page. After Back, the browser's own is ahead of it until the move is allowed. */
let shownHash = location.hash;
let isAsking = false;

/** @param {Address} address */
export function href({ view, ...fields }) {
  const parameters = [];
  for (const [name, bytes] of Object.entries(fields)) {
    if (bytes !== undefined) parameters.push(`${name}=${toPercents(bytes)}`);
  }
  return parameters.length > 0 ? `#${view}?${parameters.join("&")}` : `#${view}`;
}

/**
 * URLSearchParams will not do, since it replaces the bytes that are not UTF-8.
 * @param {string} name
 */
function parameter(name) {
  const found = new RegExp(`[?&]${name}=([^&]*)`).exec(shownHash);
  return found ? fromPercents(found[1]) : undefined;
}

/** @returns {Address} */
export function currentAddress() {
  const [view] = shownHash.slice(1).split("?");
  return { view, key: parameter("key") || undefined, prefix: parameter("prefix") };
}

/**
 * @param {Address} address
 * @param {Child[]} children
 */
export function link(address, ...children) {
  return el("a", { href: href(address) }, ...children);
}

/**
 * Returns a list of links to folders.
 * @param {Bytes[]} prefixes
 */
export function folderLinks(prefixes) {
  const links = prefixes.map((prefix) => link({ view: "keys", prefix }, pathName(prefix)));
  return el("ul", { className: "folders" }, ...links.map((anchor) => el("li", {}, anchor)));
}

export function hasDraft() {
  return document.querySelector(".unsaved") !== null;
}

/** Waits for the writes under way, and asks about unsaved text. */
export async function mayLeave() {
  if (isAsking) return false;
  isAsking = true;
  try {
    if (writesUnderWay.size > 0 && !(await waitForWrites())) return false;
    return !hasDraft() || (await askToDiscard());
  } finally {
    isAsking = false;
  }
}

/** Tells whether the writes all ended with nothing for the person to read. */
function waitForWrites() {
  const text = "Waiting for the store to answer…";
  const stay = button("Stay here", () => dialog.close());
  const dialog = openDialog(text, el("p", {}, text), row(stay));
  Promise.all(writesUnderWay).then((outcomes) => dialog.close(outcomes.every(Boolean) ? "yes" : ""));
  return answerOf(dialog);
}

function askToDiscard() {
  const text = "Discard what you typed? It is not saved.";
  const keep = button("Keep editing", () => dialog.close());
  const discard = button("Discard", () => dialog.close("yes"), "danger");
  const dialog = openDialog(text, el("p", {}, text), row(keep, discard));
  return answerOf(dialog);
}

/**
 * Tells whether a dialog was closed with "yes".
 * @param {HTMLDialogElement} dialog
 * @returns {Promise<boolean>}
 */
function answerOf(dialog) {
  return new Promise((resolve) => {
    // The close event would be too late: it may come after the next click.
    const observer = new MutationObserver(() => resolve(dialog.returnValue === "yes"));
    observer.observe(dialog, { attributeFilter: ["open"] });
  });
}

/**
 * Shows an address, with no question.
 * @param {string} hash
 */
export function arrive(hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  shownHash = location.hash;
  window.dispatchEvent(new Event("arrive"));
}

/**
 * Shows an address, if the person may leave.
 * @param {string} hash
 */
export async function go(hash) {
  if (await mayLeave()) arrive(hash);
}

/** @param {MouseEvent} event */
function followLink(event) {
  const target = /** @type {Element} */ (event.target);
  const hash = target.closest("a[href^='#']")?.getAttribute("href");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!hash || opensElsewhere) return;
  event.preventDefault();
  go(hash);
}

/** The browser has gone Back or Forward already, so staying means putting the address back. */
async function followBrowser() {
  const wanted = location.hash || "#keys";
  if (!location.hash) history.replaceState(null, "", wanted);
  if (await mayLeave()) {
    arrive(wanted);
  } else {
    history.pushState(null, "", shownHash || "#keys");
  }
}

/** @param {BeforeUnloadEvent} event */
function warnBeforeClosing(event) {
  const showsSecret = document.querySelector("dialog.held") !== null;
  if (writesUnderWay.size > 0 || hasDraft() || showsSecret) event.preventDefault();
}

export function watchMoves() {
  document.addEventListener("click", followLink);
  window.addEventListener("hashchange", followBrowser);
  window.addEventListener("beforeunload", warnBeforeClosing);
}
