"""Hugging Face's Parquet files, which hold the pictures themselves beside their labels."""

import contextlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import InputNote, PictureError
from ...libraries import pip_command
from ...pictures.folders import Skip
from ...text import counted
from .labels import LABEL_COLUMNS
from .splits import split_of

MAX_BYTES = 5 * 10**8
"""The pictures wait in memory for their turn."""


@dataclass(frozen=True)
class Embedded:
    name: str
    data: bytes = field(repr=False)
    suffix: str = ""

    def __str__(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        return len(self.data)

    @contextlib.contextmanager
    def unpacked(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "picture")).write_bytes(self.data)
            yield path


def is_parquet(path: Path) -> bool:
    return path.suffix == ".parquet" and not path.is_dir()


def labelled_rows(place: Path, files: Sequence[Path], skip: Skip, *, test: bool = False) -> list[tuple[str, Embedded]]:
    """All but the test part. With `test`, the test part, or else the validation part, or else all.

    `place` is a folder that holds the files, or the one file, which is then used whatever part it is.
    """
    splits = {file: split_of(str(file.relative_to(place))) for file in files if file != place}
    tests, validation = ([file for file in splits if splits[file] == part] for part in ("test", "validation"))
    for held_out in (tests, validation) if test else ():
        faults: list[PictureError] = []
        rows = _all_rows(place, held_out, faults.append)
        for fault in faults:
            skip(fault if rows else InputNote(str(fault)))  # A test part often has no labels.
        if rows:
            return rows
    if tests and not test:
        skip(InputNote(f"Left out the test part of {place}, {counted(len(tests), 'Parquet file')}, to try it on."))
    return _all_rows(place, [file for file in files if file not in tests], skip)


def _all_rows(place: Path, files: Sequence[Path], skip: Skip) -> list[tuple[str, Embedded]]:
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise PictureError(f"{place} is too large: the limit for Parquet is {MAX_BYTES // 10**6} MB. Give fewer files.")
    return [row for file in files for row in _rows(file, skip)]


def _rows(path: Path, skip: Skip) -> Iterator[tuple[str, Embedded]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise PictureError(f"{path} is a Parquet file. To read those, run: {pip_command('install pyarrow')}") from None
    try:
        table = parquet.read_table(path)
    except (OSError, ArrowException) as error:
        raise PictureError(f"Cannot read {path}: it is not a Parquet file, or it is damaged.") from error
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    features: dict[str, Any] = described.get("info", {}).get("features", {})
    pictures = [column.name for column in table.schema if "bytes" in getattr(column.type, "names", ())]
    labels = [name for name, feature in features.items() if "names" in feature]
    labels += [name for key in LABEL_COLUMNS for name in table.column_names if name.lower().replace("_", "") == key]
    if not (pictures and labels):
        raise PictureError(
            f"{path} needs a column of pictures and one of labels. It has {', '.join(table.column_names)}."
        )
    names, unlabelled = dict(enumerate(features.get(labels[0], {}).get("names", []))), 0
    for number, (picture, label) in enumerate(
        zip(*(table[each[0]].to_pylist() for each in (pictures, labels)), strict=True)
    ):
        if label in (None, -1, "") or isinstance(label, list | dict):
            unlabelled += 1
        else:
            yield str(names.get(label, label)), Embedded(f"row {number} of {path}", (picture or {}).get("bytes") or b"")
    if unlabelled:
        skip(PictureError(f"Left out {counted(unlabelled, 'picture')} of {path}, for having no one label."))
