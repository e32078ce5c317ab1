"""What changes when a picture that a project has is taught again with other labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..boxes import Box, corners_of, iou
from ..text import counted
from .contents import Boxes

SAME_OBJECT = 0.9
"""Two boxes with this intersection over union cannot be around different things."""
ROUNDING = 1.01
"""In pixels. Writing a box to a file and reading it back may move it so far."""

Changes = Counter[tuple[str, str]]
"""How many of each thing had each fate, as in ("box", "from “date” to “fig”")."""


def corrected(known: Boxes, given: Boxes, size: Sequence[int], keep: bool) -> Boxes:
    """The given boxes take the place of the known ones, or with `keep`, only of those around the same object.

    Marks of "not this" are always kept so, since no file can state them. `size` is the picture's width and height.
    """
    distances = np.abs(corners_of(known)[:, None] - corners_of(given)) * np.tile(size, 2)
    same = distances.max(axis=-1) <= ROUNDING
    covered = same | (iou(corners_of(known), corners_of(given)) > SAME_OBJECT)
    new, kept = dict(enumerate(given)), []
    for at, box in enumerate(known):
        twin = next((int(i) for i in np.flatnonzero(same[at]) if i in new and new[int(i)].label == box.label), None)
        if twin is not None:
            del new[twin]
        if twin is not None or ((keep or box.label is None) and not covered[at].any()):
            kept.append(box)
    return *kept, *new.values()


def box_changes(before: Boxes, after: Boxes, names: Mapping[int, str]) -> Changes:
    def name(box: Box[int | None]) -> str:
        return f"“{names.get(box.label, box.label)}”" if box.label else "“not this”"

    def fates(gone: list[Box[int | None]], new: list[Box[int | None]]) -> Iterator[str]:
        for old in gone:
            fits = iou(corners_of([old]), corners_of(new))[0]
            if fits.max(initial=0) < 0.5:
                yield f"of {name(old)} removed"
            elif (box := new.pop(int(fits.argmax()))).label == old.label:
                yield f"of {name(old)} adjusted"
            else:
                yield f"from {name(old)} to {name(box)}"
        yield from (f"of {name(box)} added" for box in new)

    old, new = Counter(before), Counter(after)
    return Counter(("box", fate) for fate in fates([*(old - new).elements()], [*(new - old).elements()]))


def in_words(changes: Changes) -> list[str]:
    return [f"{counted(count, thing)} {fate}" for (thing, fate), count in changes.most_common()]
