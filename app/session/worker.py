"""The one thread that touches the project."""

import queue
import threading
from collections.abc import Callable

from .events import Publish, reporting_errors

Command = Callable[[], object]


class ProjectWorker:
    """Runs commands in the order given, and loses none. Between them it does chores, a short step at a time."""

    def __init__(self, chore: Callable[[], bool], publish: Publish) -> None:
        """`chore` does one step, and says whether there may be more."""
        self._chore, self._publish = chore, publish
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)
        self._thread.start()

    def submit(self, command: Command) -> None:
        self._commands.put(command)

    def stop(self) -> None:
        """Returns when every command given so far has been run."""
        self._commands.put(None)
        self._thread.join()

    def _run(self) -> None:
        chores = False
        while True:
            with reporting_errors(self._publish):
                if chores and self._commands.empty():
                    chores = False  # A chore that fails is not tried again until the next command.
                    chores = self._chore()
                elif command := self._commands.get():
                    chores = True
                    command()
                else:
                    return
