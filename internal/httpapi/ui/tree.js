// The tree of keys.
//
// Each folder is a level, which lists itself when it is opened, a page at a time. Levels are kept, so the tree
// keeps its open folders, its loaded pages and its scroll position when it is listed again. If the chosen key
// lies past the pages that are loaded, its branch shows alone below "Load more".

import { href, link } from "./address.js";
import { BRANCHES_PER_PAGE, findBranch, listBranches } from "./branches.js";
import { button, el, empty, fill, findAll, focusFirst } from "./dom.js";
import { size } from "./format.js";
import { show } from "./loading.js";
import { folderUnder, foldersAbove, overlap } from "./paths.js";
import { spell } from "./spelling.js";

/** @typedef {import("./branches.js").Branch} Branch */
/** @typedef {import("./branches.js").Position} Position */

/**
 * @typedef {object} Level
 * @property {Bytes} prefix
 * @property {HTMLElement} item its row in the level above
 * @property {HTMLDetailsElement} folder the part of that which folds
 * @property {HTMLElement} body what that holds: the next three
 * @property {HTMLElement} list
 * @property {HTMLElement} footer
 * @property {HTMLElement} beyond the branch toward the chosen key, if the list ends before it
 * @property {Set<Bytes>} listed the paths in the list
 */

export class KeyTree {
  element = el("div", { className: "tree" });

  #rights;
  /** @type {Bytes | undefined} */
  #root;
  /** @type {Map<Bytes, Level>} */
  #levels = new Map();
  /** @type {Set<Bytes>} */
  #openFolders = new Set();
  /**
   * The key that the address names.
   * @type {Bytes | undefined}
   */
  #selected;
  /**
   * The last key that was selected, whose way stays in the tree.
   * @type {Bytes | undefined}
   */
  #chosen;
  #mustScrollToSelected = false;
  /** An element forgets this while another view is shown. */
  #scrollTop = 0;

  /** @param {Rights} rights */
  constructor(rights) {
    this.#rights = rights;
    this.element.onscroll = () => {
      this.#scrollTop = this.element.scrollTop;
    };
  }

