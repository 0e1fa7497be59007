// A finding, as each view shows it.

/** @import { Address } from "./address.js" */
/** @import { Content } from "./dom.js" */
import { fragment } from "./address.js";
import { verdict } from "./data.js";
import { bullets, count, html, sign, withCode } from "./dom.js";
import { devicesOfFinding } from "./faults.js";
import { groupToShow } from "./scope.js";

/** Longer evidence stays folded until it is asked for. */
const MAX_OPEN_EVIDENCE = 3;

/** @param {Address} address @returns {number | undefined} An address counts findings from 1. */
export function findingIn({ options }) {
  const index = Number(options.get("finding")) - 1;
  return index in verdict.findings ? index : undefined;
}

/** @param {number} index @returns {string | undefined} Nothing, if it has no place. */
function mapAddress(index) {
  if (devicesOfFinding[index].size === 0) return undefined;
  const group = groupToShow(devicesOfFinding[index], verdict.findings[index].ports);
  return fragment(`map/${group}`, { finding: index + 1 });
}

/** @param {string[]} lines @returns {Content} */
function evidenceOf(lines) {
  if (lines.length === 0) return null;
  if (lines.length <= MAX_OPEN_EVIDENCE && lines.join().length < 200) return bullets(lines);
  const summary = html("summary", {}, `Evidence, ${count(lines.length, "line")}`);
  return html("details", {}, summary, bullets(lines));
}

/**
 * @param {number} index
 * @param {{onMap?: boolean}} [where] On the map, it needs no link to it.
 * @returns {HTMLElement}
 */
export function findingCard(index, { onMap = false } = {}) {
  const { level, code, summary, evidence, action, note, affects } = verdict.findings[index];
  const href = onMap ? undefined : mapAddress(index);
  return html(
    "article",
    { class: `finding ${level}` },
    html(
      "p",
      { class: "kind" },
      sign(level),
      html("b", { "aria-hidden": "true" }, level),
      html("code", {}, code),
      href && html("a", { href, class: "screen" }, "Show on the map"),
    ),
    html("h3", {}, summary),
    evidenceOf(evidence),
    affects && html("p", {}, html("b", {}, "Affects: "), affects),
    note && html("p", {}, html("b", {}, "Note: "), note),
    action && level !== "known" && html("p", {}, html("b", {}, "Next: "), withCode(action)),
  );
}

/** A remark on more than one cable, such as who is in a partition, says little of any place.
 * @param {number} index @returns {boolean} */
function isOfAPlace(index) {
  return verdict.findings[index].level !== "info" || devicesOfFinding[index].size <= 2;
}

/** @param {(index: number) => boolean} isWanted @returns {Content} Under a heading, if any is. */
export function findingsHere(isWanted) {
  const wanted = [...verdict.findings.keys()].filter((it) => isOfAPlace(it) && isWanted(it));
  const cards = wanted.map((index) => findingCard(index));
  return wanted.length > 0 && [html("h2", {}, "Findings here"), ...cards];
}
