"""The web page, and the page that describes the interface. Neither needs anything from the internet."""

from html import escape
from importlib.resources import files

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response

from ... import assets

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_ASSETS = files(assets)
OPEN_FILES = {
    f"/{prefix}{file.name}": file
    for prefix, folder in (("", _ASSETS), ("", _ASSETS / "web"), ("page/", _ASSETS / "web" / "page"))
    for file in folder.iterdir()
    if file.name.rpartition(".")[2] in _TYPES
}
"""By path. They are the same in every installation, and the page names them without the token."""

_TOKEN = "Every request needs the token from fewcam's link, as ?token= or as Authorization: Bearer."
_WEBSOCKET = (
    "Each message is JSON with a type: state, when the classes, the tally or the camera change; result, for each "
    "answer; object, once for each object that passes; zone, when a zone's state changes; "
    "action, when a class's actions fire; and notice, for a warning."
)


def add_pages(api: FastAPI) -> None:
    api.description = f"{_TOKEN} A WebSocket is at /ws. {_WEBSOCKET}"
    _add_file(api, "/", (_ASSETS / "web" / "index.html").read_bytes(), "text/html")
    for path, file in OPEN_FILES.items():
        _add_file(api, path, file.read_bytes(), _TYPES[path.rpartition(".")[2]])

    @api.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        parts = [f"<h1>fewcam's interface</h1><p>The same is at /openapi.json. {escape(api.description)}</p>"]
        for path, methods in api.openapi()["paths"].items():
            for method, about in methods.items():
                parts.append(
                    f"<h2><code>{method.upper()} {escape(path)}</code></h2><p>{escape(about['description'])}</p>"
                )
                parts += [
                    f"<p><code>?{each['name']}=</code> {escape(each['description'])}</p>"
                    for each in about.get("parameters", ())
                    if each["in"] == "query"
                ]
        head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>fewcam</title>'
        return HTMLResponse(
            f'<!doctype html><html lang="en">{head}<link rel="stylesheet" href="page.css">'
            f"<article>{''.join(parts)}</article>"
        )


def _add_file(api: FastAPI, path: str, data: bytes, kind: str) -> None:
    api.get(path, include_in_schema=False)(lambda: Response(data, media_type=kind))
