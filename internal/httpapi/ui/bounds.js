// How the text in a query's boxes becomes the query's values.
//
// An index tells the number 42 from the text "42", and a text box does not. So each value is given
// the type that it looks like, and the form says in words how it was read.

const QUOTED = /^"([^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const GROUPED_DIGITS = /^-?[\d.]+([,_\s][\d.]+)+$/;

/**
 * A value of a query. It stays JSON text, so that a number keeps its digits.
 * @typedef {{type: "number" | "boolean" | "text", json: string}} Bound
 */

/**
 * @typedef {object} TypedQuery
 * @property {string[]} leading what the fields before the matched one equal
 * @property {string} match "eq", "prefix" or "range"
 * @property {string} value the matched field's value, or the start of its range
 * @property {string} end
 * @property {boolean} hasSeveralFields
 */

/**
 * Reads a value as text, less the spaces and the quotes around it.
 * @param {string} typed
 * @returns {Bound | undefined}
 */
function readText(typed) {
  const text = typed.trim();
  if (text === "") return undefined;
  return { type: "text", json: QUOTED.test(text) ? text : JSON.stringify(text) };
}

/**
 * Reads a value as a number or a boolean if it looks like one, and else as text.
 * @param {string} typed
 * @returns {Bound | undefined}
 */
function readBound(typed) {
  const text = typed.trim();
  // People write .5 and 5. where JSON wants 0.5 and 5.
  const number = text.replace(/^(?<sign>-?)\./, "$<sign>0.").replace(/\.$/, "");
  if (/\d/.test(text) && JSON_NUMBER.test(number)) return { type: "number", json: number };
  if (text === "true" || text === "false") return { type: "boolean", json: text };
  if (GROUPED_DIGITS.test(text)) {
    throw new Error(`Is ${text} a number? Write one like 1000 or 0.5, or put text in quotes.`);
  }
  return readText(text);
}

/** @param {string} typed */
function readLeading(typed) {
  const bound = readBound(typed);
  if (!bound) throw new Error("Give a value for each field before the one that you match.");
  return bound;
}

/** @param {Bound} bound */
function inWords({ type, json }) {
  return `the ${type} ${json}`;
}

/**
 * Returns a query's conditions, as fields for the API and as a sentence. It throws if they are ambiguous.
 * @param {TypedQuery} typed
 */
export function readConditions({ leading, match, value, end: typedEnd, hasSeveralFields }) {
  const equal = leading.map(readLeading);
  const exact = match === "eq" ? readBound(value) : undefined;
  const prefix = match === "prefix" ? readText(value) : undefined;
  const start = match === "range" ? readBound(value) : undefined;
  const end = match === "range" ? readBound(typedEnd) : undefined;
  if (exact) equal.push(exact);
  if (start && end && start.type !== end.type) {
    throw new Error(`A range needs two values of one type, not ${inWords(start)} and ${inWords(end)}.`);
  }

  const clauses = equal.map((bound) => "equal to " + inWords(bound));
  if (prefix) clauses.push("starting with " + inWords(prefix));
  if (start) clauses.push("at least " + inWords(start));
  if (end) clauses.push("before " + inWords(end));
  let sentence = clauses.length > 0 ? `Read as: ${clauses.join(", and ")}.` : "";
  if (Boolean(start) !== Boolean(end)) {
    sentence += " An open end runs on into other types: booleans, then numbers, then text.";
  }

  const values = equal.map((bound) => bound.json).join();
  const eq = values && hasSeveralFields ? `[${values}]` : values;
  return {
    fields: { eq, prefix: prefix?.json, start: start?.json, end: end?.json },
    sentence,
    isExact: Boolean(exact),
  };
}
