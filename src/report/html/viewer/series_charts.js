// A graph of each counter and gauge over the whole report, with the timeline's range marked.

import { createElement } from "../../flame/viewer/dom.js";
import { findLowerBound } from "../../flame/viewer/math.js";
import { formatNumber } from "../../flame/viewer/number_format.js";
import { CanvasView, showTooltip } from "./canvas_view.js";

/** @import { DrawTarget } from "./canvas_view.js" */
/** @import { RecordingModel } from "./recording_model.js" */
/** @import { Timeline } from "./timeline.js" */

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string} description
 * @property {boolean} isGauge
 * @property {number[]} times
 * @property {number[]} values
 */

/**
 * A gauge is a step line between its extremes. A counter is a bar per sample, from 0.
 * @param {DrawTarget} target
 * @param {Series} series
 * @param {RecordingModel} model
 */
function drawSeries({ context, width, height, theme }, { times, values, isGauge }, model) {
    const [min, max] = [Math.min, Math.max].map(select =>
        select(...values, ...(isGauge ? [] : [0])),
    );
    const getX = (/** @type {number} */ time) =>
        ((time - model.start) / (model.end - model.start)) * (width - 1);
    const getY = (/** @type {number} */ value) =>
        height - 3 - (max > min ? (value / 2 - min / 2) / (max / 2 - min / 2) : 0.5) * (height - 6);
    context.fillStyle = context.strokeStyle = isGauge ? theme.accent : theme.bar;
    if (!isGauge) {
        for (const [index, value] of values.entries())
            context.fillRect(Math.round(getX(times[index])), getY(0), 1, getY(value) - getY(0));
        return;
    }
    const line = new Path2D();
    for (const [index, value] of values.entries()) {
        line.lineTo(getX(times[index]), getY(value));
        line.lineTo(getX(times[index + 1] ?? model.end), getY(value));
    }
    context.lineWidth = 1.5;
    context.stroke(line);
    line.lineTo(width, height);
    line.lineTo(getX(times[0]), height);
    context.globalAlpha = 0.1;
    context.fill(line);
    context.globalAlpha = 1;
}

/**
 * @param {Series} series
 * @param {RecordingModel} model
 * @param {Timeline} timeline
 */
function createSeriesChart(series, model, timeline) {
    const { name, description, times, values } = series;
    const { element } = new CanvasView(
        { role: "img", "aria-label": `${name}: ${description}` },
        target => drawSeries(target, series, model),
    );
    const findSample = (/** @type {MouseEvent} */ event) => {
        const time =
            model.start + ((event.offsetX + 1) / element.clientWidth) * (model.end - model.start);
        return Math.max(findLowerBound(times, time) - 1, 0);
    };
    element.addEventListener("pointermove", event => {
        const index = findSample(event);
        const seconds = (times[index] / model.data.ticksPerUs / 1e6).toFixed(3);
        showTooltip(event, name, `${formatNumber(values[index])} at ${seconds} s`);
    });
    element.addEventListener("click", event => {
        const time = times[findSample(event)];
        const frame = model.frames.findOwner(time);
        if (frame === null) timeline.viewport.revealRange(time, time);
        else timeline.showFrame(frame);
        timeline.element.scrollIntoView({ block: "nearest" });
    });
    const caption = createElement(
        "div",
        { class: "caption" },
        createElement("b", { title: name }, name),
        createElement("span", {}, description),
    );
    return createElement(
        "div",
        { class: "chart" },
        caption,
        createElement("div", { class: "plot" }, element),
    );
}

/**
 * Returns the section, and a function that moves its markers to the timeline's range.
 * @param {RecordingModel} model
 * @param {Timeline} timeline
 */
export function createSeriesSection(model, timeline) {
    const charts = createElement(
        "div",
        { class: "charts" },
        ...model.data.series.map(series => createSeriesChart(series, model, timeline)),
    );
    const updateMarkers = () => {
        const { target, isFitted } = timeline.viewport;
        const scale = 100 / (model.end - model.start);
        charts.style.setProperty("--view-left", `${(target.start - model.start) * scale}%`);
        charts.style.setProperty(
            "--view-width",
            isFitted ? "0" : `max(${(target.end - target.start) * scale}%, 2px)`,
        );
    };
    const element = createElement(
        "section",
        { id: "series" },
        createElement("h2", {}, "Counters and gauges"),
        charts,
    );
    return { element, updateMarkers };
}
