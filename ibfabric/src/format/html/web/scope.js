// The map's groups: what is in each, and which is best to show something in.

import { data, deviceOf, devices, groups, ports } from "./data.js";

/** @type {number[][]} For each group, those from the whole fabric down to itself. */
export const lineages = [];
for (const [group, { parent }] of groups.entries()) {
  lineages.push(parent === null ? [group] : [...lineages[parent], group]);
}

/** @type {number[][]} For each group, how many devices it has in each row. */
const rowSizes = groups.map(() => data.rows.map(() => 0));
for (const { group, row } of devices) {
  if (row === null) continue;
  for (const outer of lineages[group]) rowSizes[outer][row]++;
}

/** @param {number} device @param {number} group @returns {boolean} */
export function isWithin(device, group) {
  const depth = lineages[group].length - 1;
  return devices[device].row !== null && lineages[devices[device].group][depth] === group;
}

/** @param {number} group @param {number} row @returns {boolean} Whether each device gets a box. */
export function rowFits(group, row) {
  return rowSizes[group][row] <= data.maxRow;
}

/**
 * The group that best shows some devices: the largest that draws each by itself, or else the
 * smallest that holds them all.
 * @param {Set<number>} wanted
 * @param {number[]} [cabled] Ports of theirs. A group also shows what its members are cabled to, so
 *   only the lower end of each cable must be in it.
 * @returns {number}
 */
export function groupToShow(wanted, cabled = []) {
  const needed = new Set([...wanted].filter((device) => devices[device].row !== null));
  const rows = new Set([...needed].map((device) => devices[device].row ?? 0));
  for (const port of cabled) {
    const peer = ports[port].peer;
    if (peer === undefined || !wanted.has(deviceOf(peer))) continue;
    const [near, far] = [port, peer].map((end) => devices[deviceOf(end)].row);
    if (near !== null && far !== null && near > far) needed.delete(deviceOf(port));
  }
  const all = [...needed];
  if (all.length === 0) return 0;

  const lineage = lineages[devices[all[0]].group];
  const holding = lineage.filter((group) => all.every((device) => isWithin(device, group)));
  const clear = holding.find((group) => [...rows].every((row) => rowFits(group, row)));
  return clear ?? holding[holding.length - 1];
}
