// The header, and showing the view that the address names.

/** @import { Address } from "./address.js" */
/** @import { Content } from "./dom.js" */
import { currentAddress, fragment } from "./address.js";
import { data } from "./data.js";
import { deviceView, portView } from "./details.js";
import { changesView, workView } from "./differences.js";
import { html } from "./dom.js";
import { hostsView, linksView, switchesView } from "./lists.js";
import { mapView } from "./map.js";
import { searchView } from "./search.js";
import { summaryView } from "./summary.js";

/** @type {Map<string, (address: Address) => Content[] | undefined>} */
const VIEWS = new Map(
  Object.entries({
    summary: summaryView,
    map: mapView,
    hosts: hostsView,
    switches: switchesView,
    links: linksView,
    changes: changesView,
    work: workView,
    search: searchView,
    switch: deviceView,
    host: deviceView,
    node: deviceView,
    port: portView,
  }),
);

const TABS = [
  ["summary", "Summary"],
  ["map", "Map"],
  ["hosts", "Hosts"],
  ["switches", "Switches"],
  ["links", "Links"],
];
if (data.changes) TABS.push(["changes", "Changes"]);
if (data.work) TABS.push(["work", "Work list"]);

const tabs = TABS.map(([view, title]) => html("a", { href: `#${view}` }, title));
const searchField = html("input", {
  type: "search",
  placeholder: "Host, switch, GUID, LID or serial",
  "aria-label": "Search",
  "aria-keyshortcuts": "/",
});
const searchForm = html("form", { role: "search" }, searchField, html("button", {}, "Search"));
const main = html("main");

/** @type {Map<string, number>} How far each view was scrolled when it was left, for Back. */
const scrolled = new Map();
/** The fragment that is on the screen. */
let shown = location.hash;

/** @param {Address} address */
function render(address) {
  const content = VIEWS.get(address.view)?.(address) ?? [
    html("h1", {}, "Not in this report"),
    html("p", {}, "This address names nothing here. It may be that of another report."),
  ];
  main.replaceChildren(html("div", {}, ...content));
  for (const [index, [view]] of TABS.entries()) {
    tabs[index].setAttribute("aria-current", view === address.view ? "page" : "false");
  }
  searchField.value = address.options.get("q") ?? "";
  const title = main.querySelector("h1")?.lastChild?.textContent;
  document.title = `InfiniBand report: ${title}`;
  // In a narrow window, what was asked for may be beyond the edge.
  const [map, chosen] = [main.querySelector(".map"), main.querySelector(".box.chosen")];
  if (map && chosen instanceof HTMLElement)
    map.scrollLeft = chosen.offsetLeft - map.clientWidth / 3;
}

function followAddress() {
  scrolled.set(shown, scrollY);
  const [control, top] = [document.activeElement?.id, scrollY];
  const isSameView = shown.split("?")[0] === location.hash.split("?")[0];
  shown = location.hash;
  render(currentAddress());

  // After sorting or colouring, the keyboard stays where it was. All else starts at the title.
  const kept = isSameView && control ? document.getElementById(control) : null;
  const target = kept ?? main.querySelector("h1");
  if (!kept) target?.setAttribute("tabindex", "-1");
  target?.focus({ preventScroll: true });
  scrollTo(0, kept ? top : (scrolled.get(shown) ?? 0));
}

/** @param {string} address */
function go(address) {
  scrolled.delete(address);
  location.hash = address;
}

/** In a notebook's frame, the browser would take a link for one to the notebook's own page.
 * @param {MouseEvent} event */
function followLink(event) {
  const address =
    event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(address);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
addEventListener("click", followLink);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchField) return;
  event.preventDefault();
  searchField.select();
  searchField.focus();
});
// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const details of main.querySelectorAll("details")) details.open = true;
});
searchForm.onsubmit = (event) => {
  event.preventDefault();
  go(fragment("search", { q: searchField.value.trim() }));
};

const brand = html("b", { class: "brand" }, "ibfabric");
const header = html("header", { class: "screen" }, brand, html("nav", {}, tabs), searchForm);
document.body.replaceChildren(header, main);
render(currentAddress());
