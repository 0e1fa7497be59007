// Finding a host, a switch or a port by a name, a GUID, a LID or a cable's serial: #search?q=TEXT.

/** @import { Address } from "./address.js" */
/** @import { Mark } from "./data.js" */
/** @import { Content } from "./dom.js" */
/** @import { Column } from "./table.js" */
import { deviceLink, markColumn, portLink, portName, portRank } from "./columns.js";
import { deviceOf, devices, has, nodes, ports } from "./data.js";
import { count, html } from "./dom.js";
import { deviceMarks, isDeviceChecked, linkMark } from "./faults.js";
import { mapLink } from "./map.js";
import { placeName } from "./picture.js";
import { table } from "./table.js";

/**
 * @typedef {object} Match
 * @property {number} device
 * @property {number} [port] If it is one port that matches.
 * @property {string} by
 * @property {boolean} exact
 */

/** Fewer digits would match the GUIDs of most nodes. */
const MIN_GUID_DIGITS = 5;

/** @param {string} query @returns {string | undefined} The digits of a GUID, or of a part of one. */
function guidDigits(query) {
  // A topology file has H-, R- or S- before it.
  const bare = query.replace(/^(0x|[hrs]-)/, "").replaceAll(":", "");
  return bare.length >= MIN_GUID_DIGITS && /^[0-9a-f]+$/.test(bare) ? bare : undefined;
}

/** @param {string} query @returns {number} NaN unless it is a LID, in decimal or after 0x. */
function lidIn(query) {
  const bare = query.replace(/^lid\s*/, "");
  return /^(\d+|0x[0-9a-f]+)$/.test(bare) ? Number(bare) : Number.NaN;
}

/** @param {number} device @param {string} query @returns {Match | undefined} */
function matchDevice(device, query) {
  const own = devices[device].nodes.map((node) => nodes[node]);
  const names = [devices[device].name, devices[device].label];
  for (const { name, description } of own) names.push(name, description ?? "");
  const matching = names.map((name) => name.toLowerCase()).filter((name) => name.includes(query));
  if (matching.length > 0) return { device, by: "name", exact: matching.includes(query) };

  const wanted = guidDigits(query);
  if (!wanted) return undefined;
  for (const { guid, systemGuid } of own) {
    if (guid?.includes(wanted)) return { device, by: `GUID ${guid}`, exact: guid.endsWith(wanted) };
    if (systemGuid?.includes(wanted))
      return { device, by: `system GUID ${systemGuid}`, exact: false };
  }
  return undefined;
}

/** @param {string} query @returns {Match[]} The exact ones first, and then by name. */
function findMatches(query) {
  const matches = [...devices.keys()].flatMap((device) => matchDevice(device, query) ?? []);
  const [wanted, lid] = [guidDigits(query), lidIn(query)];
  const namesAPort = / port \d+$/.test(query);
  for (const [index, { node, number, guid, lids, serial }] of ports.entries()) {
    // Port 0 is the switch itself.
    const place = { device: deviceOf(index), port: number > 0 ? index : undefined };
    if (lids && lids[0] <= lid && lid <= lids[1]) {
      matches.push({ ...place, by: `LID ${lid}`, exact: true });
    } else if (namesAPort && portName(index).toLowerCase().endsWith(query)) {
      matches.push({ ...place, by: "name", exact: portName(index).length === query.length });
    } else if (wanted && guid?.includes(wanted) && !nodes[node].guid?.includes(wanted)) {
      matches.push({ ...place, by: `port GUID ${guid}`, exact: guid.endsWith(wanted) });
    } else if (serial?.toLowerCase().includes(query)) {
      matches.push({
        ...place,
        by: `cable serial ${serial}`,
        exact: serial.length === query.length,
      });
    }
  }
  return matches.sort((a, b) => Number(b.exact) - Number(a.exact) || matchRank(a) - matchRank(b));
}

/** @param {Match} match @returns {number} */
function matchRank({ device, port }) {
  return port === undefined ? devices[device].rank * ports.length : portRank(port);
}

/** @param {Match} match @returns {Mark | undefined} */
function matchMark({ device, port }) {
  return port === undefined ? deviceMarks.get(device) : linkMark(port);
}

/** @type {Column<Match>[]} */
const MATCH_COLUMNS = [
  markColumn(matchMark, ({ device }) => isDeviceChecked(device)),
  {
    title: "Name",
    cell: ({ device, port }) => (port === undefined ? deviceLink(device) : portLink(port)),
    order: matchRank,
  },
  { title: "Kind", cell: (it) => devices[it.device].kind, order: (it) => devices[it.device].kind },
  { title: "Found by", cell: (match) => match.by, order: (match) => match.by },
  {
    title: "Place",
    cell: ({ device }) => [placeName(device), " ", mapLink(device)],
    order: (match) => match.device,
  },
];

/** @param {Address} address @returns {Content[]} */
export function searchView({ options }) {
  const typed = options.get("q")?.trim() ?? "";
  const matches = typed ? findMatches(typed.toLowerCase()) : [];
  const hint = [
    "Search by a part of a host's or a switch's name, a GUID, a LID or a cable's serial number.",
    !has.serials && " This report has no serial numbers: --physical reads them.",
  ];
  return [
    html("h1", {}, typed ? `${count(matches.length, "result")} for “${typed}”` : "Search"),
    matches.length > 0 ? table(MATCH_COLUMNS, matches) : html("p", {}, hint),
  ];
}
