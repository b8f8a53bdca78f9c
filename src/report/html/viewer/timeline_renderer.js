// Draws the timeline. The cost depends on the pixels on screen, not on the number of slices: a run
// of slices narrower than a pixel is crossed with one search per pixel.
import { clamp, findLowerBound } from "../../flame/viewer/math.js";
import { formatDuration } from "../../flame/viewer/number_format.js";
import { computeRuler } from "./ruler.js";

/** @import { DrawTarget, Theme } from "./canvas_view.js" */
/** @import { Lane, RecordingModel, Slice } from "./recording_model.js" */
/** @import { TimelineMatches } from "./timeline_matches.js" */

export const RULER_HEIGHT = 24;
export const LANE_HEIGHT = 19;
const ROW_HEADING_HEIGHT = 20;
const INSTANT_RADIUS = 4;
const LABEL_PADDING = 4;
const MIN_SLICE_LABEL_WIDTH = 24;
const MAX_LABEL_LENGTH = 400;

/**
 * @typedef {object} TimelineState
 * @property {{start: number, end: number}} range
 * @property {number} scrollTop
 * @property {Slice | null} selection
 * @property {number | null} frame
 * @property {TimelineMatches | null} matches
 */

/**
 * Like findLowerBound from `low` on, in time logarithmic in the distance to the result.
 * @param {Float64Array} values
 * @param {number} key
 * @param {number} low
 */
function gallopToLowerBound(values, key, low) {
    let step = 1;
    for (; low + step < values.length && values[low + step] < key; step *= 2) low += step;
    return findLowerBound(values, key, low, Math.min(low + step, values.length));
}

/**
 * Returns a hue in degrees from the FNV-1a hash of `name`.
 * @param {string} name
 */
function hashToHue(name) {
    let hash = 0x811c9dc5;
    for (let index = 0; index < name.length; index++)
        hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
    return (hash >>> 0) % 360;
}

export class TimelineRenderer {
    #model;
    /** By class index, for `#colorTheme`. @type {string[]} */
    #classColors = [];
    /** @type {Theme | null} */
    #colorTheme = null;
    /** @type {Map<string, number>} */
    #characterWidths = new Map();

    /** @param {RecordingModel} model */
    constructor(model) {
        this.#model = model;
        let bottom = RULER_HEIGHT;
        /** The y coordinate of each lane, before scrolling. */
        this.laneTops = model.lanes.map((lane, position) => {
            bottom += LANE_HEIGHT + (lane.hasHeading ? ROW_HEADING_HEIGHT + (position ? 4 : 0) : 0);
            return bottom - LANE_HEIGHT;
        });
        this.contentHeight = bottom + 8;
    }

