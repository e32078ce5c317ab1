"""Any sequence of commands, submitted without waiting, held against a plain model of two projects."""

import copy
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from PIL import Image

from fewcam.app.session import commands, events
from fewcam.app.session.jobs import importer
from fewcam.core.errors import ProjectError
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.command import wait_for
from helpers.data import plain
from helpers.session import Client

NUMBERS, SHADES = st.integers(1, 3), st.sampled_from([0, 80, 160])
IMPORTED = {1: (20, 100, 180), 2: (30, 110, 190), 3: (40, 120, 200)}
"""Each class has its own files, since a picture that is dropped on a second class moves there."""


class Commands(RuleBasedStateMachine):
    """A project is `{"classes": {number: {"name", "background", "shades"}}, "crops", "head", "strictness"}`."""

    def __init__(self, model):
        super().__init__()
        self.temporary, self.model = tempfile.TemporaryDirectory(), model
        folder = Path(self.temporary.name)
        self.files = {shade: folder / f"{shade}.png" for shades in IMPORTED.values() for shade in shades}
        for shade, file in self.files.items():
            Image.fromarray(plain(shade)).save(file)
        self.path, self.other = folder / "a.fewcam", folder / "b.fewcam"
        self.projects = {}
        for path in (self.path, self.other):
            self.projects[path] = {"classes": {}, "crops": 1, "head": "fusion", "strictness": 0.5}
            with Project(path, write=True) as project:
                project.change_settings(model="fast", crops=1, source=str(self.files[20]))
        self.expected = []
        self.open()

    def open(self):
        self.client = Client(self.path, self.model, crops=None, source=None)
        self.past, self.future, self.importing = [], [], False

    @property
    def project(self):
        return self.projects[self.path]

    @property
    def classes(self):
        return self.project["classes"]

    def submit(self, command, *arguments, allowed=True):
        self.expected.append((self.client.submit(command, *arguments), allowed))

    def edit(self, command, *arguments, change, allowed=True):
        self.submit(command, *arguments, allowed=allowed)
        before = copy.deepcopy(self.classes)
        if allowed:
            change()
        if self.classes != before:
            self.past, self.future = [*self.past, before], []

    def created(self, number):
        return self.classes.setdefault(number, {"name": f"Class {number}", "background": False, "shades": []})

    def drain(self):
        for future, allowed in self.expected:
            error = future.exception(60)
            assert error is None if allowed else isinstance(error, ProjectError), error
        self.expected = []

    @rule(number=NUMBERS, shade=SHADES)
    def capture(self, number, shade):
        arguments = number, plain(shade), Burst("key")
        self.edit(commands.add_shot, *arguments, change=lambda: self.created(number)["shades"].append(shade))

    @rule(number=NUMBERS)
    def add_class(self, number):
        self.edit(commands.add_class, number, change=lambda: self.created(number))

    @rule(number=NUMBERS)
    def add_files(self, number):
        """It is still running when the next commands arrive, so where it falls in the undo history is unknown."""
        self.add_class(number)
        self.submit(commands.add_files, [self.files[shade] for shade in IMPORTED[number]], number)
        shades = self.classes[number]["shades"]
        shades += [shade for shade in IMPORTED[number] if shade not in shades]
        self.importing = True

    @rule(number=NUMBERS, name=st.sampled_from(["mug", "key"]))
    def rename(self, number, name):
        free = all(entry["name"] != name for other, entry in self.classes.items() if other != number)
        allowed = free and number in self.classes
        self.edit(
            commands.rename_class, number, name, change=lambda: self.classes[number].update(name=name), allowed=allowed
        )

    @rule(number=NUMBERS)
    def remove(self, number):
        self.edit(
            commands.remove_class, number, change=lambda: self.classes.pop(number), allowed=number in self.classes
        )

    @rule(number=NUMBERS, mark=st.booleans())
    def mark(self, number, mark):
        def change():
            self.classes[number]["background"] = mark

        self.edit(commands.mark_background, number, mark, change=change, allowed=number in self.classes)

    @rule(back=st.booleans())
    def undo_or_redo(self, back):
        if not self.importing:
            self.submit(commands.undo if back else commands.redo)
            source, sink = (self.past, self.future) if back else (self.future, self.past)
            if source:
                sink.append(self.classes)
                self.project["classes"] = source.pop()

    @rule(setting=st.sampled_from([("crops", 1), ("crops", 2), ("head", "ncm"), ("strictness", 0.25)]))
    def choose(self, setting):
        name, value = setting
        self.project[name] = value
        self.submit(getattr(commands, f"choose_{name}"), value)
        if name == "crops":  # Leaving the project would cancel a change that is still under way.
            self.drain()

    @rule(number=NUMBERS)
    def switch_project(self, number):
        """A command that follows the request at once runs on the old project or is refused, and never on the new."""
        old = self.client.session.snapshot.project.project_id
        opened = self.client.submit(commands.open_project, self.other)
        if not self.client.session.submit_for(old, commands.add_class, number).exception(60):
            self.created(number)
        opened.result(60)
        self.path, self.other = self.other, self.path
        self.past, self.future, self.importing = [], [], False

    @rule()
    def close_and_reopen(self):
        self.close()
        self.open()

    @rule()
    def the_answers_come_to_cover_every_class_that_has_shots(self):
        self.drain()
        names = {entry["name"] for entry in self.classes.values() if entry["shades"]}
        session = self.client.session
        assert {entry.name for entry in session.snapshot.contents.classes if entry.shots} == names
        wait_for(lambda: (answer := session.snapshot.answer) and set(answer.prediction.scores) == names)

    def close(self):
        self.client.close()
        self.drain()
        assert [event for event in self.client.events if isinstance(event, events.Notice) and event.error] == []
        for path, expected in self.projects.items():
            with Project(path) as project:
                assert {name: getattr(project.settings, name) for name in ("crops", "head", "strictness")}.items() <= (
                    expected.items()
                )
                assert {
                    entry.number: (
                        entry.name,
                        entry.background,
                        sorted(project.picture(s.id).mean() for s in entry.shots),
                    )
                    for entry in project.contents().classes
                } == {
                    number: (entry["name"], entry["background"], sorted(entry["shades"]))
                    for number, entry in expected["classes"].items()
                }

    def teardown(self):
        with self.temporary:
            self.close()


def test_any_commands_leave_the_projects_as_the_model_has_them(fast_model, monkeypatch):
    monkeypatch.setattr(importer, "STEP_SECONDS", 0)
    chosen = settings(
        max_examples=25,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    run_state_machine_as_test(lambda: Commands(fast_model), settings=chosen)
