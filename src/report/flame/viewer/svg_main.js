// The entry point of the SVG. It replaces the static image with the interactive graph.
import { createElement } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";

/** @import { FlameData } from "./flame_model.js" */

/** By this many pixels the interactive graph can be taller than the static image. */
const CONTROLS_HEIGHT = 48;

/** @param {SVGSVGElement} image */
function startSvgViewer(image) {
    /** @type {FlameData} */
    const data = JSON.parse(image.querySelector("#flame-data")?.textContent ?? "");
    if (data.nodes.depth.length === 0) return;
    const graph = new FlameGraph(data, createElement("h1", { title: data.title }, data.title));
    const container = document.createElementNS(image.namespaceURI, "foreignObject");
    container.setAttribute("width", "100%");
    container.setAttribute("height", "100%");
    container.append(graph.element);
    graph.element.style.background = data.background;
    for (const child of [...image.children])
        if (!child.matches("style, script, desc")) child.remove();
    image.append(container);
    image.removeAttribute("viewBox");

    // An <object> takes its size from the attributes, so only the style refers to the window.
    image.setAttribute("height", `${image.height.baseVal.value + CONTROLS_HEIGHT}`);
    image.style.height = "100vh";
    if (!data.isWidthFixed) image.style.width = "100%";
    if (window.top === window) graph.focus();
    image.addEventListener("keydown", event => {
        if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        graph.searchBox.focus();
    });
}

startSvgViewer(/** @type {SVGSVGElement} */ (document.currentScript?.closest("svg")));
