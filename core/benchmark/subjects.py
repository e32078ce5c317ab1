"""One data set as one model sees it, with what is needed to get the same features again."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..backbones.model import Model
from ..pictures.folders import Skip
from ..progress import Report
from .extraction import extract
from .feature_set import FeatureSet
from .inputs import Data
from .request import Request


@dataclass(frozen=True)
class Subject:
    name: str
    data: Data
    features: FeatureSet
    about: dict[str, Any]
    """Goes into the settings of a report, and into a saved feature file."""
    variant: tuple[int, bool] = (0, False)
    """Which model of the request, and whether the crops are ablated. Means are taken over subjects equal in this."""

    @property
    def model(self) -> str:
        return str(self.about.get("model", "feature file"))

    @property
    def overlap(self) -> bool:
        """Whether the backbones have met the test classes. Every published split shares kinds with ImageNet."""
        if set(self.about.get("trained_on", ())) & set(self.features.classes):
            return True
        from_imagenet = any(re.fullmatch(r"n\d{8}", name) for name in self.features.classes)
        return bool(self.about.get("pretrained")) and (self.data.split is not None or from_imagenet)


def subjects_of(
    data: Data, name: str, request: Request, load: Callable[[str], Model], skip: Skip, report: Report
) -> Iterator[Subject]:
    if isinstance(data.content, FeatureSet):
        digests = []
        for path in data.paths:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        yield Subject(name, data, data.content, {**data.about, "files_sha256": digests})
        return
    for at, model in enumerate(map(load, request.models or [data.settings.model])):
        croppings = request.croppings_for(data, model.default_crops)
        # Several crops go first, since a single one may come of them for nothing.
        found = [extract(data.content, model, each, name, skip, report) for each in reversed(croppings)][::-1]
        for cropping, extracted in zip(croppings, found, strict=True):
            about = {
                "model": model.name,
                "backbones": list(model.keys),
                "pretrained": any(backbone.from_hub for backbone in model.backbones),
                "trained_on": sorted({name for backbone in model.backbones for name in backbone.base_classes}),
                "device": model.device.name,
                "engines": list(map(str, model.engines)),
                "crops": cropping.count,
                "cropping": str(cropping),
                "pictures_sha256": extracted.digest,
                "copies": extracted.copies,
            }
            yield Subject(name, data, extracted.features, about, (at, cropping is not croppings[-1]))
