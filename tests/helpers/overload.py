"""More than a server should take on at once."""

import contextlib
import io
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from .data import photographs


def large_png(side):
    """A small file that takes four bytes for each pixel to decode."""
    picture = Image.open(photographs("Lime")[0]).convert("RGBA").resize((side, side), Image.Resampling.NEAREST)
    picture.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def post_at_once(server, pictures):
    with ThreadPoolExecutor(len(pictures)) as pool:
        return list(pool.map(lambda picture: server.ask("POST", "/api/predict", picture)[0], pictures))


@contextlib.contextmanager
def idle_clients(server, count):
    """In turn, they send nothing, half a header, and half a body with no token."""
    starts = b"", b"GET / HTTP/1.1\r\nHo", b"POST /api/predict HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf"
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(server.send(starts[index % 3])) for index in range(count)]


def peak_megabytes(server):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) * 1024 // 10**6
