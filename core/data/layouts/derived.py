"""Finding the masks and drawn previews that were made from a data set's pictures, and lie among them.

A name alone does not do, since `mask` and `drawn` can be classes. There must be an original too, and where the name is
in doubt, the pixels decide.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from ...arrays import Picture
from ...errors import InputNote, PictureError
from ...pictures.folders import Skip, is_video
from ...pictures.stills import decode_frame
from ...text import counted, listed
from .listing import File, Listing, Parts, Readable

_MASK = r"masks?|gt|ground[ _-]?truths?|seg(mentations?)?|trimaps?|labels?|annotations?"
_PREVIEW = r"previews?|overlays?|visuali[sz]ations?"
_PERHAPS_PREVIEW = r"drawn|annotated|vi[sz]|visuali[sz]ed|pred(ict(ed|ions?))?|results?|bbox(es)?|heat[ _-]?maps?"
_ANY = f"{_MASK}|{_PREVIEW}|{_PERHAPS_PREVIEW}|boxe[sd]|labell?ed"
_FOLDER = re.compile(
    rf"(.*[ _-])?(?P<mask>{_MASK})([ _-].*)?|(?P<preview>{_PREVIEW}|{_PERHAPS_PREVIEW})([ _-]?(images|\d+))?",
    re.IGNORECASE,
)
"""Fewer names suggest previews than masks, since a fixed camera's pictures of two classes are much alike too."""

_AFFIX = re.compile(rf"([ _.-](?P<after>{_ANY})([ _-]?\d+)?$)|(^(?P<before>{_ANY})[ _-])", re.IGNORECASE)
_ALWAYS_MASKS = re.compile(r"ground_truth|Segmentation(Class|Object)\w*", re.IGNORECASE)
"""MVTec AD's and Pascal VOC's."""

_SAMPLED = 3
_SIDE = 64


def is_preview_folder(name: str) -> bool:
    return bool(re.fullmatch(f"drawn|{_PREVIEW}", name, re.IGNORECASE))


def without_derived(listing: Listing[File], skip: Skip, *, masks_only: bool = False) -> Listing[File]:
    stills = {path: file for path, file in listing.pictures.items() if not is_video(PurePath(path[-1]))}
    derived = _in_folders(stills, masks_only) | _beside_originals(stills, masks_only)
    if names := ["/".join(path) for path in listing.pictures if path in derived]:
        what = f"{counted(len(names), 'picture')} of {listing.place}"
        skip(InputNote(f"Left out {what}, for being masks or drawn previews: {listed(names, 3)}."))
    return replace(listing, pictures={path: file for path, file in listing.pictures.items() if path not in derived})


def _in_folders(pictures: Mapping[Parts, Readable], masks_only: bool) -> set[Parts]:
    """Each folder is judged as a whole, by a few of its pictures."""
    folders: defaultdict[Parts, list[Parts]] = defaultdict(list)
    by_stem: defaultdict[str, list[Parts]] = defaultdict(list)
    for path in pictures:
        by_stem[_stem(path)].append(path)
        for at, name in enumerate(path[:-1], 1):
            if _FOLDER.fullmatch(name) or _ALWAYS_MASKS.fullmatch(name):
                folders[path[:at]].append(path)
    derived = set()
    for folder, paths in folders.items():
        originals = {
            path: [each for each in by_stem.get(_AFFIX.sub("", _stem(path)), ()) if each[: len(folder)] != folder]
            for path in paths[:: len(paths) // _SAMPLED + 1]
        }
        word = (match["mask"] or match["preview"]) if (match := _FOLDER.fullmatch(folder[-1])) else ""
        sampled = [_is_derived(word, path, some, pictures, masks_only) for path, some in originals.items()]
        if sum(sampled) > len(sampled) / 2 or (_ALWAYS_MASKS.fullmatch(folder[-1]) and len(paths) < len(pictures)):
            derived.update(paths)
    return derived


def _beside_originals(pictures: Mapping[Parts, Readable], masks_only: bool) -> set[Parts]:
    """Such as `1_mask.png`, or a `1.png` beside `1.jpg`."""
    by_stem: defaultdict[tuple[Parts, str], list[Parts]] = defaultdict(list)
    for path in pictures:
        by_stem[path[:-1], _stem(path)].append(path)
    derived = set()
    for path in pictures:
        affix = _AFFIX.search(_stem(path))
        originals = [each for each in by_stem.get((path[:-1], _AFFIX.sub("", _stem(path))), ()) if each != path]
        word = (affix["after"] or affix["before"]) if affix else "mask"
        if (affix or path[-1].lower().endswith(".png")) and _is_derived(word, path, originals, pictures, masks_only):
            derived.add(path)
    return derived


def _is_derived(
    word: str, path: Parts, originals: list[Parts], pictures: Mapping[Parts, Readable], masks_only: bool
) -> bool:
    is_mask = re.fullmatch(_MASK, word, re.IGNORECASE)
    if not originals or (masks_only and not is_mask):
        return False
    if re.fullmatch(_PREVIEW, word, re.IGNORECASE):
        return True
    try:
        pixels = _sampled(pictures[path])
        others = (_sampled(pictures[each]) for each in originals[:_SAMPLED])
        if is_mask:
            return _is_flat(pixels) and not all(np.array_equal(pixels, other) for other in others)
        # Drawing leaves most of a picture as it was.
        return any(np.median(np.abs(pixels - other)) < 8 for other in others)
    except (OSError, PictureError):
        return False  # It is named when it is read.


def _is_flat(pixels: Picture) -> bool:
    """A mask is a few flat colours, with black for the background, or white all over."""
    colours, counts = np.unique(pixels.reshape(-1, 3) // 8, axis=0, return_counts=True)
    greys = (colours == colours[:, :1]).all()
    return np.sort(counts)[-8:].sum() > 0.95 * counts.sum() and (not colours[0].any() or (greys and colours.min() > 30))


def _sampled(file: Readable) -> Picture:
    pixels = decode_frame(file.read_bytes())
    rows, columns = (np.linspace(0, side - 1, _SIDE).astype(int) for side in pixels.shape[:2])
    return pixels[np.ix_(rows, columns)].astype(int)


def _stem(path: Parts) -> str:
    return (path[-1].rpartition(".")[0] or path[-1]).casefold()
