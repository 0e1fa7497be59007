// The first screen: #summary.

/** @import { Address } from "./address.js" */
/** @import { Content } from "./dom.js" */
import { deviceAddress, portAddress } from "./address.js";
import { data, nodes, verdict } from "./data.js";
import { bullets, capitalized, count, html, sign, withCode } from "./dom.js";
import { findingCard } from "./findings.js";
import { mapOf } from "./map.js";

/** @returns {HTMLElement} */
function verdictBanner() {
  const { status, headline, simulated, origin, shape, job } = verdict;
  const { changes, work } = data;
  const changed = changes && `${count(changes.changes.length, "change")} since the baseline.`;
  return html(
    "section",
    { class: `verdict ${status}` },
    html("h1", {}, sign(status), headline),
    simulated && html("p", {}, html("b", {}, "This is a simulation. No real fabric was read.")),
    job && html("p", {}, job.sentence, job.drain && [" Drain: ", html("code", {}, job.drain)]),
    html(
      "p",
      {},
      shape,
      changed && [" ", html("a", { href: "#changes" }, changed)],
      work && [" ", html("a", { href: "#work" }, `${work.tally}.`)],
    ),
    html("p", { class: "faint" }, origin),
  );
}

/** @returns {Content} */
function gapList() {
  if (verdict.gaps.length === 0) return null;
  const items = verdict.gaps.map(({ message, node, port }) => {
    if (node === null) return message;
    const href = port === null ? deviceAddress(nodes[node].device) : portAddress(port);
    return html("a", { href }, message);
  });
  const summary = html(
    "summary",
    {},
    sign("unread"),
    ` ${count(items.length, "gap")} in discovery`,
  );
  return html("details", { open: items.length <= 3 ? "" : undefined }, summary, bullets(items));
}

/** @returns {HTMLElement} */
function coverage() {
  const items = verdict.unchecked.map(({ names, reason, failed }) => [
    failed && sign("unread"),
    html("b", {}, ` ${names.join(", ")}: `),
    ...withCode(reason),
  ]);
  return html(
    "section",
    { class: "coverage" },
    html("h2", {}, "Not checked"),
    gapList(),
    items.length > 0 ? bullets(items) : html("p", {}, "Every check ran in full."),
    verdict.checked.length > 0 && [
      html("h2", {}, "Checked"),
      html("p", {}, `${capitalized(verdict.checked.join(", "))}.`),
    ],
  );
}

/** @param {Address} address @returns {Content[]} */
export function summaryView(address) {
  const cards = verdict.findings.map((_, index) => findingCard(index));
  const findings = html(
    "section",
    { class: "findings" },
    html("h2", {}, "Findings"),
    cards.length > 0 ? cards : html("p", {}, "The checks that ran found nothing."),
  );
  return [
    verdictBanner(),
    html("div", { class: "beside" }, findings, coverage()),
    html("section", { class: "unbroken" }, html("h2", {}, "Map"), mapOf(0, address)),
  ];
}
