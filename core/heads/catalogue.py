"""Heads by name, with options, as in `fusion:mu=0.03,losses=literal`."""

from dataclasses import fields
from typing import Any, get_args

from ..errors import UsageError
from .fusion import Fusion
from .interface import Head
from .ncm import NCM
from .soft_kmeans import SoftKMeans

HEADS = {head.name: head for head in (NCM, SoftKMeans, Fusion)}

# Outside these bounds float32 overflows, ridge turns singular, or one frame takes seconds.
SMALLEST, LARGEST = 0.0001, 10_000


def parse_head(text: str) -> Head:
    name, _, options = (part.strip() for part in text.partition(":"))
    if name not in HEADS:
        raise UsageError(f"There is no head called {name!r}. Choose {', '.join(HEADS)}.")
    kinds = {field.name: field.type for field in fields(HEADS[name])}
    values = {}
    for option in filter(str.strip, options.split(",")):
        key, _, value = (part.strip() for part in option.partition("="))
        if key not in kinds:
            raise UsageError(f"The {name} head has no option {key!r}. It has {', '.join(kinds)}.")
        values[key] = _parse_value(key, value, kinds[key])
    return HEADS[name](**values)


def _parse_value(key: str, text: str, kind: Any) -> Any:
    if choices := get_args(kind):
        if text in choices:
            return text
        raise UsageError(f"The head option {key} must be {' or '.join(choices)}, not {text!r}.")
    try:
        if SMALLEST <= (number := kind(text)) <= LARGEST:
            return number
    except ValueError:
        pass
    wanted = "a whole number from 1" if kind is int else f"a number from {SMALLEST}"
    raise UsageError(f"The head option {key} must be {wanted} to {LARGEST}, not {text!r}.")
