"""Who may ask, and how much."""

import asyncio
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 20 * 10**6
UPLOAD_SECONDS = 30
MAX_WATCHERS, MAX_REQUESTS = 48, 8
"""At once: previews and WebSockets together, and requests that may change something or carry a picture."""

LOOPBACK_NAMES = "localhost", "127.0.0.1", "::1"
_PAGE_FILES = "/page.js", "/page.css"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_PREFLIGHT = {"Access-Control-Allow-Methods": "*", "Access-Control-Allow-Headers": "Authorization, Content-Type"}


class Guard:
    """The token lets anyone in. Without it, only this computer's own programs and fewcam's own page get in."""

    def __init__(self, app: ASGIApp, token: str, *, loopback: bool) -> None:
        self._app, self._token, self._loopback = app, token.encode(), loopback
        self._room = {"watchers": MAX_WATCHERS, "requests": MAX_REQUESTS, "reads": 1000}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, method = HTTPConnection(scope), scope.get("method")
        given = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        has_token = secrets.compare_digest(given.encode(), self._token)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                shared = has_token or method == "OPTIONS"
                origins = (
                    {"Access-Control-Allow-Origin": "*"} if shared else {"Cross-Origin-Resource-Policy": "same-origin"}
                )
                MutableHeaders(scope=message).update(_HEADERS | origins)
            await send(message)

        kind = (
            "watchers" if not method or scope["path"] == "/preview.mjpg" else "reads" if method == "GET" else "requests"
        )
        if method == "OPTIONS":
            return await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send_with_headers)
        if refusal := self._refusal(request, has_token, kind):
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send_with_headers)
        self._room[kind] -= 1
        try:
            await self._app(scope, _limited(receive) if kind == "requests" else receive, send_with_headers)
        finally:
            self._room[kind] += 1

    def _refusal(self, request: HTTPConnection, has_token: bool, kind: str) -> tuple[int, str] | None:
        if not (has_token or request.scope["path"] in _PAGE_FILES):
            if not self._loopback:
                return 401, "This needs the token. Use the whole link that fewcam shows."
            if not _is_own(request):
                return 403, "Another site needs the token. Add ?token= with the one in the link that fewcam shows."
        if (length := request.headers.get("content-length", "")).isdecimal() and int(length) > MAX_UPLOAD_BYTES:
            return 413, _TOO_LARGE
        return None if self._room[kind] else (503, "Too many clients are being served. Try again in a moment.")


_TOO_LARGE = f"An upload can be {MAX_UPLOAD_BYTES // 10**6} MB at most."


def _is_own(request: HTTPConnection) -> bool:
    """A site that has pointed its own name at this computer gives itself away in `Host`."""
    headers, host = request.headers, request.headers.get("host", "")
    try:
        named = urlsplit(f"//{host}").hostname
    except ValueError:
        return False
    # A picture in another site's page sends no Origin, but the browser says where it was asked for.
    follows_a_link = headers.get("sec-fetch-dest") == "document" and request.scope["path"] in ("/", "/docs")
    from_here = follows_a_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    return named in LOOPBACK_NAMES and from_here and headers.get("origin", f"http://{host}") == f"http://{host}"


def _limited(receive: Receive) -> Receive:
    """For a body that states no length, or that trickles."""
    size, deadline = 0, asyncio.get_running_loop().time() + UPLOAD_SECONDS

    async def counted() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"An upload must arrive within {UPLOAD_SECONDS} seconds.") from None
        if (size := size + len(message.get("body", b""))) > MAX_UPLOAD_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return counted
