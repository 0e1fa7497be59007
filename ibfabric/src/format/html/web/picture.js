// Draws a layout. Its boxes are links, which the keyboard reaches, over an image of the lines.

/** @import { Options } from "./address.js" */
/** @import { Scale } from "./colors.js" */
/** @import { Mark } from "./data.js" */
/** @import { Child, Content } from "./dom.js" */
/** @import { Box, Layout, Line } from "./layout.js" */
import { deviceAddress, fragment, portAddress } from "./address.js";
import { kindCounts, portName } from "./columns.js";
import { data, devices, endsOf } from "./data.js";
import { capitalized, count, digits, html, plural, sign, svg } from "./dom.js";
import { deviceMarks, graver, isDeviceChecked, linkMark, MARKS } from "./faults.js";
import { ARC_HEIGHT } from "./layout.js";

/**
 * @typedef {object} Choice What the reader came to see.
 * @property {Set<number>} devices
 * @property {Set<number>} ports
 */

/** The width of the lines' image, in its own units. It is stretched to that of the map. */
const IMAGE_WIDTH = 1000;
/** With up to this many lines, each says how many links it stands for. */
const FEW_LINES = 24;
/** With more than this many, the healthy ones are faint. */
const MANY_LINES = 100;

/** Such as 1K, for a narrow box. */
const BRIEF_NUMBERS = new Intl.NumberFormat("en-US", { notation: "compact" });

/** @param {number} device @returns {string} Such as `pod 2, rail 3`. */
export function placeName(device) {
  const { pod, unit, rail } = devices[device];
  const parts = [];
  if (pod !== null && data.rows.length > 3) parts.push(`pod ${pod}`);
  if (unit !== null) parts.push(`group ${unit}`);
  if (rail !== null) parts.push(`rail ${rail}`);
  return parts.join(", ");
}

/** @param {Box} box @returns {{mark: Mark, number: number}[]} The gravest first. */
function marksIn(box) {
  const marks = box.members.map((device) => deviceMarks.get(device));
  const all = MARKS.map((mark) => ({ mark, number: marks.filter((it) => it === mark).length }));
  return all.filter(({ number }) => number > 0).reverse();
}

/**
 * @param {Box} box @param {number} row @param {Choice} choice @param {Options} options
 * @returns {HTMLElement}
 */
function drawBox(box, row, choice, options) {
  const [first] = box.members;
  const isGroup = box.group !== null;
  const marks = marksIn(box);
  const size =
    row === 0 ? kindCounts(box.members, true) : count(box.members.length, data.rows[row]);
  const detail = isGroup ? size : placeName(first);
  const rail = devices[first].rail;

  const classes = ["box", isGroup ? "group" : devices[first].kind, marks[0]?.mark];
  if (box.narrow) classes.push("narrow");
  if (box.outside) classes.push("outside");
  if (marks.length === 0 && !box.members.some(isDeviceChecked)) classes.push("unchecked");
  const isChosen = box.members.some((device) => choice.devices.has(device));
  if (isChosen) classes.push("chosen");

  /** @type {Content} */
  const signs = marks.slice(0, box.narrow ? 1 : undefined).flatMap(({ mark, number }) => {
    return [sign(mark), isGroup && !box.narrow && digits(number)];
  });
  const brief = isGroup ? BRIEF_NUMBERS.format(box.members.length) : rail !== null && `R${rail}`;
  const attributes = {
    class: classes.join(" "),
    href: isGroup
      ? fragment(`map/${box.group}`, options)
      : deviceAddress(first, { finding: options.finding }),
    title: [isGroup ? box.label : devices[first].name, detail].filter(Boolean).join(": "),
    "aria-current": isChosen ? "location" : undefined,
    style: `left:${100 * box.left}%;width:${100 * box.width}%;top:${box.top}px;height:${box.height}px`,
  };
  return html(
    "a",
    attributes,
    html("span", { class: "label" }, box.label),
    html("span", { class: "detail" }, box.narrow ? brief : detail),
    marks.length > 0 && html("span", { class: "signs" }, signs),
  );
}

/** @param {Line} line @returns {{path: string, middle: [number, number]}} */
function courseOf({ boxes: [upper, lower], anchors }) {
  const [x1, x2] = anchors.map((anchor) => (anchor * IMAGE_WIDTH).toFixed(1));
  const across = (anchors[0] + anchors[1]) / 2;
  if (upper.top === lower.top) {
    // The further apart two boxes are, the higher the arc.
    const rise = ARC_HEIGHT * (0.4 + 0.9 * Math.abs(anchors[0] - anchors[1]));
    const [y, peak] = [upper.top, upper.top - rise];
    return {
      path: `M${x1} ${y}C${x1} ${peak} ${x2} ${peak} ${x2} ${y}`,
      middle: [across, y - 0.75 * rise],
    };
  }
  const [y1, y2] = [upper.top + upper.height, lower.top];
  return { path: `M${x1} ${y1}L${x2} ${y2}`, middle: [across, (y1 + y2) / 2] };
}

