// The interactive flame graph of the SVG and of the HTML report: selection, zoom, search and folds.
import { openContextMenu } from "./context_menu.js";
import { bindKeys, createButton, createElement, createLegend, setChildren } from "./dom.js";
import { computeFlameBars } from "./flame_layout.js";
import { FlameMatches } from "./flame_matches.js";
import { FlameModel } from "./flame_model.js";
import { FlameSurface } from "./flame_surface.js";
import { formatCount } from "./number_format.js";
import { SearchBox } from "./search_box.js";

/** @import { Bar, Fold } from "./flame_layout.js" */
/** @import { FlameData } from "./flame_model.js" */

const NO_NODE = -1;
const MIN_BAR_WIDTH = 1;
const FLAME_KEY_HINT =
    "Click or Enter zooms · arrows move · / searches · right click or M for a menu · Esc resets";

export class FlameGraph {
    #model;
    #surface;
    #zoomedNode = 0;
    #selectedNode = NO_NODE;
    /** If not NO_NODE, only the path from the root to this node keeps its colors. */
    #tracedNode = NO_NODE;
    /** @type {Map<number, Fold>} */
    #foldByNode = new Map();
    /** @type {FlameMatches | null} */
    #matches = null;
    #legend = createElement("div");
    #details = createElement("div", { class: "flame-details", role: "status" });
    #stack = createElement("bdi");
    #resetButton = createButton("Reset", () => this.#resetView(), { class: "reset" });
    searchBox = new SearchBox({
        onChange: matcher => {
            this.#matches = matcher && new FlameMatches(this.#model, matcher);
            this.#render();
        },
        onStep: direction => this.#selectNextMatch(direction),
        onExit: () => this.focus(),
    });

