"""The web page in Chromium, with a finger and with the keyboard."""

import shutil

import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

from fewcam.app.outputs.history import now
from fewcam.app.server.certificate import own_certificate
from fewcam.app.session import commands
from fewcam.core.history.entries import Doubt, Entry
from fewcam.core.history.file import HistoryFile
from fewcam.core.history.observer import encode
from fewcam.core.pictures.stills import read_picture
from fewcam.core.project.actions import Actions
from fewcam.core.tasks.inspect.views import WORDS
from fewcam.core.workflow.project import Project
from helpers.browser import LAPTOP, PHONE, resize
from helpers.data import data, photographs
from helpers.scenes import part, scene, write_frames
from helpers.session import stored_classes

LIME, TOMATO = photographs("Lime"), photographs("Vine-Tomato")


@pytest.fixture
def lime(tmp_path):
    return str(
        write_frames(tmp_path / "lime.avi", [Image.fromarray(read_picture(LIME[0])).resize((320, 240))] * 200, 2)
    )


def card(number, part):
    return f"#classes li[data-key='{number}'] .{part}"


def stored(served):
    return served.client.run(lambda workspace: workspace.project.settings)


def scenes(served):
    return served.client.session.snapshot.contents.scenes


def test_a_tap_and_a_hold_teach_but_a_finger_that_scrolls_does_not(serve, visit, lime):
    served = serve(source=lime)
    for number in range(1, 7):
        served.client.run(commands.add_class, number)
    page = visit(served)
    page.shows("#answer", "Nothing is taught yet")
    page.has_picture("#preview")
    start, top = page.point(card(2, "teach")), page.run("return scrollY")
    # On a busy computer the driver's finger would rest long enough to hold, so the page's timers wait for it.
    page.run("window.due = []; window.realTimeout = setTimeout; setTimeout = (run, ms) => due.push([run, ms])")
    page.swipe(start, start | {"y": start["y"] - 150})
    page.wait(lambda: page.run("return scrollY") > top + 50)
    page.run("setTimeout = realTimeout; due.forEach(([run, ms]) => ms < 1000 && run())")
    page.tap(card(3, "teach"))
    page.shows(card(3, "amount"), "1 shot")
    page.touch("Start", page.point(card(4, "teach")))
    page.wait(lambda: served.classes()["Class 4"] >= 3)
    page.touch("End")
    page.press(card(5, "teach"))
    page.shows(card(5, "amount"), "1 shot")
    page.keys("6")
    page.shows(card(6, "amount"), "1 shot")
    page.retype(card(6, "name"), "<b>2")
    page.wait(lambda: "<b>2" in served.classes())
    assert [served.classes()[name] for name in ("Class 1", "Class 2", "Class 3", "<b>2")] == [0, 0, 1, 1]
    for _ in range(4):
        served.ask("POST", "/api/undo")
    assert list(served.classes().values()) == [0, 0, 1, 0, 0, 0]


def test_photos_are_one_undo_despite_a_bad_one_and_undo_and_removal_say_what_they_do(
    shop, serve, visit, lime, tmp_path
):
    (tmp_path / "bad.jpg").write_text("no picture")
    page = visit(served := serve(source=lime))
    page.shows("#answer", "<b>x ")
    page.upload(card(2, "files"), TOMATO[4], tmp_path / "bad.jpg", TOMATO[5])
    page.shows("#notices", "Taught 2 of 3 photos. bad.jpg: Cannot read")
    page.shows("#undo", "Undo adding 2 shots to “tomato”")
    page.check("teach", LAPTOP)
    page.tap("#undo")
    page.shows(card(2, "amount"), "3 shots")

    page.tap(card(1, "remove"))
    page.shows("#question", "Remove “<b>x” and its 3 shots?")
    page.check("question")
    page.keys(Keys.ESCAPE)
    page.press(card(2, "remove"))
    page.press("#answers .primary")
    page.shows("#notices", "Removed “tomato”")
    served.ask("PATCH", "/api/classes/1", {"name": "lime"})
    page.shows("#undo", "renaming “<b>x” to “lime” (someone else's)")
    page.press("#undo")
    page.shows("#question", "not made on this device")
    served.ask("POST", "/api/classes/1/capture")
    page.press("#answers .primary")
    page.shows("#notices", "changed the project meanwhile")
    assert served.classes() == {"lime": 4}


