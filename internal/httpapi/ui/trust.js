// The Trust view, for admins: the rules that let in an issuer's JWTs or requests with no token.

import { call } from "./api.js";
import { confirmWrite } from "./dialog.js";
import { buttonFor, card, el, empty, muted, table } from "./dom.js";
import { grantList } from "./grants.js";
import { limitList } from "./limits.js";
import { poll, update } from "./loading.js";
import { trustForm } from "./trustform.js";

const HEADINGS = ["Name", "Lets in", "Grants", "Limits", "Actions"];
const NO_RULES = "There are no trust rules yet. Create one below to let in an issuer's JWTs, or to make keys public.";

/** @param {[string, string | string[]]} claim */
function claimLine([name, allowed]) {
  const values = [allowed].flat().map((value) => JSON.stringify(value));
  return el("div", {}, el("code", {}, `${name} = ${values.join(" or ")}`));
}

/** @param {TrustRule} rule */
function callersOf(rule) {
  if (rule.public) return "Anybody, with no token";
  return el(
    "div",
    {},
    el("code", {}, rule.issuer),
    ...Object.entries(rule.claims ?? {}).map(claimLine),
    rule.any_subject && muted("Any subject"),
    rule.jwks && muted("Its keys were given with the rule"),
  );
}

/** @returns {View} */
export function trustView() {
  const status = el("div");
  const list = el("div");

  /** @param {string} name */
  function drop(name) {
    confirmWrite({
      verb: "Drop rule",
      busyText: "Dropping…",
      question: [`Drop the rule ${name}? Within 10 s it lets nobody in, and the tokens minted under it end.`],
      async action() {
        await call("trust.drop", { name }).finally(refresh);
      },
    });
  }

  /** @param {TrustRule} rule */
  function cellsOf(rule) {
    const { name, grants } = rule;
    const dropButton = buttonFor("Drop", name, () => drop(name), "danger");
    return [name, callersOf(rule), grantList(grants), limitList(rule), dropButton];
  }

  /** @param {Replies["trust.list"]} reply */
  function draw({ rules }) {
    update(list, rules.length === 0 ? empty(NO_RULES) : table(HEADINGS, rules.map(cellsOf)));
  }

  const refresh = poll(status, () => call("trust.list"), draw);
  return { enter: refresh, parts: [card("Trust rules", status, list), card("New rule", trustForm(refresh, list))] };
}
