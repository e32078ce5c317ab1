"""Messages and progress, all on standard error."""

import contextlib
import logging
import sys
from collections.abc import Iterator

from ...core.errors import FewcamError, InputNote
from ...core.progress import Progress, Report


def say(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)
    logging.getLogger("fewcam").info(one_line(text))


def one_line(text: str) -> str:
    """A file's name may hold line breaks, or a terminal's control codes."""
    return "".join(repr(char)[1:-1] if char < " " or "\x7f" <= char <= "\x9f" else char for char in text)


class Skipped:
    """Names each input that is left out, and remembers that the command has not done all it was asked."""

    def __init__(self) -> None:
        self.status = 0
        self._said: set[str] = set()

    def __call__(self, error: FewcamError) -> None:
        if str(error) not in self._said:
            self._said.add(str(error))
            say(str(error))
        if not isinstance(error, InputNote):
            self.status = 1


@contextlib.contextmanager
def progress_display() -> Iterator[Report]:
    """A bar on a terminal. In a log, one line for each stage."""
    if not sys.stderr.isatty():
        stages: set[str] = set()

        def log(progress: Progress) -> None:
            if progress.text not in stages:
                stages.add(progress.text)
                say(f"{progress.text}...")

        yield log
        return

    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.TaskProgressColumn()
    columns += (rich.TimeRemainingColumn(compact=True),)
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        shown: tuple[str, int] | None = None

        def draw(progress: Progress) -> None:
            nonlocal shown
            if shown != (progress.text, progress.total):
                shown = progress.text, progress.total
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(progress.text, total=progress.total or None)
            bar.update(bar.task_ids[0], completed=progress.done)

        yield draw
