// Lists what lies directly under a prefix: its keys and its folders.
//
// The store folds a listing at one delimiter, and the console at two. So a page can end inside a folder
// that the store did not fold. The next page then starts after that folder, and folds at its delimiter.

import { call } from "./api.js";
import { bytesListOf, bytesOf, prefixEnd } from "./bytes.js";
import { folderUnder } from "./paths.js";

export const BRANCHES_PER_PAGE = 100;
// Large folders with mixed delimiters can take a request each.
const MOST_REQUESTS_PER_PAGE = 25;

/**
 * A folder, or with its entry a key.
 * @typedef {{path: Bytes, entry?: Entry}} Branch
 */

/**
 * The fields of `list` that say where to go on. It is empty at the beginning.
 * @typedef {{start64?: string, delimiter?: string, cursor?: string}} Position
 */

/**
 * @param {Bytes} prefix
 * @param {Page} page
 * @returns {Branch[]} in order, with a folder once for each key of it on the page
 */
function branchesOn(prefix, page) {
  const keys = page.entries.map((entry) => ({ path: bytesOf(entry, "key"), entry }));
  const folders = bytesListOf(page, "prefixes").map((path) => ({ path }));
  return [...keys, ...folders]
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((branch) => {
      const folder = folderUnder(prefix, branch.path);
      return folder ? { path: folder } : branch;
    });
}

/**
 * @param {Position} position of a page
 * @param {Page} page
 * @param {Branch | undefined} last on it
 * @returns {Position | undefined}
 */
function positionAfter(position, page, last) {
  if (!page.cursor) return undefined;
  if (last && !last.entry) return { start64: btoa(prefixEnd(last.path)), delimiter: last.path.at(-1) };
  return { ...position, cursor: page.cursor };
}

/**
 * Returns about `wanted` branches, and the position after them unless they are the last.
 * @param {Bytes} prefix
 * @param {Position} start
 * @param {number} wanted
 */
export async function listBranches(prefix, start, wanted) {
  /** @type {Branch[]} */
  const branches = [];
  /** @type {Position | undefined} */
  let next = start;
  let requestsLeft = (MOST_REQUESTS_PER_PAGE * wanted) / BRANCHES_PER_PAGE;
  while (next && branches.length < wanted && requestsLeft > 0) {
    requestsLeft--;
    const page = await call("list", { prefix64: btoa(prefix), limit: BRANCHES_PER_PAGE, delimiter: ":", ...next });
    const found = branchesOn(prefix, page);
    for (const branch of found) {
      if (branch.path !== branches.at(-1)?.path) branches.push(branch);
    }
    next = positionAfter(next, page, found.at(-1));
  }
  return { branches, next };
}

/**
 * Returns the branch of a prefix that has this path, or undefined if there is none.
 * @param {Bytes} prefix
 * @param {Bytes} path
 */
export async function findBranch(prefix, path) {
  const page = await call("list", { prefix64: btoa(path), limit: 1 });
  return branchesOn(prefix, page).find((branch) => branch.path === path);
}