    /**
     * @param {FlameData} data It must have at least one node.
     * @param {Node} heading Shown to the left of the controls.
     */
    constructor(data, heading) {
        this.#model = new FlameModel(data);
        this.#surface = new FlameSurface(this.#model, bar => this.#describeBar(bar));
        const { status, input } = this.searchBox;
        this.element = createElement(
            "div",
            { class: "flame" },
            createElement("div", { class: "toolbar" }, heading, status, input, this.#resetButton),
            createElement(
                "div",
                { class: "flame-notes" },
                ...data.notes.map(note => createElement("div", { title: note }, note)),
                ...data.findings.map(finding => this.#createFindingButton(finding)),
                this.#legend,
            ),
            this.#surface.element,
            this.#details,
            createElement("div", { class: "flame-stack" }, this.#stack),
        );
        if (data.fontFamily) this.element.style.setProperty("--monospace", data.fontFamily);
        this.#bindPointer();
        this.#bindKeyboard();
        this.setStyle(0);
        // The details line has the graph's width, but a height that rendering never changes.
        new ResizeObserver(() => this.#update()).observe(this.#details);
        addEventListener("resize", () => this.#update());
    }

    /** @param {number} styleIndex An index into FlameData.styles. */
    setStyle(styleIndex) {
        const style = this.#model.data.styles[styleIndex];
        this.#surface.style = style;
        this.#foldByNode.clear();
        for (const nodes of style.folds) {
            const fold = {
                nodes,
                isOpen: nodes.includes(this.#zoomedNode) || nodes.includes(this.#selectedNode),
            };
            for (const node of nodes) this.#foldByNode.set(node, fold);
        }
        setChildren(this.#legend, createLegend(style.legend));
        this.#update(this.#zoomedNode);
    }

    focus() {
        this.#surface.element.focus({ preventScroll: true });
    }

    /** @param {FlameData["findings"][number]} finding */
    #createFindingButton({ text, stack, node, label }) {
        const showFinding = () => {
            if (label !== null) this.searchBox.searchExactName(this.#model.data.labels.name[label]);
            if (node !== null) this.#revealNode(node);
            this.focus();
        };
        const attributes = { class: "finding", title: stack || text };
        const isInGraph = node !== null || label !== null;
        return isInGraph
            ? createButton(text, showFinding, attributes)
            : createElement("div", attributes, text);
    }

    // ---- Rendering ----

    get #minShare() {
        const { minWidth, minShare } = this.#model.data;
        return Math.max(
            Math.max(minWidth, MIN_BAR_WIDTH) / Math.max(this.#surface.width, 1),
            minShare,
        );
    }

    /**
     * Recomputes the bars, scrolls to `visibleNode` if it has a bar, and renders.
     * @param {number} visibleNode
     */
    #update(visibleNode = NO_NODE) {
        this.#surface.setBars(
            computeFlameBars(this.#model, this.#foldByNode, this.#zoomedNode, this.#minShare),
        );
        const bar = this.#findBar(visibleNode);
        if (bar) this.#surface.scrollToRow(bar.row);
        this.#render();
    }

    #render() {
        this.#surface.render();
        this.#showDetails(this.#findBar(this.#selectedNode));
        if (this.#matches)
            this.searchBox.status.textContent = this.#matches.describe(this.#zoomedNode);
        const hasOpenFold = [...this.#foldByNode.values()].some(fold => fold.isOpen);
        this.#resetButton.disabled =
            this.#zoomedNode === 0 && this.#selectedNode === NO_NODE && !hasOpenFold;
    }

    /** @param {number} node */
    #findBar(node) {
        return this.#surface.bars.find(
            bar => bar.node === node && (bar.kind === "call" || bar.kind === "fold"),
        );
    }

    /** @param {Bar} bar */
    #getBarLabel(bar) {
        const model = this.#model;
        const relation = model.data.isReversed ? "caller" : "callee";
        if (bar.kind === "call") return model.getName(bar.node);
        if (bar.kind === "pruned") return `${relation}s too small to include`;
        if (bar.kind === "narrow")
            return formatCount(this.#listNarrowNodes(bar).length, `narrow ${relation}`);
        const frameCount = this.#foldByNode.get(bar.node)?.nodes.length;
        return `${frameCount} frames: ${model.getName(bar.node)} to ${model.getName(bar.endNode - 1)}`;
    }

    /** @param {Bar} bar A "narrow" bar. */
    #listNarrowNodes(bar) {
        const nodes = [];
        for (let node = bar.node; node < bar.endNode; node = this.#model.subtreeEnds[node])
            nodes.push(node);
        return nodes;
    }

    /** @param {Bar} bar */
    #describeBar(bar) {
        const isNodeBar = bar.kind === "call" || bar.kind === "fold";
        const isOnTracedPath = isNodeBar && this.#model.isInSubtree(bar.node, this.#tracedNode);
        const conditions = {
            ancestor: bar.isAncestor,
            selected: isNodeBar && bar.node === this.#selectedNode,
            match: this.#matches?.hasMatch(bar.node, bar.endNode),
            dimmed: this.#tracedNode !== NO_NODE && !isOnTracedPath,
            "fold-start":
                bar.kind === "call" && this.#foldByNode.get(bar.node)?.nodes[0] === bar.node,
        };
        const classNames = Object.entries(conditions).flatMap(([name, isSet]) =>
            isSet ? [name] : [],
        );
        return { label: this.#getBarLabel(bar), classNames };
    }

    /** @param {Bar} bar */
    #describeWeights(bar) {
        const model = this.#model;
        if (bar.kind === "call") return model.describeNode(bar.node);
        if (bar.kind === "fold")
            return `(${model.describeWeight(model.totals[bar.node], " in subtree")}; click to unfold)`;
        if (bar.kind === "pruned")
            return `(${model.describeWeight(model.data.nodes.pruned?.[bar.node] ?? 0)})`;
        const weight = this.#listNarrowNodes(bar).reduce(
            (sum, node) => sum + model.totals[node],
            0,
        );
        return `(${model.describeWeight(weight)}; click to zoom in)`;
    }

    /** @param {Bar | undefined} bar */
    #showDetails(bar) {
        const model = this.#model;
        if (!bar) {
            setChildren(this.#details, createElement("span", { class: "hint" }, FLAME_KEY_HINT));
            this.#stack.textContent = "";
            return;
        }
        const prefix = bar.kind === "call" && model.data.nameType ? `${model.data.nameType} ` : "";
        const name = createElement("b", {}, prefix + this.#getBarLabel(bar));
        setChildren(
            this.#details,
            name,
            createElement("span", {}, ` ${this.#describeWeights(bar)}`),
        );
        const path = model.listPath(bar.kind === "narrow" ? model.parents[bar.node] : bar.node);
        this.#stack.textContent = path
            .slice(1)
            .map(node => model.getName(node))
            .join(" > ");
    }

    // ---- Actions ----

    #resetView() {
        for (const fold of this.#foldByNode.values()) fold.isOpen = false;
        this.#zoomedNode = 0;
        this.#selectedNode = this.#tracedNode = NO_NODE;
        this.#update(0);
    }

    /** @param {number} node */
    #zoomToNode(node) {
        const fold = this.#foldByNode.get(node);
        if (fold) fold.isOpen = true;
        this.#zoomedNode = this.#selectedNode = node;
        this.#tracedNode = NO_NODE;
        this.#update(node);
    }

    /**
     * Selects `node`, or its closed fold, and changes the zoom only if it would have no bar.
     * @param {number} node
     */
    #selectNode(node) {
        const model = this.#model;
        const fold = this.#foldByNode.get(node);
        const selectedNode = fold && !fold.isOpen ? fold.nodes[0] : node;
        if (!model.isInSubtree(selectedNode, this.#zoomedNode)) {
            const minShare = Math.min(4 * this.#minShare, 1);
            const isWideEnough = (/** @type {number} */ root) =>
                model.totals[selectedNode] >=
                minShare * (root ? model.totals[root] : model.data.fullWeight);
            const candidates = model.listPath(selectedNode);
            if (!candidates.includes(this.#zoomedNode) || !isWideEnough(this.#zoomedNode)) {
                const root = candidates.find(isWideEnough) ?? selectedNode;
                this.#zoomedNode = this.#foldByNode.get(root)?.nodes[0] ?? root;
            }
        }
        // A narrow child of a folded frame has a bar only if that fold is open.
        for (const pathNode of model.listPath(selectedNode).slice(1)) {
            const parent = model.parents[pathNode];
            const parentFold = this.#foldByNode.get(parent);
            if (
                parentFold &&
                parentFold.nodes.at(-1) !== parent &&
                !parentFold.nodes.includes(pathNode)
            )
                parentFold.isOpen = true;
        }
        this.#selectedNode = selectedNode;
        this.#update(selectedNode);
    }

    /** @param {number} node */
    #revealNode(node) {
        const fold = this.#foldByNode.get(node);
        if (fold) fold.isOpen = true;
        this.#selectNode(node);
    }

    /** @param {number} node Does nothing if it is in no fold. */
    #toggleFold(node) {
        const fold = this.#foldByNode.get(node);
        if (!fold) return;
        fold.isOpen = !fold.isOpen;
        if (fold.nodes.includes(this.#zoomedNode)) this.#zoomedNode = fold.nodes[0];
        if (fold.nodes.includes(this.#selectedNode)) this.#selectedNode = fold.nodes[0];
        this.#update();
    }

    /** @param {Bar | undefined} bar */
    #activateBar(bar) {
        if (bar?.kind === "fold") this.#toggleFold(bar.node);
        else if (bar?.kind === "narrow") this.#zoomIntoNarrowBar(bar);
        else if (bar) this.#zoomToNode(bar.node);
    }

    /** @param {Bar} bar */
    #zoomIntoNarrowBar(bar) {
        const { parents, totals, subtreeEnds } = this.#model;
        const nodes = this.#listNarrowNodes(bar).sort(
            (left, right) => totals[right] - totals[left],
        );
        const node =
            nodes.find(node => this.#matches?.hasMatch(node, subtreeEnds[node])) ?? nodes[0];
        this.#zoomToNode(
            totals[node] >= this.#minShare * totals[parents[node]] ? parents[node] : node,
        );
    }

    /** @param {number} direction 1 for the next lighter match, -1 for the next heavier one. */
    #selectNextMatch(direction) {
        const nodes = this.#matches?.listOutermost(0) ?? [];
        const index = nodes.indexOf(this.#selectedNode);
        const node = index < 0 ? nodes[0] : nodes.at((index + direction) % nodes.length);
        if (node !== undefined) this.#revealNode(node);
    }

    /** @param {"parent" | "child" | "previous" | "next"} relation */
    #moveSelection(relation) {
        const node =
            this.#selectedNode === NO_NODE ? this.#zoomedNode : this.#findRelative(relation);
        if (node !== NO_NODE) this.#selectNode(node);
    }

    /** @param {"parent" | "child" | "previous" | "next"} relation */
    #findRelative(relation) {
        const model = this.#model;
        const node = this.#selectedNode;
        if (relation === "parent") return model.parents[node];
        if (relation === "child") {
            const children = model.listChildren((this.#findBar(node)?.endNode ?? node + 1) - 1);
            const heaviest = children.sort(
                (left, right) => model.totals[right] - model.totals[left],
            )[0];
            return (
                children.find(child => model.isInSubtree(child, this.#zoomedNode)) ??
                heaviest ??
                NO_NODE
            );
        }
        const { depth } = model.data.nodes;
        if (relation === "next") return depth.indexOf(depth[node], node + 1);
        return node > 0 ? depth.lastIndexOf(depth[node], node - 1) : NO_NODE;
    }

    /**
     * @param {Bar} bar
     * @param {{x: number, y: number}} position
     */
    #openMenu({ node }, position) {
        const model = this.#model;
        const { nodes, labels } = model.data;
        const label = nodes.label[node];
        const traceCall = () => {
            this.#tracedNode = node;
            this.#revealNode(node);
        };
        const items = [
            {
                label: "This call",
                detail: model.describeWeight(nodes.self[node], " in function"),
                action: traceCall,
            },
            {
                label: "Its subtree",
                detail: model.describeWeight(model.totals[node], " in subtree"),
                action: () => this.#zoomToNode(node),
            },
        ];
        if (node !== 0)
            items.push({
                label: "All calls of this function",
                detail: `${model.describeWeight(labels.total[label], " in subtrees")}; ${model.describeWeight(labels.self[label], " in function", false)}`,
                action: () => {
                    this.#resetView();
                    this.searchBox.searchExactName(labels.name[label]);
                },
            });
        const fold = this.#foldByNode.get(node);
        if (fold)
            items.push({
                label: fold.isOpen ? "Fold" : "Unfold",
                detail: formatCount(fold.nodes.length, "frame"),
                action: () => this.#toggleFold(node),
            });
        openContextMenu(this.element, position, model.getName(node), items, this.#surface.element);
    }

    // ---- Input ----

    #bindPointer() {
        const surface = this.#surface;
        const { element } = surface;
        element.addEventListener("mousemove", event =>
            this.#showDetails(surface.getEventBar(event) ?? this.#findBar(this.#selectedNode)),
        );
        element.addEventListener("mouseleave", () =>
            this.#showDetails(this.#findBar(this.#selectedNode)),
        );
        element.addEventListener("click", event => {
            const bar = surface.getEventBar(event);
            if (bar && /** @type {Element} */ (event.target).matches(".fold-toggle"))
                this.#toggleFold(bar.node);
            else this.#activateBar(bar);
        });
        // A middle click is handled on the press, before the browser starts to autoscroll.
        element.addEventListener("mousedown", event => {
            const bar = surface.getEventBar(event);
            if (event.button !== 1 || !bar || !this.#foldByNode.has(bar.node)) return;
            event.preventDefault();
            this.#toggleFold(bar.node);
        });
        element.addEventListener("contextmenu", event => {
            const bar = surface.getEventBar(event);
            if (!bar) return;
            event.preventDefault();
            this.#openMenu(bar, { x: event.clientX, y: event.clientY });
        });
    }

    #bindKeyboard() {
        const activateSelection = () => this.#activateBar(this.#findBar(this.#selectedNode));
        const openSelectionMenu = () => {
            const bar = this.#findBar(this.#selectedNode);
            if (bar) this.#openMenu(bar, this.#surface.getBarPosition(bar));
        };
        bindKeys(this.#surface.element, {
            ArrowUp: () => this.#moveSelection(this.#surface.style.isInverted ? "parent" : "child"),
            ArrowDown: () =>
                this.#moveSelection(this.#surface.style.isInverted ? "child" : "parent"),
            ArrowLeft: () => this.#moveSelection("previous"),
            ArrowRight: () => this.#moveSelection("next"),
            Enter: activateSelection,
            " ": activateSelection,
            Escape: () =>
                this.searchBox.input.value ? this.searchBox.setQuery("") : this.#resetView(),
            "/": () => this.searchBox.focus(),
            n: () => this.#selectNextMatch(1),
            N: () => this.#selectNextMatch(-1),
            f: () => this.#toggleFold(this.#selectedNode),
            m: openSelectionMenu,
            M: openSelectionMenu,
            ContextMenu: openSelectionMenu,
            "Shift+F10": openSelectionMenu,
        });
    }
}
