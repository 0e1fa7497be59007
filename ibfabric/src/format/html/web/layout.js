// What the map draws of one group, and where. Across, all is in shares of the map's width, so that
// it fits any window. Down, it is in pixels.

import { data, deviceBeyond, deviceOf, devices, groups, links } from "./data.js";
import { isWithin, lineages, rowFits } from "./scope.js";

/**
 * @typedef {object} Box One device, or those of one row that are in one group.
 * @property {string} label
 * @property {number[]} members
 * @property {number | null} group The group that it opens.
 * @property {boolean} outside Whether it is only cabled to what is shown.
 * @property {number} left
 * @property {number} width
 * @property {number} top
 * @property {number} height
 * @property {boolean} narrow Whether its label is turned.
 */

/**
 * @typedef {object} Line The links between two boxes.
 * @property {[Box, Box]} boxes The upper one first.
 * @property {[number, number]} anchors Where it meets each.
 * @property {number[]} links
 */

/**
 * @typedef {object} Layout
 * @property {{row: number, boxes: Box[]}[]} rows From the top.
 * @property {Line[]} lines
 * @property {number} height
 * @property {number} leastWidth In pixels. A narrower window scrolls.
 */

/** The most boxes in a row that have room for a level label. */
const MAX_WIDE = 12;
const WIDE = { width: 104, height: 72 };
const NARROW = { width: 24, height: 52, perCharacter: 6.6 };
const ROW_GAP = 84;
/** How far a line between two boxes of one row rises above them. */
export const ARC_HEIGHT = 56;

/** @param {number[]} members @param {number | null} group @param {boolean} outside @returns {Box} */
function newBox(members, group, outside) {
  const label = group === null ? devices[members[0]].label : groups[group].label;
  return { label, members, group, outside, left: 0, width: 0, top: 0, height: 0, narrow: false };
}

/**
 * A box for each group at some depth that any of these devices is in.
 * @param {number[]} members @param {number} depth @param {boolean} outside @returns {Box[]}
 */
function groupBoxes(members, depth, outside) {
  /** @type {Map<number, Box>} */
  const boxes = new Map();
  for (const device of members) {
    const lineage = lineages[devices[device].group];
    const group = lineage[Math.min(depth, lineage.length - 1)];
    const box = boxes.get(group) ?? newBox([], group, outside);
    box.members.push(device);
    boxes.set(group, box);
  }
  return [...boxes.values()];
}

/** @param {number[]} neighbors @param {number} room @returns {Box[]} As detailed as fits. */
function neighborBoxes(neighbors, room) {
  if (neighbors.length <= room) return neighbors.map((device) => newBox([device], null, true));
  let depth = 1;
  for (const device of neighbors) depth = Math.max(depth, lineages[devices[device].group].length);
  let boxes = groupBoxes(neighbors, depth, true);
  while (boxes.length > MAX_WIDE && depth > 1) boxes = groupBoxes(neighbors, --depth, true);
  return boxes;
}

/** @param {number} group @param {boolean[]} inside @returns {Layout["rows"]} */
function rowsOf(group, inside) {
  const isNeighbor = devices.map(() => false);
  for (const link of links) {
    const [near, far] = [deviceOf(link), deviceBeyond(link)];
    if (inside[near] !== inside[far]) isNeighbor[inside[near] ? far : near] = true;
  }
  const rows = [];
  for (let row = data.rows.length - 1; row >= 0; row--) {
    const members = [];
    const neighbors = [];
    for (const [index, device] of devices.entries()) {
      if (device.row !== row) continue;
      if (inside[index]) members.push(index);
      else if (isNeighbor[index]) neighbors.push(index);
    }
    const boxes = rowFits(group, row)
      ? members.map((device) => newBox([device], null, false))
      : groupBoxes(members, lineages[group].length, false);
    boxes.push(...neighborBoxes(neighbors, data.maxRow - boxes.length));
    if (boxes.length > 0) rows.push({ row, boxes });
  }
  return rows;
}

/** Says which pod's `Rail 1` a box is, unless it is that of the pod that is shown.
 * @param {Box} box @param {number} shown */
function qualifyLabel(box, shown) {
  if (box.group === null) return;
  const { pod } = devices[box.members[0]];
  const [outer, ...inner] = lineages[box.group].filter((it) => !lineages[shown].includes(it));
  if (pod !== null && inner.length > 0) box.label = `${groups[outer].label} / ${box.label}`;
}

