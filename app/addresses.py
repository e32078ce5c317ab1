"""Network addresses, and keeping their secrets out of projects, outputs and messages."""

import re
import string
from urllib.parse import quote, unquote

from ..core.files import is_network_path

_HOST = r"(?:[\w.-]+|\[[\w:.%]+\])(?::\d+)?"
_QUERY = re.compile(rf"(?:://|@){_HOST}(?:/[^?]*)?(\?)[^=@]*=(?!.*@{_HOST}/)")


def is_url(text: str) -> bool:
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text) is not None


def is_remote(text: str) -> bool:
    """Whether opening this could contact another computer."""
    return is_url(text) or is_network_path(text)


def split_login(url: str) -> tuple[str, str]:
    """The address without its `user:password@`, and the `user:password`."""
    # People paste passwords unescaped, with @, / or # in them, so a URL parser would cut in the wrong place.
    # The login ends at the last @ that is not in a query's value.
    end = query.start(1) if (query := _QUERY.search(url)) else len(url)
    match = re.match(r"[^/]*://([^/:\[]*:(?!\d+/).*|[^/]*)@", url[:end])
    return (url[: match.start(1)] + url[match.end() :], match[1]) if match else (url, "")


def credentials(login: str) -> tuple[str, str] | None:
    """The user name and password that `user:password` stands for."""
    user, _, password = map(unquote, login.partition(":"))
    return (user, password) if login else None


def without_secrets(url: str) -> str:
    """Drop the login and the query. Some cameras take their fields in the path, which then ends at its first `=`."""
    return re.split(r"[?#]|(?<==)", split_login(url)[0])[0]


def has_secrets(url: str) -> bool:
    return without_secrets(url) != url


def scrubbed(text: str) -> str:
    """With no secret in any address. One in quotes may hold spaces."""
    text = re.sub(r"\b(https?|rtsps?):[/\\](?=\w)", r"\1://", text)  # One that was taken for a file's path.
    addresses = r"""(?<=')\w+://.*(?=')|(?<=")\w+://.*(?=")|\w+://\S+?(?=[.,:)]*(?:\s|$))"""
    return re.sub(addresses, lambda url: without_secrets(url[0]), text)


def escaped_parts(url: str) -> tuple[str, tuple[str, str] | None]:
    """The address as a server must get it, and any user name and password. A `#` in a value is part of it."""
    address, login = split_login(url)
    scheme, _, rest = re.sub(r"=.*", lambda values: values[0].replace("#", "%23"), address).partition(":")
    return f"{scheme.lower()}:{quote(rest, safe=string.punctuation)}", credentials(login)
