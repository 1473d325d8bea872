// Dialogs over the page, and the one that asks before a write.

import { button, el, findAll, row } from "./dom.js";
import { noteQuestion } from "./echo.js";
import { form, submitButton } from "./form.js";

// A dialog that the person cancels has no return value. One that the page closes has this.
const DONE = "done";

/**
 * Opens a dialog. Escape closes it, unless it has a write under way or is of the class "held".
 * @param {string} name
 * @param {Child[]} children
 */
export function openDialog(name, ...children) {
  const dialog = el("dialog", { ariaLabel: name }, ...children);
  const isHeld = () => dialog.matches(".held, :has(fieldset:disabled)");
  dialog.oncancel = (event) => {
    if (isHeld()) event.preventDefault();
  };
  dialog.onclose = () => {
    // A browser lets a second Escape through, whatever the page says.
    if (!dialog.returnValue && isHeld()) {
      dialog.showModal();
    } else {
      dialog.remove();
    }
  };
  document.body.append(dialog);
  dialog.showModal();
  noteQuestion();
  return dialog;
}

/**
 * @typedef {object} Confirmation
 * @property {string} verb the text of the button that goes ahead
 * @property {string} busyText
 * @property {Child[]} question
 * @property {import("./form.js").Submit} action The dialog closes once this ends with nothing to show.
 * @property {() => void} [afterwards] runs when the dialog has gone, if the action was tried: even a failed one may have written
 */

/**
 * Asks before a write.
 * @param {Confirmation} confirmation
 */
export function confirmWrite({ verb, busyText, question, action, afterwards }) {
  let wasTried = false;
  /** @param {string} pressed */
  async function submit(pressed) {
    wasTried = true;
    const toShow = await action(pressed);
    if (toShow) return toShow;
    dialog.close(DONE);
    // The close event would be too late: it may come after the next click.
    afterwards?.();
    return null;
  }

  const cancel = button("Cancel", () => dialog.close());
  const proceed = submitButton(verb, busyText, "danger");
  const paragraphs = question.map((part) => (typeof part === "string" ? el("p", {}, part) : part));
  const dialog = openDialog(verb, form(submit, ...paragraphs, row(cancel, proceed)));
  dialog.classList.add("confirmation");
  dialog.addEventListener("close", () => {
    const wasCancelled = !dialog.open && dialog.returnValue === "";
    if (wasCancelled && wasTried) afterwards?.();
  });

  /**
   * Turns the button on or off, for a question that is not complete until something has loaded.
   * @param {boolean} isAllowed
   */
  function allow(isAllowed) {
    proceed.disabled = !isAllowed;
    noteQuestion();
  }
  return { dialog, allow };
}

/** Closes the questions about a page that is no longer shown. */
export function dismissConfirmations() {
  for (const dialog of findAll(document, "dialog.confirmation")) {
    /** @type {HTMLDialogElement} */ (dialog).close(DONE);
  }
}
