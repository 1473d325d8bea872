// The Indexes view. An admin sees the list of indexes, the Query form, and the form for a new index.
// Any other token may not read the definitions, and sees the Query form alone.

import { call } from "./api.js";
import { bytesOf, fromText } from "./bytes.js";
import { confirmWrite } from "./dialog.js";
import { badge, buttonFor, card, el, empty, pathName, row, table } from "./dom.js";
import { allowMissing } from "./errors.js";
import { indexForm } from "./indexform.js";
import { poll, update } from "./loading.js";
import { fingerprintOf, pathsOf, patternOf, queryForm } from "./query.js";
import { spell } from "./spelling.js";

const HEADINGS = ["Name", "Prefix", "Field", "Kind", "State", "Actions"];
const EMPTY_INDEX = "Empty: no record has text, a number or a boolean there.";

/** @param {Index} index */
function kindOf(index) {
  const traits = [
    index.unique && "unique",
    index.clustered ? "clustered" : "non-clustered",
    index.ignore_case && "ignores case",
    index.each && "each item",
  ];
  return traits.filter(Boolean).join(", ");
}

/** @returns {View} */
function adminView() {
  const status = el("div");
  const list = el("div");
  /** @type {Index[]} */
  let known = [];
  /**
   * The fingerprints of the indexes seen to hold a record, which are not asked again during this visit.
   * @type {Set<string>}
   */
  const filled = new Set();

  /**
   * An index with a pattern can be asked only about one group at a time, so it is never called empty.
   * @param {Index} index
   */
  const seemsEmpty = (index) => index.state === "ready" && !patternOf(index) && !filled.has(fingerprintOf(index));

  /** @param {Index} index */
  async function lookInto(index) {
    const page = await call("query", { index: index.name, limit: 1 }).catch(allowMissing);
    if (page?.entries?.length || page?.cursor) filled.add(fingerprintOf(index));
  }

  async function load() {
    const { indexes } = await call("index.list");
    await Promise.all(indexes.filter(seemsEmpty).map(lookInto));
    return indexes;
  }

  /** @param {string} name */
  function drop(name) {
    confirmWrite({
      verb: "Drop index",
      busyText: "Dropping…",
      question: [`Drop the index ${name}? The records stay.`],
      async action() {
        filled.clear();
        await call("index.drop", { name }).finally(refresh);
      },
    });
  }

  /** @param {Index} index */
  function cellsOf(index) {
    const { name, state } = index;
    const paths = pathsOf(index).map((path) => spell(fromText(path)));
    return [
      name,
      pathName(patternOf(index) || bytesOf(index, "prefix")),
      el("code", {}, paths.join(", ")),
      kindOf(index),
      el("span", {}, badge(state), " ", index.error, seemsEmpty(index) && EMPTY_INDEX),
      row(
        state === "ready" && buttonFor("Query", name, () => query.choose(name)),
        state === "failed" && buttonFor("Edit", name, () => creation.recall(index)),
        buttonFor("Drop", name, () => drop(name), "danger"),
      ),
    ];
  }

  /** @param {Index[]} indexes */
  function draw(indexes) {
    known = indexes;
    query.followDefinitions();
    if (indexes.length === 0) {
      update(list, empty("There are no indexes yet. Create one below to find records by a field of their JSON."));
    } else {
      update(list, table(HEADINGS, indexes.map(cellsOf)));
    }
    return indexes.some((index) => index.state === "building");
  }

  const refresh = poll(status, load, draw);
  const query = queryForm({ find: (name) => known.find((index) => index.name === name), refresh });
  const creation = indexForm(refresh, list);
  return {
    parts: [card("Indexes", status, list), query.card, card("New index", creation.element)],
    enter() {
      filled.clear();
      refresh();
    },
  };
}

/**
 * @param {Rights} rights
 * @returns {View}
 */
export function indexesView(rights) {
  if (rights.isAdmin) return adminView();
  const query = queryForm({ find: () => undefined, refresh() {} });
  return { parts: [query.card], enter() {} };
}
