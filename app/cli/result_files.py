"""Files that a command writes its results to."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ...core.errors import FewcamError, UsageError
from ...core.files import replacing


def check_result_path(flag: str, path: Path, suffixes: tuple[str, ...]) -> None:
    """Before the work starts."""
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise UsageError(f"{flag} takes a file whose name ends in {suffixes[0]}, not {path}.")
    if not path.absolute().parent.is_dir():
        raise FewcamError(f"Cannot write {path}: there is no folder {path.parent}.")


@contextlib.contextmanager
def writing(path: Path | None, encoding: str) -> Iterator[TextIO | None]:
    """An earlier file of that name stays as it is unless the block succeeds."""
    if path is None:
        yield None
        return
    try:
        with replacing(path) as scratch, scratch.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
    except OSError as error:
        raise FewcamError(f"Cannot write {path}: {error.strerror}.") from error
