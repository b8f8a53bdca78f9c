"""Measures the HTML report: its size, the time to write it, and its speed in headless Chromium.

    report.py BUILD_DIRECTORY

Chromium renders in software here, so the times per frame include rasterization.
"""
import importlib
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from bench import run_tool

BROWSER_DRIVER_DIRECTORY = Path(__file__).resolve().parents[2] / "tests/browser"
FRAME_COUNTS = {"600 frames": 600, "1M spans": 60_000, "10M spans": 600_000}
RUN_COUNT = 5

# Zooms from the entire recording down to single spans, panning at each level. Returns the
# milliseconds from each wheel event until the timeline is drawn and rasterized.
MEASURE_INTERACTION = """(async () => {
    const canvas = document.querySelector("#timeline-canvas");
    const {left, top, width} = canvas.getBoundingClientRect();
    const requestFrame = requestAnimationFrame;
    const pendingCallbacks = [];
    window.requestAnimationFrame = callback => pendingCallbacks.push(callback);
    canvas.dispatchEvent(new KeyboardEvent("keydown", {key: "f"}));
    const times = [];
    for (let step = 0; step < 160; step++) {
        await new Promise(requestFrame);
        const start = performance.now();
        const delta = step % 2 ? {deltaX: 40} : {deltaY: -50};
        const position = {clientX: left + width / 2, clientY: top};
        canvas.dispatchEvent(new WheelEvent("wheel", {...delta, ...position}));
        for (const callback of pendingCallbacks.splice(0)) callback();
        canvas.getContext("2d").getImageData(0, 0, 1, 1);
        times.push(performance.now() - start);
    }
    return times;
})()"""


def measure_report(build: Path, browser: Any, recording: Path) -> list[str]:
    """Returns the cells of one row, from the span count on."""
    report = recording.with_suffix(".html")
    write_seconds, open_seconds = [], []
    for _ in range(RUN_COUNT):
        start = time.perf_counter()
        run_tool(build, "report", recording, "-o", report)
        write_seconds.append(time.perf_counter() - start)
        start = time.perf_counter()
        browser.open_file(report)
        open_seconds.append(time.perf_counter() - start)
    frame_times = sorted(browser.evaluate_script(MEASURE_INTERACTION))
    if browser.errors:
        raise RuntimeError(f"{report}: {browser.errors}")
    groups = json.loads(run_tool(build, "spans", recording, "--all", "--json"))["data"]
    return [
        f"{sum(group['calls'] for group in groups):,}",
        f"{report.stat().st_size / 1e6:.2f} MB",
        f"{statistics.median(write_seconds):.2f} s",
        f"{statistics.median(open_seconds):.2f} s",
        f"{statistics.median(frame_times):.1f} ms",
        f"{frame_times[len(frame_times) * 95 // 100]:.1f} ms",
    ]


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    sys.path.append(str(BROWSER_DRIVER_DIRECTORY))
    browser = importlib.import_module("chromium").Chromium()
    print("| Report | Spans | Size | Written in | Usable in | Pan and zoom, median | p95 |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    try:
        browser.set_window_size(1920, 1080)
        browser.set_preferences()
        with tempfile.TemporaryDirectory() as directory:
            for title, frame_count in FRAME_COUNTS.items():
                recording = Path(directory) / f"{frame_count}.kuitrace"
                run_tool(
                    build, "synth", recording, "--frames", frame_count, "--spans-per-frame", 17
                )
                print("|", " | ".join([title, *measure_report(build, browser, recording)]), "|")
    finally:
        browser.close()


if __name__ == "__main__":
    main()
