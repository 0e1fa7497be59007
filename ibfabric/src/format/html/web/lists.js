// The tables of the whole fabric: #hosts, #switches and #links.

/** @import { Content } from "./dom.js" */
/** @import { Column } from "./table.js" */
import {
  DEVICE_MARK_COLUMN,
  deviceLink,
  errorsColumn,
  figureColumn,
  kindCounts,
  LINK_MARK_COLUMN,
  PEER_COLUMN,
  percent,
  portLink,
  portRank,
  RATE_COLUMN,
  routeCount,
  routeLoad,
  textColumn,
  utilization,
} from "./columns.js";
import {
  data,
  deviceBeyond,
  devices,
  endsOf,
  has,
  lidsOf,
  links,
  nodes,
  ports,
  portsOfDevice,
} from "./data.js";
import { commas, count, html } from "./dom.js";
import { deviceMarks, gravity, linkMark } from "./faults.js";
import { table } from "./table.js";

/** @type {Column<number>} */
const NAME_COLUMN = { title: "Name", cell: deviceLink, order: (device) => devices[device].rank };

/** @param {...string} kinds @returns {number[]} Those with faults first, and then by name. */
function devicesOfKind(...kinds) {
  const all = [...devices.keys()].filter((device) => kinds.includes(devices[device].kind));
  /** @param {number} device */
  const grave = (device) => gravity(deviceMarks.get(device));
  return all.sort((a, b) => grave(b) - grave(a) || devices[a].rank - devices[b].rank);
}

/** @param {number} device @returns {number[]} */
function cabledPorts(device) {
  return portsOfDevice(device).filter((port) => ports[port].peer !== undefined);
}

/**
 * @param {string} title @param {number[]} rows @param {(row: number) => number | null} numberOf
 * @returns {Column<number> | false} Nothing, if all the rows are alike in it.
 */
function placeColumn(title, rows, numberOf) {
  const differs = rows.some((row) => numberOf(row) !== numberOf(rows[0]));
  return differs && { ...figureColumn(title, numberOf, String), worstFirst: false };
}

/** @param {number} device @returns {number | undefined} If the rates of all its links are known. */
function totalGbps(device) {
  const sum = cabledPorts(device).reduce((sum, port) => sum + (ports[port].gbps ?? Number.NaN), 0);
  return Number.isNaN(sum) ? undefined : Math.round(sum);
}

/** @param {number} host @returns {number[]} */
function switchesOf(host) {
  return [...new Set(cabledPorts(host).map(deviceBeyond))];
}

/** @param {number} host @returns {Content} */
function switchesCell(host) {
  const all = switchesOf(host);
  return all.length <= 2 ? commas(all.map(deviceLink)) : count(all.length, "switch");
}

/** @returns {Content[]} */
export function hostsView() {
  const hosts = devicesOfKind("host", "adapter", "router");
  /** @type {(Column<number> | false)[]} */
  const columns = [
    DEVICE_MARK_COLUMN,
    NAME_COLUMN,
    placeColumn("Pod", hosts, (host) => devices[host].pod),
    placeColumn("Group", hosts, (host) => devices[host].unit),
    { ...figureColumn("Links", (host) => cabledPorts(host).length), worstFirst: false },
    { ...figureColumn("Gb/s", totalGbps), worstFirst: false },
    { title: "Cabled to", cell: switchesCell, order: (host) => devices[switchesOf(host)[0]]?.rank },
    has.counters && errorsColumn(portsOfDevice),
    { title: "LIDs", cell: (host) => lidsOf(host).join(", "), order: (host) => lidsOf(host)[0] },
  ];
  return [html("h1", {}, kindCounts(hosts) || "No hosts"), table(columns, hosts)];
}

/** @returns {Content[]} */
export function switchesView() {
  const switches = devicesOfKind("switch");
  /** @param {number} device */
  const first = (device) => nodes[devices[device].nodes[0]];
  /** @param {number} device */
  const tier = (device) => data.rows[devices[device].row ?? 0];
  const hasModels = switches.some((device) => first(device).model);
  const hasFirmware = switches.some((device) => first(device).firmware);
  /** @type {(Column<number> | false)[]} */
  const columns = [
    DEVICE_MARK_COLUMN,
    NAME_COLUMN,
    data.rows[1] !== "switch" && { title: "Tier", cell: tier, order: (it) => devices[it].row },
    placeColumn("Pod", switches, (device) => devices[device].pod),
    placeColumn("Rail", switches, (device) => devices[device].rail),
    { ...figureColumn("Links", (device) => cabledPorts(device).length), worstFirst: false },
    figureColumn("Ports", (device) => portsOfDevice(device).length),
    has.counters && errorsColumn(portsOfDevice),
    { ...figureColumn("LID", (device) => lidsOf(device)[0], String), worstFirst: false },
    textColumn("GUID", (device) => first(device).guid, "code"),
    hasModels && textColumn("Model", (device) => first(device).model),
    hasFirmware && textColumn("Firmware", (device) => first(device).firmware),
  ];
  return [html("h1", {}, count(switches.length, "switch")), table(columns, switches)];
}

/** @param {number} link @returns {string | undefined} A cable with transceivers has two. */
function serialsOf(link) {
  const serials = new Set(endsOf(link).flatMap((end) => ports[end].serial ?? []));
  return [...serials].join(", ") || undefined;
}

/** @returns {Content[]} */
export function linksView() {
  const keyed = links.map((link) => ({
    link,
    grave: gravity(linkMark(link)),
    rank: portRank(link),
  }));
  keyed.sort((a, b) => b.grave - a.grave || a.rank - b.rank);
  /** @type {(Column<number> | false)[]} */
  const columns = [
    LINK_MARK_COLUMN,
    { title: "Port", cell: portLink, order: portRank },
    PEER_COLUMN,
    RATE_COLUMN,
    has.counters && errorsColumn(endsOf),
    has.traffic && figureColumn("Traffic", utilization, percent),
    has.routes && figureColumn("Routes", routeLoad, routeCount),
    has.serials && textColumn("Cable serial", serialsOf, "code"),
  ];
  const rows = keyed.map((entry) => entry.link);
  return [html("h1", {}, count(links.length, "link")), table(columns, rows)];
}
