"""Adding files to a project, a picture at a time, so that the caller can report, yield or stop between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import PictureError
from ..pictures.folders import Skip
from ..pictures.lessons import Lesson
from ..progress import Progress
from .project import Burst, Project


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


@dataclass(eq=False)
class Import:
    """One undo takes all of it back."""

    added: int = 0
    repeated: int = 0

    def steps(self, project: Project, lessons: Sequence[Lesson], skip: Skip) -> Iterator[Progress]:
        for done, lesson in enumerate(lessons):
            burst = Burst("file")
            try:
                for picture in lesson.pictures(project.settings.region):
                    if project.add_shot(lesson.label, picture, burst, gesture=self):
                        self.added += 1
                    else:
                        self.repeated += 1
                    yield Progress("Adding pictures", done + 1, len(lessons))
            except PictureError as error:
                skip(error)

    @property
    def summary(self) -> str:
        repeats = f" Left out {counted(self.repeated, 'picture')} already there." if self.repeated else ""
        return f"Added {counted(self.added, 'shot')}.{repeats}"