def test_nothing_old_stays_on_screen_and_a_changed_token_is_named(shop, serve, visit, lime, monkeypatch):
    def is_blank():
        return not (
            page.is_painted()
            or page.texts(".winning")
            or page.find("#stage").find_element("id", "preview").is_displayed()
        )

    page = visit(served := serve(source=lime))
    page.wait(lambda: page.is_painted() and page.texts(".winning"))
    for tab in ("shots", "teach") * 6:  # A preview that was left open would use up the browser's six connections.
        page.open(tab)
        page.has_picture("#preview" if tab == "teach" else "#shot-list img")
    served.client.run(commands.choose_source, "camera:63")
    page.wait(lambda: is_blank() and "camera" in page.text("#answer").lower())
    served.client.run(commands.choose_source, lime)
    page.wait(page.is_painted)
    served.process.stop()
    page.shows("#answer", "cannot be reached")
    assert is_blank()
    again = serve(client=served.client, port=served.port)
    page.shows("#answer", "<b>x")
    page.has_picture("#preview")
    again.process.stop()
    monkeypatch.setenv("FEWCAM_TOKEN", "another")
    serve(client=served.client, port=served.port)
    page.shows("#answer", "token has changed")


def test_shots_are_moved_and_removed_and_the_strictness_region_and_zones_are_set(shop, serve, visit, lime):
    page = visit(served := serve(source=lime))
    page.open("shots")
    page.has_picture("#shot-list img")
    page.tap("#shot-list li")
    page.check("shots")
    page.tap("#move-shots")
    page.tap("#answers [value='2']")
    page.wait(lambda: served.classes() == {"<b>x": 2, "tomato": 4})
    page.shows("#shot-count", "0 of 2")
    page.press("#shot-list input", Keys.SPACE)
    page.press("#remove-shots")
    page.wait(lambda: served.classes() == {"<b>x": 1, "tomato": 4})

    page.open("setup")
    page.press("#strictness", Keys.RIGHT * 2)
    page.wait(lambda: stored(served).strictness == 0.1)
    page.press("#whole-frame")
    page.wait(lambda: stored(served).region.sides == (1, 1))
    page.drag((0.98, 0.98), (0.48, 0.58))
    page.wait(lambda: stored(served).region.sides == pytest.approx((0.5, 0.6), abs=0.02))
    page.press("#editor .shape", Keys.RIGHT * 5)
    page.wait(lambda: stored(served).region.x == pytest.approx(0.3, abs=0.015))
    page.check("region")

    def zones():
        return served.ask("GET", "/api/zones")[1]

    page.tap("#zones-choice")
    page.find("#add-zone")
    page.drag((0.1, 0.1), (0.4, 0.8))
    page.wait(zones)
    page.retype("#zone-name", "<b>a/?")
    page.wait(lambda: page.text("#editor .shape") == "<b>a/?")
    page.choose("#zone-expected", "2")
    page.press("#add-corner")
    page.press("#editor .handle[name='2']", Keys.RIGHT * 10)
    page.wait(lambda: max(x for x, _ in zones()[0]["points"]) == pytest.approx(0.5, abs=0.01))
    assert [(zone["name"], len(zone["points"]), zone["expected"]) for zone in zones()] == [("<b>a/?", 5, 2)]
    page.check("zones", LAPTOP)
    page.press("#add-zone")
    page.wait(lambda: len(zones()) == 2)
    page.open("teach")
    page.choose("#zone", "Zone 2")
    page.tap(card(1, "teach"))
    page.shows(card(1, "amount"), "2 shots")
    page.open("setup")
    page.press("#editor .shape", Keys.DELETE)
    page.wait(lambda: [zone["name"] for zone in zones()] == ["Zone 2"])


