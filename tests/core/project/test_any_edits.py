"""Any sequence of edits, undos and reopenings, held against a model that keeps whole copies."""

import copy
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from fewcam.core.errors import ProjectError
from fewcam.core.project.file import Burst
from fewcam.core.workflow.project import Project
from helpers.data import plain

NUMBERS, SHADES = st.integers(1, 3), st.sampled_from([0, 80, 160])


class Edits(RuleBasedStateMachine):
    """The model is `{number: {"name", "background", "shots": {id: shade}}}`."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project(Path(self.folder.name, "p.fewcam"), write=True)
        self.model, self.past, self.future, self.last_id = {}, [], [], 0

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def edit(self, real, modelled, *, allowed=True):
        if not allowed:
            with pytest.raises(ProjectError):
                real()
            return
        before = copy.deepcopy(self.model)
        modelled()
        real()
        if self.model != before:
            self.past, self.future = [*self.past, before], []

    def made(self, number):
        taken = [entry["name"] for entry in self.model.values()]
        name = f"Class {number}" + " (2)" * (f"Class {number}" in taken)
        return self.model.setdefault(number, {"name": name, "background": False, "shots": {}})

    def taken_out(self, shots):
        return {s: entry["shots"].pop(s) for entry in self.model.values() for s in shots if s in entry["shots"]}

    @rule(number=NUMBERS, shades=st.lists(SHADES, min_size=1, max_size=3), origin=st.sampled_from(["key", "file"]))
    def add_burst(self, number, shades, origin):
        def modelled():
            for shade in shades:
                if origin == "key" or shade not in self.made(number)["shots"].values():
                    self.last_id += 1
                    self.made(number)["shots"][self.last_id] = shade

        burst = Burst(origin)
        self.edit(lambda: [self.project.add_shot(number, plain(shade), burst) for shade in shades], modelled)

    @rule(number=NUMBERS)
    def add_class(self, number):
        self.edit(lambda: self.project.add_class(number), lambda: self.made(number))

    @rule(number=NUMBERS)
    def remove_class(self, number):
        self.edit(
            lambda: self.project.remove_class(number), lambda: self.model.pop(number), allowed=number in self.model
        )

    @rule(number=NUMBERS, name=st.sampled_from(["mug", "key", "Class 2"]))
    def rename(self, number, name):
        free = all(entry["name"] != name for other, entry in self.model.items() if other != number)
        changes = lambda: self.project.rename_class(number, name), lambda: self.model[number].update(name=name)
        self.edit(*changes, allowed=free and number in self.model)

    @rule(number=NUMBERS, mark=st.booleans())
    def mark(self, number, mark):
        changes = lambda: self.project.mark_background(number, mark), lambda: self.model[number].update(background=mark)
        self.edit(*changes, allowed=number in self.model)

    @rule(shots=st.sets(st.integers(1, 8), max_size=4), number=NUMBERS)
    def move(self, shots, number):
        self.edit(
            lambda: self.project.move_shots(shots, number),
            lambda: self.model[number]["shots"].update(self.taken_out(shots)),
            allowed=number in self.model,
        )

    @rule(shots=st.sets(st.integers(1, 8), max_size=4))
    def remove(self, shots):
        self.edit(lambda: self.project.remove_shots(shots), lambda: self.taken_out(shots))

    @rule()
    def clear(self):
        self.edit(self.project.clear_shots, lambda: self.taken_out(range(self.last_id + 1)))

    @rule(steps=st.integers(1, 3), back=st.booleans())
    def undo_or_redo(self, steps, back):
        source, sink = (self.past, self.future) if back else (self.future, self.past)
        for _ in range(steps):
            (self.project.undo if back else self.project.redo)()
            if source:
                sink.append(self.model)
                self.model = source.pop()

    @rule(orderly=st.booleans())
    def reopen(self, orderly):
        (self.project if orderly else self.project.database).close()
        self.project, self.past, self.future = Project(self.project.path, write=True), [], []

    @invariant()
    def the_writer_and_a_fresh_reader_match_the_model(self):
        with Project(self.project.path) as reader:
            for project in (self.project, reader):
                assert self.model == {
                    entry.number: {
                        "name": entry.name,
                        "background": entry.background,
                        "shots": {shot.id: project.picture(shot.id)[0, 0, 0] for shot in entry.shots},
                    }
                    for entry in project.contents().classes
                }


TestEdits = Edits.TestCase
TestEdits.settings = settings(max_examples=40, stateful_step_count=30, derandomize=True, deadline=None, database=None)
