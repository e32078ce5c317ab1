"""Carrying out the classes' actions as the answers come."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.events.arrivals import Arrivals
from ...core.events.kinds import ObjectPassed, Occurrence
from ...core.pictures.frame import Frame
from ...core.pipeline import ProcessedFrame
from ...core.project.actions import SOUNDS, Actions
from ...core.project.contents import Contents
from ...core.project.sounds import generated_sound
from ...core.results import Result
from ...core.workflow.project import Project
from ..actions.effects import call_address, save_frame
from ..actions.keyboard import Keyboard
from ..notices import Notice, report_failure
from .events import ActionFired, Publish

MAX_WAITING = 8
"""Calls and frames, besides two for each zone. A machine must not be called long after its object has gone."""


def consents(project: Path, actions: Actions) -> list[str]:
    """What the preferences hold once the user has agreed. It is for this file alone."""
    return [f"{project.resolve()}: {words}" for words in actions.needing_consent]


class ActionRunner:
    def __init__(self, publish: Publish) -> None:
        self.keyboard = Keyboard(publish)
        self.media: Mapping[str, bytes] = {}
        """The sounds and pictures in use, by name."""
        self._publish, self._lock = publish, threading.RLock()
        self._slow, self._waiting = ThreadPoolExecutor(4, "actions"), set[Future[None]]()
        self._path, self._zones = Path(), 0
        self._arrivals: defaultdict[str | None, Arrivals] = defaultdict(Arrivals)
        self._actions: dict[int, Actions] = {}
        self._names: dict[int, str] = {}
        self._held: dict[int, str] = {}
        self._suspended: set[str] = set()

    def follow(self, project: Project, contents: Contents, agreed: Collection[str]) -> list[str]:
        """Runs on the project worker. Returns what is left out until the user agrees, in words."""
        chosen, waiting = {entry.number: entry.actions for entry in contents.classes if entry.actions}, []
        for number, actions in chosen.items():
            if not set(consents(project.path, actions)) <= set(agreed):
                waiting += actions.needing_consent
                chosen[number] = replace(actions, key="", address="", save_frame=False)
        names = {name for actions in chosen.values() for name in (actions.sound, actions.picture) if name}
        self.media = {name: data for name in names if (data := self.media.get(name) or media_of(project, name))}
        with self._lock:
            if project.path != self._path:
                self._path, self._arrivals = project.path, defaultdict(Arrivals)
            changed = [number for number in self._actions if chosen.get(number) != self._actions[number]]
            self._release([number for number in changed if number in self._held])
            for arrivals in self._arrivals.values():
                arrivals.forget(changed)
            self._actions, self._names = chosen, {entry.number: entry.name for entry in contents.classes}
        return list(dict.fromkeys(waiting))

    def imitate(self, other: "ActionRunner") -> None:
        """In place of `follow`: take over its sounds, speech and pictures, and nothing that needs consent."""
        with other._lock:
            self.media, self._names, chosen = other.media, other._names, other._actions
        self._actions = {number: replace(each, key="", address="", save_frame=False) for number, each in chosen.items()}

    @property
    def takes_objects(self) -> bool:
        return any(actions.each_object for actions in self._actions.values())

    def handle(self, event: Occurrence, frame: Frame) -> None:
        """Runs on the inference thread. Every object of the class counts, as it does in the tally."""
        if isinstance(event, ObjectPassed):
            with self._lock:
                actions = self._actions.get(number := event.result.class_number)
                if actions and (actions.each_object or event.result.prediction.form.momentary):
                    self.fire(number, actions, self.media, frame, event.result)

    def observe(self, processed: ProcessedFrame) -> None:
        """Runs on the inference thread. A key is held whatever the rest time, as a game needs.

        A class arrives in each zone by itself. Its key is held while any zone shows it.
        """
        views = {zone: result.in_view for zone, result in processed.states.items()}
        with self._lock:
            self._release(self._held.keys() - {number for scores in views.values() for number in scores})
            on_arrival = {number: actions for number, actions in self._actions.items() if not actions.each_object}
            for number, actions in on_arrival.items():
                is_sure = any(scores.get(number, -1) >= actions.min_score for scores in views.values())
                if actions.hold and actions.key and is_sure and number not in self._held and not self._suspended:
                    self._held[number] = actions.key
                    self.keyboard.press(actions.key)
            self._zones = len(processed.result.zones)
            for zone, scores in views.items():
                for number in self._arrivals[zone].update(scores, on_arrival, time.monotonic()):
                    actions = replace(on_arrival[number], key="") if on_arrival[number].hold else on_arrival[number]
                    self.fire(number, actions, self.media, processed.frame, processed.states[zone], zone)

    def fire(
        self,
        number: int,
        actions: Actions,
        media: Mapping[str, bytes],
        frame: Frame | None,
        result: Result,
        zone: str | None = None,
    ) -> None:
        name = self._names.get(number, "")
        if actions.key and not self._suspended:
            self.keyboard.tap(actions.key)
        if actions.address:
            answer = {**result.as_dict(), "zone": zone} if zone else result.as_dict()
            self._later(partial(call_address, actions.address, name, answer if actions.post else None, zone))
        if actions.save_frame and frame:
            self._later(partial(save_frame, self._path, name, frame.pixels))
        self._publish(ActionFired(number, name, actions, media.get(actions.sound), media.get(actions.picture), zone))

    def suspend_keys(self, reason: str, suspended: bool) -> None:
        """While there is any reason, held keys are up and none is pressed."""
        with self._lock:
            (self._suspended.add if suspended else self._suspended.discard)(reason)
            self._release(list(self._held) if suspended else [])

    def close(self) -> None:
        self.suspend_keys("closed", True)
        self.keyboard.close()
        self._slow.shutdown(wait=False)

    def _release(self, numbers: Collection[int]) -> None:
        for number in numbers:
            self.keyboard.release(self._held.pop(number))

    def _later(self, work: Callable[[], None]) -> None:
        if len(self._waiting) >= MAX_WAITING + 2 * self._zones:
            self._publish(Notice("An action was dropped, because earlier ones are still waiting for an answer."))
            return
        report_failure(self._publish, done := self._slow.submit(work))
        self._waiting.add(done)
        done.add_done_callback(self._waiting.discard)


def media_of(project: Project, name: str) -> bytes | None:
    return generated_sound(name) if name in SOUNDS else project.media(name)
