"""The one thread that touches the project."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from ...core.errors import Cancelled
from ..notices import Notify, report_error, report_failure, user_error

Call = Callable[[], object]
Post = Callable[[Call], None]
Step = Callable[[], bool]
"""Does a short piece of background work. Returns False when there was none."""


class ProjectWorker:
    """Runs calls in the order given, and loses none. While there is no call, the background steps take turns."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._calls: queue.SimpleQueue[tuple[Future[Any], Call] | None] = queue.SimpleQueue()
        self._lock, self._stopped = threading.Lock(), False

    def start(self, steps: Sequence[Step]) -> None:
        self._thread = threading.Thread(target=self._run, args=(steps,), name="project", daemon=True)
        self._thread.start()

    def submit(self, call: Call) -> Future[Any]:
        """A call that starts long work returns that work's future, whose outcome then becomes this one's."""
        future: Future[Any] = Future()
        with self._lock:
            if self._stopped:
                future.set_exception(Cancelled("The session is closed."))
            else:
                self._calls.put((future, call))
        return future

    def post(self, call: Call) -> None:
        """For a call that nobody waits for. Its error becomes a notice."""
        report_failure(self._notify, self.submit(call))

    def stop(self) -> None:
        """Returns when every call given so far has been run."""
        with self._lock:
            self._stopped = True
            self._calls.put(None)
        self._thread.join()

    def _run(self, steps: Sequence[Step]) -> None:
        healthy, due = list(steps), deque[Step]()
        while True:
            if due and self._calls.empty():
                step = due.popleft()
                try:
                    if step():  # Its work may have made some for the others.
                        due.extend([other for other in healthy if other not in due])
                except Exception as error:
                    report_error(self._notify, error)
                    healthy.remove(step)  # Until the next call. The other steps go on.
            elif entry := self._calls.get():
                if entry[0].set_running_or_notify_cancel():
                    resolve(*entry)
                healthy, due = list(steps), deque(steps)
            else:
                return


def resolve(future: Future[Any], call: Call) -> None:
    """Give the future the call's result, or its error as a user should see it."""
    try:
        result = call()
    except Exception as error:
        future.set_exception(user_error(error))
    else:
        if isinstance(result, Future):
            result.add_done_callback(lambda done: resolve(future, done.result))
        else:
            future.set_result(result)
