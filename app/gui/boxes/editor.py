"""The boxes of the frozen picture, and what the user can do to them. Places are shares of that picture."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from ....core.boxes import Box, Corners, areas, clipped, corners_of, intersections, iou
from ....core.pictures.frame import Frame
from ....core.project.contents import Boxes
from ....core.project.file import SceneDraft
from ....core.results import FoundObject
from ...session import commands, events
from ..bridge import Bridge

Place = Box[int | None]
UNNAMED = 0
"""The label of a box that has been drawn, and waits for its class's key."""


class BoxEditor(QObject):
    changed = pyqtSignal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.frame: Frame | None = None
        """None while the picture is live."""
        self.boxes: Boxes = ()
        self.selected: Place | None = None
        """One of the boxes, or else a proposal or a new box, which is not taught yet."""
        self.left_out: np.ndarray | None = None
        self._bridge = bridge
        self._draft = SceneDraft(np.zeros((1, 1, 3), np.uint8))
        self._found: list[Place] = []
        self._live: list[Place] = []
        """The objects that were shown as the picture froze."""
        self._adjusted: list[Place] = []
        """Proposals as the user has left them. They wait to be accepted, whatever fewcam finds meanwhile."""
        self._dismissed: list[Place] = []
        """Where nothing is proposed any more."""
        self._left_out: dict[int, np.ndarray] = {}
        self._saving: Future[Any] | None = None
        self._gesture = self._saved_gesture = object()

    @property
    def proposals(self) -> list[Place]:
        """What Enter would teach: those that the user has adjusted or selected, and what fewcam finds elsewhere."""
        selected = [self.selected] if self.selected and self.selected not in self.boxes else []
        chosen = list(dict.fromkeys(place for place in [*self._adjusted, *selected] if place.label))
        return chosen + self._unclaimed(self._found, [*self.boxes, *chosen, *selected])

    @property
    def hint(self) -> str:
        if self.selected and self.selected not in self.boxes:
            if self.selected.label:
                return "Enter accepts all. Delete dismisses this one, and a class's key names it"
            return "Press its class's key, or X for “not this”"
        if proposals := len(self.proposals):
            return f"Enter accepts {proposals} more. Until then they are not taught"
        return "Drag a box around each object. Space goes on"

    def open(self, draft: SceneDraft, found: list[Place]) -> None:
        """`found` stands for the proposals until the picture's own answer comes."""
        self.frame, self._draft, self._found = Frame(np.ascontiguousarray(draft.picture), ""), draft, found
        self.boxes, self.selected, self._live, self._adjusted, self._dismissed = (), None, found, [], []
        self._bridge.session.hold(self.frame)
        self._follow_project()

    def go_on(self) -> None:
        """Close the picture. Objects that were shown in it and have got no box must not become background."""
        neighbours = (*self._unclaimed(self._live, self.boxes), *self._adjusted)
        if self.frame and self.boxes and self._live and neighbours:
            self._bridge.submit(commands.paint_out, self._draft, self.boxes, neighbours, self._saved_gesture)
        self.close()

    def close(self) -> None:
        if self.frame:
            self.frame = self.selected = None
            self._bridge.session.hold(None)
            self.changed.emit()

    def handle(self, event: events.Event) -> None:
        match event:
            case events.Answer(held=Frame() as held) if held is self.frame:
                self._found = [placed(found, held) for found in event.prediction.objects or ()]
            case events.LookAlikesFound(left_out):
                self._left_out = dict(left_out)
            case events.ContentsChanged() | events.Notice(error=True):
                pass
            case _:
                return
        self._follow_project()

    def select(self, place: Place | None) -> None:
        self.selected, self._gesture = place, object()
        self.changed.emit()

    def select_next(self, step: int) -> None:
        order = sorted({*self.boxes, *self.proposals, *filter(None, [self.selected])}, key=lambda place: place.corners)
        if order:
            self.select(order[(order.index(self.selected) + step) % len(order) if self.selected else 0])

    def reshape(self, corners: Corners | np.ndarray, *, store: bool = True) -> None:
        """Of the selected box. Changes that follow each other are undone together."""
        if self.selected and (inside := clipped(corners)):
            old, self.selected = self.selected, Box(self.selected.label, inside)
            if old in self.boxes:
                self.boxes = tuple(self.selected if box == old else box for box in self.boxes)
                if store:
                    self._save(self.boxes, self._gesture)
                else:
                    self._saving = Future()  # The project must not take back a drag that is under way.
            elif old.label and old != self.selected:
                self._withdraw(old)
                self._adjusted.append(self.selected)
            self.changed.emit()

    def name(self, number: int | None) -> bool:
        """Give the selected box that class, or with None mark it "not this". Returns whether there was one."""
        if not (self.frame and (old := self.selected)):
            return False
        if old.label == UNNAMED:  # It takes the place of any proposal that it is drawn over.
            proposals, drawn = self.proposals, corners_of([old])
            for at in np.flatnonzero(intersections(drawn, corners_of(proposals))[0] > 0.6 * areas(drawn)):
                self._withdraw(proposals[at])
        self.selected, self._gesture = Box(number, old.corners), object()
        self._adjusted = [place for place in self._adjusted if place != old]
        self._save((*(box for box in self.boxes if box != old), self.selected))
        return True

    def accept_proposals(self) -> None:
        proposals, self._adjusted = self.proposals, []
        self._save((*self.boxes, *proposals))

    def remove(self) -> None:
        """The selected box or proposal. Neither is proposed again while the picture is open."""
        old, self.selected = self.selected, None
        if old and old.label:
            self._withdraw(old)
        self._save(tuple(box for box in self.boxes if box != old))

    def _withdraw(self, place: Place) -> None:
        if place in self._adjusted:
            self._adjusted.remove(place)
        else:
            self._dismissed.append(place)

    def _unclaimed(self, places: list[Place], drawn: Sequence[Place]) -> list[Place]:
        """Those that the user has neither drawn over nor dismissed."""
        found, claimed = corners_of(places), corners_of(drawn)
        covered = (intersections(found, claimed) > 0.8 * areas(found)[:, None]).any(axis=1)
        covered |= (iou(found, corners_of([*drawn, *self._dismissed])) > 0.4).any(axis=1)
        return [place for place, taken in zip(places, np.ravel(covered), strict=True) if not taken]

    def _save(self, boxes: Boxes, gesture: object = None) -> None:
        if boxes != self.boxes or gesture:
            self.boxes, self._saved_gesture = boxes, gesture or object()
            self._saving = self._bridge.submit(commands.set_boxes, self._draft, boxes, self._saved_gesture)
        self.changed.emit()

    def _follow_project(self) -> None:
        """As after an undo. While an edit is on its way, the boxes here are newer than the project's."""
        if self.frame and (self._saving is None or self._saving.done()):
            scenes = self._bridge.session.snapshot.contents.scenes
            boxes = next((scene.boxes for scene in scenes if scene.shot.id == self._draft.shot), ())
            if self.selected in self.boxes and self.selected not in boxes:
                self.selected = None
            self.boxes = boxes
        self.left_out = self._left_out.get(self._draft.shot or 0) if self.boxes else None
        self.changed.emit()


def placed(found: FoundObject, frame: Frame) -> Place:
    return Box(found.number, clipped(frame.shares_of(found.box)) or (0, 0, 1, 1))
