"""Who may ask, and how many at once."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .connections import Connection
from .devices import MAX_DEVICES
from .pages import OPEN_FILES
from .projects import own_path
from .uploads import Upload, too_many

MAX_WATCHERS, MAX_REQUESTS = 48, 8
"""At once: streams and downloads together, and requests that may change something or carry a picture."""

MAX_PATIENT = 16
"""So many other requests may take as long as their answers need. Any beyond them count as idle meanwhile."""

_STREAMS = "/preview.mjpg", "/api/events", "/api/project.fewcam"
_FRAMES = "/api/frames"
"""Devices have places of their own for these, or a class of tablets would leave none for teaching."""

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Accel-Buffering": "no",  # nginx would hold back the preview's frames, and queue old ones for a slow client.
    "X-Content-Type-Options": "nosniff",
}
_PREFLIGHT = {"Access-Control-Allow-Methods": "*", "Access-Control-Allow-Headers": "Authorization, Content-Type"}
_NO_TOKEN = "This needs the token. Use the whole link that fewcam shows, or add its ?token= to this address."
_NO_TLS = "This server uses HTTPS. Put https:// in place of http://, or start it with --no-https."


class Guard:
    """Only the token lets a client in. Its address says nothing: behind a proxy, everyone comes from loopback."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._watchers = self._patient = 0
        self._uploads: set[Upload] = set()
        self._frames: set[Upload] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, method = HTTPConnection(scope), scope.get("method")
        has_token = self._has_token(request)
        connection: Connection = scope["state"]["connection"]

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                shared = has_token or method == "OPTIONS"
                origins = (
                    {"Access-Control-Allow-Origin": "*"} if shared else {"Cross-Origin-Resource-Policy": "same-origin"}
                )
                MutableHeaders(scope=message).update(_HEADERS | origins)
            await send(message)
            if has_token:
                connection.touch()

        try:
            if connection.lacks_tls and (method, own_path(scope["path"])) == ("GET", "/"):  # An old bookmark.
                await RedirectResponse(request.url.replace(scheme="https"))(scope, receive, send_with_headers)
            elif connection.lacks_tls:
                raise HTTPException(400, _NO_TLS)
            elif has_token and method != "OPTIONS":
                await self._serve(request, receive, send_with_headers)
            elif method == "OPTIONS":
                await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send_with_headers)
            elif method == "GET" and (path := own_path(scope["path"])) in OPEN_FILES:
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
        elif scope["type"] == "websocket" or own_path(scope["path"]) in _STREAMS:
            with connection.in_use():
                await self._serve_watcher(scope, receive, send)
        elif self._patient < MAX_PATIENT:
            self._patient += 1
            try:
                with connection.in_use():
                    await self._app(scope, receive, send)
            finally:
                self._patient -= 1
        else:
            await self._app(scope, receive, send)

    async def _serve_watcher(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._watchers >= MAX_WATCHERS:
            raise too_many()
        self._watchers += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._watchers -= 1

    async def _serve_upload(self, scope: Scope, upload: Upload, send: Send) -> None:
        """If every place is taken, the slowest upload gives up its own, so that stalled ones shut nobody out."""
        is_frame = own_path(scope["path"]) == _FRAMES
        uploads, places = (self._frames, MAX_DEVICES) if is_frame else (self._uploads, MAX_REQUESTS)
        if len(uploads) >= places:
            if not (arriving := [each for each in uploads if each.arriving]):
                raise too_many()
            uploads.remove(slowest := min(arriving, key=Upload.bytes_per_second))
            slowest.give_way()
        uploads.add(upload)
        try:
            if await upload.read():
                await self._app(scope, upload.replay, send)
        finally:
            uploads.discard(upload)
