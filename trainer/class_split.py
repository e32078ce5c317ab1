"""Which classes a backbone learns from, and which choose its checkpoint. Novel classes go no further than here."""

import random
from dataclasses import dataclass

from ..core.benchmark.splits import SPLITS, Split, load_split
from ..core.data.data_sets import Classes
from ..core.data.samples import PictureSet
from ..core.errors import DataError


@dataclass(frozen=True)
class ClassSplit:
    base: Classes
    validation: Classes
    remarks: tuple[str, ...]


def split_classes(found: PictureSet, split: Split | None, data: str) -> ClassSplit:
    base, validation, remarks = found.classes, {}, []
    if split:
        base = {name: found.classes[name] for name in split.pick("base", found.classes, data)}
        if split.parts["validation"]:
            validation = {name: found.classes[name] for name in split.pick("validation", found.classes, data)}
    elif found.parts:
        if "base" not in found.parts:
            raise DataError(f"{data} has no train part, only {' and '.join(found.parts)}.")
        base = found.parts["base"]
        # Ordinary data sets repeat the training classes here, and those say nothing of new ones.
        validation = {name: some for name, some in found.parts.get("validation", {}).items() if name not in base}
    if not split and (leaked := [name for name in SPLITS if set(load_split(name).parts["novel"]) <= set(base)]):
        remarks.append(f"The novel classes of {' and '.join(leaked)} are in use. Give --split to keep them out.")
    base = {name: samples for name, samples in base.items() if samples}
    if not validation:
        validation = {name: base.pop(name) for name in _set_aside(base, data)}
        remarks.append(f"Set aside for validation: {', '.join(sorted(validation))}.")
    return ClassSplit(dict(sorted(base.items())), dict(sorted(validation.items())), tuple(remarks))


def _set_aside(classes: Classes, data: str) -> list[str]:
    """A fifth, the same for every seed, so that runs can be compared."""
    count, able = max(len(classes) // 5, 2), sorted(name for name, samples in classes.items() if len(samples) > 1)
    if len(classes) < 4 or len(able) < count:
        raise DataError(
            f"{data} has too few classes to train on: {len(classes)}, of which {len(able)} have several pictures. "
            "It takes 2 to learn from and 2 to validate with. For a few classes, use `fewcam teach`."
        )
    return random.Random(0).sample(able, count)
