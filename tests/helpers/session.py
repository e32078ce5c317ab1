"""Driving a session with no window."""

from fewcam.app.session import commands, events
from fewcam.app.session.launch import Flags, open_for_window
from fewcam.app.session.preferences import read_preferences
from fewcam.app.session.session import Session
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project

from .command import wait_for
from .data import plain


class Client:
    def __init__(self, path, loaded_model, **flags):
        flags = Flags(**{"model": "fast", "crops": 1, "source": "demo"} | flags)
        self.path, self.events = path, []
        self.session = Session(open_for_window(path, flags), "cpu", read_preferences())
        self.session.subscribe(self.events.append)
        self.submit, self.close = self.session.submit, self.session.close
        self.run(lambda workspace: workspace.start(flags, loaded_model))

    def run(self, command, *arguments, **named):
        return self.submit(command, *arguments, **named).result(60)

    def teach(self, number, shade=0):
        self.run(commands.add_shot, number, plain(shade), Burst("key"))

    def next(self, kind, wanted=lambda event: True):
        """The first such event from now on."""
        seen = len(self.events)
        return wait_for(lambda: next((e for e in self.events[seen:] if isinstance(e, kind) and wanted(e)), None))

    def notices(self, words):
        return [event for event in list(self.events) if isinstance(event, events.Notice) and words in event.text]


def stored_classes(path):
    """Each class's number of shots, as a fresh reader of the file finds them."""
    with Project(path) as project:
        return {entry.name: len(entry.shots) for entry in project.contents().classes}
