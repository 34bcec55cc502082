"""A real browser in front of our pages, and the commands that serve them."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

LAPTOP = {"viewport": {"width": 1366, "height": 650}}
TABLET = {"viewport": {"width": 820, "height": 1100}, "has_touch": True, "device_scale_factor": 2}
PATIENCE_MS = 30_000


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@contextmanager
def serving(*arguments, prelude=""):
    """Runs `boost-tracker`, after any Python in `prelude`. Yields the process and its address."""
    main = f"{prelude}\nimport sys, boost_tracker.cli.main as m; sys.exit(m.main())"
    line = [sys.executable, "-c", main, *map(str, arguments), "--no-browser"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"http://127\S+/\S{20,}", line) for line in process.stdout)
            yield process, next(filter(None, found))[0]
        finally:
            process.kill()


class Tab:
    """One of our pages. Points are in the frame's pixels."""

    def __init__(self, browser, url, **device):
        self.context = browser.new_context(**(device or LAPTOP))
        self.page, self.errors, self.requests = self.context.new_page(), [], []
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self._home = url.partition("#")[0]

    def close(self):
        self.context.close()
        assert not self.errors
        assert all(url.startswith(self._home) for url in self.requests)

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def shows(self, selector, text):
        """Wait until the element holds this text or pattern; for "", until it is empty."""
        from playwright.sync_api import expect

        element = expect(self.page.locator(selector))
        (element.to_contain_text if text else element.to_have_text)(text, timeout=PATIENCE_MS)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def picture(self, expression, argument=None):
        """The value of JavaScript in which `picture` is the page's Picture."""
        script = 'document.querySelector("script").src'
        body = f"const {{ picture }} = await import({script}); return {expression};"
        return self.page.evaluate(f"async (argument) => {{ {body} }}", argument)

    def on_screen(self, point, offset=(0, 0)):
        area = self.page.locator("#picture").bounding_box()
        x, y = self.picture("picture.toScreen(argument)", list(point))
        return area["x"] + x + offset[0], area["y"] + y + offset[1]

    def drag(self, start, end, offset=(0, 0), release=True):
        """`offset` is in the screen's pixels, and shifts both ends."""
        start, end = self.on_screen(start, offset), self.on_screen(end, offset)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        if release:
            self.page.mouse.up()

    def swipe(self, *fingers):
        """Each finger is a start and an end."""
        touches = self.context.new_cdp_session(self.page)
        paths = [[self.on_screen(point) for point in finger] for finger in fingers]
        for kind, step in ("touchStart", 0), ("touchMove", 1), ("touchEnd", None):
            at = [] if step is None else [path[step] for path in paths]
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(at)]
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            # A finger that lifts in mid-move is a fling, and the next tap would only stop it.
            self.page.wait_for_timeout(150 * (kind == "touchMove"))
