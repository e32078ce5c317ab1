"""The method, free of Qt. The names in `public` are exported here; everything else is internal."""

import importlib
import os
import sys
from typing import TYPE_CHECKING, Any

# After a matrix product, NumPy's threads would spin for a tenth of a second, on the cores that the next network needs.
# The value is a power of two, in clock cycles, and is read when NumPy loads.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")

if sys.platform == "win32":
    from .libraries import lend_cpp_runtime

    lend_cpp_runtime()

if TYPE_CHECKING:
    from .public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """They load at their first use, so that `fewcam --help` need not wait for NumPy."""
        return getattr(importlib.import_module(".public", __name__), name)
