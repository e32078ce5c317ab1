"""What fewcam asks of a head. `ForeignHead` supplies it for those that users write."""

from abc import ABC, abstractmethod

from ..arrays import Views, Weights
from ..errors import UsageError
from .interface import FittedHead
from .support import Support


class BaseHead(ABC):
    name: str
    transductive: bool = False
    takes_crops: bool = False
    self_training: int | None = None
    """The patience of a head that learns from unlabelled pictures."""
    file: str | None = None
    """That a user's own head came from."""

    @abstractmethod
    def fit_on(self, support: Support) -> FittedHead: ...

    def fit(self, support: Views, membership: Weights) -> FittedHead:
        return self.fit_on(Support(support, membership))

    def for_streams(self) -> "BaseHead":
        """The form that it takes where frames come one at a time, and may all show one class."""
        return self

    def for_onnx(self) -> tuple["BaseHead", str | None]:
        """The form that a file can hold, and what the user should hear of it. Fitted, it has `in_onnx`."""
        raise UsageError(f"The head {self.name} is Python code, which ONNX cannot hold. Use --head fusion or ncm.")
