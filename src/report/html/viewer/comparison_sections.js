// The sections of a comparison: the gate's rows, and the distributions of frame times.

import { createElement, createLegend } from "../../flame/viewer/dom.js";
import { clamp } from "../../flame/viewer/math.js";
import { formatCount, formatNumber, formatPercent } from "../../flame/viewer/number_format.js";
import { CanvasView, showTooltip } from "./canvas_view.js";
import { createTable } from "./data_table.js";

/** @import { DrawTarget } from "./canvas_view.js" */
/** @import { Column } from "./data_table.js" */

/**
 * @typedef {object} ComparisonRow The strings are formatted as in the output of `diff`.
 * @property {string} name
 * @property {string} before
 * @property {string} after
 * @property {string} change
 * @property {string} interval
 * @property {string} outcome
 * @property {string} status
 * @property {number | null} percent
 * @property {number | null} lowPercent
 * @property {number | null} highPercent
 */

/**
 * @typedef {object} Distributions Histograms of frame work over the same logarithmic bins.
 * @property {number[]} edges In ms; one more than the bins.
 * @property {number | null} budget In ms.
 * @property {{label: string, frameCount: number, counts: number[]}[]} sides Before, then after.
 */

const MAX_PLOTTED_PERCENT = 200;
const HISTOGRAM_AXIS_HEIGHT = 20;

/**
 * Plots the change as a dot and its interval as a line, on an axis from -limit to +limit percent.
 * @param {ComparisonRow} row
 * @param {number} limit
 */
function createIntervalPlot({ percent, lowPercent, highPercent }, limit) {
    const getPosition = (/** @type {number} */ value) =>
        50 + (50 * clamp(value, -limit, limit)) / limit;
    const plot = createElement("div", { class: "interval" });
    if (percent === null) return plot;
    const hasInterval = lowPercent !== null || highPercent !== null;
    const [low, high] = hasInterval
        ? [lowPercent ?? -limit, highPercent ?? limit]
        : [percent, percent];
    plot.style.setProperty("--low", `${getPosition(low)}%`);
    plot.style.setProperty("--high", `${getPosition(high)}%`);
    plot.style.setProperty("--value", `${getPosition(percent)}%`);
    plot.append(createElement("i"));
    return plot;
}

/** @param {ComparisonRow[]} rows Regressions first. */
export function createComparisonSection(rows) {
    const limit = rows
        .slice(0, 12)
        .reduce(
            (max, row) =>
                clamp(max, Math.abs(row.highPercent ?? row.percent ?? 0), MAX_PLOTTED_PERCENT),
            25,
        );
    /** @type {Column<ComparisonRow>[]} */
    const columns = [
        { heading: "row", className: "name", format: row => row.name, getSortKey: row => row.name },
        { heading: "before", format: row => row.before },
        { heading: "after", format: row => row.after },
        { heading: "change", format: row => row.change, getSortKey: row => row.percent },
        { heading: "interval", format: row => row.interval },
        { heading: "", className: "graphic", format: row => createIntervalPlot(row, limit) },
        { heading: "outcome", className: "text outcome", format: row => row.outcome },
    ];
    const table = createTable({
        columns: columns.filter(
            ({ heading }) => heading !== "interval" || rows.some(row => row.interval),
        ),
        rows,
        initialRowCount: 12,
        getRowClass: row => row.status,
    });
    return createElement("section", { id: "rows" }, createElement("h2", {}, "Metrics"), table);
}

/**
 * Draws before above after. Heights are square roots of shares, so that rare slow frames show.
 * @param {DrawTarget} target
 * @param {Distributions} distributions
 */
function drawDistributions({ context, width, height, theme }, { edges, budget, sides }) {
    const [min, max] = [edges[0], edges[edges.length - 1]];
    const getX = (/** @type {number} */ value) =>
        Math.round((Math.log(value / min) / Math.log(max / min)) * width);
    const sideHeight = (height - HISTOGRAM_AXIS_HEIGHT) / 2;
    const maxShare = Math.max(
        ...sides.map(({ counts, frameCount }) => Math.max(...counts) / (frameCount || 1)),
    );
    for (
        let power = 10 ** Math.floor(Math.log10(min)), previousX = -Infinity;
        power < max;
        power *= 10
    )
        for (const value of [power, 2 * power, 5 * power]) {
            const x = getX(value);
            if (x < Math.max(previousX + 60, 0) || x > width - 50) continue;
            previousX = x;
            context.fillStyle = theme.border;
            context.fillRect(x, 0, 1, height);
            context.fillStyle = theme["text-muted"];
            context.fillText(
                `${formatNumber(value)} ms`,
                x + 4,
                height - HISTOGRAM_AXIS_HEIGHT / 2,
            );
        }
    for (const [sideIndex, { counts, frameCount }] of sides.entries()) {
        const bottom = (sideIndex + 1) * sideHeight;
        context.fillStyle = sideIndex ? theme.accent : theme.neutral;
        context.fillRect(0, bottom, width, 1);
        for (const [bin, count] of counts.entries()) {
            const barHeight =
                count && Math.max(Math.sqrt(count / frameCount / maxShare) * (sideHeight - 10), 2);
            context.fillRect(
                getX(edges[bin]),
                bottom - barHeight,
                getX(edges[bin + 1]) - getX(edges[bin]) - 1,
                barHeight,
            );
        }
    }
    if (budget === null) return;
    context.fillStyle = theme.bad;
    for (let y = 0; y < 2 * sideHeight; y += 8) context.fillRect(getX(budget), y, 1, 4);
    context.fillText("budget", getX(budget) - context.measureText("budget").width - 4, 8);
}

/** @param {Distributions} distributions */
export function createDistributionSection(distributions) {
    const { edges, sides } = distributions;
    const attributes = { role: "img", "aria-label": "Histograms of frame work, before and after" };
    const { element } = new CanvasView(attributes, target =>
        drawDistributions(target, distributions),
    );
    element.addEventListener("pointermove", event => {
        const bin = Math.min(
            Math.floor((Math.max(event.offsetX, 0) / element.clientWidth) * (edges.length - 1)),
            edges.length - 2,
        );
        const lines = sides.map(
            ({ counts, frameCount }, index) =>
                `${index ? "after" : "before"}: ${formatCount(counts[bin], "frame")}, ${formatPercent(counts[bin] / (frameCount || 1), 1)}`,
        );
        showTooltip(
            event,
            `${formatNumber(edges[bin])} to ${formatNumber(edges[bin + 1])} ms`,
            ...lines,
        );
    });
    const legend = createLegend(
        sides.map(({ label }, index) => ({
            label,
            color: index ? "var(--accent)" : "var(--neutral)",
        })),
    );
    const toolbar = createElement(
        "div",
        { class: "toolbar" },
        createElement("h2", {}, "Frame work"),
        legend,
    );
    return createElement(
        "section",
        { id: "distributions" },
        toolbar,
        createElement("div", { class: "plot" }, element),
    );
}
