// The ticks of a time axis.
import { roundUpStep } from "../../flame/viewer/math.js";
import { formatNumber } from "../../flame/viewer/number_format.js";

const MIN_TICK_SPACING = 84;
const TIME_UNITS = [
    { name: "s", nanoseconds: 1e9, minStep: 1e8 },
    { name: "ms", nanoseconds: 1e6, minStep: 1e6 },
    { name: "µs", nanoseconds: 1e3, minStep: 1e3 },
    { name: "ns", nanoseconds: 1, minStep: 1 },
];

/**
 * Returns the ticks of the range [start, end], drawn `width` pixels wide. To stay short at any zoom,
 * labels are relative to `origin`, which is "" if they are absolute.
 * @param {number} start
 * @param {number} end
 * @param {number} width
 * @param {number} ticksPerUs
 */
export function computeRuler(start, end, width, ticksPerUs) {
    const step = roundUpStep(Math.max(((end - start) * MIN_TICK_SPACING) / width, 1));
    const tickNanoseconds = 1000 / ticksPerUs;
    const unit =
        TIME_UNITS.find(({ minStep }) => minStep <= step * tickNanoseconds) ?? TIME_UNITS[3];
    const unitTicks = unit.nanoseconds / tickNanoseconds;
    const originTicks =
        unit.name === "s" ? 0 : Math.floor(start / (1000 * unitTicks)) * 1000 * unitTicks;
    const marks = [];
    for (
        let index = 0, first = Math.ceil(start / step);
        index < width && (first + index) * step <= end;
        index++
    ) {
        const time = (first + index) * step;
        const label = `${originTicks ? "+" : ""}${formatNumber((time - originTicks) / unitTicks)} ${unit.name}`;
        marks.push({ x: Math.round(((time - start) / (end - start)) * width), label });
    }
    const decimalCount = 3 * Math.max(TIME_UNITS.indexOf(unit) - 1, 0);
    return {
        marks,
        origin: originTicks ? `${(originTicks / ticksPerUs / 1e6).toFixed(decimalCount)} s` : "",
    };
}
