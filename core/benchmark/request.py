"""What a benchmark is asked to do, with the gaps filled from the preset, the project or the defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..backbones.cropping import Cropping
from ..heads.base import BaseHead
from ..heads.catalogue import HEADS, parse_head
from .feature_set import FeatureSet
from .inputs import Data
from .plan import Plan
from .presets import PRESETS, Preset
from .selection import Selection

STREAM_EPISODES = 500
"""A stream's episode puts each query to the heads by itself, which costs some 50 times as much."""


def make_plans(
    preset: str | None, shots: Sequence[int], unlabelled: Sequence[int], protocol: str, **given: int | None
) -> list[Plan]:
    """One for each number of unlabelled pictures and of shots. `given` has `Plan`'s other fields, or None."""
    plan, default_shots = Plan(protocol), (1, 5)
    if preset:
        paper = PRESETS[preset]
        plan, default_shots = Plan(protocol, paper.ways, queries=paper.queries, episodes=paper.episodes), paper.shots
    elif protocol == "stream":
        plan = replace(plan, episodes=STREAM_EPISODES)
    if protocol == "open-set":
        plan = replace(plan, ways=3)
    plan = replace(plan, **{name: value for name, value in given.items() if value is not None})
    pools = sorted(set(unlabelled)) or [plan.unlabelled]
    return [
        replace(plan, unlabelled=pool, shots=count) for pool in pools for count in sorted(set(shots)) or default_shots
    ]


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    plans: Sequence[Plan]
    selection: Selection = field(default_factory=Selection)
    as_views: bool = False
    """The paths are feature files of one model."""
    heads: Mapping[str, BaseHead] = field(default_factory=dict)
    models: Sequence[str] = ()
    crops: int | None = None
    device: str = "auto"
    precision: str = "auto"
    preset: str | None = None
    ablation: bool = False
    find_mistakes: bool = False
    save_features: Path | None = None

    @property
    def paper(self) -> Preset | None:
        return PRESETS[self.preset] if self.preset else None

    def heads_for(self, data: Data) -> Mapping[str, BaseHead]:
        if self.paper:
            papers = self.paper.heads(data.split)
            # Under a preset, a head's bare name means the paper's form of it.
            named = [
                {label: head for label, head in papers.items() if head.name == text} or {text: own}
                for text, own in self.heads.items()
            ]
            return {label: head for some in named for label, head in some.items()} or papers
        if self.heads:
            return self.heads
        stored = parse_head(data.settings.head).name
        names = ["fusion"] if self.plans[0].protocol == "semi-supervised" else [*HEADS]
        names += [stored] * (stored not in HEADS)
        return {text: parse_head(text) for text in (data.settings.head if name == stored else name for name in names)}

    def croppings_for(self, data: Data, default_crops: int) -> list[Cropping]:
        """The one asked for comes last. An ablation sets a single crop against several."""
        count = self.crops or (self.paper.crops if self.paper else data.settings.crops or default_crops)
        counts = sorted({1, count}) if self.ablation else [count]
        if self.paper:
            return [self.paper.cropping(each, data.split) for each in counts]
        return [Cropping(each) for each in counts]

    def prepared(self, features: FeatureSet) -> FeatureSet:
        return self.paper.prepare(features) if self.paper else features.centred()
