"""Finding the JPEG pictures in a stream of bytes by their own markers.

Cameras disagree on everything between the pictures: boundaries, their dashes, line ends and lengths.
"""

import re
from collections.abc import Iterable, Iterator

START = b"\xff\xd8\xff"
MAX_BYTES = 32 * 10**6
"""So much without a whole picture ends the search."""

_END_OF_IMAGE, _START_OF_IMAGE = 0xD9, 0xD8
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
"""Not a stuffed zero, a restart marker or padding, all of which occur among the pixels."""


def jpegs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each as soon as its last byte has come. One that is cut short by the start of the next is dropped."""
    buffer, start, at = bytearray(), None, 0
    for chunk in chunks:
        buffer += chunk
        while marker := _MARKER.search(buffer, at):
            kind, at = marker[0][1], marker.end()
            if kind == _START_OF_IMAGE:
                start = marker.start()
            elif start is not None and kind == _END_OF_IMAGE:
                yield bytes(buffer[start:at])
                del buffer[:at]
                start, at = None, 0
            elif start is not None and at + 2 <= len(buffer):
                at += int.from_bytes(buffer[at : at + 2])  # A segment may hold a thumbnail, with markers of its own.
            elif start is not None:
                at = marker.start()
                break
        else:
            at = max(at, len(buffer) - 1)
        if len(buffer) > MAX_BYTES:
            return
