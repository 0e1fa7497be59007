// The URL's fragment, which alone says what is shown: #VIEW/PATH?OPTIONS.

import { devices, nodes, ports } from "./data.js";

/** @typedef {Record<string, string | number | null | undefined>} Options */

/**
 * @typedef {object} Address
 * @property {string} view
 * @property {string[]} path
 * @property {URLSearchParams} options
 */

/** @returns {Address} */
export function currentAddress() {
  const [place, ...query] = location.hash.slice(1).split("?");
  const [view, ...path] = place.split("/");
  return { view: view || "summary", path, options: new URLSearchParams(query.join("?")) };
}

/** @param {string} place @param {Options} [options] @returns {string} */
export function fragment(place, options = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(options)) {
    if (value !== null && value !== undefined) query.set(name, String(value));
  }
  const text = query.toString();
  return text ? `#${place}?${text}` : `#${place}`;
}

/** @param {Options} changes @returns {string} This view, with some options changed. */
export function sameViewWith(changes) {
  const { view, path, options } = currentAddress();
  return fragment([view, ...path].join("/"), { ...Object.fromEntries(options), ...changes });
}

/** @param {number} device @param {Options} [options] @returns {string} */
export function deviceAddress(device, options) {
  const { kind, nodes: own } = devices[device];
  const view = kind === "switch" || kind === "host" ? kind : "node";
  return fragment(`${view}/${nodes[own[0]].id}`, options);
}

/** @param {number} port @returns {string} */
export function portAddress(port) {
  return fragment(`port/${nodes[ports[port].node].id}/${ports[port].number}`);
}
