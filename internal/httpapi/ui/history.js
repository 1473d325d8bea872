// The part of a key's or a folder's page that lists its changes, newest first.
//
// A folder's list follows the journal. It never moves while somebody is reading it, though:
// new changes then wait behind a button.

import { folderLinks, link } from "./address.js";
import { call, scopeFields } from "./api.js";
import { bytesOf } from "./bytes.js";
import { button, el, empty, fill, focusFirst, heading, muted, stack } from "./dom.js";
import { hasCode, messageOf } from "./errors.js";
import { eventRow } from "./eventrow.js";
import { EventReader } from "./events.js";
import { later, poll, show } from "./loading.js";
import { askForTime } from "./revert.js";

// A list of more changes than this takes several requests to read again, so that waits for the button too.
const MOST_CHANGES_RENEWED = 100;
const STARTING_POLL_MS = 10_000;

/**
 * Says that no one journal covers a scope, and where history may be found instead.
 * @param {Scope} scope
 * @param {Rights} rights
 * @returns {Promise<Child[]>}
 */
async function noJournalNote({ prefix }, { isAdmin }) {
  const noHistory = "No journal covers this, so no history is kept. ";
  const create = isAdmin && link({ view: "journals" }, "Create a journal");
  if (prefix === undefined) return [muted(noHistory, create)];
  // Only an admin may list the journals.
  if (!isAdmin) return [muted("No journal covers this as a whole. A folder inside it may have a history of its own.")];

  const { journals } = await call("journal.list");
  const below = journals.map((journal) => bytesOf(journal, "prefix")).filter((start) => start.startsWith(prefix));
  if (below.length === 0) return [muted(noHistory, create)];
  return [muted("History is kept only for these parts of it:"), folderLinks(below)];
}

/**
 * Returns the rows of a scope's history, with the button that adds older ones.
 * @param {Scope} scope
 * @param {Pane} pane
 * @param {Element} section that they are for
 */
async function eventList(scope, pane, section) {
  const reader = new EventReader(scope);
  const rows = el("ul", { className: "changes" });
  const footer = el("div");
  let hasOlderRows = false;

  /**
   * Returns what the footer then shows.
   * @param {import("./events.js").JournalEvent[]} events
   * @returns {Child[]}
   */
  function append(events) {
    const added = events.map((event) => eventRow(event, scope, pane));
    rows.append(...added);
    if (footer.matches(":focus-within")) focusFirst(added[0], "summary");
    if (reader.hasMore) return [button("Older changes", showOlder)];
    return [rows.childElementCount === 0 && empty("No change is recorded.")];
  }

  const nextPage = () => reader.nextPage(() => section.isConnected);
  function showOlder() {
    hasOlderRows = true;
    show(footer, async () => append(await nextPage()));
  }

  const firstPage = await nextPage();
  fill(footer, ...append(firstPage));
  const changeCount = firstPage.reduce((sum, event) => sum + event.count, 0);

  function mustStayStill() {
    const isInUse = rows.matches(":hover, :focus-within, :has([open])") || document.querySelector("dialog") !== null;
    const isScrolledInto = rows.getBoundingClientRect().top < 0;
    return isInUse || isScrolledInto || hasOlderRows || changeCount > MOST_CHANGES_RENEWED;
  }
  return { parts: [rows, footer], latest: firstPage.at(0)?.newest, mustStayStill };
}

/**
 * Returns the section with a scope's changes.
 * @param {Scope} scope
 * @param {Pane} pane
 * @param {(latest: Change) => void} [tellLatest]
 */
export function historyOf(scope, pane, tellLatest) {
  const section = stack();
  const renew = () => show(section, render, { quietly: true });

  async function keyHistory() {
    const list = await eventList(scope, pane, section);
    if (list.latest) tellLatest?.(list.latest);
    return [el("h2", {}, "History"), ...list.parts];
  }

  async function folderHistory() {
    // The place to follow from is taken first, so that no change falls between it and the list.
    let { cursor } = await call("changes", scopeFields(scope));
    const list = await eventList(scope, pane, section);
    const status = el("div");
    const showNew = button("Show new", renew, "primary unneeded");
    let isBehind = false;

    async function hasNewChanges() {
      try {
        const page = await call("changes", { ...scopeFields(scope), cursor, limit: 1 });
        cursor = page.cursor;
        return page.changes.length > 0;
      } catch (error) {
        // The journal was dropped, or trimmed past the cursor.
        if (hasCode(error, "gone")) return true;
        throw error;
      }
    }

    async function catchUp() {
      isBehind ||= await hasNewChanges();
      if (!isBehind) return;
      if (list.mustStayStill()) {
        showNew.classList.remove("unneeded");
      } else {
        await renew();
      }
    }

    // The next change may come at any moment, so it is always due soon.
    const follow = poll(status, catchUp, () => true);
    follow();
    const revertToTime = pane.rights.canRevert(scope) && button("Revert to a time", () => askForTime(scope, pane));
    return [heading(el("h2", {}, "Recent changes"), showNew, revertToTime), ...list.parts, status];
  }

  async function render() {
    // The store reads a history within one grant.
    const parts = pane.rights.partsOf(scope, "history");
    if (parts.length === 0) return [muted("This token may not see the history here.")];
    if (parts.length > 1) return [muted("This token sees the history of each part by itself:"), folderLinks(parts)];
    try {
      return await (scope.key ? keyHistory() : folderHistory());
    } catch (error) {
      if (hasCode(error, "not_found")) return noJournalNote(scope, pane.rights);
      if (!hasCode(error, "journal_not_ready")) throw error;
      later(section, STARTING_POLL_MS, renew);
      return [muted(messageOf(error))];
    }
  }

  show(section, render);
  return section;
}
