// What a token and a trust rule can have besides grants: an expiry for their keys, a rate, and the right to mint.

import { el, input, labelled, row } from "./dom.js";
import { counted } from "./format.js";
import { duration, readDuration } from "./time.js";

/** @param {Token | TrustRule} holder */
export function limitList({ default_ttl: defaultTTL, rate, mint }) {
  const lines = [
    defaultTTL && `Keys expire after ${duration(defaultTTL)}`,
    rate && `${counted(rate, "write")} a minute`,
    mint && `Mints tokens of up to ${duration(mint)}`,
  ].filter(Boolean);
  if (lines.length === 0) return "none";
  return el("div", {}, ...lines.map((line) => el("div", {}, String(line))));
}

/** Returns the part of a form that takes them. */
export function limitFields() {
  const defaultTTL = input({ name: "default_ttl", placeholder: "never; or 1 h" });
  const rate = input({ name: "rate", inputMode: "numeric", placeholder: "no limit; or 60" });
  const mint = input({ name: "mint", placeholder: "cannot mint; or 12 h" });

  function readRate() {
    const text = rate.value.trim();
    if (text === "") return undefined;
    if (!/^[1-9]\d*$/.test(text)) throw new Error("Writes a minute must be a whole number above zero, such as 1000.");
    return Number(text);
  }

  function read() {
    return { default_ttl: readDuration(defaultTTL), rate: readRate(), mint: readDuration(mint) };
  }

  const element = row(
    labelled("Its keys expire after", defaultTTL),
    labelled("Writes a minute", rate),
    labelled("Mints tokens of up to", mint),
  );
  return { element, read };
}
