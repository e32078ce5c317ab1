"""All the routes, and how their errors are answered. None takes the path of a file, or names a model or a head."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ...core.errors import FewcamError, PictureError, ProjectError, UsageError
from .context import Context, note_sender
from .pages import add_pages
from .routes import actions, answers, cameras, classes, drafts, history, projects, review, settings, shots, zones


def make_api(context: Context) -> FastAPI:
    api = FastAPI(
        title="fewcam", version=version("fewcam"), docs_url=None, redoc_url=None, dependencies=[Depends(note_sender)]
    )

    @api.exception_handler(FewcamError)
    async def refuse(request: Request, error: FewcamError) -> JSONResponse:
        status = (
            400 if isinstance(error, PictureError | UsageError) else 409 if isinstance(error, ProjectError) else 500
        )
        return JSONResponse({"detail": str(error)}, status)

    @api.exception_handler(RequestValidationError)
    async def refuse_form(request: Request, error: RequestValidationError) -> JSONResponse:
        causes = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        lacks_type = causes.startswith("body") and "json" not in request.headers.get("content-type", "")
        cure = " A body of JSON needs Content-Type: application/json." * lacks_type
        return JSONResponse({"detail": f"{causes}.{cure}"}, 422)

    for routes in (answers, cameras, classes, shots, drafts, settings, zones, actions, history, review, projects):
        routes.add_routes(api, context)
    add_pages(api)
    return api
