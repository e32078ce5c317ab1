"""Which classes are for training a backbone, for validating it, and for testing it."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ... import assets
from ..data.names import PART_NAMES, class_name
from ..errors import DataError, UsageError
from ..text import listed

SPLITS = ("cifar-fs", "fc100", "mini-imagenet", "tiered-imagenet", "cub-chen", "cub-feat")
PARTS = ("base", "validation", "novel")


@dataclass(frozen=True)
class Split:
    name: str
    parts: Mapping[str, tuple[str, ...]]
    """The classes of each of `PARTS`, in that order."""

    def pick(self, part: str, present: Collection[str], data: str) -> tuple[str, ...]:
        """The part's classes, all of which must be present. The other parts need not be."""
        if not self.parts[part]:
            raise DataError(f"The split {self.name} has no {part} classes.")
        if missing := [name for name in self.parts[part] if name not in present]:
            raise DataError(f"{data} lacks {len(missing)} of the {part} classes of {self.name}: {listed(missing)}.")
        return self.parts[part]


def load_split(text: str) -> Split:
    """By name, or from a JSON file."""
    if text not in SPLITS and not Path(text).is_file():
        raise UsageError(f"There is no split called {text!r}. Choose {', '.join(SPLITS)} or a JSON file.")
    file = files(assets) / "splits" / f"{text}.json" if text in SPLITS else Path(text)
    try:
        pairs = json.loads(file.read_bytes(), object_pairs_hook=tuple)  # A dictionary would hide a repeated key.
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot read the split {text} as JSON: {error}.") from error
    shape = 'It should look like {"base": ["cat"], "validation": ["dog"], "novel": ["fox", "owl"]}.'
    if not isinstance(pairs, tuple):
        raise DataError(f"The split {text} is not a JSON object. {shape}")
    parts: dict[str, tuple[str, ...]] = dict.fromkeys(PARTS, ())
    for key, names in pairs:
        part = PART_NAMES.get(key.strip().lower())
        if part is None or not isinstance(names, list) or not all(type(name) in (str, int) for name in names):
            raise DataError(f"In the split {text}, {key!r} is not a part with a list of class names. {shape}")
        parts[part] += tuple(class_name(str(name)) for name in names)
    counts = Counter(name for names in parts.values() for name in names)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise DataError(f"The split {text} lists these classes more than once: {listed(repeated)}.")
    return Split(text, parts)


def recognised_split(novel: Collection[str]) -> str | None:
    """The published split whose novel classes these are, if any."""
    return next((name for name in SPLITS if set(load_split(name).parts["novel"]) == set(novel)), None)
