"""Where frames come from, by the name that a user gives it."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from ...core.errors import FewcamError, PictureError, SourceError, UsageError
from ...core.pictures.folders import PICTURE_SUFFIXES, Skip, is_archive, is_video, walk
from ...core.pictures.frame import Frame, Frames
from ...core.pictures.stills import read_frame
from ...core.pictures.video import video_frames
from ..addresses import is_url, without_secrets
from ..private import whole_address
from .browser import BrowserSource
from .camera_settings import parse_camera
from .camera_source import CameraSource
from .demo import demo_frames
from .network.streams import stream_frames

SLIDE_SECONDS = 2.0
_SCHEMES = ("rtsp", "rtsps", "http", "https")


class Source(Protocol):
    @property
    def address(self) -> str:
        """What may be shown and sent. It holds no login and no query."""
        ...

    @property
    def title(self) -> str: ...

    @property
    def frames(self) -> Callable[[], Frames]:
        """Opens the source anew. A file's frames end; a camera's end in a SourceError."""
        ...


@dataclass(frozen=True)
class _FixedSource:
    address: str
    title: str
    frames: Callable[[], Frames]


def is_path(text: str) -> bool:
    lacks_scheme = re.match(r"[^/\\:]{2,}:.*@|[\w.:-]+/.*\?.*=", text) and not os.path.lexists(text)
    return not (text in ("demo", "browser") or text.startswith("camera:") or is_url(text) or lacks_scheme)


def parse_source(text: str, skip: Callable[[FewcamError], None]) -> Source:
    """`skip` hears of a folder's unreadable pictures, of settings that a camera lacks, and of a new certificate."""
    if is_path(text):
        return _path_source(Path(text).expanduser(), skip)
    if text == "demo":
        return _FixedSource(text, "Demo scene", demo_frames)
    if text == BrowserSource.address:
        return BrowserSource()
    if text.startswith("camera:"):
        return CameraSource(parse_camera(text), skip)
    address = without_secrets(text) if is_url(text) else without_secrets(f"x://{text}").removeprefix("x://")
    if text.partition("://")[0].lower() not in _SCHEMES:
        raise UsageError(
            f"Cannot open {address}: a stream's address starts with rtsp://, rtsps://, http:// or https://."
        )
    return _FixedSource(address, address, partial(stream_frames, whole_address(text), skip))


def _path_source(path: Path, skip: Skip) -> Source:
    if not path.exists():
        raise SourceError(f"There is no video or folder at {path}. A source can also be camera:0, demo or a URL.")
    frames = partial(video_frames, path) if is_video(path) and not path.is_dir() else partial(_slides, path, skip)
    return _FixedSource(str(path.absolute()), path.absolute().name, frames)


def _slides(path: Path, skip: Skip) -> Frames:
    if not path.is_dir():
        yield read_frame(path, SLIDE_SECONDS)
        return
    shown = False
    for file in walk(path, PICTURE_SUFFIXES, skip):
        try:
            yield read_frame(file, SLIDE_SECONDS)
            shown = True
        except PictureError as error:
            skip(error)
    if not shown:
        raise SourceError(f"The folder {path} holds no readable pictures.")


def file_sources(path: Path, skip: Skip) -> list[Source]:
    """To play once each: a video, a picture, or each picture in a folder."""
    files = walk(path, PICTURE_SUFFIXES, skip) if path.is_dir() else [path]
    if not files:
        skip(PictureError(f"The folder {path} holds no pictures."))
    return [_FixedSource(str(file), file.name, partial(_frames_of, file)) for file in files]


def read_ahead(sources: Sequence[Source]) -> Iterator[Source]:
    """A folder's pictures, each decoded while the one before it is answered. A lone file may be a video."""
    if len(sources) < 2:
        yield from sources
        return

    def decoded(frames: Future[list[Frame]]) -> Frames:
        yield from frames.result()

    with ThreadPoolExecutor(1, "decoder") as decoder:
        coming = decoder.submit(list, sources[0].frames())
        for source, following in zip(sources, [*sources[1:], None], strict=True):
            frames, coming = coming, decoder.submit(list, following.frames() if following else ())
            yield _FixedSource(source.address, source.title, partial(decoded, frames))


def _frames_of(path: Path) -> Frames:
    if is_archive(path):
        raise PictureError(f"{path} is an archive. Unpack it, and give the folder.")
    if is_video(path):
        yield from video_frames(path)
    else:
        yield read_frame(path)
