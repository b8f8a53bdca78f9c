// The timeline's selection, and its pointer and keyboard input.

import { bindKeys, createButton, createElement } from "../../flame/viewer/dom.js";
import { clamp, findLowerBound } from "../../flame/viewer/math.js";
import { formatCount, formatDuration, formatPercent } from "../../flame/viewer/number_format.js";
import { SearchBox } from "../../flame/viewer/search_box.js";
import { CanvasView, hideTooltip, showTooltip } from "./canvas_view.js";
import { TimelineMatches } from "./timeline_matches.js";
import { LANE_HEIGHT, RULER_HEIGHT, TimelineRenderer } from "./timeline_renderer.js";
import { Viewport } from "./viewport.js";

/** @import { RecordingModel, Slice } from "./recording_model.js" */

const KEY_ZOOM_FACTOR = 2;
const KEY_PAN_FRACTION = 0.25;
const WHEEL_ZOOM_PER_PIXEL = 0.003;
const WHEEL_LINE_HEIGHT = 32;
const MIN_DRAG_DISTANCE = 4;
const HIT_TOLERANCE = 4;
const MIN_REVEALED_WIDTH = 4;
const TIMELINE_KEY_HINT =
    "Wheel or + − zooms · drag or Shift+arrows pans · arrows select · Enter zooms to the selection · F fits · [ ] hitches · / searches";

export class Timeline {
    /** @type {Slice | null} */
    selection = null;
    /** The frame of the selection. @type {number | null} */
    frame = null;
    /** @type {TimelineMatches | null} */
    #matches = null;
    #model;
    #renderer;
    #canvas;
    #scroller;
    #onChange;
    searchBox = new SearchBox({
        onChange: matcher => {
            this.#matches = matcher && new TimelineMatches(this.#model, matcher);
            const count = this.#matches?.count;
            if (count !== undefined)
                this.searchBox.status.textContent = count
                    ? formatCount(count, "match", "matches")
                    : "No match";
            this.#canvas.requestDraw();
        },
        onStep: direction => this.#selectMatch(direction),
        onExit: () => this.focus(),
    });