@pytest.mark.usefixtures("taught_size_only")
def test_boxes_are_taught_on_the_frozen_picture_with_proposals_and_edited_later(fruit_project, serve, visit, tmp_path):
    shutil.copyfile(fruit_project, tmp_path / "p.fewcam")
    picture, things = scene(["lime", "lime", "tomato", "garlic", "garlic"], 80)
    garlic = [((x / 640, y / 480), ((x + w) / 640, (y + h) / 480)) for _, (x, y, w, h) in things[3:]]
    served = serve(source=str(write_frames(tmp_path / "a.avi", [picture] * 2, 2)), strictness=0.5, crops=None)
    page = visit(served)
    page.shows("#answer", "× lime")
    page.tap("#freeze")
    page.has_picture("#frozen")
    served.client.run(commands.choose_source, str(write_frames(tmp_path / "b.avi", [Image.new("RGB", (640, 480))], 1)))
    page.wait(lambda: "lime?" in page.texts("#editor .shape"))
    for start, end in garlic:  # Not yet taught, it may be proposed as a lime. Drawing over that takes its place.
        page.drag(start, end)
    page.press("#add")
    page.check("boxes")
    page.tap(card(3, "teach"))
    page.shows(card(3, "amount"), "2 boxes")
    page.wait(lambda: page.texts("#editor .shape").count("lime?") == 2)
    page.press("#editor .shape[aria-label^='lime?']", Keys.DELETE)
    page.wait(lambda: page.text("#accept") == "Accept 2")
    page.tap("#accept")
    page.wait(lambda: sorted(box.label for box in scenes(served)[-1].boxes) == [1, 2, 3, 3])
    page.tap("#go-on")
    page.find("#freeze")
    taught = scenes(served)[-1]
    drawn = [at for at, box in enumerate(taught.boxes) if box.label == 3]
    assert [taught.boxes[at].corners for at in drawn] == [pytest.approx((*a, *b), abs=0.01) for a, b in garlic]
    assert served.client.run(lambda workspace: workspace.project.picture(taught.shot.id)).mean() > 100

    page.open("shots")
    page.tap("#shot-list li")
    page.tap("#edit-shot")
    page.press("#editor .shape[aria-label^='Class 3']", Keys.DOWN * 3)
    lowered = pytest.approx(taught.boxes[drawn[0]].corners[1] + 0.03)
    page.wait(lambda: scenes(served)[-1].boxes[drawn[0]].corners[1] == lowered)
    page.press("#not-this")
    page.wait(lambda: scenes(served)[-1].boxes[drawn[0]].label is None)
    page.shows("#editor", "not this")
    page.tap("#undo")
    page.wait(lambda: "not this" not in page.text("#editor"))
    page.tap("#go-on")

    scene(["garlic"], 81)[0].save(tmp_path / "photo.png")
    (tmp_path / "bad.png").write_text("no picture")
    page.find("#freeze")
    page.upload(card(1, "files"), tmp_path / "bad.png", tmp_path / "photo.png")
    page.shows("#notices", "bad.png: Cannot read")
    page.has_picture("#frozen")
    resize(page.browser, LAPTOP)
    mouse = ActionChains(page.browser, duration=0).move_to_element(page.find("#editor"))
    mouse.click_and_hold().move_by_offset(60, 60).release().perform()
    page.keys("2")
    page.wait(lambda: len(scenes(served)) == 5)
    assert scenes(served)[-1].boxes == ((2, pytest.approx((0.5, 0.5, 0.588, 0.617), abs=0.01)),)
    resize(page.browser, PHONE)
    page.tap("#go-on")

    page.open("setup")
    page.tap("#line-choice")
    page.find("#add-line")
    page.drag((0.3, 0.1), (0.4, 0.9))
    page.wait(lambda: stored(served).line == pytest.approx((0.3, 0.1, 0.4, 0.9), abs=0.01))
    page.check("line")
    page.open("teach")
    page.shows("#details", "Crossed the line")


def test_a_fault_is_shown_with_its_heat_and_its_reasons(tag_project, serve, visit, tmp_path):
    shutil.copyfile(tag_project, tmp_path / "p.fewcam")
    served = serve(source=str(write_frames(tmp_path / "a.avi", [part(50, "stain")[0]] * 2, 2)), model=None, crops=None)
    page = visit(served)
    page.shows("#answer", "Faulty")
    page.shows("#answer", WORDS[served.ask("GET", "/api/result")[1]["reasons"][0]])
    assert page.is_painted()
    page.check("inspect")


def test_a_take_is_recorded_and_the_skeleton_is_shown(serve, visit):
    served = serve(task="moves", model="hands", crops=None, source=str(data("moves", "finger", "left", "005.mp4")))
    page = visit(served)
    page.wait(page.is_painted)
    page.tap("#add")
    page.tap(card(1, "teach"))
    page.shows("#caption", "Get ready")
    page.shows(card(1, "amount"), "1 take")
    page.shows("#advice", "three takes")
    page.check("moves")
    page.open("shots")
    page.has_picture("#shot-list img")


def test_actions_are_edited_and_sound_starts_inside_a_tap(shop, serve, visit, lime):
    with Project(shop, write=True) as project:
        project.set_actions(2, Actions(address="http://127.0.0.1:9/webhook/SECRET"))
    page = visit(served := serve(source=lime))
    page.shows("#notices", "would call http://127.0.0.1:9/…")
    page.run("""
        window.heard = [];
        const watched = {resume: AudioContext, start: AudioBufferSourceNode, speak: SpeechSynthesis};
        for (const [name, owner] of Object.entries(watched)) {
            const real = owner.prototype[name];
            owner.prototype[name] = function (...given) {
                heard.push([name, window.event?.type ?? given[0]?.text ?? null].join());
                return real.apply(this, given);
            };
        }""")
    page.tap("#sound")
    assert page.wait(lambda: page.run("return heard")) == ["resume,click", "speak,click"]
    page.tap(card(2, "actions"))
    assert page.find("#locked") and page.run("return document.querySelector('#action-address').matches(':disabled')")
    page.check("actions")
    page.press("#cancel-actions")
    page.press(card(1, "actions"))
    page.choose("#action-sound", "chime")
    page.upload("#sound-file", LIME[0])
    page.shows("#actions-trouble", "Cannot read the upload")
    page.upload("#picture-file", TOMATO[0])
    page.shows("#action-picture", TOMATO[0].name)
    page.retype("#action-score", "0")
    page.press("#actions [type=submit]")
    page.has_picture("#illustration")
    page.wait(lambda: any(each.startswith("start") for each in page.run("return heard")))
    assert served.ask("GET", "/api/classes/1/actions")[1]["actions"]["sound"] == "chime"
    assert "SECRET" not in page.browser.page_source