/**
 * What stands in the middle of a line: the sign of its worst link, and how many links it has.
 * @param {Line} line @param {[number, number]} middle @param {boolean} isCounted
 * @returns {Child}
 */
function flagOf({ links }, [across, down], isCounted) {
  const marks = links.map(linkMark);
  const worst = marks.reduce(graver);
  const parts = [];
  // Where much of the fabric gave no answer, a sign on each line would bury the map.
  if (worst && (worst !== "unread" || isCounted)) parts.push(sign(worst));
  if (isCounted && links.length > 1) {
    const affected = digits(marks.filter((mark) => mark === worst).length);
    parts.push(
      worst ? `${affected} of ${digits(links.length)} affected` : count(links.length, "link"),
    );
  }
  const style = `left:${100 * across}%;top:${down}px`;
  return parts.length > 0 && html("span", { class: "flag", style }, parts);
}

/**
 * @param {Line} line @param {Scale} scale @param {Choice} choice @param {boolean} isCounted
 * @returns {{line: Line, band: number, path: SVGElement, element: SVGElement, flag: Child}}
 */
function drawLine(line, scale, choice, isCounted) {
  let [band, worst] = [-1, line.links[0]];
  let isChosen = false;
  for (const link of line.links) {
    const own = scale.bandOf(link);
    if (own > band) [band, worst] = [own, link];
    isChosen ||= choice.ports.size > 0 && endsOf(link).some((end) => choice.ports.has(end));
  }
  const { label, style } = scale.bands[band];
  const ends = endsOf(worst).map(portName).join(" – ");
  const title =
    line.links.length > 1 ? `${digits(line.links.length)} links, such as ${ends}` : ends;

  const { path: d, middle } = courseOf(line);
  const path = svg("path", { d, class: `line ${style}` }, svg("title", {}, `${title}: ${label}`));
  const halo = isChosen && svg("path", { d, class: "line halo" });
  // The keyboard reaches each link by its device's page, without a stop at every line.
  const element = svg("a", { href: portAddress(worst), tabindex: -1 }, halo, path);
  const flag = flagOf(line, middle, isCounted);
  return { line, band, path, element, flag };
}

/**
 * @param {Layout} layout @param {Scale} scale @param {Choice} choice
 * @param {Options} options What a link to another group keeps.
 * @returns {HTMLElement}
 */
export function picture(layout, scale, choice, options) {
  const { lines } = layout;
  const drawn = lines.map((line) => drawLine(line, scale, choice, lines.length <= FEW_LINES));
  drawn.sort((a, b) => a.band - b.band);
  const viewBox = `0 0 ${IMAGE_WIDTH} ${layout.height}`;
  const image = svg(
    "svg",
    { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" },
    drawn.map((it) => it.element),
  );
  const size = `height:${layout.height}px;--least-width:${layout.leastWidth}px`;
  const canvas = html(
    "div",
    { class: lines.length > MANY_LINES ? "canvas dense" : "canvas", style: size },
    image,
    drawn.map((it) => it.flag),
  );

  /** @param {Box | null} pointed Its lines stand out, and the others fade. */
  const follow = (pointed) => {
    canvas.classList.toggle("following", pointed !== null);
    for (const { line, path } of drawn) {
      path.classList.toggle("followed", pointed !== null && line.boxes.includes(pointed));
    }
  };
  for (const { row, boxes } of layout.rows) {
    const { top, height } = boxes[0];
    const name = capitalized(plural(data.rows[row]));
    canvas.append(html("span", { class: "tier", style: `top:${top + height / 2}px` }, name));
    for (const box of boxes) {
      const element = drawBox(box, row, choice, options);
      element.onpointerenter = element.onfocus = () => follow(box);
      element.onpointerleave = element.onblur = () => follow(null);
      canvas.append(element);
    }
  }
  return html("div", { class: "map scrolls", role: "group", "aria-label": "Map" }, canvas);
}

/** @param {Scale} scale @returns {HTMLElement} */
export function legend(scale) {
  const entries = scale.bands.map(({ label, style }) => {
    const sample = svg("path", { d: "M0 6H28", class: `line ${style}` });
    return html("span", {}, svg("svg", { width: 28, height: 12 }, sample), label);
  });
  const signs = [
    html("span", {}, sign("error"), "error"),
    html("span", {}, sign("warning"), "warning"),
    html("span", {}, sign("unread"), "not all was read"),
    html("span", {}, sign("known"), "known fault"),
  ];
  const note = [
    scale.note,
    " A number beside a sign counts devices. A dashed box is outside this part of the fabric.",
  ];
  return html(
    "div",
    { class: "legend" },
    html("p", {}, html("b", {}, "Links"), entries, html("b", {}, "Signs"), signs),
    html("p", { class: "faint" }, note),
  );
}