/** @param {Box} box @returns {string} Boxes that differ in this stand apart. */
function clusterOf(box) {
  const { pod, unit, row, group } = devices[box.members[0]];
  if (box.group !== null) return String(box.outside);
  return [box.outside, pod, row === 0 ? group : unit].join();
}

/** @param {Box[]} boxes @param {number} top @returns {number} The least width that they need. */
function placeRow(boxes, top) {
  const narrow = boxes.length > MAX_WIDE;
  const longest = Math.max(...boxes.map((box) => box.label.length));
  const height = narrow ? NARROW.height + Math.ceil(longest * NARROW.perCharacter) : WIDE.height;

  // Each box has a slot, and half a slot stays empty between two clusters.
  const starts = [];
  let slots = 0;
  for (const [index, box] of boxes.entries()) {
    if (narrow && index > 0 && clusterOf(box) !== clusterOf(boxes[index - 1])) slots += 0.5;
    starts.push(slots++);
  }
  for (const [index, box] of boxes.entries()) {
    const widest = narrow ? 0.04 : box.group === null ? 0.16 : 0.4;
    const width = Math.min(0.9 / slots, widest);
    const left = (starts[index] + 0.5) / slots - width / 2;
    Object.assign(box, { left, width, top, height, narrow });
  }
  return slots * (narrow ? NARROW.width : WIDE.width);
}

/** Puts each pod's boxes in one column, though some pod has none in this row.
 * @param {Box[]} boxes @param {Box[]} above */
function alignRow(boxes, above) {
  const columns = boxes.map((box) =>
    above.find((it) => box.group !== null && it.group === box.group),
  );
  if (columns.includes(undefined) || boxes[0].narrow !== above[0].narrow) return;
  for (const [index, box] of boxes.entries()) {
    Object.assign(box, { left: columns[index]?.left, width: columns[index]?.width });
  }
}

/** @param {Box[]} boxes @returns {Line[]} */
function linesBetween(boxes) {
  const boxOf = new Int32Array(devices.length).fill(-1);
  for (const [index, box] of boxes.entries()) {
    for (const device of box.members) boxOf[device] = index;
  }
  /** @type {Map<number, Line>} */
  const lines = new Map();
  for (const link of links) {
    const [near, far] = [boxOf[deviceOf(link)], boxOf[deviceBeyond(link)]];
    const [upper, lower] = [Math.min(near, far), Math.max(near, far)];
    if (upper < 0 || upper === lower || (boxes[upper].outside && boxes[lower].outside)) continue;
    const key = upper * boxes.length + lower;
    let line = lines.get(key);
    if (!line) {
      line = { boxes: [boxes[upper], boxes[lower]], anchors: [0, 0], links: [] };
      lines.set(key, line);
    }
    line.links.push(link);
  }
  return [...lines.values()];
}

/**
 * Spreads the lines along the two edges of a box, so that they do not cross there.
 * @param {Box} box @param {Line[]} lines
 */
function anchorLines(box, lines) {
  const [above, below] = /** @type {{line: Line, end: number, far: Box}[][]} */ ([[], []]);
  for (const line of lines) {
    const end = line.boxes.indexOf(box);
    if (end < 0) continue;
    const far = line.boxes[1 - end];
    // An arc within a row starts and ends on top.
    (far.top > box.top ? below : above).push({ line, end, far });
  }
  for (const edge of [above, below]) {
    edge.sort((a, b) => a.far.left - b.far.left);
    for (const [index, { line, end }] of edge.entries()) {
      line.anchors[end] = box.left + (box.width * (index + 1)) / (edge.length + 1);
    }
  }
}

/** @param {number} group @returns {Layout} */
export function layOut(group) {
  const inside = devices.map((_, device) => isWithin(device, group));
  const rows = rowsOf(group, inside);
  const boxes = rows.flatMap((row) => row.boxes);
  for (const box of boxes) qualifyLabel(box, group);
  const lines = linesBetween(boxes);

  const topRow = rows[0]?.boxes ?? [];
  let top = lines.some((line) => topRow.includes(line.boxes[1])) ? ARC_HEIGHT : 0;
  let leastWidth = 0;
  for (const [index, row] of rows.entries()) {
    leastWidth = Math.max(leastWidth, placeRow(row.boxes, top));
    if (index > 0) alignRow(row.boxes, rows[index - 1].boxes);
    top += row.boxes[0].height + ROW_GAP;
  }
  for (const box of boxes) anchorLines(box, lines);
  return { rows, lines, height: Math.max(0, top - ROW_GAP), leastWidth };
}
