"""Fitting an inspector on a project's parts, in a time and a space that do not grow with their number."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Indexes
from ...heads.geometry import unit
from ...project.contents import Shot
from ..interface import FitOptions, SupportSet
from .bank import BRIEF, CAPACITY, MemoryBank
from .bench import BENCH_CAPACITY
from .cut import Cut
from .inspector import Inspector, Knowledge
from .lessons import learnt
from .part import PartFinder
from .references import References, Summary
from .shots import arrays_of, base_of, finder_of, in_turns, shots_in, sight_of, tiled_in
from .standard import Sight, Standard
from .threshold import MIN_PARTS, threshold_of
from .tiles import tile_bank, tile_weights
from .verdicts import FAULTY, GOOD
from .views import DETAIL, SURFACE, VIEWS

NOVEL_PATCHES, NOVEL_ROOM = 64, 1_500
"""Each further shot offers its patches that are the least like the base's, and the bank has room for so many."""
FURTHER_REFERENCES = 24
NEWEST_SHOTS = 4
"""They always get in, since they may be corrections."""
FAULTY_SHOTS = 32
"""So many of the newest are learnt from."""

FEW_PARTS = (
    "There are too few different parts to set the threshold, so it leans towards Faulty. "
    f"Teach {MIN_PARTS} or more good ones, with a key press or a file for each."
)
UNLEARNT = (
    "A faulty shot looks much like the good ones, so its fault may pass again. "
    "Show the fault larger, or remove a shot that is in the wrong class."
)


class _Further(NamedTuple):
    """What is remembered of a good shot outside the base."""

    novelty: float
    novel_patches: Indexes
    summary: Summary


