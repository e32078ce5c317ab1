"""Network addresses, and keeping their secrets out of projects, outputs and messages."""

import re

from ...core.files import is_network_path

_SECRET_NAME = r"\w*(?:pass(?:word|wd|phrase)?|pwd?|pas|token|key|secret|auth|sig(?:nature)?|credential)"


def is_url(text: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text) is not None


def is_remote(text: str) -> bool:
    """Whether opening this could contact another computer."""
    return is_url(text) or is_network_path(text)


def without_secrets(url: str) -> str:
    """Drop `user:password@`, and the value of any field such as `pwd=` or `token=`."""
    # People paste passwords unescaped, with @, / or # in them, so a URL parser would cut in the wrong place.
    url = re.sub(r"://(?:[^/:]*:(?!\d+/).*|[^/]*)@", "://", url, count=1)
    return re.sub(rf"(?i)({_SECRET_NAME}=)[^&;]*", r"\1", url)
