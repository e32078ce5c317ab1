"""The HTTP client for cameras and actions."""

import logging
from collections.abc import Generator

import httpx

from .addresses import scrubbed
from .certificates import Verifier

ERRORS = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError)


def _scrub(record: logging.LogRecord) -> bool:
    record.msg, record.args = scrubbed(record.getMessage()), ()
    return True


logging.getLogger("httpx").addFilter(_scrub)  # It logs each request's whole address.


def client(timeout: float, *, auth: httpx.Auth | None = None, proxy: str | None = None) -> httpx.Client:
    """It ignores the desktop's proxy, which sees no local device, and holds no connection open to a small one."""
    plain = {"Connection": "close", "Accept-Encoding": "identity"}
    return httpx.Client(auth=auth, headers=plain, verify=Verifier(), proxy=proxy, timeout=timeout, trust_env=False)


def root_cause(error: BaseException) -> BaseException:
    """The system's own error, where httpx has wrapped one."""
    inner = error.__cause__ or error.__context__
    return root_cause(inner) if inner and not isinstance(error, OSError) else error


class Login(httpx.Auth):
    """Digest or Basic, as the server asks. It goes to no other host, and never from https to http."""

    def __init__(self, address: str, user: str, password: str) -> None:
        self._home, self._login = httpx.URL(address), (user, password)

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        response = yield request
        request, home = response.request, self._home  # It may have been redirected.
        same_server = (request.url.scheme, request.url.port) == (home.scheme, home.port)
        if response.status_code != 401 or request.url.host != home.host:
            return
        if same_server or request.url.scheme == "https":
            challenges = [each.lower() for each in response.headers.get_list("WWW-Authenticate")]
            if any(each.startswith("digest ") for each in challenges):
                next(flow := httpx.DigestAuth(*self._login).auth_flow(request))
                try:
                    answer = flow.send(response)
                except (KeyError, NotImplementedError) as error:
                    raise ValueError("an unknown kind of digest") from error
                yield answer
            elif any("basic" in each for each in challenges):
                yield next(httpx.BasicAuth(*self._login).auth_flow(request))
