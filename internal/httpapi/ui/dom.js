// The pieces that every view is built of.
//
// All text reaches the page through `fill`, as text nodes, so stored markup stays text.

import { spell } from "./spelling.js";

// A longer list of keys is cut.
export const MOST_LISTED = 200;

/** @param {Element} control */
function nameOf(control) {
  return control.ariaLabel ?? control.textContent;
}

/**
 * Replaces what an element holds. If that had the focus, the new control of the same name gets it, or else the element.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.querySelector(":focus");
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  if (!focused) return;

  const namesake = findAll(parent, focused.tagName).find((other) => nameOf(other) === nameOf(focused));
  if (!namesake) parent.tabIndex = -1;
  (namesake ?? parent).focus({ preventScroll: true });
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function findAll(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * Gives the focus to the first element that a selector finds, if there is one.
 * @param {ParentNode | undefined} parent
 * @param {string} selector
 */
export function focusFirst(parent, selector) {
  if (parent) findAll(parent, selector)[0]?.focus();
}

/**
 * Scrolls to an element that is mostly off the screen.
 * @param {Element} element
 */
export function reveal(element) {
  const { top, bottom } = element.getBoundingClientRect();
  if (top < 0) {
    element.scrollIntoView({ block: "start" });
  } else if (bottom > innerHeight && top > innerHeight / 3) {
    element.scrollIntoView({ block: "nearest" });
  }
}

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  if (children.length > 0) fill(element, ...children);
  return element;
}

// Layout

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return el("section", { className: "card" }, el("h1", {}, title), ...children);
}

/** @param {Child[]} children */
export function stack(...children) {
  return el("div", { className: "stack" }, ...children);
}

/** @param {Child[]} children */
export function row(...children) {
  return el("div", { className: "row" }, ...children);
}

/**
 * A title, with its actions at the other end of the line.
 * @param {HTMLElement} title
 * @param {Child[]} actions
 */
export function heading(title, ...actions) {
  return el("div", { className: "row heading" }, title, row(...actions));
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = el("tr", {}, ...headings.map((text) => el("th", {}, text)));
  // On a phone a row becomes a block, in which each cell shows its title.
  const body = rows.map((cells) => el("tr", {}, ...cells.map((cell, i) => el("td", { title: headings[i] }, cell))));
  const whole = el("table", {}, el("thead", {}, head), el("tbody", {}, ...body));
  return el("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: headings.join(", ") }, whole);
}

// Text

/** @param {Child[]} children */
export function muted(...children) {
  return el("p", { className: "muted" }, ...children);
}

/**
 * What stands in the place of content that is not there.
 * @param {Child[]} children
 */
export function empty(...children) {
  return el("p", { className: "empty" }, ...children);
}

/** @param {Bytes} path a key or a prefix */
export function pathName(path) {
  return el("code", {}, spell(path) || "(all keys)");
}

/**
 * A box of lines, which tells how many of the total it leaves out.
 * @param {Child[]} lines
 * @param {number} total
 */
export function listing(lines, total = lines.length) {
  const shown = lines.slice(0, MOST_LISTED).map((line) => el("div", {}, line));
  const leftOut = total - shown.length;
  return el("pre", { tabIndex: 0 }, ...shown, leftOut > 0 && `… and ${leftOut.toLocaleString("en")} more`);
}

/** @param {string} state */
export function badge(state) {
  return el("span", { className: "state " + state }, state);
}

/**
 * @param {"error" | "warning" | "success"} kind
 * @param {Child[]} children
 */
export function notice(kind, ...children) {
  return el("div", { className: "notice " + kind, role: kind === "error" ? "alert" : "status" }, ...children);
}

// Controls

/**
 * @param {string} text
 * @param {() => unknown} action
 */
export function button(text, action, className = "") {
  return el("button", { type: "button", className, onclick: action }, text);
}

/**
 * A button in a list, whose name for a screen reader tells what it acts on.
 * @param {string} verb
 * @param {string} subject
 * @param {() => unknown} action
 */
export function buttonFor(verb, subject, action, className = "") {
  const element = button(verb, action, className);
  element.ariaLabel = `${verb} ${subject}`;
  return element;
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export function labelled(text, control) {
  return el("label", {}, el("span", {}, text), control);
}

/** @param {Partial<HTMLInputElement>} properties */
export function input(properties = {}) {
  return el("input", { type: "text", spellcheck: false, autocomplete: "off", autocapitalize: "off", ...properties });
}

/** @param {Record<string, string>} texts each value's text */
export function options(texts) {
  return Object.entries(texts).map(([value, text]) => el("option", { value }, text));
}

/** @param {Record<string, string>} texts each value's text */
export function select(texts) {
  return el("select", {}, ...options(texts));
}
