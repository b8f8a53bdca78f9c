// A popup menu that works with the pointer and the keyboard.
import { bindKeys, createButton, createElement } from "./dom.js";

/** @typedef {{label: string, detail: string, action: () => void}} MenuItem */

/**
 * Opens a menu inside `container`. It closes on a choice, on Escape, and when it loses the focus.
 * @param {HTMLElement} container A positioned element.
 * @param {{x: number, y: number}} position In client coordinates.
 * @param {string} heading
 * @param {MenuItem[]} items
 * @param {HTMLElement} opener Receives the focus when the menu closes.
 */
export function openContextMenu(container, position, heading, items, opener) {
    const closeMenu = () => opener.focus({ preventScroll: true });
    const buttons = items.map(({ label, detail, action }) => {
        const onClick = () => {
            closeMenu();
            action();
        };
        const button = createButton(label, onClick, { role: "menuitem" });
        button.append(createElement("small", {}, detail));
        return button;
    });
    const menu = createElement(
        "div",
        { class: "menu", role: "menu" },
        createElement("b", {}, heading),
        ...buttons,
    );
    /** @param {number} offset */
    const moveFocus = offset => {
        const index = buttons.findIndex(button => button.matches(":focus"));
        buttons.at((index + offset) % buttons.length)?.focus();
    };
    bindKeys(menu, {
        ArrowDown: () => moveFocus(1),
        ArrowUp: () => moveFocus(-1),
        Escape: closeMenu,
    });
    // Safari does not focus a pressed button, which would close the menu before the click.
    menu.addEventListener("mousedown", event => event.preventDefault());
    menu.addEventListener("focusout", event => {
        if (!menu.contains(/** @type {Node | null} */ (event.relatedTarget))) menu.remove();
    });
    container.append(menu);
    const bounds = container.getBoundingClientRect();
    menu.style.left = `${Math.max(Math.min(position.x - bounds.left, bounds.width - menu.offsetWidth), 0)}px`;
    menu.style.top = `${Math.max(Math.min(position.y - bounds.top, bounds.height - menu.offsetHeight), 0)}px`;
    buttons[0].focus({ preventScroll: true });
}
