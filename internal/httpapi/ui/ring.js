// The Ring view: a picture of the nodes' arcs, their shares, where a key lands, and how far a change of nodes is.

import { call } from "./api.js";
import { card, el, input, labelled, notice, row, stack, table } from "./dom.js";
import { form, submitButton } from "./form.js";
import { counted } from "./format.js";
import { poll, update } from "./loading.js";
import { readSpelling, spell } from "./spelling.js";

const POSITIONS = 2 ** 32;
const STEPS = ["delete-only", "write", "backfill", "read", "new-only", "sweep"];

// The picture's measures, from its centre.
const VIEW_BOX = "-110 -110 220 220";
const OUTER_RADIUS = 98;
const ALL_LANES_WIDTH = 48;
const WIDEST_LANE = 14;
const SHARED_LANE_WIDTH = 24;
const MOST_LANES = 8;
const MARK_RADII = { inner: 44, outer: 106 };
const LONGEST_CAPTION = 14;

// Hues that lie this far apart stay distinct, however many there are.
const GOLDEN_ANGLE = 137.5;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {number} place of a node among the others */
function colour(place) {
  const lightness = place % 2 === 0 ? 0.62 : 0.76;
  const hue = (255 + place * GOLDEN_ANGLE) % 360;
  return `oklch(${lightness} 0.14 ${hue})`;
}

/**
 * Position 0 is at the top, and they rise clockwise.
 * @param {number} position
 * @param {number} radius
 */
function point(position, radius) {
  const angle = (position / POSITIONS) * 2 * Math.PI;
  const x = radius * Math.sin(angle);
  const y = -radius * Math.cos(angle);
  return `${x.toFixed(2)} ${y.toFixed(2)}`;
}

/**
 * Draws a node's arcs. They are too thin to tell by colour alone, so each node has a lane of its own where those fit.
 * @param {Ring} ring
 * @param {number} place
 */
function lane({ nodes, arcs = [] }, place) {
  const { name } = nodes[place];
  const hasOwnLane = nodes.length <= MOST_LANES;
  const width = hasOwnLane ? Math.min(WIDEST_LANE, ALL_LANES_WIDTH / nodes.length) : SHARED_LANE_WIDTH;
  const inset = hasOwnLane ? place * width : 0;
  const radius = OUTER_RADIUS - width / 2 - inset;

  let outline = "";
  for (const [i, { end, node }] of arcs.entries()) {
    // The first arc starts where the last one ends.
    const start = arcs.at(i - 1)?.end ?? 0;
    if (node === name) outline += `M${point(start, radius)}A${radius} ${radius} 0 0 1 ${point(end, radius)}`;
  }
  return svg(
    "g",
    { fill: "none", stroke: colour(place), "stroke-width": width - 1 },
    svg("title", {}, name),
    svg("circle", { r: radius, opacity: hasOwnLane ? 0.14 : 0 }),
    svg("path", { d: outline }),
  );
}

/** @param {Ring} ring */
function picture(ring) {
  const { nodes, owner, position } = ring;
  const shapes = nodes.map((_, place) => lane(ring, place));
  if (position !== undefined) {
    const line = `M${point(position, MARK_RADII.inner)}L${point(position, MARK_RADII.outer)}`;
    shapes.push(svg("path", { d: line, class: "mark" }));
  }
  const caption = owner?.slice(0, LONGEST_CAPTION) ?? counted(nodes.length, "node");
  const attributes = { viewBox: VIEW_BOX, role: "img", "aria-label": "The ring, with each node's arcs", class: "ring" };
  return svg("svg", attributes, ...shapes, svg("text", { y: 4 }, caption));
}

/** @param {Ring} ring */
function changeOfNodes({ change, wanted }) {
  if (!change) {
    if (!wanted) return null;
    return notice("warning", `KV_NODES asks for ${wanted.join(", ")}. The change begins when maintenance next runs.`);
  }
  const step = STEPS.indexOf(change.step) + 1;
  const work = `Scanned ${change.scanned} entries, moved ${change.moved}.`;
  return el(
    "div",
    { className: "notice change", role: "status" },
    el("strong", {}, `Changing from ${change.from.join(", ")} to ${change.to.join(", ")}`),
    el("progress", { max: STEPS.length + 1, value: step, ariaLabel: "Progress of the change" }),
    el("span", {}, `Step ${step} of ${STEPS.length}: ${change.step}. ${work}`),
  );
}

/** @param {Ring} ring */
function sharesTable({ nodes }) {
  const rows = nodes.map(({ name, share }, place) => {
    const swatch = el("span", { className: "swatch" });
    swatch.style.background = colour(place);
    return [el("span", {}, swatch, name), `${(share * 100).toFixed(1)}%`];
  });
  return table(["Node", "Share"], rows);
}

/** @returns {View} */
export function ringView() {
  const status = el("div");
  const drawing = el("div");
  const nodes = el("div");
  const keyBox = input({ name: "key", placeholder: "users:1" });
  const answer = el("p", { className: "name", role: "status" });
  /** @type {Bytes} */
  let locatedKey = "";

  /** @param {Ring} ring */
  function draw(ring) {
    update(drawing, picture(ring));
    update(nodes, changeOfNodes(ring), sharesTable(ring));
    update(answer, ring.owner && `${spell(locatedKey)} is on ${ring.owner}.`);
    return Boolean(ring.change || ring.wanted);
  }
  const refresh = poll(status, () => call("ring", { arcs: true, key64: btoa(locatedKey) }), draw);

  async function locate() {
    const key = readSpelling(keyBox.value);
    // Asking here first puts a refusal under the form, and keeps it out of the polls.
    await call("ring", { key64: btoa(key) });
    locatedKey = key;
    await refresh();
    return answer;
  }

  const locator = form(locate, row(labelled("Where does a key land?", keyBox), submitButton("Locate", "", "")));
  const halves = el("div", { className: "halves" }, drawing, stack(nodes, locator));
  return { enter: refresh, parts: [card("Ring", status, halves)] };
}
