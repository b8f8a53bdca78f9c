// The slices whose names match a search.
import { findLowerBound } from "../../flame/viewer/math.js";

/** @import { NameMatcher } from "../../flame/viewer/search_box.js" */
/** @import { RecordingModel, Slice } from "./recording_model.js" */

export class TimelineMatches {
    #model;

    /**
     * @param {RecordingModel} model
     * @param {NameMatcher} matcher
     */
    constructor(model, matcher) {
        const isClassMatched = model.data.classes.map(({ name }) => matcher(name));
        this.#model = model;
        /** The matching subset of each lane. */
        this.lanes = model.lanes.map(lane => {
            const buffer = new Uint32Array(lane.count);
            let count = 0;
            for (let index = 0; index < lane.count; index++)
                if (isClassMatched[lane.classes[index]]) buffer[count++] = index;
            const subset = {
                indexes: buffer.slice(0, count),
                starts: new Float64Array(count),
                ends: new Float64Array(count),
            };
            for (let index = 0; index < count; index++) {
                subset.starts[index] = lane.starts[buffer[index]];
                subset.ends[index] = lane.ends[buffer[index]];
            }
            return subset;
        });
        this.count = this.lanes.reduce((sum, subset) => sum + subset.indexes.length, 0);
    }

    /**
     * Returns the next or previous match, ordered by start, then lane, then index. It wraps around.
     * @param {Slice | null} origin
     * @param {number} originTime Used if `origin` is null.
     * @param {number} direction 1 or -1.
     * @returns {Slice | null}
     */
    findAdjacent(origin, originTime, direction) {
        const time = origin ? origin.lane.starts[origin.index] : originTime;
        /** @type {Slice | null} */
        let best = null;
        for (const lane of direction > 0 ? this.#model.lanes : this.#model.lanes.toReversed()) {
            const { indexes, starts } = this.lanes[lane.position];
            const isAboveOrigin = lane.position < (origin?.lane.position ?? 0);
            const splitIndex =
                lane === origin?.lane
                    ? findLowerBound(indexes, origin.index + Number(direction > 0))
                    : findLowerBound(starts, time + Number(isAboveOrigin));
            const index = indexes[direction > 0 ? splitIndex : splitIndex - 1];
            if (
                index !== undefined &&
                (!best || direction * (lane.starts[index] - best.lane.starts[best.index]) < 0)
            )
                best = { lane, index };
        }
        return best || !Number.isFinite(time)
            ? best
            : this.findAdjacent(null, -direction * Infinity, direction);
    }
}
