"""Finding the picture that a table or an annotation file names, and never its namesake in another folder.

A file may give a path from anywhere, even from another computer, or only a name, with or without its extension. So its
names are looked up together: first the folder that they mean is chosen, and then each is either there or missing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote

from ...pictures.folders import EXAMPLE_SUFFIXES
from ..names import class_name
from .derived import is_preview_folder
from .listing import Parts
from .splits import Split, split_of

_LAYOUT_FOLDER = re.compile(
    r"(jpeg)?(images?|imgs?)|photos|pictures|obj_\w+_data|data|default|labels?|annotations?|anns?|xmls?", re.IGNORECASE
)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")
"""Label Studio puts this before the name of a picture that is uploaded to it."""

Group = tuple[Parts, Parts]
"""A file, and the folders that it puts before some of its names."""


def is_layout_folder(name: str) -> bool:
    """Whether it says what kind of file a folder holds, as `images` does, and not which ones."""
    return bool(_LAYOUT_FOLDER.fullmatch(name))


def own_names(folder: Parts) -> Parts:
    return tuple(_key(name) for name in folder if not is_layout_folder(name))


def stem_of(name: str) -> str:
    """The name of a picture, without its folders, its extension and its capitals."""
    stem, dot, suffix = (name := _key(re.split(r"[/\\]", name)[-1])).rpartition(".")
    return stem if dot + suffix in EXAMPLE_SUFFIXES else name


class PictureIndex:
    def __init__(self, pictures: Iterable[Parts]) -> None:
        self._by_stem: defaultdict[str, dict[Parts, list[Parts]]] = defaultdict(dict)
        self._by_folder_name: defaultdict[str, set[Parts]] = defaultdict(set)
        self._folders: set[Parts] = set()
        for path in pictures:
            self._folders.add(folder := _keys(path[:-1]))
            self._by_stem[stem_of(path[-1])].setdefault(folder, []).append(path)
        for folder in self._folders:
            for name in (*folder, *filter(None, map(_part, folder))):
                self._by_folder_name[name].add(folder)
        self._ancestors = {folder[:at] for folder in self._folders for at in range(len(folder) + 1)}

    def has(self, name: str) -> bool:
        """Whether any picture has this name, in whatever folder."""
        return bool(self._namesakes(name))

    def holds_pictures(self, folder: Parts) -> bool:
        return _keys(folder) in self._ancestors

    def beside(self, file: Parts) -> Parts | None:
        """The one picture in the file's own folder that it is named after."""
        found = self._by_stem.get(stem_of(file[-1].rpartition(".")[0]), {}).get(_keys(file[:-1]), [])
        return found[0] if len(found) == 1 else None

    def about_namesakes(self, missing: Iterable[str]) -> str:
        """A sentence to follow a list of pictures that were not found, if the user may think that they are there."""
        found = next(filter(None, map(self._namesakes, missing)), {})
        if not (paths := ["/".join(path) for some in found.values() for path in some]):
            return ""
        cure = "If it is meant, put the file beside it, or give the picture's whole path in the file"
        return f" A picture with such a name, {paths[0]}, is not used, since it may be another. {cure}."

    def find_all(self, wanted: Sequence[tuple[Parts, str]]) -> list[Parts | None]:
        """For each file and a name in it, the picture. It is None where that is missing, or could be one of several."""
        groups: defaultdict[Group, list[int]] = defaultdict(list)
        for at, (source, name) in enumerate(wanted):
            groups[_keys(source), _keys(tuple(re.split(r"[/\\]", name)[:-1]))].append(at)
        annotated = {own_names(source[:-1]) for source, _ in groups}
        found: list[Parts | None] = [None] * len(wanted)
        claims: defaultdict[Parts, dict[Group, set[Parts]]] = defaultdict(dict)
        for group, members in groups.items():
            paths = self._find(*group, [wanted[at][1] for at in members], annotated)
            for at, path in zip(members, paths, strict=True):
                found[at] = path
                if path:
                    claims[_keys(path[:-1])].setdefault(group, set()).add(path)
        for folder, own in claims.items():
            for group in _outdone(folder, own):
                for at in groups[group]:
                    found[at] = None if found[at] in own[group] else found[at]
        return found

    def _namesakes(self, name: str) -> dict[Parts, list[Parts]]:
        """By folder."""
        if found := self._by_stem.get(stem := stem_of(name)):
            return found
        plain = stem_of(unquote(name))
        return (stem and (self._by_stem.get(plain) or self._by_stem.get(_UPLOAD_PREFIX.sub("", plain)))) or {}

    def _find(self, source: Parts, named: Parts, names: list[str], annotated: set[Parts]) -> list[Parts | None]:
        """All the names have the folders `named` before them."""
        namesakes = [self._namesakes(name) for name in names]
        held: defaultdict[Parts, set[int]] = defaultdict(set)
        stated = self._stated_folder(source[:-1], named)
        if stated is not None and (named or any(stated in each for each in namesakes)):
            homes = {stated}
        else:
            for at, each in enumerate(namesakes):
                for folder in each:
                    held[folder].add(at)
            homes = self._homes(source, named, held, annotated)
        there = [[path for folder in homes & each.keys() for path in each[folder]] for each in namesakes]
        exact = [
            [path for path in some if _same_suffix(path[-1], name)] for name, some in zip(names, there, strict=True)
        ]
        converted = not any(some for name, some in zip(names, exact, strict=True) if _suffix(name))
        found, times = [], Counter(names)
        for name, alike, same, everywhere in zip(names, there, exact, namesakes, strict=True):
            some = alike if converted else same
            some = [path for path in some if name.endswith(path[-1])] or some if len(homes) == 1 else some
            # A name that is listed twice, and is in two folders, may mean both.
            doubled = held and source[-1] and times[name] > 1 and len(everywhere) > 1
            found.append(some[0] if len(some) == 1 and not doubled else None)
        return found

    def _stated_folder(self, start: Parts, named: Parts) -> Parts | None:
        """Where the path leads from the file's own folder. One with a name of its own may also start further up."""
        further = bool(own_names(named)) and ".." not in named
        for depth in range(len(start), -1 if further else len(start) - 1, -1):
            if (folder := resolved((*start[:depth], *named))) in self._folders and (folder or not own_names(named)):
                return folder
        return None

    def _homes(self, source: Parts, named: Parts, held: dict[Parts, set[int]], annotated: set[Parts]) -> set[Parts]:
        """Of the folders that hold some of the names, those that can be meant."""
        scope = source[:-1]
        while (
            scope and (scope not in self._ancestors or re.match("label|ann", scope[-1])) and scope not in self._folders
        ):
            scope = scope[:-1]
        hints = {*own_names(source[len(scope) : -1]), *_title_words(source)}
        hints |= {*map(_part, source[len(scope) : -1]), split_of(source[-1])}

        def fit(folder: Parts) -> tuple[int, int]:
            own = folder[len(scope) :]
            return _shared(folder[::-1], named[::-1]), len(hints & {*own, *map(_part, own)} - {None})

        # The best folder may hold none of the names. They are then missing.
        rivals = set(held).union(*(self._by_folder_name.get(name or "", ()) for name in (*named[-1:], *hints)))
        fits = {folder: fit(folder) for folder in rivals if folder[: len(scope)] == scope}
        best = max(fits.values(), default=None)
        homes = [
            folder
            for folder in held
            if fits.get(folder, ()) == best and not _is_elsewhere(source[:-1], named, folder, annotated)
        ]
        plain = [folder for folder in homes if set(own_names(folder[len(scope) :])) <= hints | set(named)]
        homes = plain or homes
        # A folder whose every match is in another too only has namesakes, as a test part with the same numbers does.
        rank = {folder: (len(held[folder]), "test" not in map(_part, folder)) for folder in homes}
        fullest = max(homes, key=rank.__getitem__, default=())
        return {folder for folder in homes if not (held[folder] <= held[fullest] and rank[folder] < rank[fullest])}


