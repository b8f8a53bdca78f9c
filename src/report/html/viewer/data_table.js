// A sortable table that shows its first rows, and more on request.
import { createButton, createElement, setChildren } from "../../flame/viewer/dom.js";
import { formatNumber } from "../../flame/viewer/number_format.js";

const MAX_ADDED_ROWS = 500;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => string | Node} format
 * @property {(row: Row) => string | number | null} [getSortKey] Without it the column is not sortable.
 * @property {string} [className] "name" takes the remaining width; "text" is aligned left.
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows
 * @property {number} [initialRowCount]
 * @property {string} [sortedHeading] The column by which `rows` already descend.
 * @property {(row: Row) => void} [onActivate] Makes the rows clickable and their names focusable.
 * @property {(row: Row) => string} [getRowClass]
 */

/**
 * @template Row
 * @param {TableOptions<Row>} options
 * @param {Row} row
 */
function createTableRow({ columns, onActivate, getRowClass }, row) {
    const cells = columns.map(({ format, className = "" }) => {
        const content = format(row);
        const cell = createElement("td", { class: className }, content);
        if (className !== "name") return cell;
        cell.title = cell.textContent.trim();
        if (onActivate) setChildren(cell, createElement("button", { type: "button" }, content));
        return cell;
    });
    const element = createElement("tr", { class: getRowClass?.(row) ?? "" }, ...cells);
    if (onActivate) element.addEventListener("click", () => onActivate(row));
    return element;
}

/**
 * @param {string | number | null} left
 * @param {string | number | null} right
 */
function compareSortKeys(left, right) {
    if (typeof left === "string" && typeof right === "string") return left.localeCompare(right);
    return Number(left ?? -Number.MAX_VALUE) - Number(right ?? -Number.MAX_VALUE);
}

/**
 * @template Row
 * @param {TableOptions<Row>} options
 */
export function createTable(options) {
    const rows = [...options.rows];
    let visibleCount = options.initialRowCount ?? rows.length;
    const body = createElement("tbody");
    const moreButton = createButton(
        "",
        () => {
            visibleCount += MAX_ADDED_ROWS;
            renderRows();
        },
        { class: "more" },
    );

    function renderRows() {
        const hiddenCount = rows.length - visibleCount;
        setChildren(body, ...rows.slice(0, visibleCount).map(row => createTableRow(options, row)));
        moreButton.hidden = hiddenCount <= 0;
        moreButton.textContent = `Show ${hiddenCount > MAX_ADDED_ROWS ? `${MAX_ADDED_ROWS} of ` : ""}${formatNumber(hiddenCount)} more`;
    }

    const headings = options.columns.map(({ heading, getSortKey, className = "" }) => {
        const cell = createElement("th", { class: className, scope: "col" }, heading);
        if (heading === options.sortedHeading) cell.ariaSort = "descending";
        if (!getSortKey) return cell;
        const sortRows = () => {
            const isAscending = cell.ariaSort ? cell.ariaSort === "descending" : className !== "";
            for (const other of headings) other.ariaSort = null;
            cell.ariaSort = isAscending ? "ascending" : "descending";
            rows.sort(
                (left, right) =>
                    (isAscending ? 1 : -1) * compareSortKeys(getSortKey(left), getSortKey(right)),
            );
            renderRows();
        };
        setChildren(cell, createButton(heading, sortRows));
        return cell;
    });
    renderRows();
    const head = createElement("thead", {}, createElement("tr", {}, ...headings));
    const table = createElement(
        "table",
        { class: options.onActivate ? "clickable" : "" },
        head,
        body,
    );
    return createElement("div", { class: "table" }, table, moreButton);
}
