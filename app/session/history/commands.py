"""What a session can be asked about its history, its review and its sorting. Each runs on the project worker."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from ....core.history.entries import Entry
from ....core.history.file import HistoryFile
from ....core.history.reports import midnight, write_events, write_totals
from ....core.history.totals import Period, Total
from ....core.sorting.sort import Sorted
from ....core.text import counted
from ...notices import Notice
from ..workspace import Workspace
from .events import FolderSorted, Key, ReviewChanged

MAX_ENTRIES, DAYS_SHOWN = 1000, 31


@dataclass(frozen=True)
class Day:
    day: date
    entries: list[Entry] = field(default_factory=list)
    """The newest first."""
    hours: list[Total] = field(default_factory=list)
    days: list[Total] = field(default_factory=list)
    """Of this day and of the month before it."""


def change_history(workspace: Workspace, **changes: Any) -> None:
    """Of `HistorySettings`. They are kept for the next time."""
    workspace.history.change(**changes)


def record_once(workspace: Workspace) -> None:
    """Until the session is closed, whatever the history is set to."""
    workspace.history.record(True)


def clear_history(workspace: Workspace) -> None:
    workspace.history.clear()
    workspace.review.follow()


def read_day(workspace: Workspace, day: date, label: str | None = None, hour: int | None = None) -> Day:
    """The entries are those of one label, or of all, and of one hour from midnight, or of the whole day."""
    if not (history := HistoryFile.if_made(workspace.project.path)):
        return Day(day)
    with history:
        start, end = midnight(day), midnight(day + timedelta(days=1))
        hours, days = history.totals("hour", start, end), history.totals("day", start - timedelta(DAYS_SHOWN - 1), end)
        since, until = (start, end) if hour is None else (start + timedelta(hours=at) for at in (hour, hour + 1))
        days = [total for total in days if total.start > day - timedelta(DAYS_SHOWN)]
        return Day(day, history.latest(since, until, label, MAX_ENTRIES), hours, days)


def read_event_picture(workspace: Workspace, event: int) -> bytes | None:
    """As a JPEG."""
    with HistoryFile(workspace.project.path) as history:
        return history.picture_of_event(event)


def export_history(workspace: Workspace, out: Path, by: Period | None) -> None:
    """All its totals, or with no period all its events, as a spreadsheet."""
    with HistoryFile(workspace.project.path) as history:
        rows = write_totals(out, history.totals(by)) if by else write_events(out, history.entries())
    workspace.publish(Notice(f"Wrote {counted(rows, 'total' if by else 'event')} to {out}.", transient=True))


def correct_events(workspace: Workspace, events: Sequence[int], target: int | str | None) -> None:
    """To the class of that number or name, or to "none of these"."""
    try:
        workspace.corrections.correct(events, target)
    finally:
        workspace.changed()


def show_review(workspace: Workspace, is_open: bool) -> None:
    """While it is open, `ReviewChanged` names the next group after every edit."""
    workspace.review.show(is_open)


def next_review_group(workspace: Workspace) -> Future[ReviewChanged]:
    """For one asker, whether the review is open or not."""
    return workspace.review.ask_once()


def answer_review(workspace: Workspace, keys: Sequence[Key], target: int | str | None) -> None:
    """Teach these pictures to the class of that number or name. With none, they only leave the queue."""
    try:
        workspace.corrections.answer(keys, target)
    finally:
        workspace.changed()


def sort_folders(workspace: Workspace, folders: Sequence[Path], into: Path) -> Future[Sorted]:
    """Its unsure pictures then wait in the review, where one label can teach a picture."""
    done, review = workspace.sorter.add(folders, into), workspace.review
    is_taught_whole = len(workspace.project.zones()) < 2 and not workspace.project.rules.boxes

    def finish() -> None:
        if review is workspace.review and not done.exception():  # Otherwise another project is open.
            review.files = done.result().unsure if is_taught_whole else ()
            review.follow()
            workspace.publish(FolderSorted(done.result()))

    done.add_done_callback(lambda _: workspace.post(finish))
    return done
