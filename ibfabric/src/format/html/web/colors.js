// The ways to colour the map's links.

import { routeLoad, utilization } from "./columns.js";
import { data, endsOf, has, links, ports, verdict } from "./data.js";
import { digits } from "./dom.js";
import { isPortChecked, linkMark } from "./faults.js";

/**
 * @typedef {object} Band
 * @property {string} label
 * @property {string} style A class of map.css, which gives it a colour, a width and dashes.
 */

/**
 * @typedef {object} Scale
 * @property {Band[]} bands A line for several links shows the last band that any of them is in.
 * @property {(link: number) => number} bandOf
 * @property {string} note
 */

/**
 * @typedef {object} Coloring
 * @property {string} key
 * @property {string} title
 * @property {string | false} lack Why this report cannot show it.
 * @property {() => Scale} scale
 */

/** @param {string[]} labels @returns {Band[]} From cool to hot, with "not known" after the first. */
function heat(labels) {
  const bands = labels.map((label, index) => ({ label, style: `heat-${index}` }));
  bands.splice(1, 0, { label: "not known", style: "unread" });
  return bands;
}

/** @param {number | undefined} value @param {number[]} starts @returns {number} A band of `heat`. */
function heatOf(value, starts) {
  if (value === undefined) return 1;
  const step = starts.findLastIndex((start) => value >= start);
  return step > 0 ? step + 1 : 0;
}

/** @returns {Scale} */
function byFindings() {
  /** @type {Band[]} */
  const bands = [
    { label: "no fault", style: "plain" },
    { label: "known fault", style: "known" },
    { label: "not read", style: "unread" },
    { label: "warning", style: "warning" },
    { label: "error", style: "error" },
  ];
  if (verdict.job) bands.unshift({ label: "not checked", style: "unchecked" });
  const styles = bands.map((band) => band.style);
  return {
    bands,
    bandOf: (link) =>
      styles.indexOf(linkMark(link) ?? (isPortChecked(link) ? "plain" : "unchecked")),
    note: "A line may stand for several links, and shows the worst.",
  };
}

/** @returns {Scale} */
function byRate() {
  /** @type {Map<string | undefined, number>} */
  const gbps = new Map();
  for (const link of links) gbps.set(ports[link].rate, ports[link].gbps ?? 0);
  const rates = [...gbps].sort(([, a], [, b]) => b - a).map(([rate]) => rate);
  return {
    // A fabric seldom has more than five rates. The slowest would then share a colour.
    bands: rates.map((rate, index) => ({
      label: rate ?? "not known",
      style: rate ? `rate-${Math.min(index, 4)}` : "unread",
    })),
    bandOf: (link) => rates.indexOf(ports[link].rate),
    note: "A line may stand for several links, and shows the slowest.",
  };
}

/** @param {number} link @returns {number} */
function errorBand(link) {
  const ends = endsOf(link).map((end) => ports[end].counters);
  if (ends.some((end) => end?.rising)) return 5;
  const sum = ends.reduce((sum, end) => sum + (end?.linkErrors ?? 0), 0);
  if (sum > 0) return heatOf(sum, [0, 1, 100, 10_000]);
  return ends.some((end) => !end || end.blind) ? 1 : 0;
}

/** @returns {Scale} */
function byErrors() {
  return {
    bands: heat(["none", "1 to 99", "100 to 9,999", "10,000 or more", "rising now"]),
    bandOf: errorBand,
    note: "The errors that point to a cable, at both its ends. A line shows its worst link.",
  };
}

/** @returns {Scale} */
function byTraffic() {
  return {
    bands: heat(["under 1%", "1 to 25%", "25 to 50%", "50 to 75%", "75% or more"]),
    bandOf: (link) => heatOf(utilization(link), [0, 0.01, 0.25, 0.5, 0.75]),
    note: "Utilization between the two sweeps. A line shows its busiest link and direction.",
  };
}

/** @returns {Scale} */
function byRoutes() {
  let most = 0;
  for (const link of links) most = Math.max(most, routeLoad(link) ?? 0);
  const step = Math.max(1, Math.ceil(most / 4));
  const starts = [0, 1, step + 1, 2 * step + 1, 3 * step + 1];
  const ranges = [];
  for (const start of starts.slice(1)) {
    ranges.push(step === 1 ? digits(start) : `${digits(start)} to ${digits(start + step - 1)}`);
  }
  const caveat = data.routesPartial ? " Some routes are not known, so loads may be higher." : "";
  return {
    bands: heat(["none", ...ranges]),
    // Where not all routes could be followed, "none" may be wrong.
    bandOf: (link) => heatOf(routeLoad(link) || (data.routesPartial ? undefined : 0), starts),
    note: `Static routes between hosts. A line shows its busiest link and direction.${caveat}`,
  };
}

/** @type {Coloring[]} The first is the default. */
export const COLORINGS = [
  { key: "findings", title: "Findings", lack: false, scale: byFindings },
  { key: "rate", title: "Rate", lack: false, scale: byRate },
  { key: "errors", title: "Errors", lack: !has.counters && "no counters", scale: byErrors },
  { key: "traffic", title: "Traffic", lack: !has.traffic && "no rates", scale: byTraffic },
  { key: "routes", title: "Route load", lack: !has.routes && "no tables", scale: byRoutes },
];
