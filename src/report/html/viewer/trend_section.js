// A chart of each changed metric over the builds, with the onset of each change marked.

import { createElement } from "../../flame/viewer/dom.js";
import { clamp, roundUpStep } from "../../flame/viewer/math.js";
import { formatNumber } from "../../flame/viewer/number_format.js";
import { CanvasView, showTooltip } from "./canvas_view.js";

/** @import { DrawTarget } from "./canvas_view.js" */

/**
 * @typedef {object} TrendMetric
 * @property {string} name
 * @property {string} unit
 * @property {(number | null)[]} values By build; null where the build lacks the metric.
 * @property {{buildIndex: number, description: string, isIncrease: boolean}[]} changes
 */

/** @typedef {{builds: string[], metrics: TrendMetric[]}} TrendData */

const TREND_MARGIN = { left: 60, right: 10, top: 22, bottom: 22 };

/**
 * Returns the x coordinate of a build.
 * @param {number} buildIndex
 * @param {number} buildCount
 * @param {number} width
 */
function getBuildX(buildIndex, buildCount, width) {
    return (
        TREND_MARGIN.left +
        ((buildIndex + 0.5) / buildCount) * (width - TREND_MARGIN.left - TREND_MARGIN.right)
    );
}

/**
 * @param {DrawTarget} target
 * @param {TrendMetric} metric
 * @param {string[]} builds
 */
function drawTrend({ context, width, height, theme }, { values, changes, unit }, builds) {
    const present = values.filter(value => value !== null);
    const [min, max] = [Math.min, Math.max].map(select =>
        present.reduce((left, right) => select(left, right), 0),
    );
    const step = roundUpStep((max - min) / 4 || 1);
    const [low, high] = [Math.floor(min / step) * step, Math.ceil(max / step) * step || step];
    const bottom = height - TREND_MARGIN.bottom;
    const getX = (/** @type {number} */ index) => getBuildX(index, builds.length, width);
    const getY = (/** @type {number} */ value) =>
        bottom - ((value - low) / (high - low)) * (bottom - TREND_MARGIN.top);
    const drawLabel = (
        /** @type {string} */ text,
        /** @type {number} */ x,
        /** @type {number} */ y,
    ) => {
        const label = text.length > 24 ? `…${text.slice(-23)}` : text;
        context.fillText(label, Math.min(x, width - context.measureText(label).width), y);
    };
    for (let value = low; value <= high + step / 2; value += step) {
        context.fillStyle = theme.border;
        context.fillRect(TREND_MARGIN.left, Math.round(getY(value)), width, 1);
        context.fillStyle = theme["text-muted"];
        context.fillText(
            `${formatNumber(value)} ${value > high - step / 2 ? unit : ""}`,
            0,
            getY(value),
            TREND_MARGIN.left - 4,
        );
    }
    drawLabel(builds[0], TREND_MARGIN.left, bottom + 13);
    drawLabel(builds[builds.length - 1], width, bottom + 13);
    for (const [index, { buildIndex, isIncrease }] of changes.entries()) {
        context.fillStyle = isIncrease ? theme.bad : theme.good;
        context.fillRect(
            Math.round(getX(buildIndex)) - 1,
            TREND_MARGIN.top - 6,
            2,
            bottom - TREND_MARGIN.top + 6,
        );
        if (
            changes
                .slice(0, index)
                .every(other => Math.abs(getX(other.buildIndex) - getX(buildIndex)) > 150)
        )
            drawLabel(builds[buildIndex], getX(buildIndex) - 1, TREND_MARGIN.top - 14);
    }
    const [line, dots] = [new Path2D(), new Path2D()];
    const radius = Math.min(width / builds.length / 4, 3);
    for (const [index, value] of values.entries()) {
        if (value === null) continue;
        line[values[index - 1] === null ? "moveTo" : "lineTo"](getX(index), getY(value));
        dots.roundRect(getX(index) - radius, getY(value) - radius, 2 * radius, 2 * radius, radius);
    }
    context.strokeStyle = context.fillStyle = theme.accent;
    context.lineWidth = 1.5;
    context.stroke(line);
    context.fill(dots);
}

/**
 * @param {TrendMetric} metric
 * @param {string[]} builds
 */
function createTrendChart(metric, builds) {
    const { name, unit, values, changes } = metric;
    const description = changes.map(change => change.description).join("; ");
    const { element } = new CanvasView(
        { role: "img", "aria-label": `${name}: ${description}` },
        target => drawTrend(target, metric, builds),
    );
    element.addEventListener("pointermove", event => {
        const [first, second] = [0, 1].map(index =>
            getBuildX(index, builds.length, element.clientWidth),
        );
        const index = clamp(
            Math.round((event.offsetX - first) / (second - first)),
            0,
            builds.length - 1,
        );
        const value = values[index];
        showTooltip(
            event,
            builds[index],
            value === null ? "absent" : `${formatNumber(value)} ${unit}`,
        );
    });
    return createElement(
        "section",
        { class: "trend" },
        createElement("h2", { title: name }, name),
        createElement("p", {}, description),
        createElement("div", { class: "plot" }, element),
    );
}

/** @param {TrendData} data */
export function createTrendSection({ builds, metrics }) {
    return createElement(
        "div",
        { id: "trends" },
        ...metrics.map(metric => createTrendChart(metric, builds)),
    );
}
