"""A benchmark's figures, as rows that go into JSON as they are."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..heads.base import BaseHead
from .evaluator import Estimate, Result
from .mistakes import Mistakes

Row = dict[str, Any]

OPEN_SET = ("auroc", "accepted", "rejected")
INTERVALS = {"accuracy": "ci95", **{name: f"{name}_ci95" for name in OPEN_SET}}
"""The key of each figure's interval."""


@dataclass
class Results:
    settings: dict[str, Any]
    rows: list[Row] = field(default_factory=list)
    paired: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mistakes: list[Mistakes] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    """The splits whose published figures belong beside these."""
    _alike: dict[Hashable, list[Row]] = field(default_factory=lambda: defaultdict(list))

    def add(self, case: Row, heads: Mapping[str, BaseHead], result: Result, kind: Hashable) -> None:
        """`case` says what was evaluated. Cases of one `kind` differ only in their data, and get a mean."""
        for at, (label, head) in enumerate(heads.items()):
            row = {**case, "head": label, "transductive": head.transductive}
            for name, estimate in {"accuracy": result.accuracy[label], **result.open_set}.items():
                row[name], row[INTERVALS[name]] = _rounded(estimate)
            row |= {name: value and round(value, 4) for name, value in asdict(result.calibration[label]).items()}
            self.rows.append(row)
            self._alike[kind, at].append(row)
        for earlier, later in itertools.combinations(heads, 2):
            difference, ci95 = _rounded(result.lead[later, earlier])
            self.paired.append({**case, "head": later, "against": earlier, "difference": difference, "ci95": ci95})

    @property
    def means(self) -> list[Row]:
        return [_mean(rows) for rows in self._alike.values() if len(rows) > 1]

    def as_json(self) -> dict[str, Any]:
        return {
            "settings": self.settings,
            "results": self.rows,
            "means": self.means,
            "paired": self.paired,
            "notes": self.notes,
        }


def _rounded(estimate: Estimate) -> tuple[float, float | None]:
    return round(estimate.mean, 4), estimate.ci95 and round(estimate.ci95, 4)


def _mean(rows: Sequence[Row]) -> Row:
    """Each set counts once. The interval is that of drawing episodes from these sets, not of choosing other sets."""
    mean = {key: value if all(row[key] == value for row in rows) else None for key, value in rows[0].items()}
    mean.update(data="mean", sets=len(rows), pretraining_overlap=any(row["pretraining_overlap"] for row in rows))
    for figure, interval in INTERVALS.items():
        if figure in mean:
            widths = [row[interval] for row in rows]
            width = None if None in widths else math.hypot(*widths) / len(rows)
            mean[figure], mean[interval] = _rounded(Estimate(sum(row[figure] for row in rows) / len(rows), width))
    for figure in ("ece", "right_at_90"):
        values = [row[figure] for row in rows]
        mean[figure] = None if None in values else round(sum(values) / len(values), 4)
    return mean
