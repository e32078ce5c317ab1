"""What a reader must know before trusting a figure."""

from collections.abc import Iterator, Mapping

from ..heads.base import BaseHead
from ..text import listed
from .feature_set import FeatureSet
from .request import Request
from .subjects import Subject


def notes_on(subject: Subject, heads: Mapping[str, BaseHead], request: Request) -> Iterator[str]:
    name, plans, features = subject.name, request.plans, subject.features
    yield from subject.data.notes
    if subject.overlap:
        yield (
            f"The pretraining of {subject.model} overlaps the test classes of {name}, so these figures cannot be "
            "compared with the papers', whose backbones never saw a test class."
        )
    if request.selection.per_class:
        yield f"Only the first {request.selection.per_class} pictures of each class are used."
    if copies := subject.about.get("copies"):
        yield f"Repeated pictures in {name}: {copies}. A repeat can be both a shot and a query, which flatters."
    if any(plan.may_repeat(features.sizes.values()) for plan in plans):
        yield f"Where a class of {name} runs out of pictures within an episode, its queries repeat."
    if plans[0].protocol == "open-set":
        yield "Accuracy is over the queries of taught classes. The other figures are the same for every head."
    if any(plan.pool for plan in plans):
        for patience in sorted({head.self_training for head in heads.values() if head.self_training}):
            yield (
                f"Self-training stops when {patience} rounds in a row change the predicted class of no waiting "
                "picture, or when none is left."
            )
        if others := [label for label, head in heads.items() if not head.self_training]:
            yield f"Only fusion learns from unlabelled pictures. These are baselines without them: {listed(others)}."
    if request.preset == "easy" and features.base_mean is None:
        yield f"There is no base mean for {subject.model} on {name}, so NCM is not centred as it is in the paper."
    if isinstance(subject.data.content, FeatureSet) and (request.preset or request.ablation):
        yield f"The features of {name} are made already, so their crops are as they were."
    elif request.ablation and request.croppings_for(subject.data, 2)[-1].count == 1:
        yield "With one crop there are no crops to ablate. Give --crops to compare."
