// A table that sorts by any column, and shows a page of rows at a time.

/** @import { Content } from "./dom.js" */
import { currentAddress, sameViewWith } from "./address.js";
import { digits, faint, framedTable, html } from "./dom.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Content} cell
 * @property {(row: Row) => number | string | null | undefined} order Nothing, if it is not known.
 * @property {boolean} [worstFirst] Whether the first click puts the greatest at the top.
 * @property {"number" | "code" | "text"} [style]
 */

/** The ports of any one switch fit on a page. */
const PAGE_ROWS = 256;

/** @param {{title: string}} column @returns {string} Its name in an address. */
function keyOf(column) {
  return column.title.toLowerCase().replaceAll(" ", "-");
}

/**
 * @template Row
 * @param {Row[]} rows @param {Column<Row>} column @param {boolean} descending
 * @returns {Row[]} Those whose value is not known come last, either way.
 */
function sorted(rows, column, descending) {
  const known = [];
  const unknown = [];
  for (const row of rows) {
    const value = column.order(row);
    if (value === null || value === undefined) unknown.push(row);
    else known.push({ row, value });
  }
  const direction = descending ? -1 : 1;
  known.sort((a, b) => (a.value === b.value ? 0 : a.value < b.value ? -direction : direction));
  return known.map((entry) => entry.row).concat(unknown);
}

/**
 * @template Row
 * @param {Column<Row>} column @param {"ascending" | "descending" | undefined} order
 * @returns {HTMLElement}
 */
function heading(column, order) {
  const descends = order ? order === "ascending" : column.worstFirst;
  const sort = keyOf(column);
  const href = sameViewWith({ sort, order: descends ? "descending" : null, page: null });
  const link = html("a", { href, class: "sorter", id: `sort-by-${sort}` }, column.title);
  return html("th", { scope: "col", class: column.style, "aria-sort": order }, link);
}

/** @param {number} page @param {number} rows @param {boolean} keepsFocus @returns {Content} */
function pager(page, rows, keepsFocus) {
  if (rows <= PAGE_ROWS) return null;
  /** @param {string} text @param {number} to */
  const step = (text, to) => {
    if (to < 1 || (to - 1) * PAGE_ROWS >= rows) return faint(text);
    return html(
      "a",
      { href: sameViewWith({ page: to }), id: keepsFocus ? `page-${text}` : undefined },
      text,
    );
  };
  const [first, last] = [(page - 1) * PAGE_ROWS + 1, Math.min(page * PAGE_ROWS, rows)];
  const place = html("span", {}, `Rows ${digits(first)} to ${digits(last)} of ${digits(rows)}`);
  return html("p", { class: "pager" }, place, step("Previous", page - 1), step("Next", page + 1));
}

/**
 * Its order and its page are in the address, so a view has only one.
 * @template Row
 * @param {(Column<Row> | false)[]} wanted @param {Row[]} rows
 * @param {(row: Row) => boolean} [isChosen]
 * @returns {HTMLElement}
 */
export function table(wanted, rows, isChosen) {
  const columns = wanted.filter((column) => column !== false);
  const { options } = currentAddress();
  const sortedBy = columns.find((column) => keyOf(column) === options.get("sort"));
  const order = options.get("order") === "descending" ? "descending" : "ascending";
  const all = sortedBy ? sorted(rows, sortedBy, order === "descending") : rows;
  const pages = Math.ceil(rows.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(Math.trunc(Number(options.get("page"))) || 1, pages));

  const headings = columns.map((it) => heading(it, it === sortedBy ? order : undefined));
  const body = html("tbody");
  for (const row of all.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)) {
    const cells = columns.map((column) => html("td", { class: column.style }, column.cell(row)));
    body.append(html("tr", { class: isChosen?.(row) ? "chosen" : undefined }, cells));
  }
  return html(
    "div",
    {},
    pager(page, rows.length, true),
    framedTable(headings, body),
    pager(page, rows.length, false),
  );
}
