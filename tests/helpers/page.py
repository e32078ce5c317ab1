"""Using fewcam's web page as a person does: with a finger, or with the keyboard."""

import os
import time
from pathlib import Path

from selenium.webdriver import ActionChains, Keys

from .browser import LAPTOP, PHONE, resize
from .command import wait_for
from .data import CHECKOUT, need

AXE = CHECKOUT / "node_modules" / "axe-core" / "axe.min.js"
_USABLE = "e => e.checkVisibility() && !e.matches(':disabled')"


class Page:
    def __init__(self, browser, link):
        self.browser, self.run = browser, browser.execute_script
        resize(browser, PHONE)
        browser.get(link)
        wait_for(lambda: browser.title != "fewcam")

    def wait(self, condition):
        try:
            return wait_for(lambda: condition() or time.sleep(0.04))
        except AssertionError:
            raise AssertionError(f"The page says: {self.text('body')} {self.browser.get_log('browser')}") from None

    def find(self, selector):
        """Once it is there to be used."""
        script = f"return [...document.querySelectorAll(arguments[0])].find({_USABLE})"
        return self.wait(lambda: self.run(script, selector))

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def shows(self, selector, words):
        self.wait(lambda: words in self.text(selector))

    def has_picture(self, selector):
        self.wait(lambda: self.find(selector).get_property("naturalWidth"))

    def is_painted(self):
        pixels = "overlay.getContext('2d').getImageData(0, 0, overlay.width, overlay.height).data"
        return self.run(f"return {pixels}.some(Boolean)")

    def point(self, selector, across=0.5, down=0.5):
        script = "arguments[0].scrollIntoView({block: 'nearest'}); return arguments[0].getBoundingClientRect()"
        box = self.run(script, self.find(selector))
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def touch(self, phase, *points):
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points})

    def tap(self, selector, *shares):
        self.touch("Start", self.point(selector, *shares))
        self.touch("End")

    def drag(self, start, end):
        """Between two points of the picture, which are shares of it."""
        self.swipe(self.point("#stage", *start), self.point("#stage", *end))

    def swipe(self, first, last):
        self.touch("Start", first)
        self.touch("Move", {axis: (first[axis] + last[axis]) / 2 for axis in "xy"})
        self.touch("Move", last)
        time.sleep(0.1)  # A finger that is still moving flings, and the next tap only stops that.
        self.touch("End")

    def open(self, tab):
        self.tap(f"#tabs [value={tab}]")
        self.find(f"#{tab}")

    def keys(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def press(self, selector, key=Keys.ENTER):
        self.find(selector).send_keys(key)

    def retype(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB)

    def choose(self, selector, value):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change'))"
        self.run(script, self.find(selector), value)

    def upload(self, selector, *files):
        self.browser.find_element("css selector", selector).send_keys("\n".join(map(str, files)))

    def check(self, name, screen=PHONE):
        """axe-core finds nothing, Tab reaches every control, nothing is too wide, and no name has become markup.

        If FEWCAM_SCREENSHOTS names a folder, the screen is saved there in both sizes.
        """
        need(AXE.exists(), "axe-core (npm install)")
        resize(self.browser, screen)
        if not self.run("return Boolean(window.axe)"):
            self.run(AXE.read_text("utf-8"))
        found = self.run("return axe.run({resultTypes: ['violations']}).then(found => found.violations)")
        assert [(each["id"], [node["html"] for node in each["nodes"]]) for each in found] == []
        assert self._beyond_the_keyboard() == []
        for size, each in {"laptop": LAPTOP, "phone": PHONE}.items():
            resize(self.browser, each)
            assert self.run("return document.documentElement.scrollWidth") <= each["width"]
            if folder := os.environ.get("FEWCAM_SCREENSHOTS"):
                self.run("scrollTo(0, 0)")
                self.browser.save_screenshot(Path(folder, f"{name}-{size}.png"))
        assert self.texts("b") == []

    def _beyond_the_keyboard(self):
        count = self.run(f"""
            const scope = document.querySelector("dialog[open]") ?? document;
            const controls = scope.querySelectorAll("a, button, select, input:not([type=radio]:not(:checked))");
            window.unreached = new Set([...controls].filter({_USABLE}));
            document.addEventListener("focusin", event => unreached.delete(event.target));
            return unreached.size""")
        self.keys(Keys.TAB * (count + 6))  # A date takes several.
        return self.run("return [...unreached].filter(each => each.isConnected).map(each => each.outerHTML)")