def test_the_project_is_downloaded_and_another_is_started_and_left(shop, serve, visit, lime, tmp_path):
    page = visit(served := serve(source=lime))
    page.browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path / "d")}
    )
    page.open("project")
    page.has_picture("#kinds img")
    page.check("project")
    page.press("#download")
    page.wait((tmp_path / "d" / "p.fewcam").exists)
    assert stored_classes(tmp_path / "d" / "p.fewcam") == {"<b>x": 3, "tomato": 3}
    page.retype("#new-name", "Mugs & cups")
    page.tap("#kinds [value=classify]")
    page.tap("#answers .primary")
    page.shows("#answer", "Nothing is taught yet")
    assert (page.browser.title, page.texts("#classes li")) == ("Mugs & cups – fewcam", [])
    assert served.client.session.snapshot.source.address == lime
    page.open("project")
    page.tap("#project-list button")
    page.tap("#answers .primary")
    page.shows("#answer", "<b>x")


def test_the_history_is_looked_through_and_corrected_and_doubts_are_labelled(shop, serve, visit, lime):
    jpegs, time = [encode(read_picture(each)) for each in photographs("Garlic")[:3]], now()
    with HistoryFile(shop) as history:
        history.add([Entry(time, None, "<b>x", 0.6, jpeg=jpeg) for jpeg in jpegs], time)
        history.add([Doubt(time, None, "<b>x", 1, jpeg) for jpeg in jpegs[:2]], time)
    page = visit(served := serve(source=lime, strictness=0.9))
    page.open("history")
    page.shows("#history-count", "3 × <b>x")
    page.has_picture("#events img")
    page.check("history")
    page.tap("#events button")
    page.tap("#answers [value='2']")
    page.shows("#history-count", "2 × <b>x, 1 × tomato")
    page.choose("#history-label", "tomato")
    page.wait(lambda: len(page.texts("#events li")) == 1)

    page.open("review")
    page.has_picture("#doubts img")
    page.check("review")
    shown = len(page.texts("#doubts li"))
    page.press("#review-classes [data-key='1']")
    page.wait(lambda: served.classes() == {"<b>x": 3 + shown, "tomato": 4})
    page.shows("#undo", "to “<b>x”")
    page.tap("#undo")
    page.shows("#review-heading", "2 pictures in all")


def test_its_own_camera_teaches_over_https_with_no_websocket_and_comes_back_after_sleep(shop, serve, visit, browser):
    """As on an iPad, which may refuse a WebSocket whose certificate signs itself."""
    script = """
        window.WebSocket = class extends EventTarget {
            constructor() { super(); setTimeout(() => this.onerror()) }
            close() {}
        };
        const asked = window.asked = [], {mediaDevices, wakeLock} = navigator;
        for (const [owner, name] of mediaDevices ? [[mediaDevices, "getUserMedia"], [wakeLock, "request"]] : []) {
            const real = owner[name];
            owner[name] = wanted => (asked.push(wanted.video?.facingMode ?? wanted), real.call(owner, wanted));
        }
        window.sleep = hidden => {
            Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
            document.dispatchEvent(new Event("visibilitychange"));
        }"""
    added = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": script})
    page = visit(served := serve(source="browser", certificate=own_certificate("127.0.0.1")))
    browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", added)
    page.shows("#answer", "<b>x")
    assert served.ask("GET", "/api/result")[1]["source"] == "browser"
    page.choose("#facing", "user")
    page.find(".mirrored")
    page.check("camera")

    def other_device():
        return served.ask("POST", "/api/frames?device=other", TOMATO[0].read_bytes())[1]

    page.run("sleep(true)")
    page.wait(lambda: other_device()["leads"])
    page.run("sleep(false)")
    page.wait(lambda: other_device()["leads"] and "<b>x" in page.text("#answer"))
    page.wait(lambda: other_device() and served.ask("GET", "/api/result")[1].get("label") == "tomato")
    page.tap(card(1, "teach"))
    page.shows(card(1, "amount"), "4 shots")
    shot = served.client.run(
        lambda workspace: workspace.project.picture(workspace.project.contents().classes[0].shots[-1].id)
    )
    assert shot[..., 1].mean() > shot[..., 0].mean()
    assert page.run("return asked") == ["environment", "screen", "user", "screen", "user", "screen"]
