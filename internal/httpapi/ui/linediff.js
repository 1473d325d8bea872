// Which lines two texts have in common, by their longest common subsequence.

// Comparing more pairs of lines would make the page crawl. Past this, the diff is right but not the shortest.
const MOST_PAIRS = 4_000_000;

/** @typedef {{sign: "-" | "+" | " ", text: string}} DiffLine */

/**
 * Returns a function that tells how many lines `before` from i on and `after` from j on have in common.
 * @param {string[]} before
 * @param {string[]} after
 * @returns {(i: number, j: number) => number}
 */
function countCommonLines(before, after) {
  const width = after.length + 1;
  if (before.length * width > MOST_PAIRS) return () => 0;

  const counts = new Uint16Array((before.length + 1) * width);
  /**
   * @param {number} i
   * @param {number} j
   */
  const common = (i, j) => counts[i * width + j];
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      const isSame = before[i] === after[j];
      counts[i * width + j] = isSame ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  return common;
}

/**
 * @param {string[]} before
 * @param {string[]} after
 */
function align(before, after) {
  const common = countCommonLines(before, after);
  /** @type {DiffLine[]} */
  const lines = [];
  let i = 0;
  let j = 0;
  while (i < before.length || j < after.length) {
    if (before[i] === after[j]) {
      lines.push({ sign: " ", text: before[i] });
      i++;
      j++;
    } else if (i === before.length || (j < after.length && common(i, j + 1) > common(i + 1, j))) {
      lines.push({ sign: "+", text: after[j] });
      j++;
    } else {
      lines.push({ sign: "-", text: before[i] });
      i++;
    }
  }
  return lines;
}

/**
 * @param {string} text
 * @returns {DiffLine}
 */
function unchanged(text) {
  return { sign: " ", text };
}

/**
 * Returns the lines of both texts, each marked as removed, added or kept.
 * @param {string[]} before
 * @param {string[]} after
 */
export function diffLines(before, after) {
  // The lines that both begin and end with cost nothing to match, and are most of a typical edit.
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  return [
    ...before.slice(0, head).map(unchanged),
    ...align(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...before.slice(before.length - tail).map(unchanged),
  ];
}
