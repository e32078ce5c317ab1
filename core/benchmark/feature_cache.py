"""Features of data sets' pictures, kept from one run to the next."""

import contextlib
import hashlib
import sqlite3
from collections.abc import Iterable, Iterator

import numpy as np

from ..arrays import Features
from ..backbones.cropping import Cropping
from ..backbones.weights.cache import cache_folder
from ..errors import DataError
from ..pictures import stills

_STORED = np.dtype("<f4")


def feature_key(digest: bytes, backbone: str, cropping: Cropping) -> bytes:
    """Everything that the features depend on: the picture's contents, the weights and their input, and the crops."""
    return hashlib.sha256(digest + f"{backbone}|{cropping}|{cropping.kept}|reader-v{stills.VERSION}".encode()).digest()


class FeatureCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: bytes) -> Features | None:
        row = self._connection.execute("SELECT data FROM features WHERE key = ?", (key,)).fetchone()
        return np.frombuffer(row[0], _STORED) if row else None

    def put(self, entries: Iterable[tuple[bytes, Features]]) -> None:
        """One transaction, so an interrupted run loses only the batch that it was working on."""
        with self._connection:
            rows = ((key, features.astype(_STORED).tobytes()) for key, features in entries)
            self._connection.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", rows)


@contextlib.contextmanager
def feature_cache() -> Iterator[FeatureCache]:
    path = cache_folder() / "features.sqlite"
    with contextlib.suppress(OSError):  # SQLite is about to complain of the same thing.
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, data BLOB NOT NULL)")
            yield FeatureCache(connection)
    except sqlite3.Error as error:
        raise DataError(
            f"Cannot use the feature cache {path}: {error}. Delete it, or set FEWCAM_CACHE to another folder."
        ) from error