def resolved(parts: Iterable[str]) -> Parts:
    """The path without `.` and `..`. One that leads above its start stops there."""
    kept: list[str] = []
    for part in parts:
        kept = kept[:-1] if part == ".." else kept if part in ("", ".") else [*kept, part]
    return tuple(kept)


def _is_elsewhere(start: Parts, named: Parts, folder: Parts, annotated: Collection[Parts]) -> bool:
    """Whether the file's own folder, or the path that it gives, speaks against this folder of pictures."""
    common = _shared(start, folder)
    mine, theirs = start[common:], folder[common:]
    if _shared(own_names(folder)[::-1], own_names(named)[::-1]):
        return False
    if any(is_preview_folder(name) and name not in mine for name in theirs):
        return True
    if len({*filter(None, map(_part, (*(mine or named[-1:]), *theirs)))}) > 1 and any(map(_part, mine or named[-1:])):
        return True
    if not set(own_names(theirs)) - set(mine):
        return False
    if named and not re.fullmatch(r"|\w+:", named[0]) and set(own_names(named)) - {".", "..", *folder}:
        return True  # A relative path that names another folder.
    mirrored = any(map(is_layout_folder, mine)) and any(map(is_layout_folder, theirs))
    alike = set(map(_part, mine)) & set(map(_part, theirs)) - {None}
    return bool(set(own_names(mine)) - set(theirs)) and not alike and (mirrored or own_names(folder) in annotated)


