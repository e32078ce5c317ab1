"""Fitting an inspector on a project's good parts, in a time and a space that do not grow with their number."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...arrays import Features, Picture
from ...backbones.embedding import Extractor
from ...backbones.grids import packed, unpacked
from ...heads.geometry import unit
from ...project.contents import Contents, Shot
from ..interface import Arrays, FitOptions, Step, SupportSet
from .bank import CAPACITY, FINE_PATCHES, Cut, MemoryBank, score_of
from .inspector import Inspector
from .part import COARSE_PATCHES, MIN_ELONGATIONS, PartFinder, mask_of, pose_of, weights_in, without_intruders
from .threshold import MIN_PARTS, ONE_PART_FACTOR, threshold_of
from .verdicts import FAULTY, GOOD

BASE_SHOTS = 16
"""So many go into the bank whole, and a second time turned by half a turn."""
NOVEL_PATCHES, NOVEL_ROOM = 64, 1_500
"""Each further shot offers its patches that are the least like those, and the bank has room for so many of them."""
NEWEST_SHOTS = 4
"""Their patches always get in, since they may be corrections."""
BRIEF_DIM = 96

FEW_PARTS = (
    f"There are too few different parts to set the threshold. Teach {MIN_PARTS} or more good ones, "
    "with a key press or a file for each."
)

_BRIEF = np.linalg.qr(np.random.RandomState(0).randn(384, BRIEF_DIM)).Q.astype(np.float32)


def plan(contents: Contents, extractor: Extractor) -> Mapping[int, Sequence[Step]]:
    steps = [{_key(extractor, turned): partial(_examined, extractor, turned)} for turned in (False, True)]
    base = {shot.id for shot in _base_of(shots_in(contents, GOOD))}
    return {shot: steps[: 1 + (shot in base)] for shot in contents.shot_ids}


class InspectLearner:
    def __init__(self) -> None:
        self._base: list[int] = []
        self._novel: dict[int, tuple[float, np.ndarray]] = {}
        """For each shot outside that base: how novel it is, and which of its patches."""

    def fit(self, support: SupportSet, options: FitOptions) -> Inspector:
        good = shots_in(support.contents, GOOD)
        made = {shot: found for shot in _base_of(good) if (found := _arrays(support, shot))}
        if not made:
            return Inspector(support.extractor, options.strictness)
        finder = PartFinder.fit([unpacked(each[0]) for each in made.values()], [each[1] for each in made.values()])
        cuts = {shot: _cut(finder, arrays) for shot, arrays in made.items()}
        turned = {shot: _cut(finder, arrays) for shot in made if (arrays := _arrays(support, shot, turned=True))}
        groups = [(shot.burst, cut.patches) for shot, cut in (*cuts.items(), *turned.items())]
        novel = self._novel_patches(support, finder, cuts, [shot for shot in good if shot not in made])
        bank = MemoryBank.of(groups, CAPACITY - sum(len(patches) for _, patches in novel))
        bank = bank.joined(MemoryBank.of(novel)) if novel else bank

        parts = len({shot.burst for shot in made})
        if parts > 1:
            scores = [score_of(bank.heat(cut, without=shot.burst)) for shot, cut in cuts.items()]
        else:
            first, *others = *cuts.values(), *list(turned.values())[: len(cuts) == 1]
            alone = MemoryBank.of([(0, first.patches)])
            scores = [ONE_PART_FACTOR * score_of(alone.heat(cut)) for cut in others] or [0.25]
        faulty = (_arrays(support, shot) for shot in _base_of(shots_in(support.contents, FAULTY)[::-1]))
        threshold = threshold_of(scores, [score_of(bank.heat(_cut(finder, arrays))) for arrays in faulty if arrays])
        note = FEW_PARTS if parts < MIN_PARTS else None
        return Inspector(support.extractor, options.strictness, finder, bank, threshold, note)

    def _novel_patches(
        self, support: SupportSet, finder: PartFinder, base: Mapping[Shot, Cut], others: Sequence[Shot]
    ) -> list[tuple[int, Features]]:
        """As in PatchCore's coreset, novelty is judged on a random projection."""
        if self._base != (ids := [shot.id for shot in base]):
            self._base, self._novel = ids, {}
        brief = unit(np.concatenate([cut.patches for cut in base.values()]) @ _BRIEF)
        for shot in others:
            if shot.id not in self._novel and (arrays := _arrays(support, shot)):
                cut = _cut(finder, arrays)
                novelty = (1 - (unit(cut.patches @ _BRIEF) @ brief.T).max(axis=1)) * cut.weights[cut.weights > 0]
                self._novel[shot.id] = score_of(novelty), np.argsort(-novelty)[:NOVEL_PATCHES].copy()
        ready = [shot for shot in others if shot.id in self._novel]
        by_novelty = _in_turns(sorted(ready, key=lambda shot: -self._novel[shot.id][0]))
        chosen = list(dict.fromkeys([*ready[-NEWEST_SHOTS:], *by_novelty]))[: NOVEL_ROOM // NOVEL_PATCHES]
        found = ((shot, _arrays(support, shot)) for shot in chosen)
        return [(shot.burst, _cut(finder, arrays).patches[self._novel[shot.id][1]]) for shot, arrays in found if arrays]


def shots_in(contents: Contents, number: int) -> tuple[Shot, ...]:
    return next((entry.shots for entry in contents.classes if entry.number == number), ())


def _base_of(shots: Sequence[Shot]) -> list[Shot]:
    return _in_turns(shots)[:BASE_SHOTS]


def _in_turns(shots: Sequence[Shot]) -> list[Shot]:
    """The first of every burst, then the second, and so on."""
    seen, turns = Counter[int](), {}
    for shot in shots:
        turns[shot.id] = seen[shot.burst]
        seen[shot.burst] += 1
    return sorted(shots, key=lambda shot: turns[shot.id])


def _key(extractor: Extractor, turned: bool) -> str:
    assert extractor.patches
    return f"{extractor.patches.key} inspect-v2{' turned' * turned}"


def _arrays(support: SupportSet, shot: Shot, *, turned: bool = False) -> Arrays | None:
    return support.arrays(shot.id, _key(support.extractor, turned))


def _cut(finder: PartFinder, arrays: Arrays) -> Cut:
    fine, weights = arrays[2:4] if finder.min_elongation == MIN_ELONGATIONS[0] else arrays[-2:]
    return Cut.of(grid := unpacked(fine), finder.focused(weights, grid))


def _examined(extractor: Extractor, turned: bool, picture: Picture) -> Arrays:
    """The coarse grid and its mask, and then a fine grid and its weights for each pose that a project may want."""
    assert extractor.patches
    coarse, size = extractor.patches.grid(picture, COARSE_PATCHES), picture.shape[1::-1]
    arrays = [packed(coarse), whole := mask_of(coarse)]
    mask = without_intruders(whole)
    for pose in dict.fromkeys(pose_of(mask, size, limit) for limit in MIN_ELONGATIONS):
        placed = pose._replace(angle=pose.angle + math.pi * turned)
        fine = extractor.patches.grid(picture, FINE_PATCHES, placed)
        arrays += packed(fine), weights_in(mask, placed, size, fine.shape)
    return tuple(arrays)
