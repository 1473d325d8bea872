// The editor's boxes for a value, its type and its time to live, and how they are read.

import { fromArray, fromText, toText } from "./bytes.js";
import { el, input, labelled, row } from "./dom.js";
import { isJSON } from "./json.js";
import { MOST_SMALL_BYTES, isLarge, valueOf } from "./large.js";
import { readDuration } from "./time.js";

const JSON_TYPE = "application/json";
const NO_TYPE = "application/octet-stream";

/**
 * A text area turns every line end into LF, so it can hold only text that has one kind of them.
 * @param {string | null} text
 * @returns {string | undefined} that kind, if a text area can hold the text
 */
function lineEndOf(text) {
  if (text === null) return undefined;
  const lineEnd = text.includes("\r") ? "\r\n" : "\n";
  const afterEditing = text.replace(/\r\n?/g, "\n").replaceAll("\n", lineEnd);
  return afterEditing === text ? lineEnd : undefined;
}

/**
 * Tells whether text is a JSON object or array. A lone number or word is more often a count or plain text.
 * @param {string} text
 */
function isDocument(text) {
  return /^\s*[{[]/.test(text) && isJSON(text);
}

/**
 * @param {File} file
 * @returns {Promise<Value>}
 */
async function readFile(file) {
  if (file.size > MOST_SMALL_BYTES) return { size: file.size, file };
  return fromArray(new Uint8Array(await file.arrayBuffer()));
}

/** @param {Entry | undefined} entry what they start with */
export function valueFields(entry) {
  const storedValue = entry ? valueOf(entry) : "";
  const storedText = isLarge(storedValue) ? null : toText(storedValue);
  const lineEnd = lineEndOf(storedText);

  const textBox = el("textarea", { rows: 12, spellcheck: false, disabled: !lineEnd });
  if (lineEnd) {
    textBox.value = storedText ?? "";
  } else if (isLarge(storedValue)) {
    textBox.placeholder = "This value is too large for a text box. Upload a file to replace it.";
  } else {
    textBox.placeholder = "A text box would change these bytes. Upload a file to replace them.";
  }
  const fileBox = el("input", { type: "file" });
  const typeBox = input({ name: "type", value: entry?.type ?? "", placeholder: NO_TYPE });
  const ttlBox = input({ name: "ttl", placeholder: entry ? "as it is; or 15 min, 7 d, never" : "15 min, 7 d, never" });

  /** @type {File | undefined} */
  let file;
  /** What the type box held before a file was chosen. */
  let typeOfText = "";
  // JSON that a program stored with no type keeps none.
  let guessesType = !isDocument(textBox.value);

  function guessedType() {
    return guessesType && !file && isDocument(textBox.value) ? JSON_TYPE : undefined;
  }

  function hintAtType() {
    typeBox.placeholder = guessedType() ?? NO_TYPE;
  }

  textBox.oninput = hintAtType;
  fileBox.onchange = () => {
    if (!file) typeOfText = typeBox.value;
    file = fileBox.files?.[0];
    textBox.disabled = !lineEnd || file !== undefined;
    typeBox.value = file?.type ?? typeOfText;
    hintAtType();
  };

  function readValue() {
    if (file) return readFile(file);
    return lineEnd ? fromText(textBox.value.replaceAll("\n", lineEnd)) : storedValue;
  }

  /** @returns {Promise<Draft>} */
  async function read() {
    return { value: await readValue(), type: typeBox.value.trim() || guessedType(), ttl: readDuration(ttlBox) };
  }

  /**
   * Takes another entry's type, and gives up any time to live that was typed.
   * @param {Entry} other
   */
  function adopt(other) {
    guessesType = false;
    typeBox.value = other.type ?? "";
    ttlBox.value = "";
    hintAtType();
  }

  const parts = [
    labelled("Value", textBox),
    labelled("Or upload a file", fileBox),
    row(labelled("Type", typeBox), labelled("Time to live", ttlBox)),
  ];
  return { parts, read, adopt };
}
