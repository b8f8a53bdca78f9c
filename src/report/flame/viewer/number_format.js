// Number formatting. formatWeight matches kt_format_weight in report/tree/weight_format.c.

/**
 * @typedef {object} WeightUnit
 * @property {"time" | "bytes" | "count"} kind
 * @property {number} nsPerWeight For "time".
 * @property {string} name For "count": what is counted.
 */

const GROUPED_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const BYTE_UNITS = ["KiB", "MiB", "GiB", "TiB", "PiB"];

/** @param {number} value */
export function formatNumber(value) {
    const isTiny = value !== 0 && Math.abs(value) < 0.001;
    return isTiny ? value.toPrecision(3) : GROUPED_FORMAT.format(value);
}

/**
 * Returns "1 frame" or "1,200 frames".
 * @param {number} count
 * @param {string} singular
 * @param {string} plural
 */
export function formatCount(count, singular, plural = `${singular}s`) {
    return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

/**
 * @param {number} fraction
 * @param {number} decimalCount
 */
export function formatPercent(fraction, decimalCount = 2) {
    return `${(100 * fraction).toFixed(decimalCount)}%`;
}

/** @param {number} byteCount */
function formatBytes(byteCount) {
    if (byteCount < 1024) return `${formatNumber(byteCount)} B`;
    const exponent = Math.min(Math.floor(Math.log2(byteCount) / 10), BYTE_UNITS.length);
    return `${(byteCount / 1024 ** exponent).toFixed(2)} ${BYTE_UNITS[exponent - 1]}`;
}

/**
 * Rounds to the microsecond, except that a fractional duration under 100 µs is in nanoseconds.
 * @param {number} ticks
 * @param {number} ticksPerUs
 */
export function formatDuration(ticks, ticksPerUs) {
    if (ticks > 0 && ticks < 0.5) return ticksPerUs > 1 ? "<1 ns" : "<0.001 ms";
    const wholeTicks = Math.round(ticks);
    const microseconds = wholeTicks / ticksPerUs;
    if (microseconds < 100 && wholeTicks % ticksPerUs)
        return `${(wholeTicks * 1000) / ticksPerUs} ns`;
    return `${(Math.round(microseconds) / 1000).toFixed(3)} ms`;
}

/**
 * @param {number} weight
 * @param {WeightUnit} unit
 * @param {boolean} hasName Whether a count is followed by the unit's name.
 */
export function formatWeight(weight, unit, hasName = false) {
    const ticksPerUs = unit.nsPerWeight < 1000 ? 1000 : 1;
    if (unit.kind === "time")
        return formatDuration(weight * ((unit.nsPerWeight * ticksPerUs) / 1000), ticksPerUs);
    if (unit.kind === "bytes") return formatBytes(weight);
    return formatNumber(weight) + (hasName && unit.name ? ` ${unit.name}` : "");
}
