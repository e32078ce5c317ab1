"""Judging inputs one after another, with no window."""

import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path

from ...core.backbones.model import Model
from ...core.errors import FewcamError, PictureError, SourceError
from ...core.pictures.folders import PICTURE_SUFFIXES, is_video, walk
from ...core.pictures.region import Region
from ...core.pictures.stills import read_picture
from ...core.pictures.video import Frame, video_frames
from ...core.recognition.classifier import Classifier
from ...core.recognition.prediction import Prediction
from ...core.recognition.watcher import Watcher
from .grabber import freshest
from .sources import Source, is_path, parse_source


class Batch:
    """Each picture is judged alone, and each video or camera as one stream."""

    def __init__(self, inputs: Sequence[str], skip: Callable[[FewcamError], None]) -> None:
        """A wrongly written source is refused here, before anything slow has started."""
        self._skip = skip
        self._inputs = [Path(text) if is_path(text) else parse_source(text, skip) for text in inputs]

    def judged(
        self, model: Model, crops: int, classifier: Classifier, region: Region, most_frames: int | None = None
    ) -> Iterator[tuple[Frame, Prediction]]:
        for frames in itertools.chain.from_iterable(map(self._runs, self._inputs)):
            watcher = Watcher(model.embed, crops, one_crop_a_frame=model.on_cpu)
            try:
                for frame in itertools.islice(frames, most_frames):
                    watcher.see(frame.within(region), still=frame.still)
                    yield frame, watcher.answer(classifier)
            except (PictureError, SourceError) as error:
                self._skip(error)
            finally:
                frames.close()

    def _runs(self, given: Path | Source) -> Iterator[Generator[Frame, None, None]]:
        if isinstance(given, Source):
            yield freshest(given.frames())
        elif given.is_dir():
            files = walk(given, PICTURE_SUFFIXES, self._skip)
            if not files:
                self._skip(PictureError(f"The folder {given} holds no pictures."))
            yield from map(_frames_of, files)
        else:
            yield _frames_of(given)


def _frames_of(path: Path) -> Generator[Frame, None, None]:
    if is_video(path):
        yield from video_frames(path)
    else:
        yield Frame(read_picture(path), str(path))
