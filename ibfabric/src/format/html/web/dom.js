// Making elements. A string always becomes text, and never markup: it may come from the fabric.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Child | Child[]} Content */
/** @typedef {Record<string, string | number | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Content[]} content
 * @returns {E}
 */
function fill(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of content.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Content} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/**
 * @param {string} tag @param {Attributes} attributes @param {...Content} content
 * @returns {SVGElement}
 */
export function svg(tag, attributes, ...content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** A longer list, as of every port of a sick fabric, would be slow to show and no use to read. */
const MAX_BULLETS = 1000;

/** @param {Content[]} items @param {Attributes} [attributes] @returns {HTMLElement} */
export function bullets(items, attributes = {}) {
  const shown = items.slice(0, MAX_BULLETS);
  if (items.length > MAX_BULLETS) shown.push(`and ${digits(items.length - MAX_BULLETS)} more`);
  const elements = shown.map((item) => html("li", {}, item));
  return html("ul", attributes, elements);
}

/** @param {string} text @returns {HTMLElement} For what stands in the place of a value. */
export function faint(text) {
  return html("span", { class: "faint" }, text);
}

/**
 * A table that scrolls sideways in a narrow window.
 * @param {Child[]} headings @param {HTMLElement} body @param {string} [style]
 * @returns {HTMLElement}
 */
export function framedTable(headings, body, style) {
  const head = html("thead", {}, html("tr", {}, headings));
  return html("div", { class: "scrolls" }, html("table", { class: style }, head, body));
}

/** @param {Child[]} items @returns {Child[]} With commas between them. */
export function commas(items) {
  return items.flatMap((item, index) => (index > 0 ? [", ", item] : [item]));
}

/** @param {string} text @returns {Child[]} With what is between backticks set as a command. */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, index) => {
    if (index % 2 === 0) return part;
    return html("code", { class: part.includes(" ") ? undefined : "word" }, part);
  });
}

const SYMBOLS = { error: "×", warning: "!", unread: "?", info: "i", known: "k", ok: "✓" };

/**
 * A sign whose shape and symbol say what its colour does.
 * @param {keyof typeof SYMBOLS} kind @returns {HTMLElement}
 */
export function sign(kind) {
  const label = kind === "unread" ? "not read" : kind;
  const attributes = { class: `sign ${kind}`, role: "img", "aria-label": label, title: label };
  return html("span", attributes, SYMBOLS[kind]);
}

const NUMBERS = new Intl.NumberFormat("en-US");

/** @param {number} number @returns {string} */
export function digits(number) {
  return NUMBERS.format(number);
}

/** @param {string} noun @returns {string} */
export function plural(noun) {
  if (noun === "leaf") return "leaves";
  return noun.endsWith("ch") ? `${noun}es` : `${noun}s`;
}

/** @param {number} number @param {string} noun @returns {string} `1 leaf`, or `2 leaves`. */
export function count(number, noun) {
  return `${digits(number)} ${number === 1 ? noun : plural(noun)}`;
}

/** @param {string} text @returns {string} */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
