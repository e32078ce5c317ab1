"""Network addresses, and keeping their secrets out of projects, outputs and messages."""

import re
import string
from urllib.parse import quote, unquote

from ..core.files import is_network_path

_SECRET_NAME = r"\w*(?:pass(?:word|wd|phrase)?|pwd?|pas|token|key|secret|auth|sig(?:nature)?|credential)"
_SECRET_FIELD = re.compile(rf"(?i)({_SECRET_NAME}=)[^&;]*")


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


def credentials(login: str) -> tuple[str, str] | None:
    """The user name and password that `user:password` stands for."""
    user, _, password = map(unquote, login.partition(":"))
    return (user, password) if login else None


def without_secrets(url: str) -> str:
    """Drop `user:password@`, and the value of any field such as `pwd=` or `token=`."""
    return _SECRET_FIELD.sub(r"\1", split_login(url)[0])


def has_secrets(url: str) -> bool:
    return without_secrets(url) != url


def escaped_parts(url: str) -> tuple[str, tuple[str, str] | None]:
    """The address as a server must get it, and any user name and password. A `#` in a secret is part of it."""
    address, login = split_login(url)
    scheme, _, rest = _SECRET_FIELD.sub(lambda field: field[0].replace("#", "%23"), address).partition(":")
    return f"{scheme.lower()}:{quote(rest, safe=string.punctuation)}", credentials(login)
