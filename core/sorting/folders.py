"""The class folders that pictures are copied into. Their contents alone say what an earlier sort has done."""

import contextlib
import filecmp
import hashlib
import itertools
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import filelock

from ..backbones.weights.cache import cache_folder
from ..errors import FewcamError
from ..pictures.folders import entries
from ..project.exports.folder import folder_name

UNSURE = "_unsure"
_SCRATCH = ".sorting"


class SortedFolders:
    def __init__(self, root: Path, classes: Iterable[str], originals: Collection[Path]) -> None:
        self.root, self._names = root, dict[str | None, str]({None: UNSURE})
        for name in classes:
            self._names[name] = folder_name(name, {taken.casefold() for taken in self._names.values()})
        self._copies: defaultdict[tuple[str, int], list[Path]] = defaultdict(list)
        """By name and size: those of earlier sorts that no original has claimed yet."""
        own = {path.resolve() for path in originals}
        for folder in filter(Path.is_dir, entries(root)):
            for path in entries(folder):
                if path.is_file() and not path.is_symlink() and path.resolve() not in own:
                    self._copies[_likeness(path)].append(path)

    def place(self, original: Path, label: str | None) -> tuple[str, bool]:
        """Returns the name of its folder, and whether it was there already.

        A copy leaves the unsure ones once it has a class. One in any other folder stays, since a person may have put it
        there.
        """
        folder, copies = self.root / self._names[label], self._copies[_likeness(original)]
        same = [copy for copy in copies if filecmp.cmp(copy, original, shallow=False)]
        if copy := min(same, key=lambda each: each.parent.name == UNSURE, default=None):
            copies.remove(copy)
            if label is None or copy.parent.name != UNSURE:
                return copy.parent.name, True
        else:
            # So that an interruption never leaves half a picture under its name.
            shutil.copyfile(original, copy := self.root / _SCRATCH)
            os.utime(copy, ns=(original.stat().st_atime_ns, original.stat().st_mtime_ns))
        folder.mkdir(exist_ok=True)
        numbered = (f"{original.stem} ({number}){original.suffix}" for number in itertools.count(2))
        copy.rename(
            next(folder / n for n in itertools.chain([original.name], numbered) if not os.path.lexists(folder / n))
        )
        return folder.name, False


@contextlib.contextmanager
def sorting_into(root: Path) -> Iterator[None]:
    """Makes the folder, and shuts other sorts out of it."""
    name = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    try:
        root.mkdir(parents=True, exist_ok=True)
        cache_folder().mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(cache_folder() / f"sorting-{name}.lock", blocking=False):
            try:
                (root / _SCRATCH).write_bytes(b"")  # So that a read-only folder is refused before the long work.
                yield
            finally:
                (root / _SCRATCH).unlink(missing_ok=True)
    except filelock.Timeout:
        raise FewcamError(f"Another fewcam is sorting into {root}. Wait until it has finished.") from None
    except OSError as error:
        cause = "it is a file, and not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise FewcamError(f"Cannot sort into {error.filename or root}: {cause}. Sort again to go on.") from error


def _likeness(path: Path) -> tuple[str, int]:
    """A copy's name may have gained a number."""
    return re.sub(r"( \(\d+\))+$", "", path.stem) + path.suffix, path.stat().st_size
