// Keeps a question from being answered by the click that raised it.
//
// A dialog or a warning can put its button under the pointer between the two halves of a double click or
// a double tap, or take the focus while Enter is still down. That second press is an echo, and is dropped.
// A press somewhere else, or one that comes once there has been time to read, always counts.

const READING_TIME_MS = 600;
// A finger does not land twice on the same spot.
const SAME_SPOT_PIXELS = 40;

/**
 * The last press that counted.
 * @type {MouseEvent | KeyboardEvent | undefined}
 */
let lastPress;
/**
 * When a question appeared, if one has since that press.
 * @type {number | undefined}
 */
let askedAt;

/** To be called whenever a question appears, or its answer becomes available. */
export function noteQuestion() {
  askedAt = performance.now();
}

/** @param {MouseEvent | KeyboardEvent} press */
function repeatsLastPress(press) {
  if (press instanceof KeyboardEvent) {
    const activates = press.key === "Enter" || press.key === " ";
    return activates && lastPress instanceof KeyboardEvent && press.key === lastPress.key;
  }
  if (!(lastPress instanceof MouseEvent)) return false;
  return Math.hypot(press.clientX - lastPress.clientX, press.clientY - lastPress.clientY) <= SAME_SPOT_PIXELS;
}

/** @param {MouseEvent | KeyboardEvent} press */
function isEcho(press) {
  if (askedAt === undefined || !repeatsLastPress(press)) return false;
  // The system knows a slow double click and a held key, but not every phone reports a double tap.
  const isOneGesture = press instanceof KeyboardEvent ? press.repeat : press.detail > 1;
  return isOneGesture || performance.now() - askedAt < READING_TIME_MS;
}

/** @param {MouseEvent | KeyboardEvent} press */
function screenPress(press) {
  const isClickOfAKey = press instanceof MouseEvent && press.detail === 0;
  if (isClickOfAKey) return;
  if (isEcho(press)) {
    press.preventDefault();
    press.stopImmediatePropagation();
    return;
  }
  lastPress = press;
  askedAt = undefined;
}

export function dropEchoes() {
  window.addEventListener("click", screenPress, { capture: true });
  window.addEventListener("keydown", screenPress, { capture: true });
}
