"""A project's pictures as class folders, which `teach` reads back."""

import contextlib
import itertools
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from ...errors import InputNote, PictureError, ProjectError
from ...pictures.clip import SUFFIX
from ...pictures.folders import Skip
from ...progress import Progress, Report
from ...text import as_file_name
from ..file import ProjectFile

MAX_FOLDER_NAME_BYTES = 240
"""In bytes. File systems allow 255, and a number may be added."""


@contextlib.contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Gives a place to write, whose contents move into the folder at the end. A failure leaves the folder empty."""
    scratch = folder / ".unfinished"
    try:
        if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
            raise ProjectError(f"{folder} is there already, and is not an empty folder. Choose a new name.")
        shutil.rmtree(scratch, ignore_errors=True)  # Of an export that was killed.
        scratch.mkdir(parents=True)
        try:
            yield scratch
            for path in list(scratch.iterdir()):
                path.rename(folder / path.name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise ProjectError(f"Cannot write to {folder}: {error.strerror}.") from error


def write_classes(project: ProjectFile, folder: Path, report: Report, skip: Skip) -> int:
    """Each is the stored JPEG, byte for byte. Returns how many there were."""
    contents, done = project.contents(), 0
    total, taken = len(contents.shot_ids), set[str]()
    suffix = SUFFIX if project.rules.clips else ".jpg"
    for entry in (entry for entry in contents.classes if entry.every_shot):
        name = folder_name(entry.name, taken)
        taken.add(name.casefold())
        (folder / name).mkdir()
        for at, shot in enumerate(entry.every_shot, 1):
            report(Progress("Writing the pictures", done, total))
            try:
                jpeg = project.jpeg(shot.id)
            except PictureError as error:
                skip(InputNote(f"A shot of “{entry.name}” is left out: {error}."))
                continue
            (folder / name / f"{at:04}{'-adopted' * shot.adopted}{suffix}").write_bytes(jpeg)
            done += 1
    return done


def folder_name(name: str, taken: Collection[str]) -> str:
    """Windows and macOS take `Mug` and `mug` for one name."""
    spellings = (as_file_name(name, again=again) for again in range(len(name) + 1))
    fitting = itertools.takewhile(lambda text: len(text.encode()) <= MAX_FOLDER_NAME_BYTES, spellings)
    starts = (as_file_name(name[:length]) for length in range(len(name), 0, -1))
    start = next(text for text in starts if len(text.encode()) <= MAX_FOLDER_NAME_BYTES)
    numbered = (f"{start} ({number})" for number in itertools.count(1))
    return next(text for text in itertools.chain(fitting, numbered) if text.casefold() not in taken)
