// The data that the page holds, and the indexes into it. The Rust files one folder up write it.

/** @typedef {"error" | "warning" | "info" | "known"} Level */
/** @typedef {"error" | "warning" | "unread" | "known"} Mark What singles out a port or a device. */

/**
 * @typedef {object} Finding
 * @property {Level} level
 * @property {string} code
 * @property {string} summary
 * @property {string[]} evidence
 * @property {string | null} action
 * @property {string | null} note
 * @property {number[]} ports
 * @property {string[]} hosts
 * @property {string | null} affects
 */

/**
 * @typedef {object} Verdict
 * @property {string} headline
 * @property {Mark | "ok"} status
 * @property {string} origin
 * @property {boolean} simulated
 * @property {string} shape
 * @property {{sentence: string, drain: string | null, ports: number[]} | null} job
 * @property {Finding[]} findings
 * @property {string[]} checked
 * @property {{names: string[], reason: string, failed: boolean}[]} unchecked
 * @property {{message: string, node: number | null, port: number | null}[]} gaps
 */

/**
 * @typedef {object} Device
 * @property {"switch" | "host" | "adapter" | "router" | "aggregation node"} kind
 * @property {string} name
 * @property {string} label
 * @property {number} rank
 * @property {number[]} nodes
 * @property {number | null} row
 * @property {number | null} pod
 * @property {number | null} rail
 * @property {number | null} unit
 * @property {number} group
 */

/**
 * @typedef {object} FabricNode
 * @property {string} id
 * @property {string} name
 * @property {string | null} description
 * @property {number} device
 * @property {string | null} guid
 * @property {string | null} systemGuid
 * @property {string | null} model
 * @property {string | null} firmware
 * @property {number | null} celsius
 * @property {boolean} tableUnread
 */

/**
 * @typedef {object} Counters
 * @property {string[]} counts
 * @property {number | null} errors
 * @property {boolean} partial
 * @property {number} linkErrors
 * @property {boolean} rising
 * @property {boolean} blind
 * @property {number | null} sent
 * @property {number | null} received
 */

/**
 * @typedef {object} Port
 * @property {number} node
 * @property {number} number
 * @property {number} [peer]
 * @property {boolean} [hidden]
 * @property {string} [state]
 * @property {string} [rate]
 * @property {number} [gbps]
 * @property {string} [guid]
 * @property {[number, number]} [lids]
 * @property {Counters} [counters]
 * @property {string} [unread]
 * @property {boolean} [failed]
 * @property {number} [routes]
 * @property {string} [serial]
 * @property {[string, string][]} [physical]
 */

/**
 * @typedef {object} Item A change since the baseline, or a piece of work.
 * @property {string} code
 * @property {string} message
 * @property {number[]} nodes
 * @property {number[]} ports
 * @property {string[]} rows
 */

/**
 * @typedef {object} Data
 * @property {Verdict} verdict
 * @property {Device[]} devices
 * @property {{label: string, parent: number | null}[]} groups
 * @property {number} maxRow
 * @property {string[]} rows
 * @property {FabricNode[]} nodes
 * @property {Port[]} ports
 * @property {{name: string, error: boolean}[]} counters
 * @property {boolean} routesPartial
 * @property {{baseline: string, changes: Item[], unseen: string[]} | null} changes
 * @property {{tally: string, steps: Item[]} | null} work
 */

/** @returns {Promise<Data>} */
function unpack() {
  const text = atob(document.getElementById("data")?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

export const data = await unpack();
export const { verdict, devices, groups, nodes, ports } = data;

/** The node that each address names. */
export const nodeById = new Map(nodes.map((node, index) => [node.id, index]));

/** @type {number[][]} */
export const portsOfNode = nodes.map(() => []);
/** @type {number[]} Each link, by its first end. That is a switch's port, if either is. */
export const links = [];
/** Which kinds of data were collected. */
export const has = {
  states: false,
  counters: false,
  traffic: false,
  routes: false,
  serials: false,
};
for (const [index, port] of ports.entries()) {
  portsOfNode[port.node].push(index);
  if (port.peer !== undefined && port.peer >= index) links.push(index);
  has.states ||= port.state !== undefined;
  has.counters ||= port.counters !== undefined || port.unread !== undefined;
  has.traffic ||= typeof port.counters?.sent === "number";
  has.routes ||= port.routes !== undefined;
  has.serials ||= port.serial !== undefined;
}

/** @param {number} port @returns {number} */
export function deviceOf(port) {
  return nodes[ports[port].node].device;
}

/** @param {number} port One that has a cable. @returns {number} */
export function deviceBeyond(port) {
  return deviceOf(ports[port].peer ?? port);
}

/** @param {number} port @returns {number[]} It, and its peer if it has one. */
export function endsOf(port) {
  const peer = ports[port].peer;
  return peer === undefined || peer === port ? [port] : [port, peer];
}

/** @param {number} device @returns {number[]} Without a switch's port 0, which takes no cable. */
export function portsOfDevice(device) {
  const all = devices[device].nodes.flatMap((node) => portsOfNode[node]);
  return all.filter((port) => ports[port].number > 0);
}

/** @param {number} device @returns {number[]} The first LID of each port that has any. */
export function lidsOf(device) {
  const all = devices[device].nodes.flatMap((node) => portsOfNode[node]);
  return all.flatMap((port) => ports[port].lids?.slice(0, 1) ?? []);
}
