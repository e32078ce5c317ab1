import json
import ssl
import urllib.request

import pytest
from PIL import Image
from PyQt6.QtWidgets import QApplication

from fewcam.app.gui import dialogs
from fewcam.app.gui.actions_dialog import ActionsDialog
from fewcam.app.gui.share_dialog import ShareDialog
from fewcam.app.session import events
from helpers.belt import Belt
from helpers.data import photographs
from helpers.scenes import write_frames


def test_actions_are_tried_saved_and_shown_on_the_card(ui, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_media", lambda *_: photographs("Lime")[0])
    ui.press("1", "K")
    dialog = ui.window.findChild(ActionsDialog)
    dialog.picture.activated.emit(dialog.picture.count() - 1)
    dialog.key.setEditText("jump")
    ui.click("Save")
    assert "no key called “jump”" in dialog.hint.text()
    dialog.key.setEditText("")
    ui.click("Try")
    assert (ui.window.player.isVisible(), ui.card(1).taught.actions) == (True, None)
    ui.click("Save")
    ui.wait(lambda: QApplication.activeModalWidget() is None)
    assert ui.card(1).actions_button.text() == "Actions: picture"


def test_the_tally_counts_and_is_reset(open_window, tmp_path):
    frames = (Image.fromarray(frame.pixels) for frame in Belt(1).frames(photographs("Lime")[:1], 200))
    ui = open_window(source=str(write_frames(tmp_path / "belt.avi", frames, 10)), strictness=0.0)
    ui.next(events.Answer)
    assert not ui.window.tally.isVisible()
    ui.press("1")
    ui.next(events.Answer, lambda answer: answer.prediction.label)
    ui.press("T")
    ui.wait(lambda: "1 × Class 1" in ui.window.tally.text.text())
    ui.press("Space")
    ui.click("Reset the tally")
    assert "Nothing has passed" in ui.window.tally.text.text()


def test_the_share_switch_serves_the_windows_own_project(ui, home):
    dialog = ui.window.findChild(ShareDialog)
    dialog.switch.setChecked(True)
    address = dialog.link.text().replace("/?", "/api/classes?")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(
        urllib.request.Request(address, json.dumps({"name": "mug"}).encode(), {"Content-Type": "application/json"})
    )
    ui.settle()
    assert ui.classes == {"mug": 0}
    with pytest.raises(OSError, match="401"):
        opener.open(address.partition("?")[0])
    dialog.network.setChecked(True)
    address = dialog.link.text().replace("/?", "/api/classes?")
    trust = ssl.create_default_context(cafile=home / "certificate.pem")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))
    assert (address.startswith("https://"), json.load(opener.open(address))[0]["name"]) == (True, "mug")
    body, kind = json.dumps({"corners": [0, 0, 0.5, 1]}).encode(), {"Content-Type": "application/json"}
    opener.open(urllib.request.Request(address.replace("classes", "region"), body, kind, method="PUT"))
    ui.wait(lambda: ui.window.preview.region.sides == (0.5, 1))
    dialog.switch.setChecked(False)
    with pytest.raises(OSError, match="refused"):
        opener.open(address)
