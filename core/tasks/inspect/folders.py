"""Telling good parts from faulty ones by their folders, as people name them and as MVTec AD, VisA and anomalib do."""

import itertools
import re
from collections.abc import Mapping
from pathlib import Path

from ...data.examples import Example, listing_of
from ...data.layouts.derived import without_derived
from ...data.layouts.listing import Parts
from ...data.layouts.splits import split_of
from ...errors import InputNote, PictureError, UsageError
from ...pictures.folders import Skip, note_passed_over
from ...text import counted, listed
from .verdicts import FAULTY, GOOD, verdict_of

_KIND_OF_FAULT = re.compile(
    r"(scratch|crack|dent|chip|stain|damage|contaminat|deform|discolou?r|rust|hole|cut|tear|burr)(e?s|p?e?d|ion|y)?"
    r"|bent|broken|torn|missing|dirty",
    re.IGNORECASE,
)
_NEGATION = re.compile("not?|non|without|free", re.IGNORECASE)
_DOUBT = re.compile("un(sorted|known|sure|labell?ed)|maybe", re.IGNORECASE)


def examples_of_parts(place: Path, skip: Skip, *, test: bool = False) -> list[Example]:
    """Gives either the `test` part or the rest. A folder that says neither good nor faulty is asked about."""
    try:
        listing = without_derived(listing_of(place, skip), skip)
    except PictureError as error:
        skip(error)
        return []
    top = place.stem if place.is_file() else place.resolve().name
    folders = {path: (top, *path[:-1]) for path in listing.pictures}
    in_test = {path for path, own in folders.items() if any(split_of(name, alone=True) == "test" for name in own[1:])}
    if in_test and len(in_test) < len(folders):
        folders = {path: own for path, own in folders.items() if (path in in_test) == test}
        if not test:
            skip(InputNote(f"Left out the test part of {place}, {counted(len(in_test), 'picture')}, to try it on."))
    distinct = set(folders.values())
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, zip(*distinct, strict=False))))
    homes = {own[:at] for own in distinct if FAULTY not in map(verdict_of, own[shared:]) and (at := _good_folder(own))}
    if (
        len({home for home in homes if not any(split_of(name) for name in home[1:])}) > 1
        or len({home[:-1] for home in homes}) > 1
    ):
        kinds = sorted({"/".join(home[1:]) for home in homes})
        raise UsageError(f"{place} holds several kinds of part ({listed(kinds, 3)}). Give the folder of one.")
    verdicts = _verdicts(distinct, shared, homes)
    if not any(verdicts.values()):
        raise UsageError(
            f"{place} has no folder called good or faulty. Put its pictures in such folders, or teach each folder "
            "with --label good or --label faulty."
        )
    note_passed_over(["/".join(path) for path in listing.others], place, skip)
    for folder in dict.fromkeys(own for own in folders.values() if not verdicts[own]):
        skip(_question(place, folder[1:], [path[-1] for path, own in folders.items() if own == folder]))
    return [Example(verdict, listing.pictures[path]) for path, own in folders.items() if (verdict := verdicts[own])]


def _good_folder(folder: Parts) -> int | None:
    """The depth of the outermost folder of good parts, below the one that was given."""
    return next((at for at, name in enumerate(folder) if at and verdict_of(name) == GOOD), None)


def _verdicts(folders: set[Parts], shared: int, homes: set[Parts]) -> Mapping[Parts, int | None]:
    """All the paths begin with `shared` folders. `homes` are the folders that hold a folder of good parts."""
    said = {folder: {*filter(None, map(verdict_of, folder[shared:]))} for folder in folders}
    # A folder around everything may be named for the job, as `defects` is, so it counts only if nothing contradicts it.
    outer = next(filter(None, map(verdict_of, min(folders, default=())[:shared][::-1])), None)
    if outer and all(each <= {outer} for each in said.values()):
        return dict.fromkeys(folders, outer)
    for folder in folders:
        if not said[folder] and _is_kind_of_fault(folder, homes):
            said[folder] = {FAULTY}
    return {folder: min(each) if len(each) == 1 else None for folder, each in said.items()}


def _is_kind_of_fault(folder: Parts, homes: set[Parts]) -> bool:
    """Beside good parts, it is one if it is named as one, or lies in `test`, where MVTec AD has a folder for each."""
    for home in homes:
        if folder[: len(home)] == home != folder:
            words = re.split(r"[\W\d_]+", folder[len(home)])
            is_named = any(map(_KIND_OF_FAULT.fullmatch, words)) and not any(map(_NEGATION.fullmatch, words))
            return (is_named or split_of(home[-1], alone=True) == "test") and not any(map(_DOUBT.fullmatch, words))
    return False


def _question(place: Path, folder: Parts, names: list[str]) -> PictureError:
    return PictureError(
        f"Are the parts in {place.joinpath(*folder)} good or faulty? Its name does not say, so this leaves out "
        f"{counted(len(names), 'picture')}: {listed(names, 3)}. Move them into a folder called good or faulty, or "
        "teach them with --label good or --label faulty."
    )
