// Users' JSON is handled as text, because decoding it would round large numbers and reorder members.

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
// Indenting deeper would make the text grow by the square of its depth.
const DEEPEST_INDENT = 40;

/** @param {string} text */
export function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Indents JSON.
 * @param {string} text
 * @returns {string | null} null if it is not JSON
 */
export function prettyJSON(text) {
  if (!isJSON(text)) return null;
  const emptyContainer = /[{[]\s*[}\]]/.source;
  const punctuation = /[{}[\],:]/.source;
  const tokens = new RegExp(`${STRING}|${emptyContainer}|${punctuation}|\\s+`, "g");

  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(Math.min(depth, DEEPEST_INDENT));
  return text.replace(tokens, (token) => {
    switch (token) {
      case "{":
      case "[":
        depth++;
        return token + newLine();
      case "}":
      case "]":
        depth--;
        return newLine() + token;
      case ",":
        return "," + newLine();
      case ":":
        return ": ";
      default:
        return token.startsWith('"') ? token : token.replace(/\s/g, "");
    }
  });
}

/**
 * Returns the value that starts at an offset. It throws if the text ends first.
 * @param {string} json
 * @param {number} start
 */
function valueAt(json, start) {
  const tokens = new RegExp(`${STRING}|[{}[\\]]|[\\w.+-]+`, "g");
  tokens.lastIndex = start;
  let depth = 0;
  do {
    const token = tokens.exec(json)?.[0];
    if (token === undefined) throw new SyntaxError("The JSON is cut short.");
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
  } while (depth > 0);
  return json.slice(start, tokens.lastIndex);
}

/**
 * Returns an object's last member of a name, or "" if it has none.
 * @param {string} json
 * @param {string} name
 */
function memberOf(json, name) {
  const names = new RegExp(`[{,]\\s*(${STRING})\\s*:\\s*`, "g");
  let found = "";
  for (let member = names.exec(json); member; member = names.exec(json)) {
    const value = valueAt(json, names.lastIndex);
    if (JSON.parse(member[1]) === name) found = value;
    // The value may have members of its own, which are not this object's.
    names.lastIndex += value.length;
  }
  return found;
}

/**
 * @param {string} json which is valid
 * @param {string} path with dots
 * @param {boolean} hasEscapes whether a backslash makes the dot or the backslash after it part of a name
 * @returns {string} "" if it is not there
 */
export function valueAtPath(json, path, hasEscapes = false) {
  if (!hasEscapes) return path.split(".").reduce(memberOf, json);
  const escapedNames = path.match(/(\\.|[^.\\])+/g) ?? [];
  return escapedNames.map((name) => name.replace(/\\(.)/g, "$1")).reduce(memberOf, json);
}

/**
 * Decodes a reply, but leaves each entry's meta as JSON text.
 * @param {string} json
 */
export function parseReply(json) {
  // This cannot match within a string, where its quotes would be escaped.
  const metas = /"meta":(?=\{)/g;
  let quoted = "";
  let copiedUpTo = 0;
  while (metas.test(json)) {
    const meta = valueAt(json, metas.lastIndex);
    quoted += json.slice(copiedUpTo, metas.lastIndex) + JSON.stringify(meta);
    metas.lastIndex += meta.length;
    copiedUpTo = metas.lastIndex;
  }
  return JSON.parse(quoted + json.slice(copiedUpTo));
}

/**
 * Encodes an object, with further members that are JSON already.
 * @param {object} fields
 * @param {RawFields} rawFields
 */
export function stringifyWithRaw(fields, rawFields) {
  const encoded = Object.entries(fields).map(([name, value]) => [name, JSON.stringify(value)]);
  const members = [...encoded, ...Object.entries(rawFields)]
    .filter(([, json]) => json)
    .map(([name, json]) => `"${name}":${json}`);
  return `{${members.join()}}`;
}
