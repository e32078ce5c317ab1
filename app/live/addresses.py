"""Network addresses, and keeping their secrets out of projects, outputs and messages."""

import re

from ...core.files import is_network_path

_SECRET_NAME = r"\w*(?:pass(?:word|wd|phrase)?|pwd?|pas|token|key|secret|auth|sig(?:nature)?|credential)"


def is_url(text: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text) is not None


def is_remote(text: str) -> bool:
    """Whether opening this could contact another computer."""
    return is_url(text) or is_network_path(text)


def split_login(url: str) -> tuple[str, str]:
    """The address without its `user:password@`, and the `user:password`."""
    # People paste passwords unescaped, with @, / or # in them, so a URL parser would cut in the wrong place.
    match = re.search(r"://([^/:]*:(?!\d+/).*|[^/]*)@", url)
    return (url[: match.start(1)] + url[match.end() :], match[1]) if match else (url, "")


def without_secrets(url: str) -> str:
    """Drop `user:password@`, and the value of any field such as `pwd=` or `token=`."""
    return re.sub(rf"(?i)({_SECRET_NAME}=)[^&;]*", r"\1", split_login(url)[0])