    /**
     * @param {DrawTarget} target
     * @param {TimelineState} state
     */
    draw(target, state) {
        const { context, width, height, theme } = target;
        const { start, end } = state.range;
        const ruler = computeRuler(start, end, width, this.#model.data.ticksPerUs);
        if (this.#colorTheme !== theme) [this.#colorTheme, this.#classColors] = [theme, []];
        this.#drawFrameBand(target, state);
        context.fillStyle = theme.border;
        context.globalAlpha = 0.55;
        for (const { x } of ruler.marks) context.fillRect(x, 0, 1, height);
        context.globalAlpha = 1;
        const firstPosition = findLowerBound(this.laneTops, state.scrollTop);
        const endPosition = findLowerBound(
            this.laneTops,
            state.scrollTop + height + ROW_HEADING_HEIGHT,
        );
        for (const lane of this.#model.lanes.slice(firstPosition, endPosition)) {
            const top = this.laneTops[lane.position] - state.scrollTop;
            if (lane.hasHeading) this.#drawRowHeading(target, lane, top);
            this.#drawLane(target, state, lane, top);
        }
        this.#drawSelection(target, state);
        this.#drawRuler(target, ruler);
    }

    /**
     * Shades the selected frame and its gap, if that caused a hitch, and marks the end of the budget.
     * @param {DrawTarget} target
     * @param {TimelineState} state
     */
    #drawFrameBand({ context, width, height, theme }, { range, frame }) {
        if (frame === null) return;
        const { frames, data } = this.#model;
        const getX = (/** @type {number} */ time) =>
            clamp(((time - range.start) / (range.end - range.start)) * width, -2, width + 2);
        const left = getX(frames.begins[frame]);
        const workEnd = Math.max(
            frames.ends[frame],
            frames.begins[frame] + (frames.workTimes[frame] || 0),
        );
        context.globalAlpha = 0.06;
        context.fillStyle = theme.accent;
        context.fillRect(left, 0, Math.max(getX(workEnd) - left, 1), height);
        if (frames.hitchRows[frame] >= 0 && frames.busyGaps[frame] > frames.stalls[frame] / 4) {
            const gapLeft = getX(frames.begins[frame] - frames.gaps[frame]);
            const label = `main thread busy for ${formatDuration(frames.busyGaps[frame], data.ticksPerUs)} before the frame`;
            const labelX = left - context.measureText(label).width - 2 * LABEL_PADDING;
            context.fillStyle = theme.bad;
            context.fillRect(gapLeft, 0, left - gapLeft, height);
            context.globalAlpha = 1;
            if (labelX > Math.max(gapLeft, 50))
                context.fillText(label, labelX, RULER_HEIGHT + ROW_HEADING_HEIGHT / 2);
        }
        if (data.budget !== null && frames.begins[frame] + data.budget < workEnd) {
            context.globalAlpha = 0.7;
            context.fillStyle = theme.bad;
            const x = Math.round(getX(frames.begins[frame] + data.budget));
            for (let y = RULER_HEIGHT; y < height; y += 8) context.fillRect(x, y, 1, 4);
            if (x - left > 50 && x < width - 50)
                context.fillText("budget", x + 4, RULER_HEIGHT + ROW_HEADING_HEIGHT / 2);
        }
        context.globalAlpha = 1;
    }

    /**
     * @param {DrawTarget} target
     * @param {ReturnType<typeof computeRuler>} ruler
     */
    #drawRuler({ context, width, theme }, { marks, origin }) {
        context.fillStyle = theme["surface-raised"];
        context.fillRect(0, 0, width, RULER_HEIGHT);
        context.fillStyle = theme.text;
        if (origin) context.fillText(origin, LABEL_PADDING + 2, RULER_HEIGHT / 2);
        const minX = origin ? context.measureText(origin).width + 3 * LABEL_PADDING : 0;
        context.fillStyle = theme["text-muted"];
        for (const { x, label } of marks.filter(mark => mark.x >= minX)) {
            context.fillRect(x, RULER_HEIGHT - 7, 1, 7);
            if (x + LABEL_PADDING + context.measureText(label).width <= width)
                context.fillText(label, x + LABEL_PADDING, RULER_HEIGHT / 2);
        }
    }

