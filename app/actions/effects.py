"""Calling a web address, and saving a frame. Both may be slow, so neither runs on the inference thread."""

import http.client
import json
import string
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlsplit

from PIL import Image

from ...core.arrays import Picture
from ...core.errors import FewcamError
from ...core.text import as_file_name

TIMEOUT_SECONDS = 3


def call_address(address: str, label: str, answer: dict[str, object] | None) -> None:
    """With an `answer` it is a POST. No redirect is followed, since the user has agreed to this address alone."""
    url = urlsplit(address)
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    path = quote(path.replace("{label}", quote(label, safe="")), safe=string.punctuation)
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    try:
        connection = connect(url.hostname or "", url.port, timeout=TIMEOUT_SECONDS)
        try:
            if answer is None:
                connection.request("GET", path)
            else:
                connection.request("POST", path, json.dumps(answer), {"Content-Type": "application/json"})
            response = connection.getresponse()
        finally:
            connection.close()
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise FewcamError(f"Cannot call {url.netloc}: {getattr(error, 'strerror', None) or error}.") from error
    if response.status >= 400:
        raise FewcamError(f"{url.netloc} answered the call with {response.status} {response.reason}.")


def save_frame(project: Path, label: str, picture: Picture) -> None:
    """Into class folders beside the project, which `teach` can read."""
    folder = project.with_name(f"{project.stem} frames") / as_file_name(label[:60])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}.jpg", quality=92)
    except OSError as error:
        raise FewcamError(f"Cannot save the frame in {folder}: {error.strerror or error}.") from error
