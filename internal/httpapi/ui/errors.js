// What can go wrong in a call, and how it is told on the page.

import { notice } from "./dom.js";

/**
 * The console's own words, by code, where the API's would name what is not on the page.
 * @type {Record<string, string>}
 */
const WORDS = {
  unauthorized: "The token is not valid. It may be mistyped, expired, rotated or revoked.",
  index_not_ready: "This index is still building, or its build has failed.",
  journal_not_ready: "The journal is starting. History begins once it is ready.",
  gone: "The journal does not go back that far, or no longer keeps that value.",
  outcome_unknown: "The store could not tell whether this took effect. Check before you repeat it.",
};

/**
 * Tells whether a refusal says that the store has no admin token, so that no token can help.
 * @param {string} message
 */
export function asksForSetUp(message) {
  return message.includes("KV_ADMIN");
}

/**
 * @param {string} message
 * @param {string} code
 */
function reword(message, code) {
  if (asksForSetUp(message)) return message;
  // Once a JWT's signature holds, the store says which check failed.
  if (code === "unauthorized" && message.includes("JWT")) return message;
  if (message.includes('"eq"')) return "The index has fewer fields. Choose another under Field.";
  // The API counts grants from 0, and the page from 1.
  return WORDS[code] ?? message.replace(/^grant (\d+)/, (_, place) => `grant ${Number(place) + 1}`);
}

/** A refusal with the API's code, or with "no_reply" if no answer came from the store itself. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {string} code
   */
  constructor(message, code) {
    super(reword(message, code));
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export function hasCode(error, code) {
  return error instanceof ApiError && error.code === code;
}

/**
 * Tells whether a write that failed so may have happened.
 * @param {unknown} error
 */
export function isInDoubt(error) {
  return hasCode(error, "no_reply") || hasCode(error, "outcome_unknown");
}

/**
 * For `catch`, where a missing thing is no failure.
 * @param {unknown} error
 * @returns {undefined}
 */
export function allowMissing(error) {
  if (!hasCode(error, "not_found")) throw error;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Returns what the page calls a field of the API: the label of the form's control of that name.
 * @param {string} name
 * @param {HTMLFormElement} [form]
 */
function labelOf(name, form) {
  return form?.querySelector(`label:has([name="${name}"]) > span`)?.textContent ?? "the " + name;
}

/**
 * @param {unknown} error
 * @param {Child} remedy
 * @param {HTMLFormElement} [form] that it came from
 */
export function errorNotice(error, remedy, form) {
  const leadingField = /^(?:each of )?"(\w+?)(?:64)?"/;
  const initialOfAWord = /^[a-z](?=[a-z]* )/;
  const text = messageOf(error)
    .replace(leadingField, (_, name) => labelOf(name, form))
    .replace(initialOfAWord, (letter) => letter.toUpperCase());
  const element = notice("error", text, remedy);
  // Signing in again clears these.
  element.classList.toggle("unauthorized", hasCode(error, "unauthorized"));
  return element;
}
