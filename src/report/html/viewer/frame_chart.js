// The chart of every frame's stall against the budget. Where frames outnumber pixels, a column
// shows its worst frame.

import { bindKeys, createElement, createLegend } from "../../flame/viewer/dom.js";
import { clamp, findLowerBound } from "../../flame/viewer/math.js";
import { formatDuration } from "../../flame/viewer/number_format.js";
import { CanvasView, showTooltip } from "./canvas_view.js";

/** @import { DrawTarget } from "./canvas_view.js" */
/** @import { RecordingModel } from "./recording_model.js" */
/** @import { Timeline } from "./timeline.js" */

const CHART_TOP = 18;
const CHART_AXIS_HEIGHT = 22;
const MIN_COLUMN_WIDTH = 1.5;
const MAX_COLUMN_WIDTH = 40;
const BUDGET_SWATCH =
    "repeating-linear-gradient(90deg, currentcolor 0 4px, transparent 4px 6px) center / 100% 1px no-repeat";

export class FrameChart {
    #model;
    #timeline;
    #canvas;
    /** The frame that each column shows. */
    #columns = new Uint32Array();
    #maxStall;
    /** If not null, the index of the only hitch cause to emphasize. @type {number | null} */
    #hitchRow = null;

    /**
     * @param {RecordingModel} model It must have at least one frame.
     * @param {Timeline} timeline
     */
    constructor(model, timeline) {
        const { frames, data } = model;
        this.#model = model;
        this.#timeline = timeline;
        this.#maxStall = frames.stalls.reduce((max, stall) => Math.max(max, stall || 0), 1);
        const attributes = {
            id: "frame-canvas",
            tabindex: "0",
            role: "application",
            "aria-label": "Frames",
        };
        this.#canvas = new CanvasView(attributes, target => this.#draw(target));
        const legend = createLegend([
            { color: "var(--bar)", label: "stall" },
            ...(data.budget === null
                ? []
                : [
                      { color: "var(--bad)", label: "hitch" },
                      { color: BUDGET_SWATCH, label: "budget" },
                  ]),
            ...(frames.verdicts.includes(data.verdicts.indexOf("burn"))
                ? [{ color: "var(--warning)", label: "burn" }]
                : []),
        ]);
        const toolbar = createElement(
            "div",
            { class: "toolbar" },
            createElement("h2", {}, "Frames"),
            legend,
        );
        const plot = createElement("div", { class: "plot" }, this.#canvas.element);
        this.element = createElement("section", { id: "frames" }, toolbar, plot);
        this.#bindInput();
    }

    requestDraw() {
        this.#canvas.requestDraw();
    }

    /** @param {number | null} hitchRow */
    emphasizeCause(hitchRow) {
        this.#hitchRow = hitchRow;
        this.#columns = new Uint32Array();
        this.requestDraw();
    }

    get #columnWidth() {
        return Math.min(this.#canvas.element.clientWidth / this.#columns.length, MAX_COLUMN_WIDTH);
    }

    /** @param {number} frame */
    #getColumn(frame) {
        return Math.floor((frame * this.#columns.length) / this.#model.frames.count);
    }

    /** @param {number} width */
    #updateColumns(width) {
        const { count, stalls, hitchRows } = this.#model.frames;
        const columnCount = Math.min(count, Math.ceil(width / MIN_COLUMN_WIDTH));
        if (columnCount === this.#columns.length) return;
        const getRank = (/** @type {number} */ frame) =>
            (stalls[frame] || 0) + (hitchRows[frame] === this.#hitchRow ? this.#maxStall : 0);
        this.#columns = new Uint32Array(columnCount);
        for (let frame = 0, previousColumn = -1; frame < count; frame++) {
            const column = this.#getColumn(frame);
            if (column !== previousColumn || getRank(frame) > getRank(this.#columns[column]))
                this.#columns[column] = frame;
            previousColumn = column;
        }
    }

    /**
     * Returns a fraction of the plot's height. If the worst stall exceeds twice the budget, the lower
     * half is linear up to the budget and the upper half is logarithmic.
     * @param {number} stall
     */
    #scaleStall(stall) {
        const { budget } = this.#model.data;
        if (!budget || this.#maxStall <= 2 * budget)
            return stall / Math.max(this.#maxStall, 1.15 * (budget ?? 0));
        if (stall <= budget) return stall / budget / 2;
        return 0.5 + Math.log(stall / budget) / Math.log(this.#maxStall / budget) / 2;
    }

    /** @param {DrawTarget} target */
    #draw(target) {
        const { context, width, height, theme } = target;
        const { frames, data } = this.#model;
        const bottom = height - CHART_AXIS_HEIGHT;
        const getY = (/** @type {number} */ stall) =>
            bottom - Math.max(this.#scaleStall(stall || 0) * (bottom - CHART_TOP), 1);
        const burnVerdict = data.verdicts.indexOf("burn");
        this.#updateColumns(width);
        const columnWidth = this.#columnWidth;
        this.#drawViewport(target, bottom);
        for (const [column, frame] of this.#columns.entries()) {
            const isHitch = frames.hitchRows[frame] >= 0;
            const y = getY(frames.stalls[frame]);
            const [left, right] = [column, column + 1].map(edge => Math.round(edge * columnWidth));
            context.globalAlpha =
                this.#hitchRow === null || frames.hitchRows[frame] === this.#hitchRow ? 1 : 0.3;
            context.fillStyle = isHitch
                ? theme.bad
                : frames.verdicts[frame] === burnVerdict
                  ? theme.warning
                  : theme.bar;
            context.fillRect(left, y, right - left - Number(columnWidth >= 3), bottom - y);
        }
        context.globalAlpha = 1;
        context.fillStyle = theme["text-muted"];
        if (data.budget !== null)
            for (let x = 0; x < width; x += 7)
                context.fillRect(x, Math.round(getY(data.budget)), 4, 1);
        const label = `worst stall ${formatDuration(this.#maxStall, data.ticksPerUs)}`;
        context.fillText(label, width - context.measureText(label).width, CHART_TOP / 2 - 1);
        this.#drawAxis(target, bottom);
    }

    /**
     * Shades the frames that the timeline shows.
     * @param {DrawTarget} target
     * @param {number} bottom
     */
    #drawViewport({ context, theme }, bottom) {
        const { viewport } = this.#timeline;
        const { begins, ends, count } = this.#model.frames;
        if (viewport.isFitted) return;
        const first = Math.min(findLowerBound(ends, viewport.current.start), count - 1);
        const last = Math.max(findLowerBound(begins, viewport.current.end) - 1, first);
        const [left, right] = [this.#getColumn(first), this.#getColumn(last) + 1].map(
            column => column * this.#columnWidth,
        );
        context.globalAlpha = 0.16;
        context.fillStyle = theme.accent;
        context.fillRect(left - 3, 0, right - left + 6, bottom);
    }

    /**
     * Labels the first, the last and the selected frame.
     * @param {DrawTarget} target
     * @param {number} bottom
     */
    #drawAxis({ context, width, theme }, bottom) {
        const { numbers, count } = this.#model.frames;
        const selectedFrame = this.#timeline.frame;
        let occupied = { left: -Infinity, right: -Infinity };
        for (const frame of new Set([selectedFrame ?? 0, 0, count - 1])) {
            const isSelected = frame === selectedFrame;
            const label = isSelected ? `frame ${numbers[frame]}` : `${numbers[frame]}`;
            const labelWidth = context.measureText(label).width;
            const x = (this.#getColumn(frame) + 0.5) * this.#columnWidth;
            const left = Math.max(Math.min(x - labelWidth / 2, width - labelWidth), 0);
            if (left < occupied.right && left + labelWidth > occupied.left) continue;
            context.fillStyle = isSelected ? theme.accent : theme["text-muted"];
            context.fillText(label, left, bottom + 15);
            if (!isSelected) continue;
            occupied = { left: left - 6, right: left + labelWidth + 6 };
            context.fill(new Path2D(`M${x} ${bottom + 1}l5 6h-10z`));
        }
    }

    /**
     * Returns the worst frame within 2 pixels of the pointer.
     * @param {MouseEvent} event
     */
    #findEventFrame({ offsetX }) {
        const { stalls } = this.#model.frames;
        const tolerance = this.#columnWidth < 5 ? 2 : 0;
        const [first, last] = [offsetX - tolerance, offsetX + tolerance].map(x =>
            clamp(Math.floor(x / this.#columnWidth), 0, this.#columns.length - 1),
        );
        return this.#columns
            .subarray(first, last + 1)
            .reduce((worst, frame) => (stalls[frame] > stalls[worst] ? frame : worst));
    }

    #bindInput() {
        const { frames, data } = this.#model;
        const timeline = this.#timeline;
        const canvas = this.#canvas.element;
        const showFrame = (/** @type {number} */ frame) =>
            timeline.showFrame(clamp(frame, 0, frames.count - 1));
        canvas.addEventListener("click", event => showFrame(this.#findEventFrame(event)));
        canvas.addEventListener("pointermove", event => {
            const frame = this.#findEventFrame(event);
            const stall = Number.isNaN(frames.stalls[frame])
                ? ""
                : `stall ${formatDuration(frames.stalls[frame], data.ticksPerUs)}`;
            const fields = [
                stall,
                data.verdicts[frames.verdicts[frame]],
                data.hitches[frames.hitchRows[frame]]?.cause,
            ];
            showTooltip(
                event,
                `Frame ${frames.numbers[frame]}`,
                fields.filter(Boolean).join(" · "),
            );
        });
        bindKeys(canvas, {
            ArrowLeft: () => showFrame((timeline.frame ?? frames.count) - 1),
            ArrowRight: () => showFrame((timeline.frame ?? -1) + 1),
            Home: () => showFrame(0),
            End: () => showFrame(frames.count),
            "[": () => timeline.showAdjacentHitch(-1),
            "]": () => timeline.showAdjacentHitch(1),
            w: () => showFrame(data.worstFrame ?? 0),
        });
    }
}
