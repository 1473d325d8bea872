// The form that creates or changes a key, and the questions that a save can raise.
//
// A save replaces only the entry that the person has seen: the one that they opened, or the one that a
// conflict showed and they chose to replace. That choice lasts, so a save that fails can be repeated with Save.

import { mayLeave } from "./address.js";
import { toText } from "./bytes.js";
import { comparison, draftOf } from "./diff.js";
import { button, el, fill, input, labelled, notice, row, stack } from "./dom.js";
import { download } from "./download.js";
import { valueFields } from "./fields.js";
import { form, submitButton } from "./form.js";
import { isJSON } from "./json.js";
import { isLarge, valueOf } from "./large.js";
import { Saver } from "./saver.js";
import { readSpelling, spell } from "./spelling.js";
import { hasPassed, moment } from "./time.js";

const SAVE_MINE = "Save mine anyway";
const SAVE_VALUE_ONLY = "Save my value only";
const SAVE_AS_IT_IS = "Save it as it is";
const SAVING = "Saving…";
const JSON_TYPE = /^[^;]*[/+]json *(;|$)/i;

/** @param {Draft} draft */
function isBrokenJSON({ type, value }) {
  return JSON_TYPE.test(type ?? "") && !isLarge(value) && !isJSON(toText(value) ?? "");
}

/** @param {Draft} mine */
function needsTimeToLive(mine) {
  return !mine.ttl && hasPassed(mine.expires);
}

/**
 * @param {Entry | undefined} theirs
 * @param {Draft} mine
 */
function whatHappened(theirs, mine) {
  if (theirs) return "someone has changed this key since you opened it";
  if (mine.expires && hasPassed(mine.expires)) return `this key expired at ${moment(mine.expires)}`;
  return "this key has been deleted since you opened it";
}

/**
 * Tells what became of a key during an edit, and what each way of saving would keep.
 * @param {Bytes} key
 * @param {Entry | undefined} theirs
 * @param {Draft} mine
 */
function conflictReport(key, theirs, mine) {
  const stored = theirs && draftOf(theirs);
  const expiryDiffers = Boolean(mine.ttl) || stored?.expires !== mine.expires;
  const differsBeyondValue = stored && (expiryDiffers || stored.type !== mine.type || stored.meta !== mine.meta);
  return stack(
    el("strong", {}, `Not saved: ${whatHappened(theirs, mine)}. Your text is still here.`),
    comparison(stored, mine, ["Stored now", "Mine"]),
    el(
      "p",
      {},
      `“${SAVE_MINE}” stores your value, type, meta and expiry. `,
      needsTimeToLive(mine) && "Give it a new time to live first. ",
      differsBeyondValue && `“${SAVE_VALUE_ONLY}” keeps the stored type, meta and expiry.`,
    ),
    row(
      submitButton(SAVE_MINE, SAVING, "danger"),
      differsBeyondValue && submitButton(SAVE_VALUE_ONLY, SAVING, "danger"),
      theirs && button("Download theirs", () => download(key, theirs)),
    ),
  );
}

/**
 * Says the expiry as a put must, where the person typed none.
 * @param {Draft} draft
 * @param {Entry | undefined} replaced
 * @returns {Draft}
 */
function withExpiry(draft, replaced) {
  if (draft.ttl) return draft;
  // "keep" also keeps a touch that comes at the last moment.
  if (replaced && replaced.expires === draft.expires) return { ...draft, ttl: "keep" };
  return draft.expires ? draft : { ...draft, ttl: "never" };
}

/** @param {HTMLFormElement} element */
function typedInto(element) {
  const boxes = [...element.querySelectorAll("input"), ...element.querySelectorAll("textarea")];
  return JSON.stringify(boxes.map((box) => box.value));
}

/**
 * Returns the form that changes a key or, with no entry, creates one whose name starts with `key`.
 * @param {Bytes} key
 * @param {Entry | undefined} entry
 * @param {Pane} pane
 */
export function editor(key, entry, pane) {
  const nameBox = input({ required: true, value: spell(key) });
  const fields = valueFields(entry);
  const conflictNotice = notice("error");
  const saver = new Saver();

  /** The entry that a save may replace. */
  let replaceable = entry;
  /** The entry whose meta and expiry the draft has. */
  let inherited = entry;
  /**
   * The entry that the last conflict showed.
   * @type {Entry | undefined}
   */
  let theirs;
  /**
   * A value that may be saved under its type, JSON or not.
   * @type {Draft | undefined}
   */
  let allowedAsItIs = entry && { value: valueOf(entry), type: entry.type };

  /** @returns {Promise<Draft>} */
  async function readDraft() {
    return { ...(await fields.read()), meta: inherited?.meta, expires: inherited?.expires };
  }

  /** @param {Draft} draft */
  async function create(draft) {
    const newKey = readSpelling(nameBox.value);
    const conflict = await saver.save(newKey, draft, undefined);
    if (!conflict) return finish(newKey);
    return notice("error", "Not saved: this key exists. Choose another name, or open the key and edit it.");
  }

  /** @param {Draft} draft */
  async function replace(draft) {
    const conflict = await saver.save(key, withExpiry(draft, replaceable), replaceable);
    if (!conflict) return finish(key);
    theirs = conflict.stored;
    return showConflict(draft);
  }

  /** @param {Draft} draft */
  function showConflict(draft) {
    fill(conflictNotice, conflictReport(key, theirs, draft));
    return conflictNotice;
  }

  /** @param {Bytes} savedKey */
  function finish(savedKey) {
    element.classList.remove("unsaved");
    pane.changed(savedKey, { show: savedKey });
  }

  /** @param {string} pressed */
  async function save(pressed) {
    if (pressed === SAVE_VALUE_ONLY && theirs) {
      fields.adopt(theirs);
      inherited = theirs;
      replaceable = theirs;
    }
    const draft = await readDraft();
    const storesOwnExpiry = pressed === SAVE_MINE || replaceable?.expires !== draft.expires;
    if (storesOwnExpiry && needsTimeToLive(draft)) return showConflict(draft);
    if (pressed === SAVE_MINE) replaceable = theirs;
    if (pressed === SAVE_AS_IT_IS) allowedAsItIs = draft;

    const isAllowed = draft.value === allowedAsItIs?.value && draft.type === allowedAsItIs.type;
    if (isBrokenJSON(draft) && !isAllowed) {
      const warning = `Not saved: the type is ${draft.type}, but the value is not valid JSON.`;
      return notice("warning", warning, submitButton(SAVE_AS_IT_IS, SAVING, "danger"));
    }
    return entry ? replace(draft) : create(draft);
  }

  async function cancel() {
    if (await mayLeave()) pane.reload();
  }

  const element = form(
    save,
    entry ? el("h2", { className: "name" }, spell(key)) : el("h2", {}, "New key"),
    !entry && labelled("Key", nameBox),
    ...fields.parts,
    row(submitButton("Save", SAVING), button("Cancel", cancel)),
  );

  const untouched = typedInto(element);
  element.oninput = () => {
    element.classList.toggle("unsaved", typedInto(element) !== untouched);
    if (!conflictNotice.isConnected) return;
    readDraft().then(showConflict, () => {
      // A half-typed duration leaves the comparison as it is.
    });
  };
  return element;
}
