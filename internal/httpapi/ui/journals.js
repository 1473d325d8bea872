// The Journals view, for admins: the list of journals, and the form for a new one.
// What a journal has recorded shows in the Keys view, through history.js.

import { link } from "./address.js";
import { call } from "./api.js";
import { bytesOf } from "./bytes.js";
import { confirmWrite } from "./dialog.js";
import { badge, buttonFor, card, el, empty, input, labelled, muted, pathName, reveal, row, table } from "./dom.js";
import { form, submitButton } from "./form.js";
import { poll, update } from "./loading.js";
import { base64Of } from "./spelling.js";
import { readDuration } from "./time.js";

/**
 * Leads to the folder that a journal covers.
 * @param {Journal} journal
 */
function journalLink(journal) {
  const prefix = bytesOf(journal, "prefix");
  return link({ view: "keys", prefix }, pathName(prefix));
}

/**
 * @param {() => unknown} refresh
 * @param {Element} list
 */
function createForm(refresh, list) {
  const name = input({ required: true, placeholder: "config" });
  const prefix = input({ name: "prefix", placeholder: "empty for all keys" });
  const keep = input({ name: "keep", placeholder: "30 d; or never" });

  async function create() {
    const definition = { name: name.value.trim(), prefix64: base64Of(prefix), keep: readDuration(keep) };
    await call("journal.create", definition).finally(refresh);
    element.reset();
    reveal(list);
  }

  const element = form(
    create,
    row(labelled("Name", name), labelled("Key prefix", prefix), labelled("Forget changes after", keep)),
    muted(
      "Writes under one journal take turns. Once a store has had a journal, releases without journals cannot open it.",
    ),
    row(submitButton("Create journal", "Creating…")),
  );
  return element;
}

/** @returns {View} */
export function journalsView() {
  const status = el("div");
  const list = el("div");

  /** @param {string} name */
  function drop(name) {
    confirmWrite({
      verb: "Drop journal",
      busyText: "Dropping…",
      question: [`Drop the journal ${name}? Its history is lost. The keys stay.`],
      async action() {
        await call("journal.drop", { name }).finally(refresh);
      },
    });
  }

  /** @param {Journal} journal */
  function cellsOf(journal) {
    const { name, keep, revision, state } = journal;
    const dropButton = buttonFor("Drop", name, () => drop(name), "danger");
    return [name, journalLink(journal), keep, String(revision), badge(state), dropButton];
  }

  /** @param {Replies["journal.list"]} reply */
  function draw({ journals }) {
    if (journals.length === 0) {
      update(list, empty("There are no journals yet. Create one below to keep the history of a prefix."));
    } else {
      update(list, table(["Name", "Prefix", "Keeps", "Revision", "State", "Actions"], journals.map(cellsOf)));
    }
    return journals.some((journal) => journal.state !== "ready");
  }

  const refresh = poll(status, () => call("journal.list"), draw);
  return { enter: refresh, parts: [card("Journals", status, list), card("New journal", createForm(refresh, list))] };
}
