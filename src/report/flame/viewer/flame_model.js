// The call tree of a flame graph, as written by report/flame/viewer_data.c. A node is its preorder
// index, so a subtree is a contiguous range and node 0 is the root.
import { formatCount, formatPercent, formatWeight } from "./number_format.js";

/** @import { WeightUnit } from "./number_format.js" */

/**
 * @typedef {object} FlameStyle
 * @property {boolean} isInverted
 * @property {boolean} isColoredByLabel Whether `colors` is indexed by label instead of by node.
 * @property {number[]} colors 0xRRGGBB.
 * @property {number[][]} folds The nodes of each fold, outermost first.
 * @property {{color: string, label: string}[]} legend
 */

/**
 * @typedef {object} FlameData
 * @property {string} title
 * @property {string[]} notes
 * @property {{text: string, stack: string, node: number | null, label: number | null}[]} findings
 * @property {WeightUnit} unit
 * @property {string} weightSuffix " per frame" or "".
 * @property {string} nameType
 * @property {number} fullWeight The weight that spans the full width.
 * @property {number} rowHeight
 * @property {number} fontSize
 * @property {string} fontFamily "" for the default.
 * @property {string} background "" for the default.
 * @property {boolean} isWidthFixed
 * @property {number} minWidth In pixels.
 * @property {number} minShare
 * @property {boolean} isReversed
 * @property {{name: string[], origin: string[], self: number[], total: number[]}} labels
 * @property {object} nodes
 * @property {number[]} nodes.depth
 * @property {number[]} nodes.label
 * @property {number[]} nodes.total
 * @property {number[]} nodes.self
 * @property {number[]} [nodes.start] Present if children are not packed to the left.
 * @property {number[]} [nodes.calls]
 * @property {number[]} [nodes.before] The total before, in a differential graph.
 * @property {number[]} [nodes.change]
 * @property {number[]} [nodes.selfChange]
 * @property {number[]} [nodes.pruned] The weight of children that the data does not include.
 * @property {FlameStyle[]} styles
 */

export class FlameModel {
    /** @param {FlameData} data */
    constructor(data) {
        const { depth, total, start } = data.nodes;
        this.data = data;
        this.nodeCount = depth.length;
        this.totals = total;
        this.parents = new Int32Array(this.nodeCount).fill(-1);
        this.subtreeEnds = new Int32Array(this.nodeCount).fill(this.nodeCount);
        this.starts = new Float64Array(this.nodeCount);
        const nextChildStarts = new Float64Array(this.nodeCount);
        for (let node = 1; node < this.nodeCount; node++) {
            let parent = node - 1;
            for (; depth[parent] >= depth[node]; parent = this.parents[parent])
                this.subtreeEnds[parent] = node;
            this.parents[node] = parent;
            this.starts[node] = nextChildStarts[node] = start?.[node] ?? nextChildStarts[parent];
            nextChildStarts[parent] += total[node];
        }
    }

    /** @param {number} node */
    getName(node) {
        return this.data.labels.name[this.data.nodes.label[node]];
    }

    /** @param {number} node */
    listChildren(node) {
        const children = [];
        for (let child = node + 1; child < this.subtreeEnds[node]; child = this.subtreeEnds[child])
            children.push(child);
        return children;
    }

    /**
     * Returns the nodes from the root to `node`, both included.
     * @param {number} node
     */
    listPath(node) {
        const path = [];
        for (let current = node; current >= 0; current = this.parents[current]) path.push(current);
        return path.reverse();
    }

    /**
     * @param {number} root
     * @param {number} node
     */
    isInSubtree(root, node) {
        return node >= root && node < this.subtreeEnds[root];
    }

    /**
     * Returns "12 samples, 3.45%".
     * @param {number} weight
     * @param {string} qualifier Text between the weight and the percentage.
     * @param {boolean} hasUnitName
     */
    describeWeight(weight, qualifier = "", hasUnitName = true) {
        const { unit, weightSuffix, fullWeight } = this.data;
        const text = formatWeight(weight, unit, hasUnitName) + (hasUnitName ? weightSuffix : "");
        return `${text}${qualifier}, ${formatPercent(weight / fullWeight)}`;
    }

    /** @param {number} change */
    #formatChange(change) {
        return (change > 0 ? "+" : "-") + formatWeight(Math.abs(change), this.data.unit);
    }

    /**
     * Returns the text that follows the name in the tooltip of the static SVG.
     * @param {number} node
     */
    describeNode(node) {
        const { label, self, calls, before, change, selfChange } = this.data.nodes;
        const fields = [this.describeWeight(this.totals[node], " in subtree")];
        if (before && change) {
            const percent =
                (change[node] > 0 ? "+" : "") + formatPercent(change[node] / before[node], 1);
            const relative = before[node] ? percent : "new";
            fields.push(
                change[node] ? `${this.#formatChange(change[node])}, ${relative}` : "unchanged",
            );
        }
        const selfText = this.describeWeight(self[node], " in function", false);
        fields.push(
            selfChange?.[node] ? `${selfText}, ${this.#formatChange(selfChange[node])}` : selfText,
        );
        if (calls?.[node])
            fields.push(formatCount(calls[node], "call"), this.data.labels.origin[label[node]]);
        return `(${fields.filter(Boolean).join("; ")})`;
    }
}
