"""`fewcam history`, and the flag that switches the history on."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .console import one_line, say
from .options import PATH

if TYPE_CHECKING:
    from ...core.history.totals import Period

history_option = click.option(
    "--history/--no-history", default=None, help="Keep the events, with their pictures, in a file beside the project."
)


@click.command(short_help="Show the events that a project has kept, or their totals.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.option("--since", metavar="T", help="today, yesterday, 06:00, 2026-03-29, 2026-03-29T06:00, 90m, 12h or 7d.")
@click.option("--by", type=click.Choice(["hour", "day"]), help="Give totals in place of the events.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each event or total.")
@click.option("--csv", "spreadsheet", type=PATH, metavar="FILE", help="Write them to a file for a spreadsheet.")
@click.option("--keep-days", type=click.IntRange(1, 36_500), metavar="N", help="Set the age limit. It starts at 30.")
@click.option("--keep-mb", type=click.IntRange(1, 10**6), metavar="N", help="Set the size limit. It starts at 1000.")
def history(
    path: Path,
    since: str | None,
    by: "Period | None",
    as_json: bool,
    spreadsheet: Path | None,
    keep_days: int | None,
    keep_mb: int | None,
) -> int:
    """Show the history of PROJECT, the oldest event first. It may be recording meanwhile.

    live, predict and serve keep a history when they are given --history.
    """
    from ...core.history import reports
    from ...core.history.file import HistoryFile
    from ...core.text import counted

    now = datetime.now().astimezone()
    start = None if since is None else reports.parse_since(since, now)
    if not (file := HistoryFile.if_made(path)):
        from ...core.project.file import ProjectFile

        ProjectFile(path).close()  # It says what is wrong with any other file.
    if limits := {name: limit for name, limit in (("days", keep_days), ("megabytes", keep_mb)) if limit}:
        kept = (file := file or HistoryFile(path)).change_settings(now, **limits)
        say(f"The history keeps its events for {counted(kept.days, 'day')}, in at most {kept.megabytes} MB.")
        if not (since or by or as_json or spreadsheet):
            file.close()
            return 0
    if not file:
        say(f"{path} has no history. To keep one, give --history to live, predict or serve.")
        if spreadsheet:  # So that an earlier day's file is not taken for this one.
            (reports.write_totals if by else reports.write_events)(spreadsheet, ())
        return 0
    with file:
        totals, noun = file.totals(by, start) if by else [], "total" if by else "event"
        if spreadsheet:
            rows = (
                reports.write_totals(spreadsheet, totals)
                if by
                else reports.write_events(spreadsheet, file.entries(start))
            )
            say(f"Wrote {counted(rows, noun)} to {spreadsheet}.")
            if not as_json:
                return 0
        row = None
        for row in totals if by else file.entries(start):
            print(json.dumps(row.as_dict()) if as_json else "\t".join(map(one_line, reports.as_cells(row))))
        if row is None:
            say(f"There are no {noun}s{' since then' * bool(since)}.")
    return 0
