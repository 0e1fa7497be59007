// What changed since the baseline, and the work that a plan asks for: #changes and #work.

/** @import { Item } from "./data.js" */
/** @import { Content } from "./dom.js" */
/** @import { Column } from "./table.js" */
import { deviceLink, portLink } from "./columns.js";
import { data, nodes, ports, verdict } from "./data.js";
import { bullets, capitalized, count, digits, framedTable, html } from "./dom.js";
import { table } from "./table.js";

/** An item that has more places, such as a switch that is gone, lists only its first. */
const MAX_PLACES = 4;
/** A longer work list is of a wrong plan, and would stall the browser. */
const MAX_STEPS = 5000;

/** @param {Item} item @returns {Content} */
function placesOf(item) {
  const number = item.ports.length || item.nodes.length;
  /** @type {Content[]} */
  const places = item.ports.slice(0, MAX_PLACES).map((port) => {
    const serial = ports[port].serial;
    return [portLink(port), serial && html("code", {}, ` ${serial}`)];
  });
  if (places.length === 0) {
    places.push(...item.nodes.slice(0, MAX_PLACES).map((node) => [deviceLink(nodes[node].device)]));
  }
  if (number > MAX_PLACES) places.push([`and ${digits(number - MAX_PLACES)} more`]);
  return bullets(places, { class: "places" });
}

/** @returns {Content[] | undefined} */
export function changesView() {
  if (!data.changes) return undefined;
  const { baseline, changes, unseen } = data.changes;
  /** @type {Column<Item>[]} */
  const columns = [
    { title: "Kind", cell: (it) => it.code, order: (it) => it.code, style: "code" },
    { title: "Change", cell: (it) => it.message, order: (it) => it.message, style: "text" },
    { title: "Where", cell: placesOf, order: (it) => it.ports[0] },
  ];
  return [
    html("h1", {}, `${count(changes.length, "change")} since the baseline`),
    html("p", { class: "faint" }, html("b", {}, "Baseline: "), baseline),
    html("p", { class: "faint" }, html("b", {}, "Now: "), verdict.origin),
    changes.length > 0 && table(columns, changes),
    unseen.length > 0 && [html("h2", {}, "Not compared"), bullets(unseen)],
  ];
}

/** @type {Set<number>} The steps that are ticked, for as long as the page stays open. */
const ticked = new Set();

/** @param {Item} step @param {number} index @returns {HTMLElement} */
function workRow(step, index) {
  const done = html("input", { type: "checkbox", "aria-label": `Step ${index + 1} is done` });
  done.checked = ticked.has(index);
  done.onchange = () => (done.checked ? ticked.add(index) : ticked.delete(index));
  const rows = step.rows.map((row) => row.split("/").pop());
  const source = rows.length > 0 && html("p", { class: "faint" }, rows.join(", "));
  return html(
    "tr",
    {},
    html("td", {}, done),
    html("td", { class: "number" }, String(index + 1)),
    html("td", { class: "code" }, step.code),
    html("td", { class: "text" }, step.message, source),
    html("td", { class: "text" }, placesOf(step)),
  );
}

/** It is one table with no pages, so that all of it is printed.
 * @returns {Content[] | undefined} */
export function workView() {
  if (!data.work) return undefined;
  const { tally, steps } = data.work;
  const button = html("button", { type: "button", class: "screen" }, "Print");
  button.onclick = () => print();
  const titles = ["Done", "Step", "Kind", "What to do", "Ports"];
  const headings = titles.map((title) => html("th", { scope: "col" }, title));
  const body = html("tbody", {}, steps.slice(0, MAX_STEPS).map(workRow));
  const rest = `And ${digits(steps.length - MAX_STEPS)} more, which ibfabric cabling --plan lists.`;
  return [
    html("h1", {}, "Cabling work list"),
    html("p", {}, `${capitalized(tally)}. `, steps.length > 0 && button),
    html("p", { class: "faint" }, verdict.origin),
    steps.length > 0 && framedTable(headings, body, "work"),
    steps.length > MAX_STEPS && html("p", {}, rest),
  ];
}