  /**
   * Shows the keys under a prefix. A step from key to key lists nothing again, a write only what lies on its way,
   * and any other visit all that is open.
   * @param {Bytes} root
   * @param {Bytes | undefined} key to select
   * @param {Bytes | undefined} written the path of a write that led here
   */
  show(root, key, written) {
    const isStep = root === this.#root && key !== undefined && key !== this.#selected;
    if (root !== this.#root) this.#startAt(root);
    this.#mustScrollToSelected = key !== undefined && key !== this.#selected;
    this.#selected = key;
    this.#chosen = key ?? this.#chosen;
    for (const folder of foldersAbove(key ?? "")) this.#openFolders.add(folder);

    for (const level of this.#levels.values()) {
      const isStale = written === undefined ? !isStep : overlap(written, level.prefix);
      if (level.prefix !== root && !level.folder.open) {
        // Opening a folder lists it.
        level.folder.open = this.#openFolders.has(level.prefix);
      } else if (isStale || this.#pathMissingFrom(level) !== undefined) {
        this.#list(level);
      }
    }

    const selectedHref = key && href(this.#addressOf(key));
    for (const row of findAll(this.element, ".key")) {
      row.ariaCurrent = row.getAttribute("href") === selectedHref ? "true" : null;
    }
    this.element.scrollTop = this.#scrollTop;
    this.#scrollToSelected();
  }

  /** @param {Bytes} root */
  #startAt(root) {
    this.#root = root;
    this.#selected = undefined;
    this.#chosen = undefined;
    this.#scrollTop = 0;
    this.#levels.clear();
    fill(this.element, this.#levelOf(root).body);
  }

  /**
   * @param {Bytes} key
   * @returns {Address}
   */
  #addressOf(key) {
    return { view: "keys", prefix: this.#root === this.#rights.home ? undefined : this.#root, key };
  }

  /** @param {Bytes} prefix */
  #levelOf(prefix) {
    const known = this.#levels.get(prefix);
    if (known) return known;

    const list = el("ul");
    const footer = el("div");
    const beyond = el("ul");
    const body = el("div", {}, list, footer, beyond);
    const folder = el("details", {}, body);
    /** @type {Level} */
    const level = { prefix, item: el("li"), folder, body, list, footer, beyond, listed: new Set() };
    folder.ontoggle = () => {
      if (folder.open) {
        this.#openFolders.add(prefix);
        this.#list(level);
      } else {
        this.#openFolders.delete(prefix);
      }
    };
    this.#levels.set(prefix, level);
    return level;
  }

  /**
   * Returns the path in a level that leads to the chosen key, if the level's list should have one and does not.
   * @param {Level} level
   */
  #pathMissingFrom({ prefix, listed }) {
    if (!this.#chosen?.startsWith(prefix)) return undefined;
    const path = folderUnder(prefix, this.#chosen) ?? this.#chosen;
    return listed.has(path) ? undefined : path;
  }

  /**
   * Lists a level again, as far as it had been loaded, or adds the page at a position.
   * @param {Level} level
   * @param {Position} [position]
   */
  #list(level, position) {
    const { prefix, list, footer, beyond, listed } = level;
    const wanted = position ? BRANCHES_PER_PAGE : Math.max(BRANCHES_PER_PAGE, listed.size);

    /**
     * @param {() => boolean} isCurrent
     * @returns {Promise<Child[]>}
     */
    const render = async (isCurrent) => {
      const isOutdated = () => !isCurrent() || this.#levels.get(prefix) !== level;
      const { branches, next } = await listBranches(prefix, position ?? {}, wanted);
      if (isOutdated()) return [];
      if (!position) listed.clear();
      const fresh = branches.filter((branch) => !listed.has(branch.path));
      for (const branch of fresh) listed.add(branch.path);

      const items = fresh.map((branch) => this.#itemOf(branch, prefix));
      if (position) {
        list.append(...items);
        if (footer.matches(":focus-within")) focusFirst(items[0], "a, summary");
      } else {
        fill(list, ...items);
      }

      const missing = next && this.#pathMissingFrom(level);
      const branchBeyond = missing ? await findBranch(prefix, missing) : undefined;
      if (isOutdated()) return [];
      fill(beyond, branchBeyond && this.#itemOf(branchBeyond, prefix));

      if (next) return [button("Load more", () => this.#list(level, next))];
      return [listed.size === 0 && this.#emptyNote(prefix)];
    };
    const isRefresh = !position && listed.size > 0;
    show(footer, render, { quietly: isRefresh }).then(() => this.#scrollToSelected());
  }

  /** @param {Bytes} prefix */
  #emptyNote(prefix) {
    // The store shows a token nothing outside its grants.
    const parts = this.#rights.partsOf({ prefix }, "read");
    if (parts.length === 0) {
      const reached = this.#rights.partsOf({ prefix: "" }, "read");
      return empty(`This token reaches only the keys that start with ${reached.map(spell).join(" or ")}`);
    }
    const searched = parts.map(spell).join(" or ");
    const canWrite = this.#rights.allows({ prefix }, "write");
    const finding = searched ? `No key starts with ${searched}. ` : "There are no keys yet. ";
    return empty(finding, canWrite ? "Choose New key to store one." : "Try another prefix.");
  }

  /**
   * @param {Branch} branch
   * @param {Bytes} prefix of the level that it is in
   */
  #itemOf({ path, entry }, prefix) {
    const showsWholePath = prefix === this.#root || path === prefix;
    const name = el("span", { className: "name" }, spell(showsWholePath ? path : path.slice(prefix.length)));
    return entry ? this.#keyItem(path, entry, name) : this.#folderItem(path, name);
  }

  /**
   * @param {Bytes} key
   * @param {Entry} entry
   * @param {HTMLElement} name
   */
  #keyItem(key, entry, name) {
    const row = link(this.#addressOf(key), name, el("span", { className: "muted" }, size(entry.size)));
    row.className = "key";
    row.ariaLabel = spell(key);
    row.ariaCurrent = key === this.#selected ? "true" : null;
    return el("li", {}, row);
  }

  /**
   * @param {Bytes} prefix
   * @param {HTMLElement} name
   */
  #folderItem(prefix, name) {
    const { item, folder } = this.#levelOf(prefix);
    const isBuilt = item.childElementCount > 0;
    if (isBuilt) return item;

    folder.prepend(el("summary", { ariaLabel: spell(prefix) }, name));
    folder.open = this.#openFolders.has(prefix);
    const open = link({ view: "keys", prefix }, "Open");
    open.className = "open";
    open.ariaLabel = "Open " + spell(prefix);
    fill(item, folder, open);
    return item;
  }

  /** Scrolls the tree, and not the page, to a newly selected key, as soon as that is in it. */
  #scrollToSelected() {
    const row = this.element.querySelector(".key[aria-current]");
    if (!this.#mustScrollToSelected || !row?.checkVisibility()) return;
    this.#mustScrollToSelected = false;

    const frame = this.element.getBoundingClientRect();
    const box = row.getBoundingClientRect();
    if (box.top < frame.top || box.bottom > frame.bottom)
      this.element.scrollTop += box.top - frame.top - frame.height / 2;
    this.element.scrollLeft += box.right - frame.left - this.element.clientWidth;
  }
}
