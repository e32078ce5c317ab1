"""Calling a web address, and saving a frame. Both may be slow, so neither runs on the inference thread."""

import json
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlsplit

from PIL import Image

from ...core.arrays import Picture
from ...core.errors import FewcamError
from ...core.text import as_file_name
from .. import web
from ..addresses import scrubbed
from ..private import whole_address

TIMEOUT_SECONDS = 3


def call_address(address: str, label: str, answer: dict[str, object] | None, zone: str | None = None) -> None:
    """With an `answer` it is a POST. No redirect is followed, since the user has agreed to this address alone."""
    server, address = urlsplit(address).netloc, whole_address(address).replace("{label}", quote(label, safe=""))
    address = address.replace("{zone}", quote(zone or "", safe=""))
    body = {"content": json.dumps(answer), "headers": {"Content-Type": "application/json"}} if answer else {}
    try:
        with web.client(TIMEOUT_SECONDS) as client, client.stream("POST" if body else "GET", address, **body) as reply:
            if reply.is_error:
                raise FewcamError(f"{server} answered the call with {reply.status_code} {reply.reason_phrase}.")
    except web.ERRORS as error:
        cause = getattr(web.root_cause(error), "strerror", None) or scrubbed(str(error)).rstrip(".")
        raise FewcamError(f"Cannot call {server}: {cause}.") from None


def save_frame(project: Path, label: str, picture: Picture) -> None:
    """Into class folders beside the project, which `teach` can read."""
    folder = project.with_name(f"{project.stem} frames") / as_file_name(label[:60])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}.jpg", quality=92)
    except OSError as error:
        raise FewcamError(f"Cannot save the frame in {folder}: {error.strerror or error}.") from error