class InspectLearner:
    def __init__(self) -> None:
        self._base: list[int] = []
        self._further: dict[int, _Further] = {}
        self._tiles: tuple[object, MemoryBank | None] = None, None
        """The last bank of tiles, and what it was made from."""

    def fit(self, support: SupportSet, options: FitOptions) -> Inspector:
        made = {shot: arrays for shot in base_of(support.contents) if (arrays := arrays_of(support, shot))}
        if not made:
            return Inspector(support.extractor, options.strictness)
        if self._base != (ids := [shot.id for shot in made]):
            self._base, self._further, self._tiles = ids, {}, (None, None)
        finder = finder_of(list(made.values()))
        tiled = tiled_in(support.contents, GOOD)
        base = dict(_sights(support, finder, list(made), tiled))
        standard = self._standard(support, finder, base, tiled)

        parts = len({shot.burst for shot in base})
        further = [shot for shot, _ in tiled if shot not in base]
        judged = [*base.items(), *(each for each in _sights(support, finder, further, tiled) if _has_tiles(each[1]))]
        good = [standard.differences(sight, shot.burst) for shot, sight in judged if parts > 1]
        scores = {view: [view.score(each.heats[view]) for each in good if view in each.heats] for view in VIEWS}
        thresholds = {
            view: threshold_of(view, some, len(some) if view is DETAIL else parts) for view, some in scores.items()
        }
        faulty = in_turns(shots_in(support.contents, FAULTY)[::-1])[:FAULTY_SHOTS]
        faults = _sights(support, finder, faulty, tiled_in(support.contents, FAULTY))
        lessons, thresholds, unlearnt = learnt((standard.differences(sight) for _, sight in faults), good, thresholds)
        note = FEW_PARTS if parts < MIN_PARTS else UNLEARNT if unlearnt else None
        return Inspector(support.extractor, options.strictness, Knowledge(finder, standard, lessons, thresholds), note)

    def _standard(
        self, support: SupportSet, finder: PartFinder, base: Mapping[Shot, Sight], tiled: Sequence[tuple[Shot, bool]]
    ) -> Standard:
        cuts = [(shot.burst, sight.cut) for shot, sight in base.items() if sight.cut]
        others = [shot for shot in shots_in(support.contents, GOOD) if shot not in base]
        others = self._remembered(support, finder, [cut for _, cut in cuts], others)
        cuts += [(shot.burst, cut) for shot in base if (cut := _cut(support, finder, shot, turned=True))]

        by_novelty = in_turns(sorted(others, key=lambda shot: -self._further[shot.id].novelty))
        novel = [
            (shot.burst, cut.patches[self._further[shot.id].novel_patches])
            for shot in list(dict.fromkeys([*others[-NEWEST_SHOTS:], *by_novelty]))[: NOVEL_ROOM // NOVEL_PATCHES]
            if (cut := _cut(support, finder, shot))
        ]
        room = CAPACITY - sum(len(patches) for _, patches in novel)
        bank = MemoryBank.of([(burst, cut.patches) for burst, cut in cuts], room)

        further = dict(_sights(support, finder, self._most_different([cut for _, cut in cuts], others)))
        cuts += [(shot.burst, sight.cut) for shot, sight in further.items() if sight.cut]
        benches = [(shot.burst, each.bench) for shot, each in {**base, **further}.items()]
        return Standard(
            bank.joined(MemoryBank.of(novel)) if novel else bank,
            References.of(cuts),
            MemoryBank.of(benches, BENCH_CAPACITY),
            self._tile_bank(support, finder, tiled),
        )

    def _remembered(
        self, support: SupportSet, finder: PartFinder, base: Sequence[Cut], others: Sequence[Shot]
    ) -> list[Shot]:
        """Those that are ready. As in PatchCore's coreset, novelty is judged on a random projection."""
        brief = MemoryBank.of([(0, unit(cut.patches @ BRIEF)) for cut in base])
        for shot in others:
            if shot.id not in self._further and (cut := _cut(support, finder, shot)):
                novelty = brief.heat(unit(cut.grid @ BRIEF), cut.weights)[cut.weights > 0]
                patches = np.argsort(-novelty)[:NOVEL_PATCHES].copy()
                self._further[shot.id] = _Further(SURFACE.score(novelty), patches, Summary.of(cut))
        return [shot for shot in others if shot.id in self._further]

    def _most_different(self, base: Sequence[Cut], others: Sequence[Shot]) -> list[Shot]:
        """The newest, and then each time the one that is farthest from all so far, so that every kind gets in."""
        if len(others) <= FURTHER_REFERENCES:
            return list(others)
        summaries = Summary.stacked([self._further[shot.id].summary for shot in others])
        distances, chosen = np.min([summaries.distances(Summary.of(cut)) for cut in base], axis=0), []
        while len(chosen) < FURTHER_REFERENCES:
            at = -1 - len(chosen) if len(chosen) < NEWEST_SHOTS else int(distances.argmax())
            chosen.append(others[at])
            distances = np.minimum(distances, summaries.distances(self._further[others[at].id].summary))
            distances[at] = -1
        return chosen

    def _tile_bank(
        self, support: SupportSet, finder: PartFinder, tiled: Sequence[tuple[Shot, bool]]
    ) -> MemoryBank | None:
        found = {(shot, turned): arrays_of(support, shot, turned=turned, tiles=True) for shot, turned in tiled}
        found = {key: tiles for key, tiles in found.items() if tiles and tiles[0].size}
        if self._tiles[0] != list(found):
            parts = []
            for (shot, turned), tiles in found.items():
                if arrays := arrays_of(support, shot, turned=turned):
                    *_, cut, grid = sight_of(finder, arrays, tiles)
                    assert cut and grid is not None
                    parts.append((shot.burst, grid[tile_weights(cut, grid.shape) > 0]))
            self._tiles = list(found), tile_bank(parts) if parts else None
        return self._tiles[1]


def _has_tiles(sight: Sight) -> bool:
    return sight.tiles is not None


def _sights(
    support: SupportSet, finder: PartFinder, shots: Sequence[Shot], tiled: Sequence[tuple[Shot, bool]] = ()
) -> Iterator[tuple[Shot, Sight]]:
    for shot in shots:
        if arrays := arrays_of(support, shot):
            tiles = arrays_of(support, shot, tiles=True) if (shot, False) in tiled else None
            yield shot, sight_of(finder, arrays, tiles)


def _cut(support: SupportSet, finder: PartFinder, shot: Shot, *, turned: bool = False) -> Cut | None:
    arrays = arrays_of(support, shot, turned=turned)
    return sight_of(finder, arrays).cut if arrays else None
