"""Drives headless Chromium over its DevTools pipe, so that pointer and key events are trusted."""
import base64
import json
import os
import select
import shutil
import subprocess
import tempfile

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--remote-debugging-pipe",
]
TIMEOUT_SECONDS = 60
SHIFT_MODIFIER = 8
KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32}


def find_browser():
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if shutil.which(name):
            return name
    raise RuntimeError("chromium is not on PATH")


class Chromium:
    """One tab. Since the last open_file, `errors` has collected its exceptions and logged errors,
    and `requested_urls` its requests."""

    def __init__(self):
        self.profile_directory = tempfile.mkdtemp()
        flags = [*FLAGS, f"--user-data-dir={self.profile_directory}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and writes responses to descriptor 4.
        launcher = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", launcher, "sh", find_browser(), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.input_buffer, self.request_id, self.session = b"", 0, {}
        self.errors, self.requested_urls, self.is_loaded = [], [], False
        self.load_count = 0
        target = self.call_method("Target.createTarget", url="about:blank")
        self.session = self.call_method("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call_method(f"{domain}.enable")
        self.call_method("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()
            self.process.stdout.close()
            shutil.rmtree(self.profile_directory, ignore_errors=True)

    def receive_message(self):
        while b"\0" not in self.input_buffer:
            readable, _, _ = select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)
            chunk = readable and self.process.stdout.read(1 << 20)
            if not chunk:
                raise RuntimeError(f"Chromium exited or was silent for {TIMEOUT_SECONDS} s")
            self.input_buffer += chunk
        payload, self.input_buffer = self.input_buffer.split(b"\0", 1)
        message = json.loads(payload)
        method, params = message.get("method"), message.get("params")
        self.is_loaded |= method == "Page.loadEventFired"
        if method == "Runtime.exceptionThrown":
            self.errors.append(params["exceptionDetails"])
        elif method == "Log.entryAdded" and params["entry"]["level"] == "error":
            self.errors.append(params["entry"])
        elif method == "Network.requestWillBeSent":
            self.requested_urls.append(params["request"]["url"])
        return message

    def call_method(self, method, **params):
        self.request_id += 1
        request = {"id": self.request_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        message = self.receive_message()
        while message.get("id") != self.request_id:
            message = self.receive_message()
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def set_window_size(self, width, height, pixel_ratio=1):
        self.call_method(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=pixel_ratio,
            mobile=False,
        )
        self.wait_until(f"innerWidth === {width} && innerHeight === {height}")

    def set_preferences(self, color_scheme="light", reduced_motion="reduce"):
        """Returns once the page has received the change event, which may take several frames."""
        self.evaluate_script(
            f"""window.schemeQuery = matchMedia("(prefers-color-scheme: {color_scheme})");
            window.hasScheme = schemeQuery.matches;
            schemeQuery.onchange = () => window.hasScheme = true;"""
        )
        features = [
            {"name": "prefers-color-scheme", "value": color_scheme},
            {"name": "prefers-reduced-motion", "value": reduced_motion},
        ]
        self.call_method("Emulation.setEmulatedMedia", features=features)
        self.wait_until(
            f"hasScheme && matchMedia('(prefers-reduced-motion: {reduced_motion})').matches"
        )

    def set_fragment(self, fragment):
        """Returns once the page has received the hashchange event."""
        self.evaluate_script(
            f"""new Promise(resolve => {{
                addEventListener("hashchange", () => resolve(), {{once: true}});
                history.replaceState(null, "", "#"); // An unchanged fragment has no event.
                location.hash = {json.dumps(fragment)};
            }})"""
        )

    def open_file(self, path, fragment="", has_scripts=True):
        """Loads `path` anew. The query string differs each time, so a fragment is never enough."""
        self.load_count += 1
        self.open_url(f"{path.as_uri()}?{self.load_count}{fragment}", has_scripts)

    def open_url(self, url, has_scripts=True):
        self.call_method("Emulation.setScriptExecutionDisabled", value=not has_scripts)
        self.errors, self.requested_urls, self.is_loaded = [], [], False
        self.call_method("Page.navigate", url=url)
        while not self.is_loaded:
            self.receive_message()
        if has_scripts:
            self.wait_until("!document.querySelector('[aria-busy]')")

    def evaluate_script(self, expression):
        """Returns the value of `expression`, after awaiting it if it is a promise."""
        response = self.call_method(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in response:
            raise RuntimeError(f"{expression}: {response['result']}")
        return response["result"].get("value")

    def wait_until(self, condition="true"):
        """Waits until the expression `condition` is true, and then for the next drawn frame."""
        self.evaluate_script(
            f"""(async () => {{
                while (!({condition})) await new Promise(requestAnimationFrame);
                await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
            }})()"""
        )

    def get_property(self, selector, member):
        return self.evaluate_script(f"document.querySelector({json.dumps(selector)}).{member}")

    def get_text(self, selector):
        return self.get_property(selector, "textContent")

    def list_texts(self, selector):
        return self.evaluate_script(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"
        )

    def get_bounds(self, selector):
        return self.get_property(selector, "getBoundingClientRect().toJSON()")

    def send_mouse_event(self, kind, x, y, **params):
        self.call_method("Input.dispatchMouseEvent", type=kind, x=x, y=y, **params)

    def move_pointer(self, x, y):
        self.send_mouse_event("mouseMoved", x, y)

    def click_position(self, x, y, button="left", click_count=1):
        for count in range(1, click_count + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.send_mouse_event(kind, x, y, button=button, clickCount=count)

    def click_element(self, selector):
        self.get_property(selector, "scrollIntoView({block: 'nearest'})")
        bounds = self.get_bounds(selector)
        self.click_position(bounds["x"] + bounds["width"] / 2, bounds["y"] + bounds["height"] / 2)

    def drag_pointer(self, start, end):
        self.send_mouse_event("mousePressed", *start, button="left", clickCount=1)
        self.send_mouse_event("mouseMoved", *end, button="left", buttons=1)
        self.send_mouse_event("mouseReleased", *end, button="left", clickCount=1)

    def scroll_wheel(self, x, y, delta_x=0, delta_y=0, has_shift=False):
        modifiers = SHIFT_MODIFIER * has_shift
        self.send_mouse_event(
            "mouseWheel", x, y, deltaX=delta_x, deltaY=delta_y, modifiers=modifiers
        )

    def press_keys(self, *keys):
        """Each key is a KeyboardEvent.key value, optionally prefixed with "Shift+"."""
        for combination in keys:
            key = combination.removeprefix("Shift+")
            params = {
                "key": key,
                "modifiers": SHIFT_MODIFIER * (key != combination),
                "windowsVirtualKeyCode": KEY_CODES.get(key, 0),
            }
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            self.call_method("Input.dispatchKeyEvent", type="keyDown", text=text, **params)
            self.call_method("Input.dispatchKeyEvent", type="keyUp", **params)

    def save_screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call_method("Page.captureScreenshot")["data"]))
