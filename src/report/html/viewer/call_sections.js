// The flame graph and the table of spans or functions.
import { createButton, createElement } from "../../flame/viewer/dom.js";
import { FlameGraph } from "../../flame/viewer/flame_graph.js";
import { formatCount, formatNumber, formatWeight } from "../../flame/viewer/number_format.js";
import { createTable } from "./data_table.js";

/** @import { FlameData } from "../../flame/viewer/flame_model.js" */
/** @import { WeightUnit } from "../../flame/viewer/number_format.js" */
/** @import { Column } from "./data_table.js" */

/**
 * @typedef {object} SpanRow
 * @property {string} name
 * @property {number} self
 * @property {number} total
 * @property {string} [origin]
 * @property {number} [calls]
 * @property {number} [worst]
 * @property {number | null} [cpu]
 * @property {number} [exampleId] The id of the longest span.
 */

/** @typedef {{title: string, unit: WeightUnit, rows: SpanRow[], omittedCount: number}} SpanTableData */

/** @param {FlameData} data */
export function createFlameSection(data) {
    const heading = createElement("div", { class: "tabs" }, createElement("h2", {}, data.title));
    const graph = new FlameGraph(data, heading);
    const tabs = ["Flame", "Icicle"].map((label, styleIndex) => {
        const selectTab = () => {
            for (const [index, tab] of tabs.entries()) tab.ariaPressed = `${index === styleIndex}`;
            graph.setStyle(styleIndex);
        };
        return createButton(label, selectTab, { "aria-pressed": `${styleIndex === 0}` });
    });
    heading.append(...tabs);
    return { graph, element: createElement("section", { id: "flame" }, graph.element) };
}

/**
 * @param {SpanTableData} data
 * @param {(row: SpanRow) => void} onActivate
 */
export function createSpanSection({ title, unit, rows, omittedCount }, onActivate) {
    const maxSelf = rows[0].self || 1;
    /**
     * @param {"self" | "total" | "worst" | "cpu" | "calls"} key
     * @returns {Column<SpanRow>}
     */
    const createNumberColumn = key => ({
        heading: key,
        getSortKey: row => row[key] ?? null,
        format: row => {
            const value = row[key] ?? null;
            return value === null
                ? "-"
                : key === "calls"
                  ? formatNumber(value)
                  : formatWeight(value, unit);
        },
    });
    const createSelfBar = (/** @type {SpanRow} */ row) => {
        const bar = createElement("i", { class: "share" });
        bar.style.width = `${(100 * row.self) / maxSelf}%`;
        return bar;
    };
    const keys = /** @type {const} */ (["self", "total", "calls", "worst", "cpu"]);
    /** @type {Column<SpanRow>[]} */
    const columns = [
        {
            heading: "name",
            className: "name",
            format: row => row.name,
            getSortKey: row => row.name,
        },
        { heading: "", className: "graphic", format: createSelfBar },
        ...keys
            .filter(key => rows.some(row => typeof row[key] === "number"))
            .map(createNumberColumn),
    ];
    if (rows.some(row => row.origin))
        columns.push({
            heading: "origin",
            className: "text",
            format: row => row.origin ?? "",
            getSortKey: row => row.origin ?? "",
        });
    return createElement(
        "section",
        { id: "spans" },
        createElement("h2", {}, title),
        createTable({ columns, rows, initialRowCount: 15, sortedHeading: "self", onActivate }),
        omittedCount > 0 &&
            createElement(
                "p",
                { class: "hint" },
                `Not included: ${formatCount(omittedCount, "row")} with less self weight.`,
            ),
    );
}
