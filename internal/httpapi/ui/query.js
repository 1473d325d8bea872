// The Query form. Its boxes follow the definition of the index that is named, where the token may read that.
// An index can be dropped or made again at any time, so the form is told whenever the definitions have been read.

import { call } from "./api.js";
import { readConditions } from "./bounds.js";
import { bytesOf } from "./bytes.js";
import { card, el, fill, input, labelled, muted, notice, options, reveal, row, select, stack } from "./dom.js";
import { messageOf } from "./errors.js";
import { form, submitButton } from "./form.js";
import { clear } from "./loading.js";
import { showResults } from "./results.js";
import { base64Of } from "./spelling.js";

// The value of Field is the number of fields before the matched one, or this if the index has no other.
const ONLY_FIELD = "";
const UNKNOWN_FIELDS = { [ONLY_FIELD]: "the only one", 0: "first of several", 1: "second", 2: "third", 3: "fourth" };
const TYPES_HINT = '42 and true are a number and a boolean; write "42" for the text.';

/**
 * @typedef {object} Definitions
 * @property {(name: string) => Index | undefined} find
 * @property {() => unknown} refresh reads them again, and then calls the form's `followDefinitions`
 */

/** @param {Index} [index] */
export function pathsOf(index) {
  if (index?.field) return [index.field];
  // One with escapes or a pattern is listed with `paths`, however many it has.
  return index?.fields ?? index?.paths ?? [];
}

/**
 * @param {Index} index
 * @returns {Bytes} "" if it has none
 */
export function patternOf(index) {
  return bytesOf(index, "pattern");
}

/**
 * Returns text that differs for any two definitions, and stays the same while an index builds.
 * @param {Index} [index]
 */
export function fingerprintOf(index) {
  return JSON.stringify({ ...index, state: undefined, error: undefined });
}

/**
 * @param {string[]} paths
 * @returns {Record<string, string>}
 */
function fieldChoices(paths) {
  if (paths.length === 0) return UNKNOWN_FIELDS;
  if (paths.length === 1) return { [ONLY_FIELD]: paths[0] };
  return Object.fromEntries(paths.entries());
}

/** @param {Definitions} definitions */
export function queryForm(definitions) {
  const indexBox = input({ required: true, placeholder: "email" });
  const fieldBox = select(UNKNOWN_FIELDS);
  const matchBox = select({ eq: "equals", prefix: "starts with", range: "from … before …" });
  const leadingBoxes = [input(), input(), input()];
  const valueBox = input({ placeholder: "empty for all" });
  const endBox = input();
  const groupBox = input({ name: "within", placeholder: "only with a pattern: t:acme:user:" });
  const reverseBox = el("input", { type: "checkbox" });
  const valueRow = row();
  const reading = muted();
  const results = stack();

  /** The fingerprint of the definition that the boxes are arranged for. */
  let arrangedFor = "";
  /**
   * The index that the results are from.
   * @type {{name: string, fingerprint: string} | undefined}
   */
  let queried;

  const namedIndex = () => definitions.find(indexBox.value.trim());
  const leadingInUse = () => leadingBoxes.slice(0, Number(fieldBox.value));

  function conditions() {
    return readConditions({
      leading: leadingInUse().map((box) => box.value),
      match: matchBox.value,
      value: valueBox.value,
      end: endBox.value,
      hasSeveralFields: fieldBox.value !== ONLY_FIELD,
    });
  }

  function explain() {
    try {
      fill(reading, conditions().sentence || TYPES_HINT);
    } catch (error) {
      fill(reading, messageOf(error));
    }
  }

  function arrangeValues() {
    const index = namedIndex();
    const paths = pathsOf(index);
    const mayHaveGroups = !index || patternOf(index) !== "";
    const leading = leadingInUse().map((box, i) => {
      const field = paths[i] ?? `Field ${i + 1}`;
      return labelled(`${field} equals`, box);
    });
    fill(
      valueRow,
      mayHaveGroups && labelled("Within", groupBox),
      ...leading,
      labelled("Field value", valueBox),
      matchBox.value === "range" && labelled("Before", endBox),
    );
    explain();
  }

  function arrangeFields() {
    const index = namedIndex();
    const paths = pathsOf(index);
    arrangedFor = fingerprintOf(index);
    fill(fieldBox, ...options(fieldChoices(paths)));
    fieldBox.value = paths.length > 1 ? "0" : ONLY_FIELD;
    arrangeValues();
  }

  function followDefinitions() {
    if (fingerprintOf(namedIndex()) !== arrangedFor) arrangeFields();
    if (queried && fingerprintOf(definitions.find(queried.name)) !== queried.fingerprint) clear(results);
  }

  async function run() {
    clear(results);
    const seen = namedIndex();
    await definitions.refresh();
    const index = namedIndex();
    if (seen && index && fingerprintOf(seen) !== fingerprintOf(index)) {
      return notice(
        "warning",
        "This index has been made again, with another definition. Check the form, and run it again.",
      );
    }

    const within64 = groupBox.isConnected && groupBox.value ? base64Of(groupBox) : undefined;
    const fields = { index: indexBox.value.trim(), within64, reverse: reverseBox.checked };
    const { fields: rawFields, isExact } = conditions();
    queried = { name: fields.index, fingerprint: fingerprintOf(index) };
    showResults(results, {
      send: (paging) => call("query", { ...fields, ...paging }, rawFields),
      paths: pathsOf(index),
      hasEscapes: Boolean(index?.escapes),
      mayRepeat: Boolean(index?.each) && !isExact,
    }).then(() => reveal(results));
    return null;
  }

  /**
   * Queries an index, from an empty form unless the form is for that one already.
   * One with a pattern waits for its group.
   * @param {string} name
   */
  function choose(name) {
    if (name !== indexBox.value) {
      element.reset();
      // These may be out of the form just now.
      for (const box of [groupBox, ...leadingBoxes, endBox]) box.value = "";
      indexBox.value = name;
      arrangeFields();
    }
    const index = namedIndex();
    const lacksGroup = index && patternOf(index) && groupBox.value === "";
    if (lacksGroup) {
      clear(results);
      groupBox.focus();
      return;
    }
    valueBox.focus();
    element.requestSubmit();
  }

  const element = form(
    run,
    row(labelled("Index", indexBox), labelled("Field", fieldBox), labelled("Match", matchBox)),
    valueRow,
    reading,
    row(submitButton("Run query", ""), labelled("Reverse", reverseBox)),
  );
  indexBox.oninput = arrangeFields;
  fieldBox.onchange = arrangeValues;
  matchBox.onchange = arrangeValues;
  valueRow.oninput = explain;
  arrangeFields();
  return { card: card("Query", element, results), choose, followDefinitions };
}
