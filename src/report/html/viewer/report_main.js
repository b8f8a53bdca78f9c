// The entry point of the HTML report. It adds a section for each part that the data has.
import { createButton } from "../../flame/viewer/dom.js";
import { createFlameSection, createSpanSection } from "./call_sections.js";
import { isDarkTheme, refreshTheme } from "./canvas_view.js";
import { createComparisonSection, createDistributionSection } from "./comparison_sections.js";
import { readPayload } from "./payload.js";
import { RecordingModel } from "./recording_model.js";
import { appendRecordingSections } from "./recording_sections.js";
import { createTrendSection } from "./trend_section.js";

/**
 * @typedef {object} ReportData
 * @property {import("./recording_model.js").RecordingData} [recording]
 * @property {import("../../flame/viewer/flame_model.js").FlameData} [flame]
 * @property {import("./call_sections.js").SpanTableData} [spans]
 * @property {import("./comparison_sections.js").ComparisonRow[]} [comparison]
 * @property {import("./comparison_sections.js").Distributions} [distributions]
 * @property {import("./trend_section.js").TrendData} [trend]
 */

function addThemeButton() {
    const toggleTheme = () => {
        document.documentElement.style.colorScheme = isDarkTheme() ? "light" : "dark";
        refreshTheme();
    };
    document
        .querySelector("header .toolbar")
        ?.append(createButton("Theme", toggleTheme, { id: "theme" }));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refreshTheme);
}

/** @param {HTMLElement} main */
async function startReport(main) {
    const [jsonBytes, frameBytes, sliceBytes] = await Promise.all(
        ["json-data", "frame-data", "slice-data"].map(readPayload),
    );
    /** @type {ReportData} */
    const data = JSON.parse(new TextDecoder().decode(jsonBytes));
    const model = data.recording && new RecordingModel(data.recording, frameBytes, sliceBytes);
    const recording = model && appendRecordingSections(main, model);
    const flame = data.flame?.nodes.depth.length ? createFlameSection(data.flame) : null;

    /** @param {import("./call_sections.js").SpanRow} row */
    const showSpanRow = ({ name, exampleId }) => {
        const slice = exampleId === undefined ? null : model?.findById("span", exampleId);
        flame?.graph.searchBox.searchExactName(name);
        if (slice) recording?.timeline.showSlice(slice);
        const view = slice ? recording?.timeline : flame?.graph;
        view?.element.scrollIntoView({ block: "nearest" });
        view?.focus();
    };
    const sections = [
        data.comparison && createComparisonSection(data.comparison),
        data.distributions && createDistributionSection(data.distributions),
        data.trend && createTrendSection(data.trend),
        flame?.element,
        data.spans?.rows.length ? createSpanSection(data.spans, showSpanRow) : null,
        recording?.seriesElement,
    ];
    main.append(...sections.filter(section => section instanceof HTMLElement));
    addThemeButton();
    recording?.timeline.focus();
}

const mainElement = /** @type {HTMLElement} */ (document.querySelector("main"));
startReport(mainElement)
    .catch(error => {
        mainElement.prepend(`The report cannot be shown: ${error}`);
        throw error;
    })
    .finally(() => mainElement.removeAttribute("aria-busy"));
