"""Telling good parts from faulty ones by their folders: plain class folders, or MVTec AD's layout."""

from pathlib import Path

from ..errors import InputNote, PictureError, UsageError
from ..pictures.examples import Example, listing_of
from ..pictures.folders import Skip
from ..pictures.layouts.splits import split_of
from ..text import counted, listed
from .contents import FAULTY, GOOD, verdict_of


def examples_of_parts(place: Path, skip: Skip, *, test: bool = False) -> list[Example]:
    """Beside a folder called good, any other is a kind of fault. Gives either the `test` part or the rest."""
    try:
        listing = listing_of(place, skip)
    except PictureError as error:
        skip(error)
        return []
    top = place.stem if place.is_file() else place.resolve().name
    folders = {path: (top, *path[:-1]) for path in listing.pictures if "ground_truth" not in path}
    in_test = {path for path, own in folders.items() if any(split_of(name, alone=True) == "test" for name in own[1:])}
    if in_test and len(in_test) < len(folders):
        folders = {path: own for path, own in folders.items() if (path in in_test) == test}
        if not test:
            skip(InputNote(f"Left out the test part of {place}, {counted(len(in_test), 'picture')}, to try it on."))
    named = {path: next(filter(None, map(verdict_of, own[::-1])), None) for path, own in folders.items()}
    homes = {own[:at] for own in folders.values() for at, name in enumerate(own) if at and verdict_of(name) == GOOD}
    if (
        len({home for home in homes if not any(split_of(name) for name in home[1:])}) > 1
        or len({home[:-1] for home in homes}) > 1
    ):
        kinds = sorted({"/".join(home[1:]) for home in homes})
        raise UsageError(f"{place} holds several kinds of part ({listed(kinds, 3)}). Give the folder of one.")
    for path, own in folders.items():
        if not named[path] and any(own[: len(home)] == home != own for home in homes):
            named[path] = FAULTY
    if not any(named.values()):
        raise UsageError(f"{place} has no folder called good or faulty. Add one, or teach it with --label good.")
    if unknown := ["/".join(path) for path in named if not named[path]]:
        skip(PictureError(f"Left out {listed(unknown, 3)} of {place}, for being in no folder of good or faulty parts."))
    return [Example(verdict, listing.pictures[path]) for path, verdict in named.items() if verdict]
