"""What the sessions of one process have in common."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from ...core.backbones.model import Model
from ..sources.sharing import SharedSources


class SharedModels:
    """A model is loaded once, and kept while any session uses it. They take turns at its thread."""

    def __init__(self) -> None:
        self._models: WeakValueDictionary[Hashable, Model] = WeakValueDictionary()
        self._loading: defaultdict[Hashable, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], Model]) -> Model:
        with self._lock:
            loading = self._loading[key]
        with loading:
            return self._models.get(key) or self._models.setdefault(key, load())


@dataclass(frozen=True)
class Shared:
    sources: SharedSources = field(default_factory=SharedSources)
    models: SharedModels = field(default_factory=SharedModels)
