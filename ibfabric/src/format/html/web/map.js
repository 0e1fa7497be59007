// The map's view: #map/GROUP, with the options `finding`, `device` and `color`.

/** @import { Address } from "./address.js" */
/** @import { Coloring } from "./colors.js" */
/** @import { Child, Content } from "./dom.js" */
/** @import { Layout } from "./layout.js" */
/** @import { Choice } from "./picture.js" */
import { fragment, sameViewWith } from "./address.js";
import { COLORINGS } from "./colors.js";
import { portColumns, portName } from "./columns.js";
import { devices, groups, nodeById, nodes, ports, verdict } from "./data.js";
import { faint, html } from "./dom.js";
import { devicesOfFinding } from "./faults.js";
import { findingCard, findingIn, findingsHere } from "./findings.js";
import { layOut } from "./layout.js";
import { legend, picture } from "./picture.js";
import { groupToShow, isWithin, lineages } from "./scope.js";
import { table } from "./table.js";

/** @param {number} device @returns {Child} Nothing for a device that is not drawn. */
export function mapLink(device) {
  const { row, nodes: own } = devices[device];
  const href = fragment(`map/${groupToShow(new Set([device]))}`, { device: nodes[own[0]].id });
  return row !== null && html("a", { href, class: "screen" }, "Show on the map");
}

/** @param {Address} address @returns {Choice} */
function choiceIn(address) {
  const finding = findingIn(address);
  if (finding !== undefined) {
    return { devices: devicesOfFinding[finding], ports: new Set(verdict.findings[finding].ports) };
  }
  const node = nodeById.get(address.options.get("device") ?? "");
  return { devices: new Set(node === undefined ? [] : [nodes[node].device]), ports: new Set() };
}

/** @param {Coloring} current @returns {HTMLElement} */
function coloringLinks(current) {
  const choices = COLORINGS.map(({ key, title, lack }) => {
    if (lack) return faint(`${title} (${lack})`);
    const state = key === current.key ? "true" : undefined;
    const href = sameViewWith({ color: key });
    return html("a", { href, id: `color-by-${key}`, "aria-current": state }, title);
  });
  return html("p", { class: "choices screen" }, html("b", {}, "Colour links by"), choices);
}

/** @param {number} group @param {Layout} layout @returns {number[]} Those that have no box. */
function undrawnParts(group, layout) {
  const drawn = new Set(layout.rows.flatMap((row) => row.boxes.map((box) => box.group)));
  return [...groups.keys()].filter((part) => groups[part].parent === group && !drawn.has(part));
}

/** @param {number} group @param {Address} address @returns {Content} The map and its controls. */
export function mapOf(group, address) {
  const { options } = address;
  const coloring = COLORINGS.find((it) => it.key === options.get("color") && !it.lack);
  const scale = (coloring ?? COLORINGS[0]).scale();
  const kept = Object.fromEntries(
    ["finding", "device", "color"].map((it) => [it, options.get(it)]),
  );
  /** @param {number} to */
  const link = (to) => html("a", { href: fragment(`map/${to}`, kept) }, groups[to].label);

  const layout = layOut(group);
  const [above, parts] = [lineages[group].slice(0, -1), undrawnParts(group, layout)];
  const within = above.length > 0 && [html("b", {}, "Part of"), ...above.map(link)];
  const below = parts.length > 0 && [html("b", {}, "Open"), ...parts.map(link)];
  return [
    (within || below) && html("p", { class: "choices screen" }, within, below),
    coloringLinks(coloring ?? COLORINGS[0]),
    picture(layout, scale, choiceIn(address), kept),
    legend(scale),
  ];
}

/** @param {Address} address @returns {Content[] | undefined} */
export function mapView(address) {
  const group = Number(address.path[0] ?? 0);
  if (!(group in groups)) return undefined;
  const names = lineages[group].slice(group === 0 ? 0 : 1).map((it) => groups[it].label);
  const title = html("h1", {}, `Map: ${names.join(" / ")}`);

  const finding = findingIn(address);
  if (finding === undefined) {
    /** @param {number} index */
    const isHere = (index) => [...devicesOfFinding[index]].some((it) => isWithin(it, group));
    return [title, mapOf(group, address), findingsHere(isHere)];
  }
  const own = verdict.findings[finding].ports.filter((port) => ports[port].number > 0);
  const list = own.length > 0 && [html("h2", {}, "Its ports"), table(portColumns(portName), own)];
  return [title, findingCard(finding, { onMap: true }), mapOf(group, address), list];
}
