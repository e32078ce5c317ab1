"""The web page, and the page that describes the interface. Neither needs anything from the internet."""

from html import escape
from importlib.resources import files

from fastapi import FastAPI
from fastapi.responses import HTMLResponse, Response

from ... import assets

_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_TOKEN = "Every request needs the token from fewcam's link, as ?token= or as Authorization: Bearer."
_WEBSOCKET = (
    "Each message is JSON with a type: state, when the classes, the tally or the camera change; result, for each "
    "answer; object, once for each object that passes; zone, when a zone's state changes; "
    "and action, when a class's actions fire."
)


def add_pages(api: FastAPI) -> None:
    api.description = f"{_TOKEN} A WebSocket is at /ws. {_WEBSOCKET}"
    for path, (name, kind) in _FILES.items():
        _add_file(api, path, (files(assets) / "web" / name).read_bytes(), kind)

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
            f'<!doctype html>{head}<link rel="stylesheet" href="page.css"><article>{"".join(parts)}</article>'
        )


def _add_file(api: FastAPI, path: str, data: bytes, kind: str) -> None:
    api.get(path, include_in_schema=False)(lambda: Response(data, media_type=kind))
