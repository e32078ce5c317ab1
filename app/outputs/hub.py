"""All the outputs in use, and the requests that wait for a frame."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...core.errors import FewcamError
from ...core.events.kinds import ObjectPassed, Occurrence
from ...core.pictures.frame import Frame
from ...core.results import Result
from ..notices import Notice, Notify
from .links import FileLink
from .messages import Message
from .sender import REQUEST_SECONDS, OutputSender, trouble_with
from .targets import Target

IN_FLIGHT_SECONDS = 0.1
"""A frame that arrives so soon after a request may have been exposed before it."""

MAX_REQUESTS = 100


def check_files(targets: Sequence[Target]) -> None:
    """A file that cannot be written at the start is a mistake. Other receivers may be switched on later."""
    for target in targets:
        try:
            if target.is_file:
                FileLink(target, lambda: None)
        except OSError as error:
            raise FewcamError(trouble_with(target, error)) from error


class Outputs:
    """Any thread may offer answers or make requests, and never waits for a receiver."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._senders: tuple[OutputSender, ...] = ()
        self._requests: deque[tuple[float, OutputSender | None]] = deque()
        self._loss: Message | None = None
        self._lock = threading.Lock()

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(sender.target for sender in self._senders)

    @property
    def takes_requests(self) -> bool:
        return any(target.send == "request" for target in self.targets)

    @property
    def takes_objects(self) -> bool:
        return any(target.send == "objects" for target in self.targets)

    def use(self, targets: Sequence[Target], patience: float = 0.3) -> list[Target]:
        """One that is in use already keeps its connection and its password. Returns those gone that missed answers."""
        check_files(targets)
        wanted, old = {target.address: target for target in targets}, self._senders
        kept = tuple(
            each for each in old if wanted.get(each.target.address) in (each.target, replace(each.target, login=None))
        )
        with self._lock:
            self._senders = kept
            self._drop_requests(0 if kept else len(self._requests), "the outputs were closed", old)
        unserved = [each.target for each in old if each not in kept and not each.close(patience)]
        running = {each.target.address: each for each in kept}
        self._senders = tuple(
            running.get(address) or OutputSender(target, self.request, self._notify)
            for address, target in wanted.items()
        )
        return unserved

    def wait_until_ready(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        for sender in self._senders:
            sender.tried.wait(until - time.monotonic())

    def request(self, asker: OutputSender | None = None) -> None:
        """For the targets that wait for requests, and for the one that asked."""
        with self._lock:
            self._requests.append((time.monotonic(), asker))
            self._drop_requests(len(self._requests) - MAX_REQUESTS, "too many were waiting", self._senders)
            if self._loss:
                self._answer(self._loss, len(self._requests))

    def send(self, frame: Frame, result: Result, alone: Callable[[], Result]) -> None:
        """`result` draws on earlier frames too. `alone` does not, and is called only if a request is due."""
        self.expire_requests()
        with self._lock:
            if self._loss and frame.taken < self._loss.made:
                return
            self._loss = None
            self._offer(Message(result))
            due = self._due(frame)
        if due:
            answer = Message(alone())
            with self._lock:
                self._answer(answer, self._due(frame))

    def handle(self, event: Occurrence) -> None:
        """Like a requested answer, that for an object is never replaced by a later one."""
        for sender in self._senders:
            if isinstance(event, ObjectPassed) and sender.target.send == "objects":
                sender.offer(Message(event.result, requested=True))

    def lose(self, result: Result) -> None:
        """Until the next frame, each request is answered with this."""
        self.expire_requests()
        with self._lock:
            if not self._loss:
                self._loss = Message(result)
                self._offer(self._loss)
                self._answer(self._loss, len(self._requests))

    def expire_requests(self) -> None:
        with self._lock:
            expired = sum(time.monotonic() > asked + REQUEST_SECONDS for asked, _ in self._requests)
            self._drop_requests(expired, f"no frame was recognised within {REQUEST_SECONDS:g} seconds", self._senders)

    def _drop_requests(self, count: int, cause: str, senders: Sequence[OutputSender]) -> None:
        for _, asker in (self._requests.popleft() for _ in range(count)):
            for sender in senders:
                sender.missed += sender.target.send == "request" or sender is asker
        if count > 0:
            self._notify(Notice(f"A request for an answer was dropped, because {cause}."))

    def _due(self, frame: Frame) -> int:
        return sum(asked + IN_FLIGHT_SECONDS < frame.taken for asked, _ in self._requests)

    def _offer(self, message: Message) -> None:
        for sender in self._senders:
            sender.offer(message)

    def _answer(self, message: Message, requests: int) -> None:
        for _, asker in (self._requests.popleft() for _ in range(requests)):
            for sender in self._senders:
                if sender.target.send == "request" or sender is asker:
                    sender.offer(message.as_requested())
