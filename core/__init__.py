"""The method, free of Qt. The names in `public` are exported here; everything else is internal."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """They load at their first use, so that `fewcam --help` need not wait for NumPy."""
        return getattr(importlib.import_module(".public", __name__), name)
