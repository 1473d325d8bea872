// The store's clock, and durations as people read and write them.

import { el } from "./dom.js";

// A Date header is exact to a second, and takes a while to arrive.
const LEAST_SKEW_MS = 2000;

/** The units, each with its seconds and the names that people give it. */
const UNITS = [
  { seconds: 604_800, names: ["w", "week", "weeks"] },
  { seconds: 86_400, names: ["d", "day", "days"] },
  { seconds: 3600, names: ["h", "hr", "hrs", "hour", "hours"] },
  { seconds: 60, names: ["min", "m", "mins", "minute", "minutes"] },
  { seconds: 1, names: ["s", "sec", "secs", "second", "seconds"] },
  { seconds: 0.001, names: ["ms"] },
];
const SHOWN_UNITS = UNITS.slice(1, -1);

/** How far the store's clock is ahead of the browser's. */
let skewMs = 0;

/** The store's time, which decides what has expired. */
function now() {
  return Date.now() + skewMs;
}

/** @param {string | null} date a reply's Date header */
export function setClock(date) {
  const ahead = Date.parse(date ?? "") - Date.now();
  if (Number.isNaN(ahead)) return;
  // The header is rounded down, by half a second on average.
  skewMs = Math.abs(ahead) < LEAST_SKEW_MS ? 0 : ahead + 500;
}

/** @param {string | undefined} expires */
export function hasPassed(expires) {
  return expires !== undefined && Date.parse(expires) <= now();
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString();
}

/** Returns the store's time in the browser's zone, as a datetime-local box takes it. */
export function localTime() {
  const offsetMs = new Date(now()).getTimezoneOffset() * 60_000;
  return new Date(now() - offsetMs).toISOString().replace(/\.\d+Z$/, "");
}

/**
 * Writes a duration in its largest unit and the next, such as "2 d 3 h".
 * @param {number} seconds
 */
export function duration(seconds) {
  const rounded = Math.round(seconds);
  const largest = SHOWN_UNITS.findIndex((unit) => rounded >= unit.seconds);
  if (largest < 0) return "0 s";

  const terms = [];
  let rest = rounded;
  for (const unit of SHOWN_UNITS.slice(largest, largest + 2)) {
    const count = Math.floor(rest / unit.seconds);
    if (count > 0) terms.push(`${count} ${unit.names[0]}`);
    rest %= unit.seconds;
  }
  return terms.join(" ");
}

/** @param {string} expires */
function timeLeft(expires) {
  return duration((Date.parse(expires) - now()) / 1000);
}

/**
 * Counts down to a time, and stops at "0 s". The time may have been moved meanwhile, so `whenDue` should ask the store.
 * @param {string | undefined} expires
 * @param {() => unknown} whenDue
 */
export function countdown(expires, whenDue) {
  if (!expires) return "no expiry";
  const element = el("time", { dateTime: expires, title: moment(expires) }, timeLeft(expires));
  element.addEventListener("due", whenDue, { once: true });
  return element;
}

export function tickCountdowns() {
  for (const element of document.querySelectorAll("time")) {
    element.textContent = timeLeft(element.dateTime);
    if (hasPassed(element.dateTime)) element.dispatchEvent(new Event("due"));
  }
}

/**
 * @param {string} name
 * @returns {number} NaN if there is no such unit
 */
function secondsIn(name) {
  // Many programs take a capital M for a month.
  if (name === "M") return NaN;
  return UNITS.find((unit) => unit.names.includes(name.toLowerCase()))?.seconds ?? NaN;
}

/**
 * Reads a duration such as "90", "1 Hour" or "2d 3h".
 * @param {HTMLInputElement} box
 * @returns {string | undefined} seconds or "never", unless the box is empty
 */
export function readDuration(box) {
  const text = box.value.trim();
  if (text === "") return undefined;
  if (/^(never|no expiry)$/i.test(text)) return "never";

  const withUnit = /^[\d.]+$/.test(text) ? text + " s" : text;
  const term = /(\d*\.?\d+)\s*([a-z]+)\s*/gi;
  let seconds = 0;
  for (const [, count, unit] of withUnit.matchAll(term)) {
    seconds += Number(count) * secondsIn(unit);
  }
  const unread = withUnit.replace(term, "");
  if (unread !== "" || Number.isNaN(seconds)) {
    throw new Error(`${box.labels?.[0].textContent} must be a duration such as 90 s, 15 min, 1 hour or 7 d.`);
  }
  return seconds.toFixed(3);
}
