// The bars of a flame graph at one zoom level.

/** @import { FlameModel } from "./flame_model.js" */

/** @typedef {{nodes: number[], isOpen: boolean}} Fold */

/**
 * @typedef {object} Bar
 * @property {"call" | "fold" | "narrow" | "pruned"} kind A "narrow" bar stands for adjacent
 *     siblings under the minimum width, and a "pruned" bar for children that are not in the data.
 * @property {number} node The first node of the bar; for "pruned", the parent.
 * @property {number} endNode A search match in [node, endNode) highlights the bar.
 * @property {number} row
 * @property {number} left As a fraction of the view.
 * @property {number} width As a fraction of the view.
 * @property {boolean} isAncestor Whether it is a caller of the zoomed node.
 */

/**
 * @param {FlameModel} model
 * @param {Map<number, Fold>} foldByNode
 * @param {number} zoomedNode
 * @param {number} minShare The minimum width of a "call" bar, as a fraction of the view.
 * @returns {Bar[]}
 */
export function computeFlameBars(model, foldByNode, zoomedNode, minShare) {
    const { starts, totals, subtreeEnds } = model;
    const viewWeight = zoomedNode === 0 ? model.data.fullWeight : totals[zoomedNode];
    /** @type {Bar[]} */
    const bars = [];

    /**
     * @param {number} node
     * @param {number} row
     * @returns {Bar}
     */
    function createBar(node, row) {
        const left = (starts[node] - starts[zoomedNode]) / viewWeight;
        const width = totals[node] / viewWeight;
        return { kind: "call", node, endNode: node + 1, row, left, width, isAncestor: false };
    }

    /**
     * Appends the bar of `node`, or of its closed fold, and returns the last node that it covers.
     * @param {Bar} bar
     */
    function appendBar(bar) {
        const fold = foldByNode.get(bar.node);
        bars.push(bar);
        if (!fold || fold.isOpen) return bar.node;
        const lastNode = fold.nodes[fold.nodes.length - 1];
        bar.kind = "fold";
        bar.endNode = lastNode + 1;
        return lastNode;
    }

    let coveredNode = -1;
    for (const node of model.listPath(zoomedNode).slice(0, -1))
        if (node > coveredNode)
            coveredNode = appendBar({
                ...createBar(node, bars.length),
                left: 0,
                width: 1,
                isAncestor: true,
            });

    const pendingBars = [createBar(zoomedNode, bars.length)];
    for (let bar = pendingBars.pop(); bar; bar = pendingBars.pop()) {
        const parent = appendBar(bar);
        const row = bar.row + 1;
        /** @type {Bar | null} */
        let narrowBar = null;
        for (const child of model.listChildren(parent)) {
            const childBar = createBar(child, row);
            if (childBar.width >= minShare) {
                pendingBars.push(childBar);
                narrowBar = null;
            } else if (narrowBar && childBar.left - narrowBar.left - narrowBar.width < minShare) {
                narrowBar.width = childBar.left + childBar.width - narrowBar.left;
                narrowBar.endNode = subtreeEnds[child];
            } else {
                narrowBar = { ...childBar, kind: "narrow", endNode: subtreeEnds[child] };
                bars.push(narrowBar);
            }
        }
        const prunedWidth = (model.data.nodes.pruned?.[parent] ?? 0) / viewWeight;
        if (prunedWidth > 0) {
            const parentBar = createBar(parent, row);
            const left = parentBar.left + parentBar.width - prunedWidth;
            bars.push({ ...parentBar, kind: "pruned", endNode: parent, left, width: prunedWidth });
        }
    }
    return bars;
}
