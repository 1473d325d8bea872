// The form that creates a trust rule, either for an issuer or for the public.

import { call } from "./api.js";
import { el, fill, input, labelled, muted, reveal, row, select, stack } from "./dom.js";
import { form, submitButton } from "./form.js";
import { grantFields } from "./grants.js";
import { isJSON } from "./json.js";
import { limitFields } from "./limits.js";

const CLAIMS_HINT =
  "Write one claim on each line, and repeat a name to allow several values. " +
  "Pin the audience, and also whom the rule is for unless it is for any subject.";
const PUBLIC_HINT = "Anybody who can reach the store may get and list the keys under these prefixes.";
const FORMAT_HINT = "A trust rule raises the store to format 3, which older releases cannot open.";

/**
 * The boxes that one kind of rule has.
 * @typedef {object} RuleFields
 * @property {Child[]} parts
 * @property {() => {fields: object, rawFields?: RawFields}} read
 * @property {() => void} reset
 */

/**
 * Reads lines such as `aud = shop`. A value may stand in quotes, as the list of rules shows it.
 * @param {string} typed
 */
function readClaims(typed) {
  /** @type {Map<string, string[]>} */
  const claims = new Map();
  const lines = typed.split("\n").map((line) => line.trim());
  for (const line of lines.filter(Boolean)) {
    const parts = /^([^=]+?)\s*=\s*(.+)$/.exec(line);
    if (!parts) throw new Error(`Write each claim as a name, = and a value, such as aud = shop. This is none: ${line}`);
    const [, name, text] = parts;
    const isQuoted = text.startsWith('"');
    if (isQuoted && !isJSON(text)) throw new Error(`Give one value on each line, and close its quotes: ${line}`);
    claims.set(name, [...(claims.get(name) ?? []), isQuoted ? JSON.parse(text) : text]);
  }
  return Object.fromEntries([...claims].map(([name, values]) => [name, values.length === 1 ? values[0] : values]));
}

/** @returns {RuleFields} */
function issuerFields() {
  const issuer = input({ name: "issuer", required: true, placeholder: "its URL, exactly as in the claim iss" });
  const anySubject = el("input", { type: "checkbox", name: "any_subject" });
  const claims = el("textarea", { name: "claims", rows: 3, spellcheck: false, placeholder: "aud = shop\nsub = ci" });
  const keySet = el("textarea", { name: "jwks", rows: 2, spellcheck: false, placeholder: "empty to ask the issuer" });
  const grants = grantFields({ prefixHint: "user:{sub}:" });
  const limits = limitFields();

  function read() {
    const jwks = keySet.value.trim();
    if (jwks && !isJSON(jwks)) throw new Error('Key set must be JSON, such as {"keys":[…]}.');
    const fields = {
      issuer: issuer.value.trim(),
      claims: readClaims(claims.value),
      any_subject: anySubject.checked,
      grants: grants.read(),
      ...limits.read(),
    };
    return { fields, rawFields: { jwks } };
  }

  const parts = [
    row(labelled("Issuer", issuer), labelled("Any subject", anySubject)),
    labelled("Claims", claims),
    muted(CLAIMS_HINT),
    labelled("Key set", keySet),
    grants.element,
    limits.element,
  ];
  return { parts, read, reset: grants.reset };
}

/** @returns {RuleFields} */
function publicFields() {
  const grants = grantFields({ prefixHint: "flags:", onlyReads: true });
  const read = () => ({ fields: { public: true, grants: grants.read() } });
  return { parts: [grants.element, muted(PUBLIC_HINT)], read, reset: grants.reset };
}

/**
 * @param {() => unknown} refresh
 * @param {Element} list where a new rule will show
 */
export function trustForm(refresh, list) {
  const name = input({ required: true, placeholder: "users" });
  const kind = select({ issuer: "JWTs of an issuer", public: "anybody, with no token" });
  /** @type {Record<string, RuleFields>} */
  const fieldsOfKind = { issuer: issuerFields(), public: publicFields() };
  const boxes = stack();

  function arrange() {
    fill(boxes, ...fieldsOfKind[kind.value].parts);
  }

  async function create() {
    const chosen = fieldsOfKind[kind.value];
    const { fields, rawFields } = chosen.read();
    await call("trust.create", { name: name.value.trim(), ...fields }, rawFields).finally(refresh);
    element.reset();
    chosen.reset();
    arrange();
    reveal(list);
  }

  const element = form(
    create,
    row(labelled("Name", name), labelled("Lets in", kind)),
    boxes,
    muted(FORMAT_HINT),
    row(submitButton("Create rule", "Creating…")),
  );
  kind.onchange = arrange;
  arrange();
  return element;
}
