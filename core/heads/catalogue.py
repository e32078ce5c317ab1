"""Heads by name, with options, as in `fusion:mu=0.03,losses=literal`."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from ..errors import UsageError
from .base import BaseHead
from .fusion import Fusion
from .head_file import load_head_file
from .ncm import NCM
from .soft_kmeans import SoftKMeans
from .transductive_fusion import TransductiveFusion

HEADS = {head.name: head for head in (NCM, SoftKMeans, Fusion)}
"""The papers' heads, which the window and a benchmark compare unless they are told otherwise."""

BUILT_IN_HEADS = HEADS | {TransductiveFusion.name: TransductiveFusion}

# Outside these bounds float32 overflows, ridge turns singular, or one frame takes seconds.
MIN_OPTION, MAX_OPTION = 0.0001, 10_000

_FILE = re.compile(r"(.+?\.py)(?::(.*))?")


def is_head_file(text: str) -> bool:
    return _FILE.fullmatch(text) is not None


def load_head(text: str) -> BaseHead:
    """Make a head from the text that `--head` takes.

    The text names one of fewcam's heads, or a Python file. That file is run, so pass only text that you trust.

    >>> from fewcam.core import load_head
    >>> head = load_head("fusion:mu=0.1")
    >>> head.name, head.transductive
    ('fusion', False)
    """
    if match := _FILE.fullmatch(text):
        return load_head_file(Path(match[1]).expanduser(), _options(match[2] or ""))
    return parse_head(text)


def parse_head(text: str) -> BaseHead:
    """One of fewcam's heads. It runs no file, so it is safe for what a project has stored."""
    if is_head_file(text):
        raise UsageError(f"A project cannot keep the head {text}, which is code. Give it with --head each time.")
    name, _, options = (part.strip() for part in text.partition(":"))
    if name not in BUILT_IN_HEADS:
        raise UsageError(f"There is no head called {name!r}. Choose {', '.join(BUILT_IN_HEADS)} or a .py file.")
    kinds = {field.name: field.type for field in fields(BUILT_IN_HEADS[name])}
    values = {}
    for key, value in _options(options).items():
        if key not in kinds:
            raise UsageError(f"The {name} head has no option {key!r}. It has {', '.join(kinds)}.")
        values[key] = _parse_value(key, value, kinds[key])
    return BUILT_IN_HEADS[name](**values)


def _options(text: str) -> dict[str, str]:
    pairs = (option.partition("=") for option in text.split(",") if option.strip())
    return {key.strip(): value.strip() for key, _, value in pairs}


def _parse_value(key: str, text: str, kind: Any) -> Any:
    if kind is str:
        return text
    if choices := get_args(kind):
        if text in choices:
            return text
        raise UsageError(f"The head option {key} must be {' or '.join(choices)}, not {text!r}.")
    try:
        if MIN_OPTION <= (number := kind(text)) <= MAX_OPTION:
            return number
    except ValueError:
        pass
    wanted = "a whole number from 1" if kind is int else f"a number from {MIN_OPTION}"
    raise UsageError(f"The head option {key} must be {wanted} to {MAX_OPTION}, not {text!r}.")
