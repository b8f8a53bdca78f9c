"""The base class of the browser tests. All of them share one Chromium process."""
import atexit
import functools

from chromium import Chromium
from cli_test_case import CliTestCase


@functools.cache
def get_browser():
    browser = Chromium()
    atexit.register(browser.close)
    return browser


class BrowserTestCase(CliTestCase):
    """Every test also asserts that its last page logged no error and requested only itself."""

    def setUp(self):
        super().setUp()
        self.browser = get_browser()
        self.browser.open_url("about:blank")
        self.browser.set_window_size(1200, 800)
        self.browser.set_preferences()
        self.browser.move_pointer(0, 0)

    def tearDown(self):
        self.assertEqual(self.browser.errors, [])
        self.assertEqual(len(self.browser.requested_urls), 1, self.browser.requested_urls)
