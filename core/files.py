"""Care with files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to. It becomes `path` if the block succeeds, so a crash never leaves a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def is_network_path(text: str) -> bool:
    """Windows contacts another computer for a path with two leading slashes."""
    return text.replace("\\", "/").startswith(("//", "/??/"))
