import shutil
from contextlib import closing

from PIL import Image

from fewcam.app.outputs.home_assistant import Device
from fewcam.app.outputs.messages import Message
from fewcam.app.session import commands, events, model_loader, zone_commands
from fewcam.app.session.launch import Flags
from fewcam.app.session.session import Session
from fewcam.app.session.sharing import Shared
from fewcam.core.project.actions import Actions
from fewcam.core.workflow.project import Project
from helpers.command import wait_for
from helpers.scenes import write_frames
from helpers.session import Client
from helpers.shelf import shelf


def test_an_action_fires_in_each_zone_and_a_removed_zone_leaves_home_assistant(shelf_project, fast_model, tmp_path):
    video = write_frames(tmp_path / "a.avi", [Image.fromarray(shelf("lime", "lime"))] * 5)
    path, device = shutil.copyfile(shelf_project, tmp_path / "p.fewcam"), Device("shelf")
    with closing(Client(path, fast_model, source=str(video), crops=2)) as client:

        def fired():
            return [event.zone for event in list(client.events) if isinstance(event, events.ActionFired)]

        client.run(commands.set_actions, 1, Actions(say=True), None, None)
        wait_for(lambda: len(fired()) > 1)
        first = device.news(Message(client.next(events.Answer).result))
        assert device.news(Message(client.next(events.Answer).result)) == {}
        client.run(zone_commands.remove_zones, ["right"])
        news = device.news(Message(client.next(events.Answer, lambda answer: len(answer.result.zones) == 1).result))
        assert fired() == ["left", "right"]
    removed = [topic for topic, text in news.items() if not text]
    assert (len(removed), "shelf/zones/left/state" in news) == (2, False)
    assert '"name": "right"' in first[removed[0]]


def test_sessions_that_share_load_their_model_once(tmp_path, fast_model, monkeypatch):
    loads, shared = [], Shared()
    monkeypatch.setattr(model_loader, "load_model", lambda name, *_: loads.append(name) or fast_model)
    sessions = [Session(Project(tmp_path / name, write=True), "cpu", None, shared) for name in "ab"]
    for session in sessions:
        session.submit(commands.start, Flags(model="fast", source="demo"))
    wait_for(lambda: all(session.snapshot.answer for session in sessions))
    for session in sessions:
        session.close()
    assert loads == ["fast"]
