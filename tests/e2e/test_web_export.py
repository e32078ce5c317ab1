"""`fewcam export --format web`, and its page in Chromium."""

import gzip
import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageOps
from selenium.webdriver import Keys

from fewcam.core import open_project
from fewcam.core.backbones.weights.cache import cache_folder
from fewcam.core.errors import UsageError
from fewcam.core.project.actions import Actions
from fewcam.core.project.sounds import generated_sound
from fewcam.core.workflow.project import Project
from fewcam.core.workflow.web_folder import folder_bytes
from fewcam.core.workflow.web_graphs import trial_pixels
from helpers import shelf
from helpers.browser import LAPTOP, camera_flags, phone
from helpers.command import fewcam, wait_for
from helpers.data import CHECKOUT, photographs
from helpers.exported import session_of
from helpers.giveaway import SOFTWARE_GPU, answer_for, hosting, load_model
from helpers.page import Page

CLASSES = {"<b>x": "Lime", "__proto__": "Vine-Tomato", "milk": "Arla-Standard-Milk"}
SECRET = "hunter2"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The project, the page's folder, and what the command said."""
    folder = tmp_path_factory.mktemp("web")
    project = open_project(folder / "<i>shop.fewcam", model="fast", crops=3)
    for name, product in CLASSES.items():
        project.teach(name, *photographs(product)[:3])
    with Project(project.path, write=True) as file:
        picture = file.add_media(photographs("Banana")[0].read_bytes())
        call = f"http://127.0.0.1:9/{SECRET}"
        file.set_actions(1, Actions(sound="chime", say=True, picture=picture, address=call, min_score=0.4))
        file.change_settings(source=f"rtsp://127.0.0.1:9/{SECRET}")
    done = fewcam("export", project.path, folder / "site" / "v1.0", "--format", "web")
    assert done.returncode == 0, done.stderr
    return project, folder / "site" / "v1.0", done


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its camera shows a lime. In the end, no page or worker may have asked another host for anything."""
    folder = tmp_path_factory.mktemp("browser")
    ImageOps.fit(Image.open(photographs("Lime")[0]), (320, 240)).save(folder / "lime.mjpeg", "JPEG")
    alone = "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", f"log-net-log={folder / 'network.json'}"
    with phone(*camera_flags(folder / "lime.mjpeg"), *SOFTWARE_GPU, *alone) as browser:
        yield browser
    lines = (folder / "network.json").read_text().splitlines()
    ours = [line for line in lines if '"initiator":"http://127.0.0.1' in line]
    assert {host for line in ours for host in re.findall(r'"url":"\w+://([^:/]+)', line)} == {"127.0.0.1"}


@pytest.fixture(autouse=True)
def no_script_errors(request):
    yield
    if "browser" in request.fixturenames:
        (browser := request.getfixturevalue("browser")).get("about:blank")
        assert [entry["message"] for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def open_module(browser, host, device="auto"):
    browser.get(f"{host.link}licences/")
    return load_model(browser, "../fewcam.js", device)


def assert_same(answer, prediction, within=0.03):
    assert (answer["label"], answer["best"]) == (prediction.label, prediction.best)
    assert answer["familiarity"] == pytest.approx(prediction.familiarity, abs=within)
    assert answer["scores"] == pytest.approx(prediction.scores, abs=within)


def test_the_folder_holds_no_picture_no_secret_and_no_path(exported):
    project, folder, done = exported
    assert "3 classes" in done.stdout and "The others are left out" in done.stderr
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    unpacked = [gzip.decompress(data) if path.suffix == ".gz" else data for path, data in files.items()]
    with Project(project.path) as file:
        shots = file.contents().shots.values()
        pictures = [picture for shot in shots for picture in (file.jpeg(shot.id), shot.thumbnail)]
    places = project.path.parent, cache_folder(), CHECKOUT, sys.prefix
    private = [SECRET.encode(), b"JFIF\0", *(str(place).encode() for place in places), *(p[-80:] for p in pictures)]
    assert [word for word in private if any(word in data for data in unpacked)] == []
    assert generated_sound("chime") in unpacked
    assert b"Copyright (c) Microsoft" in files[folder / "licences" / "onnxruntime-web.txt"]


def test_the_page_answers_for_the_camera_plays_its_sound_and_works_offline(exported, browser, tmp_path):
    listen = """window.heard = [];
        AudioBufferSourceNode.prototype.start = function () { heard.push(+this.buffer.duration.toFixed(2)) };
        speechSynthesis.speak = ({text}) => text.trim() && heard.push(text)"""
    with hosting(exported[1].parent) as host:
        page = Page(browser, f"{host.link}v1.0/")
        page.shows("#status", "works without a network")
        large = [path.rpartition("-")[2] for path in host.asked if path.endswith(".gz")]
        assert sorted(large) == ["cpu.onnx.gz", "cpu.wasm.gz", "head.onnx.gz", "weights.onnx.gz"]
        assert page.run("return crossOriginIsolated")
        page.check("giveaway-start")

    page = Page(browser, f"{host.link}v1.0/?again")
    page.run(listen)
    page.tap("#start")
    page.shows("#answer", "<b>x")
    page.wait(lambda: set(page.run("return heard")) == {0.65, "<b>x"})
    assert page.is_painted() and page.text("h1") == "<i>shop"
    page.check("giveaway-live")
    page.check("giveaway-live", LAPTOP)
    assert len(page.run("return heard")) == 2

    page.run("video.srcObject.getTracks()[0].dispatchEvent(new Event('ended'))")
    page.shows("#trouble", "The camera was lost")
    assert page.text("#answer") == "" and "%" not in page.text("#scores")
    page.upload("#file", photographs("Vine-Tomato")[0])
    page.shows("#answer", "__proto__")
    page.check("giveaway-picture")
    (tmp_path / "<b>.jpg").write_text("no picture")
    page.upload("#file", tmp_path / "<b>.jpg")
    page.shows("#trouble", "cannot read <b>.jpg")
    page.press("#start", Keys.SPACE)
    page.shows("#answer", "<b>x")

    page = Page(browser, f"{host.link}v1.0/example/")
    page.shows("p", "The camera shows: <b>x")
    page.check("giveaway-example")


def test_a_new_export_replaces_the_kept_one_and_a_missing_file_is_named(exported, browser, tmp_path):
    folder = shutil.copytree(exported[1], tmp_path / "page")
    with hosting(folder) as host:
        Page(browser, host.link).shows("#status", "works without a network")
        shutil.rmtree(folder)
        with pytest.warns(UserWarning, match="left out"):
            open_project(exported[0].path, head="ncm").export(folder, "web")
        (head,) = folder.glob("data/*head*")
        head.rename(tmp_path / "head")
        host.asked.clear()
        browser.refresh()
        wait_for(lambda: head.name in browser.execute_script("return document.body?.innerText ?? ''"))
        (tmp_path / "head").rename(head)
        page = Page(browser, host.link)
        assert not [path for path in host.asked if "weights" in path or "cpu.wasm" in path]
        kept = (
            "return caches.keys().then(([name]) => caches.open(name)).then(c => c.keys()).then(k => k.map(r => r.url))"
        )
        page.wait(lambda: [url for url in page.run(kept) if "head" in url] == [f"{host.link}data/{head.name}"])


def test_a_sketch_on_another_site_gets_the_answers_of_predict(exported, browser, tmp_path):
    """The host also unpacks the .gz files for the browser, as some do."""
    project, folder, _ = exported
    Image.open(photographs("Lime")[4]).resize((1500, 900)).save(large := tmp_path / "large.png")
    Image.open(photographs("Vine-Tomato")[5]).crop((0, 0, 91, 37)).save(small := tmp_path / "small.png")

    def headers(path):
        return {"Access-Control-Allow-Origin": "*", **({"Content-Encoding": "gzip"} if path.endswith(".gz") else {})}

    with hosting(folder, headers=headers) as host, hosting(tmp_path) as other:
        browser.get(other.link)
        assert load_model(browser, f"{host.link}fewcam.js") == "cpu"  # A software GPU is passed over.
        for file in large, small, photographs("Arla-Standard-Milk")[7], photographs("Banana")[0]:
            assert_same(named(browser, file), project.predict(file))


def named(browser, file):
    """WebDriver drops a key called __proto__."""
    browser.execute_script("""window.plain ??= model.predict.bind(model);
        model.predict = file => plain(file).then(JSON.stringify)""")
    return json.loads(answer_for(browser, file))


def test_webgpu_gives_the_same_answer_and_one_that_computes_wrongly_is_passed_over(exported, browser, tmp_path):
    project, folder, _ = exported
    with hosting(folder) as host:
        assert open_module(browser, host, "gpu") == "gpu"
        file = photographs("Lime")[6]
        assert_same(named(browser, file), project.predict(file))
        start = """navigator.gpu.requestAdapter = async () => ({});
            const [{Engine}, project] = [await import("../lib/engine.js"), structuredClone(model.project)];
            project.trial[0].reverse();
            return (await Engine.start(project, "auto", () => {})).plan"""
        plan = browser.execute_script(f"return (async () => {{ {start} }})()")
        assert (plan["device"], plan["build"]) == ("cpu", "cpu")


def test_a_video_rests_on_a_still_scene_follows_a_cut_and_waits_for_the_hold_time(exported, browser):
    script = """const {Stream} = await import("../lib/stream.js"), {Hold} = await import("../lib/hold.js");
        const {openNetworks} = await import("../lib/networks.js");
        const project = await (await fetch("../project.json")).json();
        const stream = new Stream(await openNetworks(project, {device: "cpu", build: "cpu", threads: 1}, () => {}));
        const [hold, said] = [new Hold(1.5), []];
        for (const [seconds, at] of [0, 0, 0, 0, 1, 1, 1, 1].entries()) {
            const picture = {width: 200, height: 200, data: Uint8ClampedArray.from(pictures[at])};
            const {answers: [answer], worked} = await stream.update(picture, seconds);
            said.push([answer.best, worked, hold.answer(answer, seconds).best]);
        }
        return said"""
    pictures = [
        np.array(Image.fromarray(shelf.thing(name)).convert("RGBA")).ravel().tolist() for name in ("lime", "milk")
    ]
    with hosting(exported[1]) as host:
        browser.get(f"{host.link}licences/")
        said = browser.execute_script(f"return (async pictures => {{ {script} }})(arguments[0])", pictures)
    bests, worked, held = zip(*said, strict=True)
    assert bests == 4 * ("<b>x",) + 4 * ("milk",)
    assert worked == 2 * (True, True, True, False)
    assert held == 6 * ("<b>x",) + 2 * ("milk",)


def test_zones_get_the_answers_and_the_verdict_of_predict(shelf_project, browser, tmp_path):
    path = shutil.copy(shelf_project, tmp_path)
    with Project(Path(path), write=True) as file:
        left, right = file.zones()
        numbers = {entry.name: entry.number for entry in file.contents().classes}
        polygon = replace(left, name="<b>x", points=((0.04, 0), (0.5, 0.1), (0.45, 1), (0, 0.9)))
        limited = replace(right, classes=frozenset({numbers["tomato"], numbers["milk"]}), expected=numbers["milk"])
        file.set_zones([polygon, limited])
    (project := open_project(path)).export(tmp_path / "page", "web")
    with hosting(tmp_path / "page") as host:
        page, verdicts = Page(browser, host.link), []
        load_model(browser)
        for things in ("lime", "milk"), ("tomato", "lime"), ("grey", "tomato"):
            Image.fromarray(shelf.shelf(*things, 4)).save(file := tmp_path / "shelf.png")
            answer, prediction = answer_for(browser, file), project.predict(file)
            assert_same(answer, prediction, 0.05)
            for name, zone in prediction.zones.items():
                assert_same(answer["zones"][name], zone, 0.05)
            assert (answer["counts"], tuple(answer["failed"])) == (prediction.counts, prediction.failed)
            verdicts.append((answer["label"], answer["zones"]["<b>x"]["label"]))
        assert verdicts == [("pass", "lime"), ("fail", "tomato"), ("fail", None)]
        page.upload("#file", file)
        page.shows("#answer", "Fail: right")
        page.check("giveaway-zones")
        page.tap("#start")
        page.shows("#scores", "<b>x: lime")


def test_what_a_page_cannot_run_is_refused_with_the_reason(exported, fruit_project, tag_project, tmp_path):
    for path, options, out, reason in (
        (fruit_project, {}, "page", "task is detect"),
        (tag_project, {}, "page", "task is inspect"),
        (exported[0].path, {"model": "hands"}, "page", "landmarks"),
        (exported[0].path, {}, "page.onnx", "is a folder"),
    ):
        with pytest.raises(UsageError, match=reason):
            open_project(path, **options).export(tmp_path / out, "web")
        assert not (tmp_path / out).exists()


def test_the_default_model_fits_in_60_mb_and_its_two_graphs_agree(exported, tmp_path):
    with pytest.warns(UserWarning, match="left out"):
        open_project(exported[0].path, model="default", crops=1).export(tmp_path / "page", "web")
    assert folder_bytes(tmp_path / "page") <= 60e6
    about = json.loads((tmp_path / "page" / "project.json").read_text())
    graphs = {name: gzip.decompress((tmp_path / "page" / path).read_bytes()) for name, path in about["graphs"].items()}
    # ONNX Runtime's own operators either have no WebGPU form or, like its fused attention, gave wrong features there.
    assert {node.domain for node in onnx.load_from_string(graphs["gpu"]).graph.node} == {""}
    (tmp_path / "cpu.onnx").write_bytes(graphs["cpu"] + graphs["weights"])
    pixels = {f"pixels{at}": trial_pixels(size) for at, size in enumerate(about["sizes"])}
    for int8, floats in zip(session_of(tmp_path / "cpu.onnx").run(None, pixels), about["trial"], strict=True):
        assert np.corrcoef(int8[0], floats)[0, 1] > 0.99
