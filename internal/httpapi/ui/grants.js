// The grants of a token or a trust rule: how they are shown, and the rows of boxes in which they are typed.

import { bytesOf } from "./bytes.js";
import { button, buttonFor, el, fill, input, labelled, pathName, row, select, stack } from "./dom.js";
import { readSize, size } from "./format.js";
import { base64Of } from "./spelling.js";

const MOST_GRANTS = 16;

/**
 * @typedef {object} GrantStyle
 * @property {string} prefixHint
 * @property {boolean} [startsWithHistory]
 * @property {boolean} [onlyReads] leaves a grant no box but its prefix
 */

/** @param {Grant} grant */
function grantLine(grant) {
  const traits = [grant.access, grant.history && "history", grant.max_size && `values up to ${size(grant.max_size)}`];
  return el("div", {}, pathName(bytesOf(grant, "prefix")), " " + traits.filter(Boolean).join(", "));
}

/** @param {Grant[]} grants */
export function grantList(grants) {
  return el("div", {}, ...grants.map(grantLine));
}

/**
 * The boxes of one grant.
 * @param {GrantStyle} style
 */
function grantBoxes({ prefixHint, startsWithHistory = false, onlyReads = false }) {
  const prefix = input({ placeholder: prefixHint });
  const access = select({ read: "read", write: "write" });
  const maxSize = input({ placeholder: "4 MiB; or up to 1 GiB", disabled: true });
  const history = el("input", { type: "checkbox", checked: startsWithHistory });
  access.onchange = () => {
    maxSize.disabled = access.value !== "write";
  };

  /** @param {string} suffix tells the labels from those of the other grants */
  function labels(suffix) {
    const prefixLabel = labelled("Key prefix" + suffix, prefix);
    if (onlyReads) return [prefixLabel];
    return [
      prefixLabel,
      labelled("Access" + suffix, access),
      labelled("Largest value" + suffix, maxSize),
      labelled("History" + suffix, history),
    ];
  }

  function read() {
    return {
      prefix64: base64Of(prefix),
      access: access.value,
      history: history.checked,
      max_size: maxSize.disabled ? undefined : readSize(maxSize),
    };
  }

  return { labels, read, focus: () => prefix.focus() };
}

/**
 * Returns the part of a form that takes one grant or more. Its `reset` takes the added rows away.
 * @param {GrantStyle} style
 */
export function grantFields(style) {
  const element = stack();
  /** @type {ReturnType<typeof grantBoxes>[]} */
  let grants = [];

  /**
   * @param {ReturnType<typeof grantBoxes>} grant
   * @param {number} place
   */
  function rowOf(grant, place) {
    const number = place + 1;
    const remove = grants.length > 1 && buttonFor("Remove", `grant ${number}`, () => draw(grants.toSpliced(place, 1)));
    return row(...grant.labels(number === 1 ? "" : ` ${number}`), remove);
  }

  function add() {
    const grant = grantBoxes(style);
    draw([...grants, grant]);
    grant.focus();
  }

  /** @param {typeof grants} wanted */
  function draw(wanted) {
    grants = wanted;
    fill(element, ...grants.map(rowOf), grants.length < MOST_GRANTS && button("Add a grant", add));
  }

  const reset = () => draw([grantBoxes(style)]);
  reset();
  return { element, reset, read: () => grants.map((grant) => grant.read()) };
}
