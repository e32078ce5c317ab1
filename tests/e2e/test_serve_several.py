import shutil

import pytest
from PIL import Image
from selenium.webdriver.common.by import By

from helpers.browser import phone
from helpers.command import fewcam, json_lines, wait_for
from helpers.scenes import write_frames
from helpers.serving import serving
from helpers.shelf import shelf


def test_two_projects_share_a_source_and_a_page_and_keep_their_own_classes(shelf_project, tmp_path):
    video = write_frames(tmp_path / "a.avi", [Image.fromarray(shelf("lime", "milk"))] * 5)
    first, second = (shutil.copyfile(shelf_project, tmp_path / f"{name}.fewcam") for name in ("shop", "<b> #2"))
    other = "/projects/%3Cb%3E%20%232"
    with serving(first, second, "--source", video, "--output", tmp_path / "{project}.jsonl") as served:
        assert served.ask("DELETE", f"{other}/api/zones/left")[0] == 204
        summaries = ["left: lime; right: milk", "right: milk"]
        wait_for(lambda: [each["summary"] for each in served.ask("GET", "/api/projects")[1]] == summaries)
        assert served.ask("GET", "/projects/shop/api/zones") == served.ask("GET", "/api/zones")
        assert served.ask("GET", "/projects/none/api/zones")[0] == 404
        paths = f"{other}/api/zones", f"{other}/page.js", "/projects/none/page.js"
        assert [served.ask("GET", path, token=False)[0] for path in paths] == [401, 200, 200]
        with phone() as browser:
            browser.get(served.link)
            browser.find_element(By.LINK_TEXT, "<b> #2 – right: milk").click()
            wait_for(lambda: browser.title == "<b> #2 – fewcam")
            wait_for(lambda: browser.find_element(By.ID, "answer").text == "right: milk")
            browser.find_element(By.PARTIAL_LINK_TEXT, "shop").click()
            wait_for(lambda: browser.title == "shop – fewcam")
    for path, zones in (first, ["left", "right"]), (second, ["right"]):
        assert list(json_lines(path.with_suffix(".jsonl").read_text())[-1]["zones"]) == zones


@pytest.mark.parametrize(
    ("more", "cause"),
    [(["x/a.fewcam"], "called a"), (["--zone", "z=0,0,9,9"], "--zone would"), (["--output", "a.csv"], "{project}")],
)
def test_what_cannot_hold_for_several_projects_is_refused_before_any_is_made(tmp_path, more, cause):
    done = fewcam("serve", tmp_path / "a.fewcam", tmp_path / "b.fewcam", *more)
    assert (done.returncode, cause in done.stderr, list(tmp_path.glob("*.fewcam"))) == (2, True, [])
