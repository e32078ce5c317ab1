"""Judging inputs one after another, with no window."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from ...core.errors import FewcamError, PictureError, SourceError
from ...core.pictures.folders import PICTURE_SUFFIXES, is_archive, is_video, walk
from ...core.pictures.stills import read_picture
from ...core.pictures.video import Frame, Frames, video_frames
from ...core.project.fitting import Fitted
from ...core.tasks.classify.stream import Watcher, judged_alone
from ...core.tasks.result import Prediction
from ..outputs.hub import Outputs
from ..sources.grabber import RETRY_SECONDS, freshest
from ..sources.source import Source, is_path, parse_source


class Batch:
    """Each picture is judged alone, and each video or camera as one stream."""

    def __init__(self, inputs: Sequence[str], skip: Callable[[FewcamError], None], say: Callable[[str], None]) -> None:
        """A wrongly written source is refused here, before anything slow has started."""
        self.outputs = Outputs(lambda notice: say(notice.text))
        self._skip, self._say = skip, say
        self._inputs = [Path(text) if is_path(text) else parse_source(text, skip) for text in inputs]
        self._begun = 0

    @property
    def only_streams_left(self) -> bool:
        """They have no end of their own, so stopping now leaves nothing undone."""
        return not any(isinstance(given, Path) for given in self._inputs[max(self._begun - 1, 0) :])

    def judged(self, fitted: Fitted, most_frames: int | None) -> Iterator[tuple[Frame, Prediction]]:
        model, crops, classifier = fitted.model, fitted.crops, fitted.classifier
        for frames in itertools.chain.from_iterable(map(self._runs, self._inputs)):
            watcher, index = None, -1
            try:
                for frame in itertools.islice(frames, most_frames):
                    if watcher is None or (frame.index or 0) <= index:  # A source that comes back counts from 0.
                        watcher = Watcher(model.embed, crops, one_crop_a_frame=model.on_cpu)
                    picture, index = frame.within(fitted.region), frame.index or 0
                    watcher.see(picture, still=frame.still)
                    prediction = watcher.answer(classifier)
                    alone = partial(judged_alone, model.embed, crops, picture, classifier)
                    self.outputs.send(frame, prediction, classifier, alone)
                    yield frame, prediction
            except (PictureError, SourceError) as error:
                self._skip(error)
            finally:
                frames.close()

    def _lasting(self, source: Source) -> Frames:
        """A source that never gives a picture is a mistake. One that has given some is waited for."""
        seen = lost = False
        while True:
            try:
                with closing(source.frames()) as every, closing(freshest(every)) as frames:
                    for frame in frames:
                        if lost:
                            self._say(f"{source.title} is back.")
                        seen, lost = True, False
                        yield frame
                return
            except SourceError as error:
                self.outputs.lose(source.address)
                if not seen:
                    raise
                if not lost:
                    self._say(f"{error} Trying again every second.")
                lost = True
            time.sleep(RETRY_SECONDS)

    def _runs(self, given: Path | Source) -> Iterator[Frames]:
        self._begun += 1
        if not isinstance(given, Path):
            yield self._lasting(given)
        elif given.is_dir():
            files = walk(given, PICTURE_SUFFIXES, self._skip)
            if not files:
                self._skip(PictureError(f"The folder {given} holds no pictures."))
            yield from map(_frames_of, files)
        else:
            yield _frames_of(given)


def _frames_of(path: Path) -> Frames:
    if is_archive(path):
        raise PictureError(f"{path} is an archive. Unpack it, and give the folder.")
    if is_video(path):
        yield from video_frames(path)
    else:
        yield Frame(read_picture(path), str(path))
