// The form that creates an index, or mends one whose build has failed.

import { call } from "./api.js";
import { bytesOf } from "./bytes.js";
import { el, input, labelled, muted, reveal, row } from "./dom.js";
import { hasCode, isInDoubt } from "./errors.js";
import { form, submitButton } from "./form.js";
import { pathsOf, patternOf } from "./query.js";
import { base64Of, spell } from "./spelling.js";

const MOST_PATHS = 4;
const OPTIONS = /** @type {const} */ ([
  { name: "unique", text: "Unique" },
  { name: "clustered", text: "Clustered" },
  { name: "ignore_case", text: "Ignore case" },
  { name: "each", text: "Each item of an array" },
  { name: "escapes", text: "Read \\. as a dot in a name" },
]);
const FIELDS_HINT =
  "Up to four fields, with commas between, sort by the first and then the next. " +
  "With a pattern, each match is a group that is queried, and unique, by itself. " +
  "Once a store has had such an index, or one on an array, releases without them cannot open it.";

/**
 * Reads a path, less the stray spaces and the "$." of JSONPath with which it would match nothing.
 * @param {string} typed
 */
function readPath(typed) {
  if (/\[(\d*|\*)\]/.test(typed)) {
    throw new Error("A JSON field cannot pick from an array. Name the array, and tick Each item of an array.");
  }
  const names = typed.split(/(?<!\\)\./).map((name) => name.trim());
  return names.join(".").replace(/^\$\./, "");
}

/** @param {string[]} paths */
function pathFields(paths) {
  return paths.length > 1 ? { fields: paths } : { field: paths[0] };
}

/** @param {Index} index */
function definitionOf(index) {
  return { ...index, ...pathFields(pathsOf(index)), paths: undefined, state: undefined, error: undefined };
}

/**
 * Creates an index. A failed one of that name gives way, but only to a definition that the store takes.
 * @param {Record<string, unknown>} definition
 */
async function createOrReplace(definition) {
  try {
    await call("index.create", definition);
  } catch (error) {
    // The store checks a definition before it looks at the name, so after this refusal only the name is in the way.
    if (!hasCode(error, "exists")) throw error;
    const { indexes } = await call("index.list");
    const failed = indexes.find((index) => index.name === definition.name && index.state === "failed");
    if (!failed) throw error;
    await replace(failed, definition);
  }
}

/**
 * @param {Index} failed
 * @param {Record<string, unknown>} definition
 */
async function replace(failed, definition) {
  await call("index.drop", { name: failed.name });
  try {
    await call("index.create", definition);
  } catch (error) {
    // It can still be refused, for a limit that all indexes share.
    if (!isInDoubt(error)) await call("index.create", definitionOf(failed));
    throw error;
  }
}

/**
 * @param {() => unknown} refresh
 * @param {Element} list where a new index will show
 */
export function indexForm(refresh, list) {
  const nameBox = input({ required: true, placeholder: "email" });
  const prefixBox = input({ name: "prefix", placeholder: "users:" });
  const patternBox = input({ name: "pattern", placeholder: "t:{tenant}:user:" });
  const pathsBox = input({ name: "fields", required: true, placeholder: "contact.email; or user, date" });
  const options = OPTIONS.map((option) => ({ ...option, box: el("input", { type: "checkbox", name: option.name }) }));

  function readKeys() {
    if (patternBox.value === "") return { prefix64: base64Of(prefixBox) };
    if (prefixBox.value !== "") throw new Error("Give a key prefix or a key pattern, not both.");
    return { pattern64: base64Of(patternBox) };
  }

  function readDefinition() {
    const paths = pathsBox.value.split(",").map(readPath);
    const ticked = Object.fromEntries(options.map(({ name, box }) => [name, box.checked]));
    if (paths.length > MOST_PATHS || paths.includes("")) throw new Error("Give one to four JSON fields.");
    if (paths.length > 1 && ticked.each) throw new Error("Each item of an array goes with one JSON field only.");
    return { name: nameBox.value.trim(), ...readKeys(), ...pathFields(paths), ...ticked };
  }

  async function create() {
    await createOrReplace(readDefinition()).finally(refresh);
    element.reset();
    reveal(list);
  }

  /**
   * Fills in the form with an index's definition.
   * @param {Index} index
   */
  function recall(index) {
    nameBox.value = index.name;
    prefixBox.value = spell(bytesOf(index, "prefix"));
    patternBox.value = spell(patternOf(index));
    pathsBox.value = pathsOf(index).join(", ");
    for (const { name, box } of options) box.checked = Boolean(index[name]);
    pathsBox.focus();
  }

  const element = form(
    create,
    row(labelled("Name", nameBox), labelled("JSON field", pathsBox)),
    row(labelled("Key prefix", prefixBox), labelled("Or key pattern", patternBox)),
    row(...options.map(({ text, box }) => labelled(text, box))),
    muted(FIELDS_HINT),
    row(submitButton("Create index", "Creating…")),
  );
  return { element, recall };
}
