"""CSV that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Mapping, Sequence
from typing import TextIO

from ...text import as_cell
from ..protocols import Outcome
from ..results import Results, Row

ENCODING = "utf-8-sig"
"""Without the mark, Excel garbles accents."""


def write_results(file: TextIO, results: Results) -> None:
    writer = csv.DictWriter(file, list(results.rows[0]), extrasaction="ignore")
    writer.writeheader()
    writer.writerows(map(_as_cells, results.rows + results.means))


class EpisodeWriter:
    """A line for each episode and head, written as they come."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._writer: csv.DictWriter[str] | None = None

    def __call__(self, case: Row, heads: Sequence[str], first: int, outcome: Outcome) -> None:
        for at in range(len(outcome.episodes)):
            open_set = {name: round(float(values[at]), 4) for name, values in outcome.open_set.items()}
            for head, accuracies in zip(heads, outcome.accuracies, strict=True):
                row = {
                    **case,
                    "episode": first + at,
                    "head": head,
                    "accuracy": round(float(accuracies[at]), 4),
                    **open_set,
                }
                if self._writer is None:
                    self._writer = csv.DictWriter(self._file, list(row))
                    self._writer.writeheader()
                self._writer.writerow(_as_cells(row))


def _as_cells(row: Mapping[str, object]) -> dict[str, object]:
    return {key: as_cell(value) for key, value in row.items()}
