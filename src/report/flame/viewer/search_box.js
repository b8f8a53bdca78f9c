// The search field of the flame graph and of the timeline.
import { bindKeys, createElement } from "./dom.js";

/** @typedef {(name: string) => boolean} NameMatcher */

/**
 * Plain text matches any substring, ignoring case; /text/ or /text/i is a regular expression.
 * Throws SyntaxError for an invalid regular expression.
 * @param {string} query
 * @returns {NameMatcher}
 */
function createMatcher(query) {
    const [, pattern, flags] = /^\/(.+)\/(i?)$/.exec(query) ?? [];
    if (pattern) {
        const expression = new RegExp(pattern, flags);
        return name => expression.test(name);
    }
    const substring = query.toLowerCase();
    return name => name.toLowerCase().includes(substring);
}

export class SearchBox {
    input = createElement("input", {
        class: "search",
        placeholder: "Search, or /regex/",
        "aria-label": "Search",
        spellcheck: "false",
    });
    status = createElement("span", { class: "search-status", role: "status" });
    #onChange;

    /**
     * @param {object} callbacks
     * @param {(matcher: NameMatcher | null) => void} callbacks.onChange Null ends the search.
     * @param {(direction: number) => void} callbacks.onStep Enter passes 1, and Shift+Enter -1.
     * @param {() => void} callbacks.onExit Called when the keyboard focus should leave the field.
     */
    constructor({ onChange, onStep, onExit }) {
        this.#onChange = onChange;
        /** @param {number} direction */
        const stepAndExit = direction => {
            onStep(direction);
            onExit();
        };
        this.input.addEventListener("input", () => this.#applyQuery());
        bindKeys(this.input, {
            Enter: () => stepAndExit(1),
            "Shift+Enter": () => stepAndExit(-1),
            Escape: () => {
                this.setQuery("");
                onExit();
            },
        });
    }

    /** @param {string} query */
    setQuery(query) {
        this.input.value = query;
        this.#applyQuery();
    }

    /** @param {string} name */
    searchExactName(name) {
        this.setQuery(`/^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$/`);
    }

    focus() {
        this.input.focus();
        this.input.select();
    }

    #applyQuery() {
        let matcher = null;
        this.status.textContent = "";
        try {
            matcher = this.input.value ? createMatcher(this.input.value) : null;
        } catch {
            this.status.textContent = "Bad pattern";
        }
        this.#onChange(matcher);
    }
}
