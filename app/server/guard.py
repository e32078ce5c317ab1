"""Who may ask, and how many at once."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .connections import Connection
from .projects import own_path
from .uploads import TOO_MANY, Upload

MAX_WATCHERS, MAX_REQUESTS = 48, 8
"""At once: previews and WebSockets together, and requests that may change something or carry a picture."""

_PAGE_FILES = "/page.js", "/page.css"
"""The same in every installation. The page names them without the token."""

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Accel-Buffering": "no",  # nginx would hold back the preview's frames, and queue old ones for a slow client.
    "X-Content-Type-Options": "nosniff",
}
_PREFLIGHT = {"Access-Control-Allow-Methods": "*", "Access-Control-Allow-Headers": "Authorization, Content-Type"}
_NO_TOKEN = "This needs the token. Use the whole link that fewcam shows, or add its ?token= to this address."


class Guard:
    """Only the token lets a client in. Its address says nothing: behind a proxy, everyone comes from loopback."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._watchers = 0
        self._uploads: set[Upload] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, method = HTTPConnection(scope), scope.get("method")
        has_token = self._has_token(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                shared = has_token or method == "OPTIONS"
                origins = (
                    {"Access-Control-Allow-Origin": "*"} if shared else {"Cross-Origin-Resource-Policy": "same-origin"}
                )
                MutableHeaders(scope=message).update(_HEADERS | origins)
            await send(message)

        try:
            if has_token and method != "OPTIONS":
                await self._serve(request, receive, send_with_headers)
            elif method == "OPTIONS":
                await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send_with_headers)
            elif method == "GET" and (path := own_path(scope["path"])) in _PAGE_FILES:
                # From the root, so that a stranger cannot find out the projects' names.
                await self._app({**scope, "path": path}, receive, send_with_headers)
            else:
                raise HTTPException(401, _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await response(scope, receive, send_with_headers)

    def _has_token(self, request: HTTPConnection) -> bool:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return secrets.compare_digest((request.query_params.get("token") or bearer).encode(), self._token)

    async def _serve(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        scope = request.scope
        connection: Connection = scope["state"]["connection"]
        connection.touch()
        if scope["type"] == "http" and scope["method"] != "GET":
            with connection.in_use():
                await self._serve_upload(scope, Upload(request, receive), send)
        elif scope["type"] == "websocket" or own_path(scope["path"]) == "/preview.mjpg":
            with connection.in_use():
                await self._serve_watcher(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _serve_watcher(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._watchers >= MAX_WATCHERS:
            raise HTTPException(503, TOO_MANY)
        self._watchers += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._watchers -= 1

    async def _serve_upload(self, scope: Scope, upload: Upload, send: Send) -> None:
        """If every place is taken, the slowest upload gives up its own, so that stalled ones shut nobody out."""
        if len(self._uploads) >= MAX_REQUESTS:
            if not (arriving := [each for each in self._uploads if each.arriving]):
                raise HTTPException(503, TOO_MANY)
            self._uploads.remove(slowest := min(arriving, key=Upload.bytes_per_second))
            slowest.give_way()
        self._uploads.add(upload)
        try:
            if await upload.read():
                await self._app(scope, upload.replay, send)
        finally:
            self._uploads.discard(upload)
