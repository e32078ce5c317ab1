"""CIFAR-100's own archive. It is made of pickles, which torchvision opens only if their checksums are the real ones."""

import contextlib
import sys
from collections import defaultdict
from pathlib import Path

from ..errors import DataError
from ..libraries import require_pytorch
from ..progress import Progress, Report
from .samples import PictureInMemory, PictureSet, Sample

BY_NAME = "cifar100"
"""Given as data where there is no such path, it means the download."""

_FOLDER, _ARCHIVE = "cifar-100-python", "cifar-100-python.tar.gz"


def is_cifar(path: Path) -> bool:
    if not path.exists():
        return str(path) == BY_NAME
    return path.name in (_FOLDER, _ARCHIVE) or (path / _FOLDER).is_dir() or (path / _ARCHIVE).is_file()


def read_cifar(path: Path, cache: Path, report: Report) -> PictureSet:
    """All 600 pictures of each class, as few-shot work takes them. Downloads and unpacking go to `cache`."""
    require_pytorch("Reading CIFAR-100's archive")
    report(Progress("Reading CIFAR-100" if path.exists() else "Fetching CIFAR-100"))
    from torchvision.datasets import CIFAR100
    from torchvision.datasets.utils import check_integrity, extract_archive

    root = cache if not path.exists() else path.parent if path.name in (_FOLDER, _ARCHIVE) else path
    try:
        if path.exists() and (path.is_file() or not (root / _FOLDER).is_dir()):
            if not check_integrity(root / _ARCHIVE, CIFAR100.tgz_md5):
                raise DataError(f"{root / _ARCHIVE} is cut short or altered. Download it again.")
            root = Path(extract_archive(root / _ARCHIVE, cache))
        with contextlib.redirect_stdout(sys.stderr):
            halves = [CIFAR100(root, train=train, download=not path.exists()) for train in (True, False)]
    except OSError as error:
        raise DataError(f"Could not get CIFAR-100 ({error}). Check the connection and the disk.") from error
    except RuntimeError as error:
        raise DataError(f"The CIFAR-100 files in {root} are incomplete or altered. Download them again.") from error

    classes: dict[str, list[Sample]] = defaultdict(list)
    for half in halves:
        for pixels, target in zip(half.data, half.targets, strict=True):
            members = classes[name := half.classes[target]]
            members.append(PictureInMemory(f"{name}/{len(members)}", pixels))
    return PictureSet(dict(classes))
