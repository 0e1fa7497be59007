// One device with its ports, and one port with its peer: #switch/GUID, #host/GUID, #port/GUID/N.

/** @import { Address } from "./address.js" */
/** @import { Content } from "./dom.js" */
import {
  deviceLink,
  peerCell,
  percent,
  portColumns,
  portLink,
  portName,
  routeCount,
} from "./columns.js";
import {
  data,
  deviceOf,
  devices,
  endsOf,
  nodeById,
  nodes,
  ports,
  portsOfDevice,
  portsOfNode,
  verdict,
} from "./data.js";
import { capitalized, framedTable, html } from "./dom.js";
import { devicesOfFinding, isDeviceChecked, isPortChecked } from "./faults.js";
import { findingIn, findingsHere } from "./findings.js";
import { mapLink } from "./map.js";
import { placeName } from "./picture.js";
import { table } from "./table.js";

/** @typedef {[string, (subject: number) => Content]} Fact A name, and its value for a subject. */

const NOT_IN_JOB = "The job does not use it, so it was not checked. ";

/** @param {number} port @returns {string | undefined} */
function lidRange(port) {
  const [first, last] = ports[port].lids ?? [];
  return first === last ? first?.toString() : `${first} to ${last}`;
}

/** @param {number} port @returns {number} The port that has its GUID and its LIDs. */
function addressed(port) {
  const [first] = portsOfNode[ports[port].node];
  return ports[first].number === 0 ? first : port;
}

/** @type {Fact[]} */
const NODE_FACTS = [
  ["Node", (node) => nodes[node].name],
  ["Description", (node) => nodes[node].description],
  ["GUID", (node) => nodes[node].guid],
  ["LID", (node) => portsOfNode[node].flatMap((port) => lidRange(port) ?? []).join(", ")],
  ["System GUID", (node) => nodes[node].systemGuid],
  ["Model", (node) => nodes[node].model],
  ["Firmware", (node) => nodes[node].firmware],
  ["Forwarding table", (node) => nodes[node].tableUnread && "not read in full"],
  ["Temperature", (node) => nodes[node].celsius !== null && `${nodes[node].celsius} C`],
];

/** @param {number} device @returns {HTMLElement} A row for each of its chips or adapters. */
function nodeTable(device) {
  const own = devices[device].nodes;
  const facts = NODE_FACTS.filter(([, value]) => own.some((node) => value(node)));
  const headings = facts.map(([name]) => html("th", { scope: "col" }, name));
  const rows = own.map((node) => {
    const cells = facts.map(([, value]) => html("td", {}, value(node)));
    return html("tr", {}, cells);
  });
  return framedTable(headings, html("tbody", {}, rows));
}

/** @param {Address} address @returns {Content[] | undefined} */
export function deviceView(address) {
  const node = nodeById.get(address.path[0]);
  if (node === undefined) return undefined;
  const device = nodes[node].device;
  const { kind, name, row, nodes: own } = devices[device];
  const role = kind === "switch" && row !== null ? data.rows[row] : kind;
  const place = [capitalized(role), placeName(device)].filter(Boolean).join(", ");

  const finding = findingIn(address);
  const chosen = new Set(finding === undefined ? [] : verdict.findings[finding].ports);
  /** @param {number} port */
  const nameOf = (port) => (own.length > 1 ? portName(port) : `port ${ports[port].number}`);
  return [
    html("h1", {}, name),
    html("p", {}, `${place}. `, !isDeviceChecked(device) && NOT_IN_JOB, mapLink(device)),
    nodeTable(device),
    findingsHere((index) => devicesOfFinding[index].has(device)),
    html("h2", {}, "Ports"),
    table(portColumns(nameOf), portsOfDevice(device), (port) => chosen.has(port)),
  ];
}

/** @param {number[]} ends @returns {Fact[]} */
function portFacts(ends) {
  /** @type {Fact[]} */
  const facts = [
    ["Device", (port) => deviceLink(deviceOf(port))],
    ["Peer", (port) => ends.length === 1 && ports[port].number > 0 && peerCell(port)],
    ["State", (port) => ports[port].state],
    ["Rate", (port) => ports[port].rate],
    ["GUID", (port) => ports[addressed(port)].guid],
    ["LID", (port) => lidRange(addressed(port))],
    ["Sent", (port) => percent(ports[port].counters?.sent)],
    ["Received", (port) => percent(ports[port].counters?.received)],
    ["Routes out", (port) => ports[port].routes !== undefined && routeCount(ports[port].routes)],
    ["Cable serial", (port) => ports[port].serial],
  ];
  const physical = ends.flatMap((port) => ports[port].physical ?? []);
  for (const name of new Set(physical.map(([name]) => name))) {
    facts.push([name, (port) => new Map(ports[port].physical).get(name)]);
  }
  facts.push(["Counters", (port) => ports[port].unread && `not read: ${ports[port].unread}`]);
  for (const [index, { name, error }] of data.counters.entries()) {
    /** @param {number} port @returns {Content} */
    const value = (port) => {
      const text = ports[port].counters?.counts[index];
      return error && text && /^[1-9]|\+/.test(text) ? html("b", {}, text) : text;
    };
    facts.push([name, value]);
  }
  return facts;
}

/** @param {Address} address @returns {Content[] | undefined} */
export function portView({ path: [id, number] }) {
  const node = nodeById.get(id);
  if (node === undefined) return undefined;
  const port = portsOfNode[node].find((it) => String(ports[it].number) === number);
  if (port === undefined) return undefined;

  const ends = endsOf(port);
  const body = html("tbody");
  for (const [name, value] of portFacts(ends)) {
    const values = ends.map(value);
    if (!values.some(Boolean)) continue;
    const cells = values.map((content) => html("td", { class: "text" }, content));
    body.append(html("tr", {}, html("th", { scope: "row" }, name), cells));
  }
  const names = ends.map((end) => (end === port ? portName(end) : portLink(end)));
  const headings = names.map((name) => html("th", { scope: "col", class: "text" }, name));
  return [
    html("h1", {}, portName(port)),
    html("p", {}, !isPortChecked(port) && NOT_IN_JOB, mapLink(deviceOf(port))),
    findingsHere((index) => ends.some((end) => verdict.findings[index].ports.includes(end))),
    html("h2", {}, ends.length > 1 ? "Both ends of its link" : "What is known of it"),
    framedTable([html("td"), ...headings], body, "facts"),
  ];
}
