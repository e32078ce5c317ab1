"""A step's forward and backward passes as one CUDA graph, since small kernels take longer to launch than to run."""

from collections.abc import Callable

from torch import Tensor, nn

from ..core.backbones.runtimes.cuda_graphs import recorded
from .objectives import Mixup

Backward = Callable[[Tensor, Tensor, Mixup], Tensor]
"""From pictures and labels to the loss. It leaves new gradients in the parameters."""


class RecordedStep:
    """For batches of one shape, mixed at one block."""

    def __init__(self, module: nn.Module, backward: Backward, pictures: Tensor, labels: Tensor, mixup: Mixup) -> None:
        self._inputs = pictures, labels, share = pictures.clone(), labels.clone(), mixup.share.clone()
        statistics = [(buffer, buffer.clone()) for buffer in module.buffers()]
        try:
            self._graph, self._loss = recorded(lambda: backward(pictures, labels, Mixup(mixup.block, share)))
        finally:
            for buffer, before in statistics:  # Batch norm must not count the pass that warmed up.
                buffer.copy_(before)
        self._gradients = [(parameter, parameter.grad) for parameter in module.parameters()]

    def __call__(self, pictures: Tensor, labels: Tensor, mixup: Mixup) -> Tensor:
        for resident, new in zip(self._inputs, (pictures, labels, mixup.share), strict=True):
            resident.copy_(new)
        self._graph.replay()
        for parameter, gradient in self._gradients:
            parameter.grad = gradient
        return self._loss.clone()
