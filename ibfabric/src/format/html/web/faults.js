// Which ports and devices the findings are about, and which were not read or not checked.

/** @import { Finding, Mark } from "./data.js" */
import { deviceOf, devices, endsOf, nodes, ports, verdict } from "./data.js";

/** @type {Mark[]} The gravest last. */
export const MARKS = ["known", "unread", "warning", "error"];

/** @param {Mark | undefined} mark @returns {number} 0 for none. */
export function gravity(mark) {
  return mark ? MARKS.indexOf(mark) + 1 : 0;
}

/** @param {Mark | undefined} a @param {Mark | undefined} b @returns {Mark | undefined} */
export function graver(a, b) {
  return gravity(a) >= gravity(b) ? a : b;
}

/** @type {Map<string, number>} A finding names an adapter without a host name by its GUID. */
const deviceByName = new Map();
for (const [index, { kind, name, nodes: own }] of devices.entries()) {
  if (kind === "host") deviceByName.set(name, index);
  else for (const node of own) deviceByName.set(nodes[node].id, index);
}

/** @param {Finding} finding @returns {Set<number>} */
function findDevices(finding) {
  const found = new Set(finding.ports.map(deviceOf));
  // What is missing has no port, and so shows on the hosts that are without it.
  if (found.size === 0) {
    for (const name of finding.hosts) {
      const device = deviceByName.get(name);
      if (device !== undefined) found.add(device);
    }
  }
  return found;
}

/** For each finding, the devices that it is about. */
export const devicesOfFinding = verdict.findings.map(findDevices);

/** @type {Map<number, Mark | undefined>} */
const portMarks = new Map();
/** @type {Map<number, Mark | undefined>} */
export const deviceMarks = new Map();

/** @param {Map<number, Mark | undefined>} marks @param {number} index @param {Mark} mark */
function addMark(marks, index, mark) {
  marks.set(index, graver(marks.get(index), mark));
}

for (const [index, finding] of verdict.findings.entries()) {
  if (finding.level === "info") continue;
  for (const port of finding.ports) addMark(portMarks, port, finding.level);
  for (const device of devicesOfFinding[index]) addMark(deviceMarks, device, finding.level);
}
for (const [port, { failed }] of ports.entries()) {
  if (!failed) continue;
  addMark(portMarks, port, "unread");
  addMark(deviceMarks, deviceOf(port), "unread");
}
for (const { device, tableUnread } of nodes) {
  if (tableUnread) addMark(deviceMarks, device, "unread");
}
for (const { node, port } of verdict.gaps) {
  if (port !== null) addMark(portMarks, port, "unread");
  if (node !== null) addMark(deviceMarks, nodes[node].device, "unread");
}

/** @param {number} port @returns {Mark | undefined} The graver of its own and its peer's. */
export function linkMark(port) {
  const [near, far] = endsOf(port);
  return graver(portMarks.get(near), portMarks.get(far));
}

const jobPorts = verdict.job && new Set(verdict.job.ports);
const jobDevices = verdict.job && new Set(verdict.job.ports.map(deviceOf));

/** @param {number} port @returns {boolean} The check of a job looks only at what that uses. */
export function isPortChecked(port) {
  return jobPorts?.has(port) ?? true;
}

/** @param {number} device @returns {boolean} */
export function isDeviceChecked(device) {
  return jobDevices?.has(device) ?? true;
}
