"""Telling the training, validation and test parts of a data set from its classes, one of which may be a train."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from .listing import Parts

Split = Literal["train", "validation", "test", "other"]

_WORDS: dict[Split, str] = {
    "train": "train|training|base",
    "validation": "val|valid|validation|dev",
    "test": "test|testing|novel|pred|predict|predictions?|unlabell?ed",
}
_PADDING = r"(?:[ _-]?(?:\d+|sets?|data|dataset|images?|imgs))*"


@dataclass(frozen=True)
class Placed:
    split: Split | None
    """None where the folders name no parts. `other` lies beside them."""
    folders: Parts
    """What is left of its folders, without wrappers and parts. The first would be its class."""


def split_of(name: str, *, alone: bool = False) -> Split | None:
    """As in `seg_train`. With `alone`, there must be no other word, so that `toy train` is none."""
    tokens = [name.lower()] if alone else re.split(r"[\W_]+", name.lower())
    for split, words in _WORDS.items():
        if any(re.fullmatch(f"({words}){_PADDING}", token) for token in tokens):
            return split
    return None


def placed(paths: Collection[Parts]) -> dict[Parts, Placed]:
    folders = _unwrapped({path: path[:-1] for path in paths}, stop_at_split=True)
    groups: dict[str, dict[Parts, Parts]] = {}
    for path, own in folders.items():
        groups.setdefault(own[0] if own else "", {})[path] = own[1:]
    groups = {name: _unwrapped(group) for name, group in groups.items()}
    if _are_splits({name: group for name, group in groups.items() if name}):
        return {
            path: Placed(split_of(name) or "other", own)
            for name, group in groups.items()
            for path, own in group.items()
        }
    return _with_deeper_splits(folders) or {path: Placed(None, own) for path, own in folders.items()}


def _with_deeper_splits(folders: dict[Parts, Parts]) -> dict[Parts, Placed] | None:
    """Each class may have its own parts, and a download may hold several sets, each with parts."""
    depths = {
        path: next((at for at, name in enumerate(own) if split_of(name, alone=True)), None)
        for path, own in folders.items()
    }
    inner = {path: at for path, at in depths.items() if at}
    splits: dict[Parts, Split | None] = {path: split_of(folders[path][at]) for path, at in inner.items()}
    if len(inner) <= len(folders) / 2 or not {"train"} < set(splits.values()):
        return None
    below = {path: folders[path][at + 1 :] for path, at in inner.items()}
    has_classes = len({own[0] for path, own in below.items() if own and splits[path] == "train"}) > 1
    return {
        path: Placed(splits.get(path, "other"), below.get(path, ()) if has_classes else own[:1])
        for path, own in folders.items()
    }


def _are_splits(groups: dict[str, dict[Parts, Parts]]) -> bool:
    named = {name: split for name in groups if (split := split_of(name))}
    with_classes = [name for name in named if len({own[0] for own in groups[name].values() if own}) > 1]
    if len(set(named.values())) < 2:
        # Alone, or in numbered batches. Beside any other folder, it is a class.
        plain = all(split_of(name, alone=True) for name in groups)
        return len(named) == len(groups) and "train" in named.values() and (plain or len(groups) == 1)
    plain = [name for name in named if split_of(name, alone=True)]
    return len(plain) == len(groups) or any(named[name] != "test" for name in with_classes)


def _unwrapped(folders: dict[Parts, Parts], *, stop_at_split: bool = False) -> dict[Parts, Parts]:
    """A wrapper is the only folder at its level. A cover picture may lie beside it."""
    while len(names := {own[0] for own in folders.values() if own}) == 1:
        inside = {path: own[1:] for path, own in folders.items() if own}
        deeper = {own[0] for own in inside.values() if own}
        if stop_at_split and split_of(*names) == "train" and not any(split_of(name, alone=True) for name in deeper):
            break
        if not deeper or (len(inside) < len(folders) and not stop_at_split):
            break
        folders = {path: inside.get(path, ()) for path in folders}
    return folders
