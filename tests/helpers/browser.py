"""A real browser, the size of a phone or of a laptop."""

import contextlib
import os
import shutil

from selenium import webdriver

from .data import need

PHONE = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
LAPTOP = {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False}


def resize(browser, screen):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": screen["mobile"]})


def camera_flags(video):
    """The browser's camera shows this MJPEG or Y4M file, and asks nobody."""
    return (
        "use-fake-ui-for-media-stream",
        "use-fake-device-for-media-stream",
        f"use-file-for-fake-video-capture={video}",
    )


@contextlib.contextmanager
def phone(*more_flags):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    need(program and shutil.which("chromedriver"), "Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync no-proxy-server"
    for flag in [*flags.split(), *more_flags] + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.page_load_strategy = "eager"  # A page with a live preview never finishes loading.
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        browser.implicitly_wait(30)
        resize(browser, PHONE)
        yield browser
