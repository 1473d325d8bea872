// The form that creates a token.

import { call } from "./api.js";
import { el, input, labelled, muted, row } from "./dom.js";
import { form, submitButton } from "./form.js";
import { grantFields } from "./grants.js";
import { limitFields } from "./limits.js";
import { readDuration } from "./time.js";

const FORMAT_HINT =
  "Several grants, one without history, a largest value, a rate or minting raise the store to format 3, " +
  "which older releases cannot open.";

/**
 * Gives a lone grant in the short way if that means the same, since that leaves the store's format as it is.
 * @param {ReturnType<ReturnType<typeof grantFields>["read"]>} grants
 */
function shortestWay(grants) {
  const [{ prefix64, access, history, max_size: maxSize }] = grants;
  const isPlain = grants.length === 1 && history && maxSize === undefined;
  return isPlain ? { access, prefix64 } : { grants };
}

/**
 * @param {(token: Schemas["NewToken"]) => void} showSecret
 * @param {() => unknown} refresh
 */
export function tokenForm(showSecret, refresh) {
  const name = input({ required: true, placeholder: "web-app" });
  const ttl = input({ name: "ttl", placeholder: "never; or 30 d" });
  const admin = el("input", { type: "checkbox", onchange: arrange });
  const grants = grantFields({ prefixHint: "empty for all keys", startsWithHistory: true });
  const limits = limitFields();

  function arrange() {
    grants.element.hidden = admin.checked;
  }

  async function create() {
    const rights = admin.checked ? { access: "admin" } : shortestWay(grants.read());
    const fields = { name: name.value.trim(), ttl: readDuration(ttl), ...rights, ...limits.read() };
    showSecret(await call("token.create", fields).finally(refresh));
    element.reset();
    grants.reset();
    arrange();
  }

  const element = form(
    create,
    row(labelled("Name", name), labelled("Token expires after", ttl), labelled("Admin", admin)),
    grants.element,
    limits.element,
    muted(FORMAT_HINT),
    row(submitButton("Create token", "Creating…")),
  );
  return element;
}