def _outdone(folder: Parts, claims: dict[Group, set[Parts]]) -> Iterator[Group]:
    """Of the groups that found pictures in the folder, those that have a rival with a better claim."""
    by_file: defaultdict[Parts, dict[Group, set[Parts]]] = defaultdict(dict)
    for group, pictures in claims.items():
        by_file[group[0]][group] = pictures
    titled = {
        group: pictures
        for group, pictures in claims.items()
        if split_of(group[0][-1]) or not _title_words(group[0]).isdisjoint(folder)
    }
    rivals = {source: titled | own for source, own in by_file.items()}
    return (group for group in claims if _is_outdone(group, folder, rivals[group[0]]))


def _is_outdone(group: Group, folder: Parts, claims: dict[Group, set[Parts]]) -> bool:
    """Whether the folder belongs to other paths in the same file, or to another file that is named for it."""
    (source, named), match = group, _shared(folder[::-1], group[1][::-1])
    names = set(own_names(folder[_shared(source, folder) :]))
    part = next(filter(None, map(_part, names)), None)
    for (other, other_named), pictures in claims.items():
        collides = not claims[group].isdisjoint(pictures)
        if other == source:
            other_match = _shared(folder[::-1], other_named[::-1])
            differs = own_names(named) not in ((), own_names(other_named))
            if differs and (other_match > match or (other_match == match and collides)):
                return True
        elif part and not match:  # The files of several parts may share one folder, though not one picture.
            if collides and split_of(other[-1]) == part and split_of(source[-1]) not in (part, None):
                return True
        elif not match and names & _title_words(other) and (mine := _title_words(source)) and not names & mine:
            return True
    return False


@lru_cache(4096)
def _title_words(source: Parts) -> set[str]:
    """The names of folders that a file such as `instances_monday.json` may be named for."""
    title = source[-1].rpartition(".")[0]
    return set(own_names((title, *title.split("_")))) - {""}


def _suffix(name: str) -> str:
    return suffix if (suffix := "." + name.rpartition(".")[2].strip().lower()) in EXAMPLE_SUFFIXES else ""


def _same_suffix(file: str, name: str) -> bool:
    return _suffix(name) in ("", _suffix(file))


@lru_cache(4096)
def _part(name: str) -> Split | None:
    return split_of(name.removeprefix("obj_"), alone=True)


def _key(name: str) -> str:
    return class_name(name).casefold()


@lru_cache(4096)
def _keys(parts: Parts) -> Parts:
    return tuple(map(_key, parts))


def _shared(first: Parts, second: Parts) -> int:
    """How many names the two begin with."""
    pairs = list(zip(_keys(first), _keys(second), strict=False))
    return next((at for at, (one, other) in enumerate(pairs) if one != other), len(pairs))
