// The visible time range of the timeline.
import { clamp } from "../../flame/viewer/math.js";

const ZOOM_ANIMATION_MS = 180;
const MIN_VIEW_TICKS = 8;
const MARGIN_FRACTION = 0.04;

export class Viewport {
    #bounds;
    #onChange;
    #animation = { from: { start: 0, end: 0 }, startTime: 0 };

    /**
     * @param {number} start
     * @param {number} end
     * @param {() => void} onChange Called when the range needs to be drawn again.
     */
    constructor(start, end, onChange) {
        this.#bounds = { start, end: Math.max(end, start + MIN_VIEW_TICKS) };
        this.#onChange = onChange;
        /** The range on screen, which follows `target` during an animation. */
        this.current = this.#bounds;
        this.target = this.#bounds;
    }

    get isFitted() {
        return this.target.start <= this.#bounds.start && this.target.end >= this.#bounds.end;
    }

    /**
     * Shows [start, end], clamped to the bounds.
     * @param {number} start
     * @param {number} end
     * @param {boolean} isAnimated Ignored if the user prefers reduced motion.
     */
    setRange(start, end, isAnimated = true) {
        const bounds = this.#bounds;
        const duration = clamp(end - start, MIN_VIEW_TICKS, bounds.end - bounds.start);
        const clampedStart = Math.max(
            Math.min((start + end - duration) / 2, bounds.end - duration),
            bounds.start,
        );
        this.target = { start: clampedStart, end: clampedStart + duration };
        if (!isAnimated || matchMedia("(prefers-reduced-motion: reduce)").matches)
            this.current = this.target;
        this.#animation = { from: this.current, startTime: performance.now() };
        this.#onChange();
    }

    fitAll() {
        this.setRange(-MIN_VIEW_TICKS + this.#bounds.start, this.#bounds.end + MIN_VIEW_TICKS);
    }

    /**
     * Shows [start, end] with a margin.
     * @param {number} start
     * @param {number} end
     */
    zoomToRange(start, end, isAnimated = true) {
        const margin = (end - start) * MARGIN_FRACTION;
        this.setRange(start - margin, end + margin, isAnimated);
    }

    /**
     * Multiplies the duration by `factor`, keeping the time at `anchorFraction` of the width fixed.
     * @param {number} factor
     * @param {number} anchorFraction
     */
    zoomBy(factor, anchorFraction, isAnimated = true) {
        const { start, end } = this.target;
        const duration = Math.max((end - start) * factor, MIN_VIEW_TICKS);
        const newStart = start + anchorFraction * (end - start - duration);
        this.setRange(newStart, newStart + duration, isAnimated);
    }

    /** @param {number} fraction Of the width; positive moves to later times. */
    panBy(fraction, isAnimated = false) {
        const { start, end } = this.target;
        const offset = fraction * (end - start);
        this.setRange(start + offset, end + offset, isAnimated);
    }

    /**
     * Pans by the smallest distance that brings [start, end], or its start, into view.
     * @param {number} start
     * @param {number} end
     */
    revealRange(start, end) {
        const view = this.target;
        const duration = view.end - view.start;
        const margin = duration * MARGIN_FRACTION;
        const isInside = start >= view.start && end <= view.end;
        if (isInside || (start <= view.start && end >= view.end)) return;
        const newStart =
            start < view.start ? start - margin : Math.min(end + margin - duration, start - margin);
        this.setRange(newStart, newStart + duration);
    }

    /** Moves `current` toward `target`. Call once per drawn frame. */
    advanceAnimation() {
        if (this.current === this.target) return;
        const { from, startTime } = this.#animation;
        const progress = (performance.now() - startTime) / ZOOM_ANIMATION_MS;
        this.#onChange();
        if (progress >= 1) {
            this.current = this.target;
            return;
        }
        // The duration changes geometrically, and the start in proportion to it, so that the fixed
        // point of a zoom stays at the same pixel.
        const eased = 1 - (1 - progress) ** 3;
        const [fromDuration, toDuration] = [from, this.target].map(
            range => range.end - range.start,
        );
        const duration = fromDuration * (toDuration / fromDuration) ** eased;
        const isPan = Math.abs(toDuration / fromDuration - 1) < 1e-3;
        const fraction = isPan ? eased : (duration - fromDuration) / (toDuration - fromDuration);
        const start = from.start + fraction * (this.target.start - from.start);
        this.current = { start, end: start + duration };
    }
}
