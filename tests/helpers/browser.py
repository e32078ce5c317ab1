"""A real browser, the size of a phone."""

import contextlib
import os
import shutil

from selenium import webdriver

from .data import need


@contextlib.contextmanager
def phone(*more_flags):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    need(program and shutil.which("chromedriver"), "Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync"
    for flag in [*flags.split(), *more_flags] + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 360, "height": 740, "touch": False}})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.page_load_strategy = "eager"  # A page with a live preview never finishes loading.
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        browser.implicitly_wait(30)
        yield browser
