"""One thread for one receiver, so that a slow or dead one holds up nothing else."""

import errno
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable

from ...core.results import LOST
from ..certificates import Untrusted
from ..log import log_fault
from ..notices import Notice, Notify, Offer, reporting_errors
from .links import LINKS, Link, Refused
from .messages import Message
from .targets import Target

RETRY_SECONDS = 1.0
STALE_SECONDS = 1.0
"""A machine must not act on what the camera saw longer ago. A file is a record, and gets everything."""

REQUEST_SECONDS = 5.0
"""How long a request may wait for a frame, and its answer for the receiver. By then the object may be another."""

MAX_WAITING = 10_000
_POLL_SECONDS = 0.05
_PORT_CURES = {
    errno.ENOENT: "Plug it in; `fewcam doctor` lists the ports",
    errno.EACCES: "`fewcam doctor` says how to get permission",
    errno.EAGAIN: "Close the other program that uses it",
    errno.EBUSY: "Close the other program that uses it",
}


def trouble_with(target: Target, error: OSError) -> str:
    cause = _port_trouble(error) if target.kind == "serial" else error.strerror or str(error)
    return f"Cannot {'write' if target.is_file else 'send'} answers to {target.title}: {cause.rstrip('.')}."


def _port_trouble(error: OSError) -> str:
    """pyserial wraps the system's words in its own, and on Windows keeps nothing of the error but its `repr`."""
    number, cause = error.errno, os.strerror(error.errno) if error.errno else str(error)
    if windows := re.search(r"Error\((\d+), (['\"])(.*?)\.?\2,", cause):
        number, cause = errno.EBUSY if int(windows[1]) == errno.EACCES else int(windows[1]), windows[3]
    return f"{cause}. {_PORT_CURES[number]}" if number in _PORT_CURES else cause


class OutputSender:
    def __init__(self, target: Target, request: Callable[["OutputSender"], None], notify: Notify) -> None:
        self.target = target
        self.trouble: str | None = None
        self.missed = 0
        """How many answers the receiver should have had, and never got."""
        self._last_cause = ""
        self.tried = threading.Event()
        """Set once the receiver is ready, or has failed."""
        self._request, self._notify = request, notify
        self._waiting: deque[Message] = deque()
        self._state: Message | None = None
        """The newest that was not requested."""
        self._link: Link | None = None
        self._sending: Message | None = None
        self._moved_at = time.monotonic()
        self._news, self._stopped = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="output", daemon=True)
        self._thread.start()

    def offer(self, message: Message) -> None:
        """Returns at once. It is sent if it was requested, or if the target's mode wants it."""
        with self._news:
            if not message.requested:
                last, self._state = self._state, message
                same = last and last.result.state == message.result.state
                waits = self.target.send == "request" or (
                    self.target.send == "objects" and message.result.class_number != LOST
                )
                if waits or (self.target.send == "changes" and same):
                    return
            if self._stopped.is_set():
                return self._drop([message], "the output was closed")
            if len(self._waiting) >= MAX_WAITING:
                self._drop([self._waiting.popleft()], f"{MAX_WAITING:,} later ones were waiting")
            self._waiting.append(message)
            self._news.notify_all()

    def close(self, patience: float) -> bool:
        """Waits for as long as messages are moving. Returns whether the receiver has missed nothing."""
        self._moved_at = time.monotonic()
        with self._news:
            while (self._waiting or self._sending) and not self.trouble:
                if time.monotonic() > max(self._moved_at, self._link.ready_at if self._link else 0) + patience:
                    break
                self._news.wait(_POLL_SECONDS)
            delivered = not (self._waiting or self._sending or self.trouble or self.missed)
            self._drop([self._sending, *self._waiting], "the output was closed")
            self._stopped.set()
            self._news.notify_all()
        self._hang_up()
        return delivered

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._link = link = LINKS[self.target.kind](self.target, lambda: self._request(self))
                self._serve(link)
            except OSError as error:
                self._report(trouble_with(self.target, error))
            except Untrusted as error:
                self._report(str(error), error.offer, news=str(error) != self.trouble)
            except Exception as error:
                self._report(f"Cannot send answers to {self.target.title}: {log_fault(error)}")
                self._drop([self._sending], "of that fault")  # The message itself may be the cause.
                self._sending = None
            with reporting_errors(self._notify):
                self._hang_up()
            self._stopped.wait(RETRY_SECONDS)

    def _serve(self, link: Link) -> None:
        if self.trouble and not self.target.is_file:
            with self._news:  # It starts afresh: an old answer could be taken for that to a new request.
                present = self._state if self.target.send in ("every", "changes") else None
                backlog = [each for each in (self._sending, *self._waiting) if each is not present]
                self._drop(backlog, "there was no connection")
                self._waiting.clear()
                self._sending = present
        while not self._stopped.is_set():
            if link.broken.is_set():
                raise OSError("the connection was lost")
            if time.monotonic() < link.ready_at:
                self._stopped.wait(_POLL_SECONDS)
                continue
            if message := self._next():
                try:
                    link.send(message)
                except Refused as refusal:
                    self._miss(1, str(refusal), message.requested)
                with self._news:
                    self._sending, self._moved_at = None, time.monotonic()
                    self._news.notify_all()
            self._report(None)

    def _next(self) -> Message | None:
        with self._news:
            if not (self._sending or self._waiting) and self.tried.is_set():
                self._news.wait(5 * _POLL_SECONDS)
            while self._waiting and (self._sending is None or self._stale(self._sending)):
                self._sending = self._waiting.popleft()
            if self._stopped.is_set():
                return None
            if self._sending and self._expired(self._sending):
                self._drop([self._sending], "it was not ready in time")
                self._sending = None
            return self._sending

    def _drop(self, messages: Iterable[Message | None], cause: str) -> None:
        """A later message makes up for a stream's frame and for a lost camera, except in a file."""
        owed = [
            each
            for each in filter(None, messages)
            if each.requested or self.target.is_file or not (each.transient or each.result.class_number == LOST)
        ]
        if owed:
            self._miss(len(owed), cause, any(each.requested for each in owed))

    def _miss(self, count: int, cause: str, requested: bool) -> None:
        self.missed += count
        if requested or cause != self._last_cause:  # Or there would be a notice for each frame.
            self._last_cause, title = cause, self.target.title
            what = "An answer was" if count == 1 else f"{count} answers were"
            total = f" That makes {self.missed} in all." if self.missed > count else ""
            self._notify(Notice(f"{what} dropped for {title}, because {cause}.{total}", True, about=f"{title} missed"))

    def _expired(self, message: Message) -> bool:
        return message.requested and not self.target.is_file and time.monotonic() > message.made + REQUEST_SECONDS

    def _stale(self, message: Message) -> bool:
        return message.transient and not self.target.is_file and time.monotonic() > message.made + STALE_SECONDS

    def _report(self, trouble: str | None, offer: Offer | None = None, *, news: bool = False) -> None:
        # One notice for each outage, though its cause may change from a lost connection to a refused one.
        if (news or bool(trouble) != bool(self.trouble)) and not self._stopped.is_set():
            title = self.target.title
            text = f"{trouble} Trying again every second." if trouble else f"Answers go to {title} again."
            self._notify(Notice(text, bool(trouble), offer, transient=not trouble, about=title))
            self.trouble = trouble
        self.tried.set()

    def _hang_up(self) -> None:
        with self._news:
            link, self._link = self._link, None
        if link:
            link.close()
