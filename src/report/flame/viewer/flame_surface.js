// The scrollable area of a flame graph. Only rows near the visible ones have DOM elements.

import { createElement } from "./dom.js";
import { clamp } from "./math.js";

/** @import { Bar } from "./flame_layout.js" */
/** @import { FlameModel, FlameStyle } from "./flame_model.js" */

const MIN_LABEL_WIDTH = 28;
const MIN_LABEL_FONT_SIZE = 6;
const MAX_DARK_LUMA = 132;

/** @param {number} color 0xRRGGBB. */
function isDarkColor(color) {
    return (
        0.299 * (color >> 16) + 0.587 * ((color >> 8) & 255) + 0.114 * (color & 255) < MAX_DARK_LUMA
    );
}

export class FlameSurface {
    #content = createElement("div", { class: "flame-bars" });
    element = createElement(
        "div",
        {
            class: "flame-scroller",
            tabindex: "0",
            role: "application",
            "aria-label": "Flame graph",
        },
        this.#content,
    );
    /** @type {Bar[]} */
    bars = [];
    /** @type {WeakMap<EventTarget, Bar>} */
    #barByElement = new WeakMap();
    #rowCount = 0;
    #renderedScrollTop = 0;
    /** The scroll distance from the bottom, as of the last scroll event. */
    #bottomDistance = 0;
    #model;
    #describeBar;

    /**
     * @param {FlameModel} model
     * @param {(bar: Bar) => {label: string, classNames: string[]}} describeBar
     */
    constructor(model, describeBar) {
        const { rowHeight, fontSize } = model.data;
        this.#model = model;
        this.#describeBar = describeBar;
        /** @type {FlameStyle} */
        this.style = model.data.styles[0];
        this.#content.style.setProperty("--row-height", `${rowHeight}px`);
        this.#content.style.fontSize = `${fontSize}px`;
        this.element.addEventListener("scroll", () => {
            const { scrollHeight, scrollTop, clientHeight } = this.element;
            this.#bottomDistance = scrollHeight - scrollTop - clientHeight;
            if (Math.abs(scrollTop - this.#renderedScrollTop) > innerHeight / 2) this.render();
        });
    }

    get width() {
        return this.#content.clientWidth;
    }

    /** @param {Event} event */
    getEventBar(event) {
        const element = /** @type {Element} */ (event.target).closest(".bar");
        return element ? this.#barByElement.get(element) : undefined;
    }

    /** @param {number} row */
    #getRowTop(row) {
        return (
            (this.style.isInverted ? row : this.#rowCount - 1 - row) * this.#model.data.rowHeight
        );
    }

    /**
     * Returns the client coordinates of the bottom left corner of `bar`.
     * @param {Bar} bar
     */
    getBarPosition(bar) {
        const { left, top, width } = this.#content.getBoundingClientRect();
        return {
            x: left + bar.left * width,
            y: top + this.#getRowTop(bar.row) + this.#model.data.rowHeight,
        };
    }

    /**
     * Replaces the bars and preserves the scroll distance from the roots. Call render afterward.
     * @param {Bar[]} bars
     */
    setBars(bars) {
        const { element } = this;
        this.bars = bars;
        // A zoom never shrinks the area, so that the roots stay where they are.
        const minRowCount = bars[0].isAncestor ? this.#rowCount : 0;
        this.#rowCount = bars.reduce((count, bar) => Math.max(count, bar.row + 1), minRowCount);
        this.#content.style.height = `${this.#rowCount * this.#model.data.rowHeight}px`;
        element.classList.toggle("inverted", this.style.isInverted);
        if (!this.style.isInverted)
            element.scrollTop = element.scrollHeight - element.clientHeight - this.#bottomDistance;
    }

    /** @param {number} row */
    scrollToRow(row) {
        const { element } = this;
        const { rowHeight } = this.#model.data;
        const top = this.#content.offsetTop + this.#getRowTop(row);
        const minScrollTop = top + 2 * rowHeight - element.clientHeight;
        element.scrollTop = clamp(element.scrollTop, minScrollTop, top - rowHeight);
    }

    render() {
        const { scrollTop, clientHeight } = this.element;
        const { width } = this;
        const fragment = document.createDocumentFragment();
        for (const bar of this.bars) {
            const top = this.#getRowTop(bar.row);
            if (top > scrollTop - innerHeight && top < scrollTop + clientHeight + innerHeight)
                fragment.append(this.#createBarElement(bar, top, bar.width * width));
        }
        this.#renderedScrollTop = scrollTop;
        this.#content.replaceChildren(fragment);
    }

    /**
     * @param {Bar} bar
     * @param {number} top
     * @param {number} pixelWidth
     */
    #createBarElement(bar, top, pixelWidth) {
        const { nodes, fontSize } = this.#model.data;
        const { label, classNames } = this.#describeBar(bar);
        const hasLabel = pixelWidth >= MIN_LABEL_WIDTH && fontSize >= MIN_LABEL_FONT_SIZE;
        const element = createElement(
            "div",
            { class: ["bar", bar.kind, ...classNames].join(" ") },
            hasLabel && label,
        );
        element.classList.toggle("labeled", hasLabel);
        element.style.left = `${100 * bar.left}%`;
        element.style.top = `${top}px`;
        element.style.width = `${Math.max(pixelWidth - Math.min(1, pixelWidth / 4), 0.75)}px`;
        if (bar.kind === "call") {
            const color =
                this.style.colors[this.style.isColoredByLabel ? nodes.label[bar.node] : bar.node];
            element.style.setProperty("--color", `#${color.toString(16).padStart(6, "0")}`);
            element.classList.toggle("dark", isDarkColor(color));
        }
        if (classNames.includes("fold-start") && hasLabel)
            element.prepend(createElement("span", { class: "fold-toggle", title: "Fold" }));
        this.#barByElement.set(element, bar);
        return element;
    }
}
