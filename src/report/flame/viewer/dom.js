// DOM construction. Strings always become text nodes, so recorded names are never parsed as markup.

const HTML_NAMESPACE = "http://www.w3.org/1999/xhtml";

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Creates an HTML element, in an HTML or an SVG document. Falsy children are skipped.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, attributes = {}, ...children) {
    const element = document.createElementNS(HTML_NAMESPACE, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    setChildren(element, ...children);
    return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * Replaces the children of `parent`. Falsy children are skipped.
 * @param {Element} parent
 * @param {...Child} children
 */
export function setChildren(parent, ...children) {
    parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {Record<string, string>} attributes
 */
export function createButton(label, onClick, attributes = {}) {
    const button = createElement("button", { type: "button", ...attributes }, label);
    button.addEventListener("click", onClick);
    return button;
}

/** @param {{color: string, label: string}[]} entries */
export function createLegend(entries) {
    const items = entries.map(({ color, label }) => {
        const swatch = createElement("i");
        swatch.style.background = color;
        return createElement("span", {}, swatch, label);
    });
    return createElement("div", { class: "legend" }, ...items);
}

/**
 * Calls the handler named after the pressed key, such as "ArrowUp" or "Shift+ArrowUp", and prevents
 * the default action. Keys pressed with Ctrl, Alt or Meta are left to the browser.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} handlers
 */
export function bindKeys(element, handlers) {
    element.addEventListener("keydown", event => {
        if (event.ctrlKey || event.altKey || event.metaKey) return;
        const handler = (event.shiftKey && handlers[`Shift+${event.key}`]) || handlers[event.key];
        if (!handler) return;
        event.preventDefault();
        event.stopPropagation();
        handler();
    });
}
