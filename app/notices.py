"""Messages for the user, and turning errors into them."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from ..core.errors import Cancelled, FewcamError, InputNote
from .log import log_fault


@dataclass(frozen=True)
class Offer:
    """Something that the user can do about a notice."""

    title: str
    command: Callable[[Any], object]
    """To submit to the session, if they accept."""


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False
    offer: Offer | None = None
    transient: bool = False
    """Good news, which need not stay on the screen."""
    about: str | None = None
    """It takes the place of an earlier notice about the same thing. With no text, it only removes that."""


Notify = Callable[[Notice], None]


class RetryableError(FewcamError):
    def __init__(self, text: str, offer: Offer | None) -> None:
        super().__init__(text)
        self.offer = offer


def user_error(error: BaseException) -> FewcamError:
    """An unexpected error is logged, and replaced by one that says where the log is."""
    return error if isinstance(error, FewcamError) else FewcamError(log_fault(error))


def report_error(notify: Notify, error: BaseException) -> None:
    if not isinstance(error, Cancelled):
        offer = error.offer if isinstance(error, RetryableError) else None
        notify(Notice(str(user_error(error)), error=not isinstance(error, InputNote), offer=offer))


def report_failure(notify: Notify, future: Future[Any]) -> None:
    """Whenever it fails, if it does."""
    future.add_done_callback(lambda _: (error := future.exception()) and report_error(notify, error))


@contextlib.contextmanager
def reporting_errors(notify: Notify) -> Iterator[None]:
    """A thread that died of an error would leave a window that seems to work, and does not."""
    try:
        yield
    except Exception as error:
        report_error(notify, error)
