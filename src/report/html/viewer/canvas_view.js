// A canvas that follows its element's size, the pixel ratio and the color theme; and its tooltip.
import { createElement, setChildren } from "../../flame/viewer/dom.js";

const THEME_COLOR_NAMES = /** @type {const} */ ([
    "surface",
    "surface-raised",
    "border",
    "text",
    "text-muted",
    "neutral",
    "accent",
    "match",
    "good",
    "warning",
    "bad",
    "bar",
]);

/** @typedef {Record<(typeof THEME_COLOR_NAMES)[number], string> & {isDark: boolean, font: string}} Theme */
/** @typedef {{context: CanvasRenderingContext2D, width: number, height: number, theme: Theme}} DrawTarget */

/** @type {Set<CanvasView>} */
const canvasViews = new Set();
/** @type {Theme | null} */
let currentTheme = null;
const tooltip = createElement("div", { class: "tooltip", role: "tooltip", hidden: "" });

export function isDarkTheme() {
    const { colorScheme } = document.documentElement.style;
    return colorScheme
        ? colorScheme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** Resolves the CSS variables, which a canvas cannot use directly. */
function readTheme() {
    const probe = document.body.appendChild(createElement("span"));
    const colors = THEME_COLOR_NAMES.map(name => {
        probe.style.color = `var(--${name})`;
        return [name, getComputedStyle(probe).color];
    });
    const font = `11px ${getComputedStyle(probe).fontFamily}`;
    probe.remove();
    return /** @type {Theme} */ ({ ...Object.fromEntries(colors), isDark: isDarkTheme(), font });
}

/** Redraws every canvas after the theme has changed. */
export function refreshTheme() {
    currentTheme = null;
    for (const view of canvasViews) view.requestDraw();
}

/**
 * Shows a heading and lines of text beside the pointer.
 * @param {MouseEvent} event
 * @param {string} heading
 * @param {...string} lines
 */
export function showTooltip(event, heading, ...lines) {
    setChildren(
        tooltip,
        createElement("b", {}, heading),
        ...lines.map(line => createElement("div", {}, line)),
    );
    if (!tooltip.isConnected) document.body.append(tooltip);
    tooltip.hidden = false;
    tooltip.style.left = "0";
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = event.clientY + 18 + tooltip.offsetHeight < clientHeight;
    tooltip.style.left = `${Math.max(Math.min(event.clientX + 12, clientWidth - tooltip.offsetWidth - 4), 0)}px`;
    tooltip.style.top = `${event.clientY + (fitsBelow ? 18 : -8 - tooltip.offsetHeight)}px`;
}

export function hideTooltip() {
    tooltip.hidden = true;
}

export class CanvasView {
    #draw;
    #isDrawPending = false;

    /**
     * @param {Record<string, string>} attributes
     * @param {(target: DrawTarget) => void} draw Draws in CSS pixels on a cleared canvas.
     */
    constructor(attributes, draw) {
        this.element = createElement("canvas", attributes);
        this.#draw = draw;
        canvasViews.add(this);
        new ResizeObserver(() => this.#drawNow()).observe(this.element);
        this.element.addEventListener("pointerleave", hideTooltip);
    }

    requestDraw() {
        if (this.#isDrawPending) return;
        this.#isDrawPending = true;
        requestAnimationFrame(() => this.#drawNow());
    }

    #drawNow() {
        const { element } = this;
        const { clientWidth: width, clientHeight: height } = element;
        const context = element.getContext("2d");
        this.#isDrawPending = false;
        if (!context || !width) return;
        const [pixelWidth, pixelHeight] = [width, height].map(size =>
            Math.round(size * devicePixelRatio),
        );
        if (element.width !== pixelWidth || element.height !== pixelHeight)
            [element.width, element.height] = [pixelWidth, pixelHeight];
        currentTheme ??= readTheme();
        context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        context.clearRect(0, 0, width, height);
        context.font = currentTheme.font;
        context.textBaseline = "middle";
        this.#draw({ context, width, height, theme: currentTheme });
    }
}
