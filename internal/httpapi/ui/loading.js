// Reads. Each fills a place on the page, with its result or with its error and a way to try again.
// Of two reads that overlap in one place, only the later is shown.

import { button, el, fill, stack } from "./dom.js";
import { errorNotice, hasCode } from "./errors.js";

const QUICK_POLL_MS = 2000;
const SLOW_POLL_MS = 10_000;

/**
 * The latest read of each place.
 * @type {WeakMap<Element, symbol>}
 */
const latestRead = new WeakMap();

/**
 * @param {Element} place
 * @returns {() => boolean} whether no other read has claimed the place since
 */
function claim(place) {
  const read = Symbol();
  latestRead.set(place, read);
  return () => latestRead.get(place) === read;
}

function loadingNote() {
  return el("p", { className: "empty", role: "status" }, "Loading…");
}

/**
 * Fills a place with what `render` makes. With `quietly`, the old content stays meanwhile.
 * @param {HTMLElement} place
 * @param {(isCurrent: () => boolean) => Promise<Child[]> | Child[]} render
 */
export async function show(place, render, { quietly = false } = {}) {
  const isCurrent = claim(place);
  if (!quietly) fill(place, loadingNote());
  let children;
  try {
    children = await render(isCurrent);
  } catch (error) {
    const retry = button("Try again", () => show(place, render));
    children = [errorNotice(error, retry)];
  }
  if (isCurrent()) fill(place, ...children);
}

/**
 * Empties a place, which a read under way then leaves alone.
 * @param {HTMLElement} place
 */
export function clear(place) {
  claim(place);
  fill(place);
}

/**
 * Fills a place unless it would look the same, which spares a selection or a click under way.
 * @param {HTMLElement} place
 * @param {Child[]} children
 */
export function update(place, ...children) {
  const fresh = [...stack(...children).childNodes];
  const old = place.childNodes;
  const isSame = fresh.length === old.length && fresh.every((node, i) => node.isEqualNode(old[i]));
  if (!isSame) fill(place, ...fresh);
}

/**
 * Runs a read after a delay, if its place is still on the page. On AWS each request is paid for,
 * so it waits on while nobody can see the tab.
 * @param {Element} place
 * @param {number} delayMs
 * @param {() => unknown} read
 */
export function later(place, delayMs, read) {
  setTimeout(() => {
    if (!place.isConnected) return;
    if (document.hidden) {
      later(place, delayMs, read);
    } else {
      read();
    }
  }, delayMs);
}

/**
 * Returns a function that loads and draws, and goes on doing so for as long as `status` is on the page.
 * @template T
 * @param {HTMLElement} status where a failure is told
 * @param {() => Promise<T>} load
 * @param {(data: T) => boolean | void} draw returns true if a change is due soon
 */
export function poll(status, load, draw) {
  async function refresh() {
    const isCurrent = claim(status);
    const refreshUnlessReplaced = () => isCurrent() && refresh();
    try {
      const data = await load();
      if (!isCurrent()) return;
      const isDueSoon = draw(data);
      fill(status);
      later(status, isDueSoon ? QUICK_POLL_MS : SLOW_POLL_MS, refreshUnlessReplaced);
    } catch (error) {
      if (!isCurrent()) return;
      update(status, errorNotice(error, button("Try again", refresh)));
      if (!hasCode(error, "unauthorized")) later(status, QUICK_POLL_MS, refreshUnlessReplaced);
    }
  }

  fill(status, loadingNote());
  return refresh;
}
