// Keeps the selection and the visible range in the fragment of the address:
// #frame=NUMBER, #span=ID or #slice=LANE.INDEX, then &view=START:END in ticks.

/** @import { RecordingModel } from "./recording_model.js" */
/** @import { Timeline } from "./timeline.js" */

/**
 * @param {RecordingModel} model
 * @param {Timeline} timeline
 */
function formatSelection(model, { selection, frame }) {
    const kind = selection ? model.getClass(selection).kind : "frame";
    const { numbers } = model.frames;
    // Frame numbers and span ids can repeat. The short forms select the first occurrence.
    if (kind === "frame" && frame !== null && numbers.indexOf(numbers[frame]) === frame)
        return `frame=${numbers[frame]}&`;
    if (!selection) return "";
    const { lane, index } = selection;
    const first = kind === "span" ? model.findById("span", lane.ids[index]) : null;
    return first?.lane === lane && first.index === index
        ? `span=${lane.ids[index]}&`
        : `slice=${lane.position}.${index}&`;
}

/**
 * @param {RecordingModel} model
 * @param {Timeline} timeline
 */
export function writeAddress(model, timeline) {
    const { start, end } = timeline.viewport.target;
    history.replaceState(
        null,
        "",
        `#${formatSelection(model, timeline)}view=${Math.round(start)}:${Math.round(end)}`,
    );
}

/**
 * Shows what the address selects, or the worst frame if it has no valid parameter.
 * @param {RecordingModel} model
 * @param {Timeline} timeline
 */
export function applyAddress(model, timeline) {
    const parameters = new URLSearchParams(location.hash.slice(1));
    const readNumbers = (/** @type {string} */ name, separator = ":") =>
        (parameters.get(name) || "NaN").split(separator).map(Number);
    const frame = model.frames.numbers.indexOf(readNumbers("frame")[0]);
    const [position, index] = readNumbers("slice", ".");
    const lane = model.lanes[position];
    const span = parameters.has("span") ? model.findById("span", readNumbers("span")[0]) : null;
    const slice = lane?.starts[index] === undefined ? span : { lane, index };
    const [start, end] = readNumbers("view");
    const hasRange = start < end && Number.isFinite(end - start);
    if (slice) timeline.showSlice(slice, false);
    else if (frame >= 0) timeline.showFrame(frame, false);
    else if (!hasRange && model.data.worstFrame !== null)
        timeline.showFrame(model.data.worstFrame, false);
    else timeline.select(null);
    if (hasRange) timeline.viewport.setRange(start, end, false);
}
