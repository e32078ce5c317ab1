"""Replaying a step's kernels in one call, where launching them one by one would take longer than running them."""

from collections.abc import Callable

import torch
from torch import Tensor

Step = Callable[[Tensor, Tensor], Tensor]

MOST_GRAPHS = 4
"""Each keeps the memory of its whole step."""

STEADY_CALLS = 3
"""A recording is made when so many calls in a row have had one shape, as a camera's do and photographs' do not."""


class Replayed:
    """Takes its inputs on the host. Its result is good until the next call."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._graphs: dict[object, _Graph] = {}
        self._shapes: object = None
        self._calls = 0

    def __call__(self, pictures: Tensor, boxes: Tensor) -> Tensor:
        shapes = pictures.shape, boxes.shape
        self._shapes, self._calls = shapes, self._calls + 1 if shapes == self._shapes else 1
        graph = self._graphs.pop(shapes, None)
        if graph is None and self._calls < STEADY_CALLS:
            return self._step(pictures.cuda(), boxes.cuda())
        if len(self._graphs) == MOST_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        graph = self._graphs[shapes] = graph or _Graph(self._step, pictures, boxes)
        return graph.replay(pictures, boxes)


class _Graph:
    def __init__(self, step: Step, *examples: Tensor) -> None:
        self._pinned = [example.pin_memory() for example in examples]
        self._inputs = [example.cuda() for example in examples]
        # The libraries choose kernels and set workspaces aside at a stream's first call, which cannot be recorded.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            step(*self._inputs)
        torch.cuda.current_stream().wait_stream(stream)
        self._graph = torch.cuda.CUDAGraph()
        # Another thread may be loading the next model meanwhile.
        with torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._output = step(*self._inputs)

    def replay(self, *given: Tensor) -> Tensor:
        for new, pinned, resident in zip(given, self._pinned, self._inputs, strict=True):
            resident.copy_(pinned.copy_(new), non_blocking=True)
        self._graph.replay()
        return self._output
