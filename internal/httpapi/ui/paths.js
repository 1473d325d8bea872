// The store has no folders. The console sees one wherever a key has a ":" or a "/".
// A path is a key, or the prefix of a folder, which ends in one of those.

const DELIMITER = /[:/]/;

/** @param {Bytes} prefix */
export function isFolder(prefix) {
  return prefix === "" || DELIMITER.test(prefix.slice(-1));
}

/**
 * Returns the folder above a prefix, which is "" at the top.
 * @param {Bytes} prefix
 */
export function parentOf(prefix) {
  return /^.*[:/](?=.)/s.exec(prefix)?.[0] ?? "";
}

/**
 * Returns the folder directly under a prefix that holds a path, or undefined if the path lies in none.
 * @param {Bytes} prefix
 * @param {Bytes} path which starts with the prefix
 */
export function folderUnder(prefix, path) {
  const at = path.slice(prefix.length).search(DELIMITER);
  return at < 0 ? undefined : path.slice(0, prefix.length + at + 1);
}

/**
 * Returns every folder that holds a key, the outermost first.
 * @param {Bytes} key
 */
export function foldersAbove(key) {
  const folders = [];
  for (let folder = folderUnder("", key); folder; folder = folderUnder(folder, key)) {
    folders.push(folder);
  }
  return folders;
}

/**
 * Tells whether some key could start with both.
 * @param {Bytes} one
 * @param {Bytes} other
 */
export function overlap(one, other) {
  return one.startsWith(other) || other.startsWith(one);
}