    /**
     * @param {RecordingModel} model
     * @param {() => void} onChange Called after the selection or the viewport has changed.
     */
    constructor(model, onChange) {
        this.#model = model;
        this.#onChange = onChange;
        this.#renderer = new TimelineRenderer(model);
        this.viewport = new Viewport(model.start, model.end, () => {
            this.#canvas.requestDraw();
            onChange();
        });
        const attributes = {
            id: "timeline-canvas",
            tabindex: "0",
            role: "application",
            "aria-label": "Timeline",
        };
        this.#canvas = new CanvasView(attributes, target => {
            this.viewport.advanceAnimation();
            const { selection, frame } = this;
            const scrollTop = this.#scroller.scrollTop;
            this.#renderer.draw(target, {
                range: this.viewport.current,
                scrollTop,
                selection,
                frame,
                matches: this.#matches,
            });
        });
        const content = createElement("div", {}, this.#canvas.element);
        this.#scroller = createElement(
            "div",
            { class: "timeline-scroller", tabindex: "-1" },
            content,
        );
        this.#scroller.style.setProperty("--content-height", `${this.#renderer.contentHeight}px`);
        this.#scroller.addEventListener("scroll", () => this.#canvas.requestDraw());
        const toolbar = createElement(
            "div",
            { class: "toolbar" },
            createElement("h2", {}, "Timeline"),
            this.searchBox.status,
            this.searchBox.input,
            createButton("−", () => this.#zoomAboutSelection(KEY_ZOOM_FACTOR), {
                "aria-label": "Zoom out",
            }),
            createButton("+", () => this.#zoomAboutSelection(1 / KEY_ZOOM_FACTOR), {
                "aria-label": "Zoom in",
            }),
            createButton("Fit", () => this.viewport.fitAll()),
        );
        const hint = createElement("p", { class: "hint" }, TIMELINE_KEY_HINT);
        this.element = createElement("section", { id: "timeline" }, toolbar, this.#scroller, hint);
        this.#bindPointer();
        this.#bindKeyboard();
    }

    focus() {
        this.#canvas.element.focus({ preventScroll: true });
    }

    // ---- Selection ----

    /**
     * Selects `slice` and scrolls to its lane, without moving in time.
     * @param {Slice | null} slice
     */
    select(slice, frame = slice && this.#model.findFrame(slice)) {
        this.selection = slice;
        this.frame = frame;
        if (slice) {
            const top = this.#renderer.laneTops[slice.lane.position];
            const minScrollTop = top + 2 * LANE_HEIGHT - this.#scroller.clientHeight;
            const maxScrollTop = top - RULER_HEIGHT - 2 * LANE_HEIGHT;
            this.#scroller.scrollTop = clamp(this.#scroller.scrollTop, minScrollTop, maxScrollTop);
        }
        this.#canvas.requestDraw();
        this.#onChange();
    }

    /**
     * Selects `frame`, and shows its work and the busy part of its gap.
     * @param {number} frame
     */
    showFrame(frame, isAnimated = true) {
        const { begins, ends, gaps, busyGaps, workTimes } = this.#model.frames;
        const cause = this.#model.findCauseSlice(frame);
        const end = Math.max(ends[frame], begins[frame] + (workTimes[frame] || 0));
        // Busy time can be anywhere in the gap, but a mostly idle gap would dwarf the frame.
        const busyGap = gaps[frame] < 3 * busyGaps[frame] ? gaps[frame] : busyGaps[frame];
        const start = Math.min(
            begins[frame] - busyGap,
            cause?.lane.starts[cause.index] ?? Infinity,
        );
        this.select(this.#model.findFrameSlice(frame), frame);
        this.viewport.zoomToRange(start, end, isAnimated);
    }

    /**
     * Selects `slice`, and zooms to it, or pans to it if it has no duration.
     * @param {Slice} slice
     */
    showSlice(slice, isAnimated = true) {
        const [start, end] = [slice.lane.starts[slice.index], slice.lane.ends[slice.index]];
        const halfWidth =
            start === end ? (this.viewport.target.end - this.viewport.target.start) / 8 : 0;
        this.select(slice);
        this.viewport.zoomToRange(start - halfWidth, end + halfWidth, isAnimated);
    }

    /**
     * Selects `slice` unless it is null. The view pans to it, and zooms in if it would be invisible.
     * @param {Slice | null} slice
     */
    revealSlice(slice) {
        if (!slice) return;
        const [start, end] = [slice.lane.starts[slice.index], slice.lane.ends[slice.index]];
        const { target } = this.viewport;
        const canvasWidth = this.#canvas.element.clientWidth;
        const pixelWidth = ((end - start) / (target.end - target.start)) * canvasWidth;
        const margin = ((end - start) * canvasWidth) / (8 * MIN_REVEALED_WIDTH);
        this.select(slice);
        if (end > start && pixelWidth < 1) this.viewport.setRange(start - margin, end + margin);
        else this.viewport.revealRange(start, end);
    }

    /** @param {number} direction 1 or -1. */
    showAdjacentHitch(direction) {
        const { hitchRows, count } = this.#model.frames;
        for (
            let frame = (this.frame ?? (direction > 0 ? -1 : count)) + direction;
            frame >= 0 && frame < count;
            frame += direction
        )
            if (hitchRows[frame] >= 0) return this.showFrame(frame);
    }

    /** @param {number} direction */
    #selectMatch(direction) {
        this.revealSlice(
            this.#matches?.findAdjacent(this.selection, this.viewport.target.start, direction) ??
                null,
        );
    }

    /**
     * Selects findNext(selection), or without a selection the slice at the center of the view.
     * @param {(slice: Slice) => Slice | null} findNext
     */
    #moveSelection(findNext) {
        const { lanes } = this.#model;
        const { start, end } = this.viewport.target;
        const lane = lanes.find(candidate => candidate.level > 0) ?? lanes[0];
        if (this.selection) this.revealSlice(findNext(this.selection));
        else if (lane) this.revealSlice(this.#model.findNearest(lane, (start + end) / 2));
    }

    /** @param {number} offset */
    #moveAlongLane(offset) {
        this.#moveSelection(({ lane, index }) =>
            index + offset >= 0 && index + offset < lane.count
                ? { lane, index: index + offset }
                : null,
        );
    }

    /** @param {number} offset */
    #moveAcrossLanes(offset) {
        this.#moveSelection(({ lane, index }) => {
            const nextLane = this.#model.lanes[lane.position + offset];
            return nextLane ? this.#model.findNearest(nextLane, lane.starts[index]) : null;
        });
    }

    /** @param {number} factor */
    #zoomAboutSelection(factor) {
        const { start, end } = this.viewport.target;
        const { selection } = this;
        const from = Math.max(selection?.lane.starts[selection.index] ?? start, start);
        const to = Math.min(selection?.lane.ends[selection.index] ?? end, end);
        this.viewport.zoomBy(factor, from <= to ? ((from + to) / 2 - start) / (end - start) : 0.5);
    }

    // ---- Input ----

    /**
     * Returns the slice under the pointer, or null.
     * @param {MouseEvent} event
     */
    #findEventSlice({ offsetX, offsetY }) {
        const y = offsetY + this.#scroller.scrollTop;
        const position = findLowerBound(this.#renderer.laneTops, y - LANE_HEIGHT + 1);
        if (offsetY < RULER_HEIGHT || !(this.#renderer.laneTops[position] <= y)) return null;
        const { start, end } = this.viewport.current;
        const ticksPerPixel = (end - start) / this.#canvas.element.clientWidth;
        const time = start + offsetX * ticksPerPixel;
        const slice = this.#model.findNearest(this.#model.lanes[position], time);
        const distance = Math.max(
            slice.lane.starts[slice.index] - time,
            time - slice.lane.ends[slice.index],
        );
        return distance <= HIT_TOLERANCE * ticksPerPixel ? slice : null;
    }

    /** @param {MouseEvent} event */
    #updateTooltip(event) {
        const model = this.#model;
        const slice = this.#findEventSlice(event);
        this.#canvas.element.style.cursor = slice ? "pointer" : "";
        if (!slice) return hideTooltip();
        if (slice.lane.level === 0) return showTooltip(event, model.getName(slice));
        const parent = model.findParent(slice);
        const duration = model.getDuration(slice);
        const { start, end } = this.viewport.current;
        const share = formatPercent(
            duration / (parent ? model.getDuration(parent) || 1 : end - start),
            1,
        );
        const shareText = `${share} of ${parent ? model.getName(parent) : "the view"}`;
        showTooltip(
            event,
            model.getName(slice),
            `${formatDuration(duration, model.data.ticksPerUs)} · ${shareText}`,
        );
    }

    /** @param {WheelEvent} event */
    #handleWheel(event) {
        const { clientWidth } = this.#canvas.element;
        const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_HEIGHT;
        const [deltaX, deltaY] = [event.deltaX * scale, event.deltaY * scale];
        event.preventDefault();
        hideTooltip();
        if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
            this.viewport.panBy((deltaX || deltaY) / clientWidth);
        else
            this.viewport.zoomBy(
                Math.exp(deltaY * WHEEL_ZOOM_PER_PIXEL),
                event.offsetX / clientWidth,
            );
    }

    #bindPointer() {
        const canvas = this.#canvas.element;
        /** @type {{x: number, y: number} | null} */
        let dragPosition = null;
        let isDragging = false;
        canvas.addEventListener("wheel", event => this.#handleWheel(event), { passive: false });
        canvas.addEventListener("pointerdown", event => {
            if (event.button !== 0 || !event.isPrimary) return;
            dragPosition = { x: event.clientX, y: event.clientY };
            isDragging = false;
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("lostpointercapture", () => {
            dragPosition = null;
        });
        canvas.addEventListener("pointermove", event => {
            if (!dragPosition || !event.isPrimary) return this.#updateTooltip(event);
            const [deltaX, deltaY] = [
                dragPosition.x - event.clientX,
                dragPosition.y - event.clientY,
            ];
            isDragging ||= Math.hypot(deltaX, deltaY) >= MIN_DRAG_DISTANCE;
            if (!isDragging) return;
            hideTooltip();
            dragPosition = { x: event.clientX, y: event.clientY };
            this.#scroller.scrollTop += deltaY;
            this.viewport.panBy(deltaX / canvas.clientWidth);
        });
        canvas.addEventListener("click", event => {
            if (!isDragging) this.select(this.#findEventSlice(event));
        });
        canvas.addEventListener("dblclick", () =>
            this.selection ? this.showSlice(this.selection) : this.viewport.fitAll(),
        );
    }

    #bindKeyboard() {
        const model = this.#model;
        const { viewport } = this;
        const zoomToSelection = () => this.selection && this.showSlice(this.selection);
        const zoomIn = () => this.#zoomAboutSelection(1 / KEY_ZOOM_FACTOR);
        const fitAll = () => viewport.fitAll();
        const scrollRows = (/** @type {number} */ direction) =>
            this.#scroller.scrollBy(0, direction * KEY_PAN_FRACTION * this.#scroller.clientHeight);
        const findParentOrFrame = (/** @type {Slice} */ slice) =>
            model.findParent(slice) ??
            (this.frame === null ? null : model.findFrameSlice(this.frame));
        bindKeys(this.#canvas.element, {
            ArrowLeft: () => this.#moveAlongLane(-1),
            ArrowRight: () => this.#moveAlongLane(1),
            ArrowUp: () => this.#moveSelection(findParentOrFrame),
            ArrowDown: () => this.#moveSelection(slice => model.findFirstChild(slice)),
            PageUp: () => this.#moveAcrossLanes(-1),
            PageDown: () => this.#moveAcrossLanes(1),
            "Shift+ArrowLeft": () => viewport.panBy(-KEY_PAN_FRACTION, true),
            "Shift+ArrowRight": () => viewport.panBy(KEY_PAN_FRACTION, true),
            "Shift+ArrowUp": () => scrollRows(-1),
            "Shift+ArrowDown": () => scrollRows(1),
            "+": zoomIn,
            "=": zoomIn,
            "-": () => this.#zoomAboutSelection(KEY_ZOOM_FACTOR),
            Enter: zoomToSelection,
            " ": zoomToSelection,
            Home: fitAll,
            f: fitAll,
            F: fitAll,
            Escape: () => {
                if (this.searchBox.input.value) this.searchBox.setQuery("");
                else if (viewport.isFitted) this.select(null);
                else fitAll();
            },
            "/": () => this.searchBox.focus(),
            n: () => this.#selectMatch(1),
            N: () => this.#selectMatch(-1),
            "[": () => this.showAdjacentHitch(-1),
            "]": () => this.showAdjacentHitch(1),
            w: () => model.data.worstFrame !== null && this.showFrame(model.data.worstFrame),
            c: () => this.frame !== null && this.revealSlice(model.findCauseSlice(this.frame)),
        });
    }
}
