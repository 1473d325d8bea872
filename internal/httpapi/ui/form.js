// Writes. Each runs in a form, which stays on the page, locked, until its outcome is known.
// An error or a question shows under the form, and all that was typed stays.

import { el, fill, reveal } from "./dom.js";
import { noteQuestion } from "./echo.js";
import { errorNotice } from "./errors.js";

/**
 * Does a form's work. It is told the text of the button that was pressed, and may return something to show.
 * @typedef {(pressed: string) => Promise<Child | void> | Child | void} Submit
 */

/**
 * Each tells in the end whether there was nothing to show.
 * @type {Set<Promise<boolean>>}
 */
export const writesUnderWay = new Set();

/**
 * @param {Submit} submit
 * @param {Child[]} children
 */
export function form(submit, ...children) {
  const outcome = el("div", { className: "outcome" });
  const controls = el("fieldset", {}, ...children, outcome);
  const element = el("form", {}, controls);

  /** @param {HTMLElement | null} pressed */
  async function run(pressed) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const busy = el("span", { className: "busy muted", role: "status" }, pressed?.dataset.busy);
    pressed?.parentElement?.append(busy);
    controls.disabled = true;

    let toShow;
    try {
      toShow = await submit(pressed?.textContent ?? "");
    } catch (error) {
      toShow = errorNotice(error, null, element);
    }

    busy.remove();
    controls.disabled = false;
    // A control loses the focus while it is disabled.
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
    fill(outcome, toShow || null);
    if (!toShow) return true;
    reveal(outcome);
    noteQuestion();
    return false;
  }

  element.onsubmit = (event) => {
    event.preventDefault();
    const write = run(event.submitter).finally(() => writesUnderWay.delete(write));
    writesUnderWay.add(write);
  };
  return element;
}

/**
 * @param {string} text
 * @param {string} busyText shows beside it while the form is locked
 */
export function submitButton(text, busyText, className = "primary") {
  const element = el("button", { type: "submit", className }, text);
  element.dataset.busy = busyText;
  return element;
}
