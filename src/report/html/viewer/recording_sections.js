// The linked sections of a recording: frames, hitches, timeline, details, counters and gauges.
import { createElement } from "../../flame/viewer/dom.js";
import { formatDuration, formatNumber } from "../../flame/viewer/number_format.js";
import { applyAddress, writeAddress } from "./address.js";
import { createTable } from "./data_table.js";
import { DetailsPanel } from "./details_panel.js";
import { FrameChart } from "./frame_chart.js";
import { createSeriesSection } from "./series_charts.js";
import { Timeline } from "./timeline.js";

/** @import { RecordingModel } from "./recording_model.js" */

// Browsers limit the rate of history.replaceState.
const ADDRESS_DELAY_MS = 120;

/**
 * A click on a cause shows its worst frame, and each further click the next worst.
 * @param {RecordingModel} model
 * @param {Timeline} timeline
 * @param {FrameChart} chart
 */
function createHitchSection({ data, frames }, timeline, chart) {
    const formatTicks = (/** @type {number} */ ticks) => formatDuration(ticks, data.ticksPerUs);
    const heading = createElement("h2", {}, "Hitches by cause");
    if (data.hitches.length === 0) {
        const text =
            data.budget === null
                ? "The recording has no frame budget."
                : "No frame stalled for longer than the budget.";
        return createElement(
            "section",
            { id: "hitches" },
            heading,
            createElement("p", { class: "hint" }, text),
        );
    }
    const table = createTable({
        columns: [
            { heading: "cause", className: "name", format: row => row.cause },
            {
                heading: "frames",
                format: row => formatNumber(row.frames),
                getSortKey: row => row.frames,
            },
            { heading: "lost", format: row => formatTicks(row.lost), getSortKey: row => row.lost },
            {
                heading: "worst",
                format: row => formatTicks(row.worst),
                getSortKey: row => row.worst,
            },
        ],
        rows: data.hitches,
        initialRowCount: 5,
        sortedHeading: "lost",
        onActivate: row => {
            const hitchRow = data.hitches.indexOf(row);
            const candidates = [...frames.hitchRows.keys()].filter(
                frame => frames.hitchRows[frame] === hitchRow,
            );
            candidates.sort((left, right) => frames.stalls[right] - frames.stalls[left]);
            const nextIndex = row === activeRow ? candidates.indexOf(timeline.frame ?? -1) + 1 : 0;
            activeRow = row;
            chart.emphasizeCause(hitchRow);
            timeline.showFrame(candidates[nextIndex % candidates.length]);
        },
    });
    /** @type {unknown} */
    let activeRow = null;
    table.addEventListener("focusout", () => chart.emphasizeCause(null));
    return createElement("section", { id: "hitches" }, heading, table);
}

/**
 * Appends the sections to `parent`, and shows what the address selects. The caller appends the
 * returned `seriesElement`, which is null if there are no counters or gauges.
 * @param {HTMLElement} parent
 * @param {RecordingModel} model
 */
export function appendRecordingSections(parent, model) {
    let addressTimer = 0;
    const timeline = new Timeline(model, () => {
        details.update();
        chart?.requestDraw();
        clearTimeout(addressTimer);
        addressTimer = setTimeout(() => {
            series.updateMarkers();
            writeAddress(model, timeline);
        }, ADDRESS_DELAY_MS);
    });
    const details = new DetailsPanel(model, timeline);
    const chart = model.frames.count ? new FrameChart(model, timeline) : null;
    const series = createSeriesSection(model, timeline);
    if (chart) parent.append(chart.element, createHitchSection(model, timeline, chart));
    parent.append(timeline.element, details.element);
    applyAddress(model, timeline);
    addEventListener("hashchange", () => applyAddress(model, timeline));
    return { timeline, seriesElement: model.data.series.length ? series.element : null };
}
