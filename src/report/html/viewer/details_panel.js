// The panel beside the timeline: the selected slice, and its frame's verdict and span tree.
import { createElement, setChildren } from "../../flame/viewer/dom.js";
import { formatCount, formatDuration, formatPercent } from "../../flame/viewer/number_format.js";
import { createTable } from "./data_table.js";

/** @import { RecordingModel, Slice } from "./recording_model.js" */
/** @import { Timeline } from "./timeline.js" */

const MAX_TREE_ROWS = 40;
const MAX_TREE_INDENT = 10;

/**
 * @param {Slice} left
 * @param {Slice | null} right
 */
function isSameSlice(left, right) {
    return left.lane === right?.lane && left.index === right.index;
}

export class DetailsPanel {
    #sliceElement = createElement("div", { id: "slice-details", role: "status" });
    #frameElement = createElement("div", { id: "frame-details" });
    element = createElement(
        "section",
        { id: "details" },
        createElement("div", { class: "details-content" }, this.#frameElement, this.#sliceElement),
    );
    #model;
    #timeline;
    /** @type {number | null | undefined} */
    #frame;
    /** @type {Slice | null | undefined} */
    #selection;
    /** The slices of the span tree's rows. @type {Slice[]} */
    #treeSlices = [];

    /**
     * @param {RecordingModel} model
     * @param {Timeline} timeline
     */
    constructor(model, timeline) {
        this.#model = model;
        this.#timeline = timeline;
    }

    /** Shows the timeline's selection, if it has changed. */
    update() {
        const { frame, selection } = this.#timeline;
        if (frame === this.#frame && selection === this.#selection) return;
        if (frame !== this.#frame)
            setChildren(
                this.#frameElement,
                ...(frame === null ? [] : this.#createFrameDetails(frame)),
            );
        [this.#frame, this.#selection] = [frame, selection];
        const isFrameSelected = selection
            ? this.#model.getClass(selection).kind === "frame"
            : frame !== null;
        if (isFrameSelected) setChildren(this.#sliceElement);
        else if (selection) setChildren(this.#sliceElement, ...this.#createSliceDetails(selection));
        else
            setChildren(
                this.#sliceElement,
                createElement(
                    "p",
                    { class: "hint" },
                    "Click a slice, or press an arrow key in the timeline.",
                ),
            );
        for (const [index, row] of this.#frameElement.querySelectorAll("tbody tr").entries())
            row.classList.toggle("selected", isSameSlice(this.#treeSlices[index], selection));
    }

    /** @param {number} ticks */
    #formatTicks(ticks) {
        return formatDuration(ticks, this.#model.data.ticksPerUs);
    }

    /** @param {Slice} slice */
    #createSliceDetails(slice) {
        const model = this.#model;
        const { lane, index } = slice;
        const { kind, category, isCut } = model.getClass(slice);
        const parent = model.findParent(slice);
        const duration = model.getDuration(slice);
        const isSpan = kind === "span";
        const fields = Object.entries({
            duration: kind !== "instant" && this.#formatTicks(duration) + (isCut ? " (cut)" : ""),
            self: isSpan && this.#formatTicks(lane.selfTimes[index]),
            cpu: isSpan && lane.cpuTimes[index] >= 0 && this.#formatTicks(lane.cpuTimes[index]),
            "of parent": parent && formatPercent(duration / (model.getDuration(parent) || 1), 1),
            start: `${(lane.starts[index] / model.data.ticksPerUs / 1e6).toFixed(6)} s`,
            track: model.data.rows[lane.row],
            [isSpan ? "origin" : "category"]: category,
            id: isSpan && `${lane.ids[index]}`,
        });
        const items = fields.map(
            ([name, value]) =>
                value &&
                createElement(
                    "div",
                    {},
                    createElement("dt", {}, name),
                    createElement("dd", {}, value),
                ),
        );
        return [createElement("h3", {}, model.getName(slice)), createElement("dl", {}, ...items)];
    }

    /** @param {number} frame */
    #createFrameDetails(frame) {
        const { frames, data } = this.#model;
        const [headline, ...lines] = frames.getText(frame).split("\n");
        const verdict = data.verdicts[frames.verdicts[frame]];
        const status =
            frames.hitchRows[frame] >= 0 ? "bad" : verdict === "fine" ? "good" : "warning";
        const evidence = lines.join("\n").trim();
        return [
            createElement(
                "h2",
                {},
                `Frame ${frames.numbers[frame]}`,
                verdict && createElement("span", { class: `badge ${status}` }, verdict),
            ),
            headline && createElement("p", { id: "verdict" }, headline),
            ...this.#createSpanTree(frame),
            evidence && createElement("pre", {}, evidence),
        ];
    }

    /**
     * Lists the frame's longest spans and its cause in call order, the main track first.
     * @param {number} frame
     */
    #createSpanTree(frame) {
        const model = this.#model;
        const cause = model.findCauseSlice(frame);
        const slices = model.listFrameSpans(frame);
        if (slices.length === 0) return [];
        const causeRow = cause?.lane.row;
        const getRank = (/** @type {Slice} */ slice) =>
            isSameSlice(slice, cause)
                ? Number.MAX_VALUE
                : model.getDuration(slice) * (slice.lane.row === causeRow ? 4 : 1);
        slices.sort((left, right) => getRank(right) - getRank(left));
        /** @type {Map<number, number>} */
        const minLevelByRow = new Map();
        this.#treeSlices = slices
            .slice(0, MAX_TREE_ROWS)
            .sort(
                (left, right) =>
                    left.lane.row - right.lane.row ||
                    left.lane.starts[left.index] - right.lane.starts[right.index] ||
                    left.lane.level - right.lane.level,
            );
        for (const { lane } of this.#treeSlices)
            minLevelByRow.set(
                lane.row,
                Math.min(minLevelByRow.get(lane.row) ?? Infinity, lane.level),
            );
        const formatName = (/** @type {Slice} */ slice) => {
            const { row, level } = slice.lane;
            const depth = level - (minLevelByRow.get(row) ?? level);
            const isOtherTrack = depth === 0 && row !== this.#treeSlices[0].lane.row;
            const suffix = isOtherTrack ? ` (${model.data.rows[row]})` : "";
            return "  ".repeat(Math.min(depth, MAX_TREE_INDENT)) + model.getName(slice) + suffix;
        };
        const table = createTable({
            columns: [
                { heading: "span", className: "name", format: formatName },
                { heading: "total", format: slice => this.#formatTicks(model.getDuration(slice)) },
                {
                    heading: "self",
                    format: ({ lane, index }) => this.#formatTicks(lane.selfTimes[index]),
                },
            ],
            rows: this.#treeSlices,
            onActivate: slice => this.#timeline.revealSlice(slice),
            getRowClass: slice => (isSameSlice(slice, cause) ? "cause" : ""),
        });
        const omittedCount = slices.length - MAX_TREE_ROWS;
        return [
            table,
            omittedCount > 0 &&
                createElement(
                    "p",
                    { class: "hint" },
                    `and ${formatCount(omittedCount, "shorter span")}`,
                ),
        ];
    }
}
