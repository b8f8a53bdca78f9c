// The frames and the timeline of a recording. report/html/frame_data.c and timeline_data.c define
// the binary layout. Times are in ticks.
import { findLowerBound } from "../../flame/viewer/math.js";
import { decodeZigzag, VarintReader } from "./payload.js";

/**
 * @typedef {object} SliceClass What the slices of one name have in common.
 * @property {string} name
 * @property {string} category
 * @property {"frame" | "present" | "span" | "asleep" | "instant"} kind
 * @property {boolean} isCut
 */

/**
 * @typedef {object} RecordingData
 * @property {number} ticksPerUs
 * @property {number | null} budget
 * @property {number} frameCount
 * @property {number | null} worstFrame A position among the report's frames.
 * @property {string[]} verdicts
 * @property {{cause: string, frames: number, lost: number, worst: number}[]} hitches
 * @property {string[]} rows
 * @property {{row: number, track: number, level: number, count: number}[]} lanes From top to bottom.
 * @property {SliceClass[]} classes
 * @property {import("./series_charts.js").Series[]} series
 */

/** @typedef {{lane: Lane, index: number}} Slice */

/** One depth of a row, or its instants at level 0. Its slices are sorted and do not overlap. */
export class Lane {
    /**
     * @param {RecordingData} data
     * @param {number} position The index in data.lanes.
     * @param {VarintReader} reader
     */
    constructor(data, position, reader) {
        const { row, track, level, count } = data.lanes[position];
        /** A track's overflow rows share the heading of its first row. */
        this.hasHeading = data.lanes[position - 1]?.track !== track;
        this.position = position;
        this.row = row;
        this.level = level;
        this.count = count;
        this.starts = new Float64Array(count);
        this.ends = new Float64Array(count);
        this.selfTimes = new Float64Array(count);
        this.cpuTimes = new Float64Array(count);
        this.classes = new Uint32Array(count);
        /** A span's id, or the frame index of a "frame" or "present" slice. */
        this.ids = new Uint32Array(count);
        for (let index = 0, time = 0, id = 0; index < count; index++) {
            this.classes[index] = reader.readUnsigned();
            this.starts[index] = time += reader.readUnsigned();
            if (level === 0) {
                this.ends[index] = time;
                continue;
            }
            const duration = reader.readUnsigned();
            this.ends[index] = time += duration;
            this.ids[index] = id += reader.readZigzag();
            if (data.classes[this.classes[index]].kind !== "span") continue;
            this.selfTimes[index] = duration - reader.readZigzag();
            this.cpuTimes[index] = duration - decodeZigzag(reader.readOptional());
        }
    }
}

/** The frames in scope. A frame is identified by its position in these arrays. */
export class FrameTable {
    #bytes;

    /**
     * @param {number} count
     * @param {Uint8Array} bytes
     */
    constructor(count, bytes) {
        const reader = new VarintReader(bytes);
        const createColumn = () => new Float64Array(count);
        this.#bytes = bytes;
        this.count = count;
        /** In the recording's frame table. */
        this.indexes = createColumn();
        this.numbers = createColumn();
        this.begins = createColumn();
        this.ends = createColumn();
        this.gaps = createColumn();
        this.busyGaps = createColumn();
        this.workTimes = createColumn();
        this.stalls = createColumn();
        this.verdicts = new Uint8Array(count);
        /** An index into RecordingData.hitches, or NaN if the frame is not a hitch. */
        this.hitchRows = createColumn();
        this.causeSpanIds = createColumn();
        this.textStarts = createColumn();
        this.textEnds = createColumn();
        for (let frame = 0, index = 0, number = 0, begin = 0; frame < count; frame++) {
            this.indexes[frame] = index += reader.readUnsigned();
            this.numbers[frame] = number += reader.readZigzag();
            this.begins[frame] = begin += reader.readZigzag();
            this.ends[frame] = begin + reader.readUnsigned();
            this.gaps[frame] = reader.readUnsigned();
            this.busyGaps[frame] = reader.readUnsigned();
            this.workTimes[frame] = reader.readOptional();
            this.stalls[frame] = reader.readOptional();
            this.verdicts[frame] = reader.readUnsigned();
            this.hitchRows[frame] = reader.readOptional();
            this.causeSpanIds[frame] = reader.readOptional();
            ({ start: this.textStarts[frame], end: this.textEnds[frame] } = reader.skipBytes());
        }
    }

    /**
     * Returns the frame's report, whose first line is the verdict; "" if it was omitted.
     * @param {number} frame
     */
    getText(frame) {
        return new TextDecoder().decode(
            this.#bytes.subarray(this.textStarts[frame], this.textEnds[frame]),
        );
    }

    /**
     * Returns the frame that contains `time` in its gap or its duration, or null.
     * @param {number} time
     */
    findOwner(time) {
        const next = findLowerBound(this.begins, time + 1);
        if (next > 0 && time < Math.max(this.ends[next - 1], this.begins[next - 1] + 1))
            return next - 1;
        return next < this.count && time >= this.begins[next] - this.gaps[next] ? next : null;
    }
}

