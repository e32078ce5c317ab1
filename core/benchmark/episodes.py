"""Drawing episodes. The protocols differ only in which class each query shows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Indexes, Weights
from .feature_set import FeatureSet
from .plan import Plan

BLOCK = 200
"""Episodes drawn at a time. Changing it changes the episodes of every seed."""

DIRICHLET_ALPHA = 2.0


@dataclass(frozen=True, eq=False)
class Episodes:
    """Several episodes of one shape. Pictures are given as rows of the feature set.

    >>> from fewcam.core import Plan, load_features, sample_episodes
    >>> features = load_features("features.npz")
    >>> episodes = next(sample_episodes(features, Plan(ways=5, shots=1, queries=15, episodes=10)))
    >>> episodes.support.shape, episodes.queries.shape
    ((10, 5), (10, 75))
    """

    classes: Indexes
    """(episodes, classes): places in the feature set's classes. Any untaught ones come last."""
    support: Indexes
    """(episodes, shots of all classes)."""
    membership: Weights
    """(shots of all classes, ways), one-hot, the same for every episode."""
    queries: Indexes
    """(episodes, queries), in the order of their arrival."""
    truth: Indexes
    """(episodes, queries): each query's place in its episode's `classes`."""
    unlabelled: Indexes
    """(episodes, unlabelled pictures)."""

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, some: slice) -> "Episodes":
        rest = self.queries[some], self.truth[some], self.unlabelled[some]
        return Episodes(self.classes[some], self.support[some], self.membership, *rest)


def sample_episodes(features: FeatureSet, plan: Plan) -> Iterator[Episodes]:
    """Draw random few-shot episodes, in blocks.

    They depend only on the plan and the labels, and a plan of fewer episodes gives the first of a longer one's.

    >>> from fewcam.core import Plan, load_features, sample_episodes
    >>> [len(block) for block in sample_episodes(load_features("features.npz"), Plan(episodes=500))]
    [200, 200, 100]
    """
    plan.check(features.sizes)
    sizes = np.array(list(features.sizes.values()))
    by_class = np.concatenate(features.rows_of_classes)
    for block, done in enumerate(range(0, plan.episodes, BLOCK)):
        yield _block(plan, block, sizes, by_class)[: plan.episodes - done]


def _block(plan: Plan, block: int, sizes: Indexes, by_class: Indexes) -> Episodes:
    # A generator for each purpose leaves the shots and queries the same, however many unlabelled pictures follow.
    for_classes, for_truth, for_pictures = np.random.default_rng([plan.seed, block]).spawn(3)
    classes = _distinct(for_classes, np.full(BLOCK, len(sizes)), plan.classes)
    truth = _truth(for_truth, plan)
    each = np.arange(BLOCK)[:, None]

    # A class's shuffled pictures are dealt to the shots, then the queries, then the unlabelled pool.
    earlier = np.take_along_axis((truth[:, None] == np.arange(plan.classes)[:, None]).cumsum(axis=2), truth[:, None], 1)
    query_places = plan.shots + (earlier[:, 0] - 1) % (sizes[classes[each, truth]] - plan.shots)
    if plan.frozen and plan.protocol == "stream":
        query_places = query_places[:, np.arange(truth.shape[1]) // plan.run_length * plan.run_length]
    pool_places, pool_ways = np.divmod(np.arange(plan.pool), plan.ways)
    pool_places = pool_places + plan.shots + plan.queries
    dealt = 1 + max(query_places.max(), pool_places.max(initial=0))
    shuffled = _distinct(for_pictures, sizes[classes].ravel(), dealt).reshape(BLOCK, plan.classes, dealt)
    shuffled += (sizes.cumsum() - sizes)[classes][..., None]

    return Episodes(
        classes=classes,
        support=by_class[shuffled[:, : plan.ways, : plan.shots].reshape(BLOCK, -1)],
        membership=np.eye(plan.ways, dtype=np.float32).repeat(plan.shots, axis=0),
        queries=by_class[shuffled[each, truth, query_places]],
        truth=truth,
        unlabelled=by_class[shuffled[:, pool_ways, pool_places]],
    )


def _truth(random: np.random.Generator, plan: Plan) -> Indexes:
    total = plan.classes * plan.queries
    if plan.protocol == "stream":
        # Each run shows another class than the run before it.
        steps = random.integers(1, plan.ways, (BLOCK, -(-total // plan.run_length)))
        runs = (random.integers(plan.ways, size=(BLOCK, 1)) + steps.cumsum(axis=1)) % plan.ways
        return runs[:, np.arange(total) // plan.run_length]
    counts = np.full((BLOCK, plan.classes), plan.queries)
    if plan.protocol == "imbalanced":
        exact = total * random.dirichlet(np.full(plan.ways, DIRICHLET_ALPHA), BLOCK)
        counts = exact.astype(np.intp)
        # The queries that rounding down leaves over go to the largest remainders.
        counts += (counts - exact).argsort(axis=1).argsort(axis=1) < total - counts.sum(axis=1, keepdims=True)
    in_order = np.tile(np.arange(plan.classes), BLOCK).repeat(counts.ravel()).reshape(BLOCK, total)
    return random.permuted(in_order, axis=1)  # Otherwise a head could read the class off a query's place.


def _distinct(random: np.random.Generator, sizes: Indexes, count: int) -> Indexes:
    """For each size, the first `count` of a shuffle of range(size). Entries past a size mean nothing."""
    width = max(sizes.max(), count)
    decks = np.tile(np.arange(width, dtype=np.min_scalar_type(width)), (len(sizes), 1))
    each, drawn = np.arange(len(sizes)), np.empty((count, len(sizes)), np.intp)
    for at in range(count):
        picks = at + (random.random(len(sizes)) * np.maximum(sizes - at, 1)).astype(np.intp)
        drawn[at] = decks[each, picks]
        decks[each, picks] = decks[:, at]
    return drawn.T.copy()
