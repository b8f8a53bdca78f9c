// The result of a search. It covers every node of the data, however narrow.
import { formatPercent } from "./number_format.js";

/** @import { FlameModel } from "./flame_model.js" */
/** @import { NameMatcher } from "./search_box.js" */

export class FlameMatches {
    #model;
    /** Element i is the number of matching nodes before node i. */
    #prefixCounts;
    #labels;

    /**
     * @param {FlameModel} model
     * @param {NameMatcher} matcher
     */
    constructor(model, matcher) {
        const isLabelMatched = model.data.labels.name.map(name => matcher(name));
        const nodeLabels = model.data.nodes.label;
        this.#model = model;
        this.#labels = [...isLabelMatched.keys()].filter(label => isLabelMatched[label]);
        this.#prefixCounts = new Uint32Array(model.nodeCount + 1);
        for (let node = 1; node < model.nodeCount; node++)
            this.#prefixCounts[node + 1] =
                this.#prefixCounts[node] + Number(isLabelMatched[nodeLabels[node]]);
    }

    /**
     * Whether a node in [first, end) matches.
     * @param {number} first
     * @param {number} end
     */
    hasMatch(first, end = first + 1) {
        return this.#prefixCounts[end] > this.#prefixCounts[first];
    }

    /**
     * Returns the outermost matching nodes in the subtree of `root`, heaviest first.
     * @param {number} root
     */
    listOutermost(root) {
        const { subtreeEnds, totals } = this.#model;
        const nodes = [];
        for (let node = root; node < subtreeEnds[root];) {
            const isMatch = this.hasMatch(node);
            if (isMatch) nodes.push(node);
            node = isMatch ? subtreeEnds[node] : node + 1;
        }
        return nodes.sort((left, right) => totals[right] - totals[left]);
    }

    /** @param {number} root */
    #sumWeight(root) {
        return this.listOutermost(root).reduce((sum, node) => sum + this.#model.totals[node], 0);
    }

    /**
     * Returns the matched share of the graph and, if `zoomedNode` is not 0, of the view.
     * @param {number} zoomedNode
     */
    describe(zoomedNode) {
        const { nodes, labels, fullWeight } = this.#model.data;
        let weight = this.#sumWeight(0);
        // The function table includes pruned nodes. It is exact for one function, and gives two
        // lower bounds for several: the largest total, and the sum of the self weights.
        if (nodes.pruned) {
            const selfSum = this.#labels.reduce((sum, label) => sum + labels.self[label], 0);
            weight = this.#labels.reduce(
                (max, label) => Math.max(max, labels.total[label]),
                Math.max(weight, selfSum),
            );
        }
        if (weight === 0) return nodes.pruned ? "No match of 0.01% or more" : "No match";
        const boundPrefix = nodes.pruned ? "≥" : "";
        const text = `Matched ${this.#labels.length > 1 ? boundPrefix : ""}${formatPercent(weight / fullWeight)}`;
        if (zoomedNode === 0) return text;
        const viewShare = this.#sumWeight(zoomedNode) / this.#model.totals[zoomedNode];
        return `${text}, ${boundPrefix}${formatPercent(viewShare)} of view`;
    }
}