export class RecordingModel {
    /**
     * @param {RecordingData} data
     * @param {Uint8Array} frameBytes
     * @param {Uint8Array} sliceBytes
     */
    constructor(data, frameBytes, sliceBytes) {
        const reader = new VarintReader(sliceBytes);
        this.data = data;
        this.frames = new FrameTable(data.frameCount, frameBytes);
        this.lanes = data.lanes.map((_, position) => new Lane(data, position, reader));
        const firstBegin = this.frames.begins.at(0) ?? (this.lanes.length ? Infinity : 0);
        this.start = this.lanes.reduce((time, lane) => Math.min(time, lane.starts[0]), firstBegin);
        const minEnd = Math.max(this.frames.ends.at(-1) ?? 0, this.start + 1);
        this.end = this.lanes.reduce(
            (time, lane) => Math.max(time, lane.ends[lane.count - 1]),
            minEnd,
        );
    }

    /** @param {Slice} slice */
    getClass({ lane, index }) {
        return this.data.classes[lane.classes[index]];
    }

    /** @param {Slice} slice */
    getName(slice) {
        const { name, kind } = this.getClass(slice);
        const frame = kind === "frame" ? this.findFrame(slice) : null;
        return frame === null ? name : `${name} ${this.frames.numbers[frame]}`;
    }

    /** @param {Slice} slice */
    getDuration({ lane, index }) {
        return lane.ends[index] - lane.starts[index];
    }

    /**
     * Returns the frame that `slice` is, belongs to or starts in, or null.
     * @param {Slice} slice
     */
    findFrame(slice) {
        const { kind } = this.getClass(slice);
        if (kind !== "frame" && kind !== "present")
            return this.frames.findOwner(slice.lane.starts[slice.index]);
        const frame = findLowerBound(this.frames.indexes, slice.lane.ids[slice.index]);
        return frame < this.frames.count ? frame : null;
    }

    /**
     * Returns the first slice of `kind` with `id` that starts in [from, to], or null.
     * @param {SliceClass["kind"]} kind
     * @param {number} id
     * @returns {Slice | null}
     */
    findById(kind, id, from = -Infinity, to = Infinity) {
        for (const lane of this.lanes)
            for (
                let index = findLowerBound(lane.starts, from);
                index < lane.count && lane.starts[index] <= to;
                index++
            )
                if (lane.ids[index] === id && this.getClass({ lane, index }).kind === kind)
                    return { lane, index };
        return null;
    }

    /** @param {number} frame */
    findFrameSlice(frame) {
        const { indexes, begins } = this.frames;
        return this.findById("frame", indexes[frame], begins[frame], begins[frame]);
    }

    /** @param {number} frame */
    findCauseSlice(frame) {
        const { causeSpanIds, begins, gaps, ends } = this.frames;
        if (Number.isNaN(causeSpanIds[frame])) return null;
        return this.findById("span", causeSpanIds[frame], begins[frame] - gaps[frame], ends[frame]);
    }

    /**
     * Returns the spans that start in `frame` or in its gap.
     * @param {number} frame
     */
    listFrameSpans(frame) {
        const { begins, gaps, ends } = this.frames;
        const slices = [];
        for (const lane of this.lanes) {
            const endIndex = findLowerBound(lane.starts, Math.max(ends[frame], begins[frame] + 1));
            for (
                let index = findLowerBound(lane.starts, begins[frame] - gaps[frame]);
                index < endIndex;
                index++
            )
                if (this.getClass({ lane, index }).kind === "span") slices.push({ lane, index });
        }
        return slices;
    }

    /**
     * Returns the enclosing slice one level up in the same row, or null.
     * @param {Slice} slice
     * @returns {Slice | null}
     */
    findParent({ lane, index }) {
        if (lane.level < 2) return null;
        const parentLane = this.lanes[lane.position - 1];
        if (parentLane?.row !== lane.row) return null;
        const parentIndex = findLowerBound(parentLane.starts, lane.starts[index] + 1) - 1;
        return parentIndex >= 0 && parentLane.ends[parentIndex] >= lane.ends[index]
            ? { lane: parentLane, index: parentIndex }
            : null;
    }

    /**
     * Returns the first slice nested in `slice`, or null. For a frame it is its first span.
     * @param {Slice} slice
     * @returns {Slice | null}
     */
    findFirstChild(slice) {
        const start = slice.lane.starts[slice.index];
        const end = slice.lane.ends[slice.index];
        const isFrame = this.getClass(slice).kind === "frame";
        const laneCount = isFrame
            ? this.lanes.length
            : Math.min(slice.lane.position + 2, this.lanes.length);
        for (const lane of this.lanes.slice(slice.lane.position + 1, laneCount)) {
            const child = { lane, index: findLowerBound(lane.starts, start) };
            if (!(lane.starts[child.index] < end || lane.ends[child.index] <= end)) continue;
            if (
                isFrame
                    ? this.getClass(child).kind === "span"
                    : lane.row === slice.lane.row && slice.lane.level > 0
            )
                return child;
        }
        return null;
    }

    /**
     * Returns the slice of `lane` at or nearest to `time`.
     * @param {Lane} lane
     * @param {number} time
     * @returns {Slice}
     */
    findNearest(lane, time) {
        const index = Math.min(findLowerBound(lane.ends, time), lane.count - 1);
        const isPreviousNearer =
            index > 0 && time - lane.ends[index - 1] < lane.starts[index] - time;
        return { lane, index: isPreviousNearer ? index - 1 : index };
    }
}
