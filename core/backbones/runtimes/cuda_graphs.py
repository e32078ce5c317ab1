"""Replaying a step's kernels in one call, where launching them one by one would take longer than running them."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor

Step = Callable[[Tensor, Tensor], Tensor]

MAX_GRAPHS = 4
"""Each keeps the memory of its whole step."""

STEADY_CALLS = 3
"""A recording is made when so many calls in a row have had one shape, as a camera's do and photographs' do not."""


class Replayed:
    """Takes its inputs on the host. Its result is good until the next call.

    The step comes with each call. Kept here, it would tie its owner's GPU memory up in a reference cycle.
    """

    def __init__(self) -> None:
        self._recordable = True
        self._graphs: dict[object, _Graph] = {}
        self._shapes: object = None
        self._calls = 0

    def __call__(self, step: Step, pictures: Tensor, boxes: Tensor) -> Tensor:
        shapes = pictures.shape, boxes.shape
        self._shapes, self._calls = shapes, self._calls + 1 if shapes == self._shapes else 1
        graph = self._graphs.pop(shapes, None)
        if graph is None and self._recordable and self._calls >= STEADY_CALLS:
            if len(self._graphs) == MAX_GRAPHS:
                del self._graphs[next(iter(self._graphs))]
            try:
                graph = _Graph(step, pictures, boxes)
            except RuntimeError:  # A network that waits for a value cannot be recorded, and a graph needs more memory.
                logging.getLogger(__name__).warning("Going on without CUDA graphs", exc_info=True)
                self._recordable = False
        if graph is None:
            return step(pictures.cuda(), boxes.cuda())
        self._graphs[shapes] = graph
        return graph.replay(pictures, boxes)


def recorded(work: Callable[[], Tensor]) -> tuple[torch.cuda.CUDAGraph, Tensor]:
    """The graph, and the tensor that each replay fills. The work is also done once beforehand."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    try:
        with torch.cuda.stream(stream):  # A recording that fails does not put the old stream back itself.
            work()  # The libraries choose kernels and workspaces at a stream's first call, which cannot be recorded.
            # Another thread may be loading the next model meanwhile.
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                return graph, work()
    finally:
        torch.cuda.current_stream().wait_stream(stream)


class _Graph:
    def __init__(self, step: Step, *examples: Tensor) -> None:
        self._pinned = [example.pin_memory() for example in examples]
        self._inputs = [example.cuda() for example in examples]
        self._graph, self._output = recorded(lambda: step(*self._inputs))

    def replay(self, *given: Tensor) -> Tensor:
        for new, pinned, resident in zip(given, self._pinned, self._inputs, strict=True):
            resident.copy_(pinned.copy_(new), non_blocking=True)
        self._graph.replay()
        return self._output
