// How devices and ports are shown in tables.

/** @import { Mark } from "./data.js" */
/** @import { Content } from "./dom.js" */
/** @import { Column } from "./table.js" */
import { deviceAddress, portAddress } from "./address.js";
import { data, deviceOf, devices, endsOf, has, nodes, ports } from "./data.js";
import { commas, count, digits, faint, html, sign } from "./dom.js";
import { deviceMarks, gravity, isDeviceChecked, isPortChecked, linkMark } from "./faults.js";

/** @param {number} device @returns {HTMLElement} */
export function deviceLink(device) {
  return html("a", { href: deviceAddress(device) }, devices[device].name);
}

/**
 * @param {number[]} some @param {boolean} [isBrief]
 * @returns {string} Such as `11 hosts, 2 unnamed adapters`.
 */
export function kindCounts(some, isBrief = false) {
  const parts = [];
  for (const kind of ["host", "adapter", "router"]) {
    const number = some.filter((device) => devices[device].kind === kind).length;
    if (number === 0) continue;
    if (kind !== "adapter") parts.push(count(number, kind));
    else parts.push(isBrief ? `${digits(number)} unnamed` : count(number, "unnamed adapter"));
  }
  return parts.join(", ");
}

/** @param {number} port @returns {string} */
export function portName(port) {
  return `${nodes[ports[port].node].name} port ${ports[port].number}`;
}

/** @param {number} port @returns {HTMLElement} */
export function portLink(port) {
  return html("a", { href: portAddress(port) }, portName(port));
}

/** @param {number} port @returns {number} Its place among all ports, by their devices' names. */
export function portRank(port) {
  return devices[deviceOf(port)].rank * ports.length + port;
}

/** @param {number} port @returns {Content} */
export function peerCell(port) {
  const { peer, hidden, state } = ports[port];
  if (peer !== undefined) return portLink(peer);
  if (hidden) return [sign("unread"), " not seen"];
  return faint(state ? "no link" : "none recorded");
}

/** @param {number | null | undefined} share @returns {string} */
export function percent(share) {
  return typeof share === "number" ? `${(100 * share).toFixed(1)}%` : "";
}

/** @param {(number | null | undefined)[]} values @returns {number | undefined} */
function greatest(values) {
  const known = values.filter((value) => typeof value === "number");
  return known.length > 0 ? Math.max(...known) : undefined;
}

/** @param {number} port @returns {number | undefined} In the busier direction of its link. */
export function utilization(port) {
  const counted = endsOf(port).map((end) => ports[end].counters);
  return greatest(counted.flatMap((counters) => [counters?.sent, counters?.received]));
}

/** @param {number} port @returns {number | undefined} In the busier direction of its link. */
export function routeLoad(port) {
  return greatest(endsOf(port).map((end) => ports[end].routes));
}

/** @param {number[]} some @returns {number | undefined} Nothing, if none of them was read. */
function errorSum(some) {
  let sum;
  for (const port of some) {
    const errors = ports[port].counters?.errors;
    if (typeof errors === "number") sum = (sum ?? 0) + errors;
  }
  return sum;
}

/** @param {number} port @returns {Content} Each error counter that is not zero, by name. */
function errorList(port) {
  const { counters, unread, peer } = ports[port];
  if (!counters) return peer !== undefined && faint(`not read: ${unread}`);
  if (counters.errors === null) return faint("not read");
  const named = [];
  for (const [index, { name, error }] of data.counters.entries()) {
    const text = counters.counts[index];
    if (error && text !== "0" && text !== "unsupported") named.push(`${name}\u00a0${text}`);
  }
  return named.length > 0 ? commas(named) : faint("0");
}

/**
 * @template Row
 * @param {(row: Row) => Mark | undefined} markOf @param {(row: Row) => boolean} isChecked
 * @returns {Column<Row>}
 */
export function markColumn(markOf, isChecked) {
  return {
    title: "Fault",
    cell: (row) => {
      const mark = markOf(row);
      return mark ? sign(mark) : !isChecked(row) && faint("not checked");
    },
    order: (row) => gravity(markOf(row)),
    worstFirst: true,
  };
}

export const LINK_MARK_COLUMN = markColumn(linkMark, isPortChecked);
export const DEVICE_MARK_COLUMN = markColumn((device) => deviceMarks.get(device), isDeviceChecked);

/**
 * @param {string} title @param {(row: number) => number | null | undefined} figure
 * @param {(value: number) => string} [show]
 * @returns {Column<number>}
 */
export function figureColumn(title, figure, show = digits) {
  return {
    title,
    cell: (row) => {
      const value = figure(row);
      return typeof value === "number" && show(value);
    },
    order: figure,
    worstFirst: true,
    style: "number",
  };
}

/**
 * @param {string} title @param {(row: number) => string | null | undefined} text
 * @param {"code"} [style]
 * @returns {Column<number>}
 */
export function textColumn(title, text, style) {
  return { title, cell: text, order: text, style };
}

/**
 * The sum of the error counters of some ports. It says so if that may be too low.
 * @param {(row: number) => number[]} portsOf @returns {Column<number>}
 */
export function errorsColumn(portsOf) {
  /** @param {number} row @returns {Content} */
  const cell = (row) => {
    const some = portsOf(row);
    const sum = errorSum(some);
    if (sum === undefined) return faint("not read");
    const isPartial = some.some((port) => {
      const { counters, peer } = ports[port];
      return counters ? counters.partial : peer !== undefined;
    });
    const isRising = some.some((port) => ports[port].counters?.rising);
    return [isRising && "rising, ", isPartial && faint("at least "), digits(sum)];
  };
  return { ...figureColumn("Errors", (row) => errorSum(portsOf(row))), cell };
}

/** @param {number} routes @returns {string} */
export function routeCount(routes) {
  return data.routesPartial ? `at least ${digits(routes)}` : digits(routes);
}

/** @type {Column<number>} */
export const RATE_COLUMN = {
  title: "Rate",
  cell: (port) => ports[port].rate,
  order: (port) => ports[port].gbps,
};

/** @type {Column<number>} */
export const PEER_COLUMN = {
  title: "Peer",
  cell: peerCell,
  order: (port) => {
    const peer = ports[port].peer;
    return peer === undefined ? undefined : portRank(peer);
  },
};

/**
 * For a table of ports.
 * @param {(port: number) => string} nameOf @returns {(Column<number> | false)[]}
 */
export function portColumns(nameOf) {
  /** @param {number} port */
  const link = (port) => html("a", { href: portAddress(port) }, nameOf(port));
  return [
    LINK_MARK_COLUMN,
    { title: "Port", cell: link, order: portRank },
    has.states && textColumn("State", (port) => ports[port].state),
    PEER_COLUMN,
    RATE_COLUMN,
    has.counters && { ...errorsColumn((port) => [port]), cell: errorList, style: "text" },
    has.traffic && figureColumn("Sent", (port) => ports[port].counters?.sent, percent),
    has.traffic && figureColumn("Received", (port) => ports[port].counters?.received, percent),
    has.routes && figureColumn("Routes", (port) => ports[port].routes, routeCount),
    has.serials && textColumn("Cable serial", (port) => ports[port].serial, "code"),
  ];
}