    /**
     * @param {DrawTarget} target
     * @param {Lane} lane The first lane of the row.
     * @param {number} top
     */
    #drawRowHeading({ context, width, theme }, lane, top) {
        context.fillStyle = theme.border;
        context.fillRect(0, top - ROW_HEADING_HEIGHT - 1, width, 1);
        context.fillStyle = theme["text-muted"];
        const name = this.#fitLabel(
            context,
            this.#model.data.rows[lane.row],
            width - 3 * LABEL_PADDING,
        );
        context.fillText(name, LABEL_PADDING + 2, top - ROW_HEADING_HEIGHT / 2);
    }

    /**
     * @param {DrawTarget} target
     * @param {TimelineState} state
     * @param {Lane} lane
     * @param {number} top
     */
    #drawLane(target, state, lane, top) {
        const { context, theme } = target;
        const { range, matches } = state;
        context.globalAlpha = matches ? 0.3 : 1;
        this.#drawSlices(target, range, lane, top, theme.neutral, lane, index => index);
        context.globalAlpha = 1;
        const subset = matches?.lanes[lane.position];
        if (subset)
            this.#drawSlices(
                target,
                range,
                lane,
                top,
                theme.match,
                subset,
                index => subset.indexes[index],
            );
    }

    /**
     * @param {DrawTarget} target
     * @param {{start: number, end: number}} range
     * @param {Lane} lane
     * @param {number} top
     * @param {string} runColor For runs of slices narrower than a pixel.
     * @param {{starts: Float64Array, ends: Float64Array}} slices The lane, or a subset of it.
     * @param {(index: number) => number} getLaneIndex Maps an index in `slices` to one in `lane`.
     */
    #drawSlices(target, range, lane, top, runColor, { starts, ends }, getLaneIndex) {
        const { context, width } = target;
        const scale = width / (range.end - range.start);
        const run = { left: 0, right: 0 };
        const flushRun = () => {
            if (run.right === run.left) return;
            context.fillStyle = runColor;
            context.fillRect(run.left, top + 3, run.right - run.left, LANE_HEIGHT - 7);
        };
        for (
            let index = findLowerBound(ends, range.start);
            index < starts.length && starts[index] <= range.end;
        ) {
            const left = (starts[index] - range.start) * scale;
            const right = (ends[index] - range.start) * scale;
            if (lane.level === 0 || right - left >= 1) {
                const slice = { lane, index: getLaneIndex(index) };
                if (lane.level === 0) this.#drawInstant(target, slice, left, top);
                else this.#drawSlice(target, slice, Math.max(left, 0), Math.min(right, width), top);
                const nextTime = starts[index] + INSTANT_RADIUS / scale;
                index =
                    lane.level === 0 ? gallopToLowerBound(starts, nextTime, index + 1) : index + 1;
                continue;
            }
            const pixel = Math.floor(left);
            if (pixel > run.right) {
                flushRun();
                run.left = pixel;
            }
            run.right = pixel + 1;
            index = gallopToLowerBound(ends, range.start + run.right / scale, index + 1);
        }
        flushRun();
    }

    /**
     * @param {Theme} theme
     * @param {Slice} slice
     */
    #getColor(theme, slice) {
        const { name, kind } = this.#model.getClass(slice);
        const frame = kind === "frame" ? this.#model.findFrame(slice) : null;
        if (frame !== null && this.#model.frames.hitchRows[frame] >= 0)
            return theme.isDark ? "#a8423f" : "#f7a39e";
        if (kind !== "span" && kind !== "instant") return theme.border;
        const lightness = theme.isDark
            ? kind === "span"
                ? "38% 36%"
                : "55% 62%"
            : kind === "span"
              ? "62% 79%"
              : "55% 48%";
        const classIndex = slice.lane.classes[slice.index];
        this.#classColors[classIndex] ??= `hsl(${hashToHue(name)} ${lightness})`;
        return this.#classColors[classIndex];
    }

    /**
     * @param {DrawTarget} target
     * @param {Slice} slice
     * @param {number} left The visible part, so that the label stays on screen.
     * @param {number} right
     * @param {number} top
     */
    #drawSlice({ context, theme }, slice, left, right, top) {
        const width = right - left;
        context.fillStyle = this.#getColor(theme, slice);
        context.fillRect(left, top, width > 3 ? width - 1 : width, LANE_HEIGHT - 1);
        if (width < MIN_SLICE_LABEL_WIDTH) return;
        context.fillStyle = theme.text;
        const label = this.#fitLabel(
            context,
            this.#model.getName(slice),
            width - 2 * LABEL_PADDING,
        );
        context.fillText(label, left + LABEL_PADDING, top + LANE_HEIGHT / 2);
    }

    /**
     * @param {DrawTarget} target
     * @param {Slice} slice
     * @param {number} x
     * @param {number} top
     */
    #drawInstant({ context, theme }, slice, x, top) {
        const y = top + LANE_HEIGHT / 2;
        context.fillStyle = this.#getColor(theme, slice);
        context.beginPath();
        context.moveTo(x - INSTANT_RADIUS, y);
        context.lineTo(x, y - INSTANT_RADIUS - 1);
        context.lineTo(x + INSTANT_RADIUS, y);
        context.lineTo(x, y + INSTANT_RADIUS + 1);
        context.fill();
    }

    /**
     * @param {DrawTarget} target
     * @param {TimelineState} state
     */
    #drawSelection({ context, width, theme }, { range, selection, scrollTop }) {
        if (!selection) return;
        const { lane, index } = selection;
        const padding = lane.level === 0 ? INSTANT_RADIUS + 2 : 0;
        const [left, right] = [lane.starts[index], lane.ends[index]].map(time =>
            clamp(((time - range.start) / (range.end - range.start)) * width, -16, width + 16),
        );
        context.strokeStyle = theme.text;
        context.lineWidth = 2;
        const top = this.laneTops[lane.position] - scrollTop;
        context.strokeRect(
            left - padding,
            top,
            Math.max(right - left - 1, 1) + 2 * padding,
            LANE_HEIGHT - 1,
        );
    }

    /**
     * Returns `text`, cut with an ellipsis to at most `maxWidth` pixels.
     * @param {CanvasRenderingContext2D} context
     * @param {string} text
     * @param {number} maxWidth
     */
    #fitLabel(context, text, maxWidth) {
        const measureCharacter = (/** @type {string} */ character) => {
            const width =
                this.#characterWidths.get(character) ?? context.measureText(character).width;
            this.#characterWidths.set(character, width);
            return width;
        };
        const maxCutWidth = maxWidth - measureCharacter("…");
        let [width, cutLength] = [0, 0];
        for (const character of text) {
            width += measureCharacter(character);
            if (width > maxWidth || cutLength >= MAX_LABEL_LENGTH)
                return cutLength ? `${text.slice(0, cutLength)}…` : "";
            if (width <= maxCutWidth) cutLength += character.length;
        }
        return text;
    }
}
