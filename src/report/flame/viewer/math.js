// Arithmetic and searching.

/**
 * Returns `value` limited to [min, max], or `max` if that is less than `min`.
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export function clamp(value, min, max) {
    return Math.min(Math.max(value, min), max);
}

/**
 * Returns the first index in [low, high) whose value is at least `key`, or `high`.
 * @param {ArrayLike<number>} values Ascending.
 * @param {number} key
 */
export function findLowerBound(values, key, low = 0, high = values.length) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (values[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * Returns the smallest of 1, 2 and 5 times a power of 10 that is at least `value`.
 * @param {number} value Positive.
 */
export function roundUpStep(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find(factor => factor * power >= value) ?? 10);
}
