"""Several projects behind one address. Each has its routes under /projects/NAME/, and the first at the root too."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from ..session.session import Session

_PREFIX = re.compile(r"/projects/([^/]+)")


def own_path(path: str) -> str:
    """Without the part that names a project."""
    return path[match.end() :] if (match := _PREFIX.match(path)) else path


def projects_json(sessions: Sequence[Session]) -> list[dict[str, Any]]:
    return [
        {
            "name": (name := snapshot.project.path.stem),
            "path": f"projects/{quote(name, safe='', errors='replace')}/",
            "task": snapshot.project.task.name,
            "summary": snapshot.answer and snapshot.answer.prediction.summary,
            "trouble": snapshot.source and snapshot.source.trouble,
        }
        for snapshot in (session.snapshot for session in sessions)
    ]


class ProjectRouter:
    def __init__(self, apps: Sequence[tuple[Session, ASGIApp]]) -> None:
        self._apps = apps

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (match := _PREFIX.match(scope["path"])):
            return await self._apps[0][1](scope, receive, send)
        for session, app in self._apps:
            if session.snapshot.project.path.stem == match[1]:
                return await app({**scope, "root_path": match[0]}, receive, send)
        raise HTTPException(404, "There is no project of that name here. /api/projects lists them.")
