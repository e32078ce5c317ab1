"""One thread for one receiver, so that a slow or dead one holds up nothing else."""

import errno
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable

from ..log import log_fault
from ..notices import Notice, Notify, reporting_errors
from .links import LINKS, Link
from .messages import LOST, Message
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
        self.tried = threading.Event()
        """Set once the receiver is ready, or has failed."""
        self._request, self._notify = request, notify
        self._waiting: deque[Message] = deque(maxlen=MAX_WAITING)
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
                same = last and last.state == message.state
                waits = self.target.send == "request" or (
                    self.target.send == "objects" and message.result.class_number != LOST
                )
                if waits or (self.target.send == "changes" and same):
                    return
            self._waiting.append(message)
            self._news.notify_all()

    def close(self, patience: float) -> bool:
        """Waits for as long as messages are moving. Returns whether none was left behind."""
        self._moved_at = time.monotonic()
        with self._news:
            while (self._waiting or self._sending) and not self.trouble:
                if time.monotonic() > max(self._moved_at, self._link.ready_at if self._link else 0) + patience:
                    break
                self._news.wait(_POLL_SECONDS)
            delivered = not (self._waiting or self._sending or self.trouble)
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
            except Exception as error:
                self._sending = None  # The message itself may be the cause.
                self._report(f"Cannot send answers to {self.target.title}: {log_fault(error)}")
            with reporting_errors(self._notify):
                self._hang_up()
            self._stopped.wait(RETRY_SECONDS)

    def _serve(self, link: Link) -> None:
        if self.trouble and not self.target.is_file:
            with self._news:  # It starts afresh: an old answer could be taken for that to a new request.
                self._waiting.clear()
                self._sending = self._state if self.target.send in ("every", "changes") else None
        while not self._stopped.is_set():
            if link.broken.is_set():
                raise OSError("the connection was lost")
            if time.monotonic() < link.ready_at:
                self._stopped.wait(_POLL_SECONDS)
                continue
            if message := self._next():
                link.send(message)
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
            if not (self._sending and self._expired(self._sending)):
                return None if self._stopped.is_set() else self._sending
            self._sending = None
        self._notify(Notice(f"An answer was dropped, because {self.target.title} was not ready for it in time.", True))
        return None

    def _expired(self, message: Message) -> bool:
        return message.requested and not self.target.is_file and time.monotonic() > message.made + REQUEST_SECONDS

    def _stale(self, message: Message) -> bool:
        return message.transient and not self.target.is_file and time.monotonic() > message.made + STALE_SECONDS

    def _report(self, trouble: str | None) -> None:
        # One notice for each outage, though its cause may change from a lost connection to a refused one.
        if bool(trouble) != bool(self.trouble) and not self._stopped.is_set():
            title = self.target.title
            text = f"{trouble} Trying again every second." if trouble else f"Answers go to {title} again."
            self._notify(Notice(text, error=bool(trouble), transient=not trouble, about=title))
            self.trouble = trouble
        self.tried.set()

    def _hang_up(self) -> None:
        with self._news:
            link, self._link = self._link, None
        if link:
            link.close()
