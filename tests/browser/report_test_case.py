"""The base class of the HTML report's browser tests."""
import re
from types import SimpleNamespace

from browser_test_case import BrowserTestCase

# Records the text and the rectangles of each canvas's latest drawing in its `operations`.
RECORD_DRAWING = """
for (const method of ["clearRect", "fillRect", "fillText"]) {
    const original = CanvasRenderingContext2D.prototype[method];
    CanvasRenderingContext2D.prototype[method] = function (...args) {
        if (method === "clearRect") this.canvas.operations = [];
        this.canvas.operations.push([method, this.fillStyle, this.globalAlpha, ...args]);
        original.apply(this, args);
    };
}
// Makes the debounced update of the address immediate.
const setTimer = setTimeout;
window.setTimeout = callback => setTimer(callback);
"""


class ReportTestCase(BrowserTestCase):
    def setUp(self):
        super().setUp()
        call_method = self.browser.call_method
        script = call_method("Page.addScriptToEvaluateOnNewDocument", source=RECORD_DRAWING)
        self.addCleanup(call_method, "Page.removeScriptToEvaluateOnNewDocument", **script)

    def open_report(self, *args, command="report", fragment=""):
        (self.directory / "out.html").write_bytes(self.run_tool(command, *args).stdout)
        self.reopen_report(fragment)

    def reopen_report(self, fragment):
        self.browser.open_file(self.directory / "out.html", fragment)

    def list_operations(self, method, selector):
        self.browser.wait_until()
        operations = self.browser.get_property(selector, "operations")
        return [operation[1:] for operation in operations if operation[0] == method]

    def list_labels(self, selector="#timeline-canvas"):
        """Returns the text on a canvas, with its client coordinates."""
        operations = self.list_operations("fillText", selector)
        bounds = self.browser.get_bounds(selector)
        return [
            SimpleNamespace(text=text, x=bounds["x"] + x, y=bounds["y"] + y)
            for _, _, text, x, y, *_ in operations
        ]

    def get_label_position(self, text):
        label = next(label for label in self.list_labels() if label.text == text)
        return label.x + 4, label.y

    def get_fragment(self):
        self.browser.wait_until()
        return self.browser.evaluate_script("location.hash")

    def get_view(self):
        """Returns the timeline's range in ticks."""
        return tuple(map(int, re.search(r"view=(\d+):(\d+)", self.get_fragment()).groups()))

    def get_selection(self):
        return self.get_fragment()[1:].rpartition("&")[0]

    def list_table_rows(self, selector):
        return self.browser.evaluate_script(
            f"""[...document.querySelectorAll("{selector} tbody tr")]
                .map(row => [...row.cells].map(cell => cell.textContent))"""
        )
