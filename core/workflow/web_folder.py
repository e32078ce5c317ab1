"""A static folder that runs a project in a browser. It holds no shot, and of the actions only sounds and speech."""

import gzip
import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ... import assets
from ..backbones.crops import crop_shares, is_square
from ..backbones.weights.npm_packages import ONNXRUNTIME_WEB, P5, package_files
from ..pictures.region import Region
from ..pictures.stills import MAX_SHOT_SIDE
from ..pictures.zone import Zone
from ..progress import Progress, Report
from ..project.actions import SOUNDS, Actions
from ..project.sounds import generated_sound
from ..shapes import colour_of
from .fitting import FittedProject
from .project import Project
from .web_graphs import web_graphs

TEMPLATE = Path(assets.__file__).with_name("giveaway")
_FILE_LIST = "/** @type {string[]} */ ([])"
"""In the service worker."""


def write_page(project: Project, fitted: FittedProject, crops: int, folder: Path, report: Report) -> list[str]:
    """Returns the labels."""
    runtime, sketching = package_files(ONNXRUNTIME_WEB, report), package_files(P5, report)
    graphs = web_graphs(project.task, fitted.model, fitted.task, report)
    report(Progress("Writing the page"))
    for file in _files_in(TEMPLATE):
        if file.suffix != ".ts":
            _write(folder / file.relative_to(TEMPLATE), file.read_bytes())
    shutil.copyfile(TEMPLATE.with_name("icon.svg"), folder / "icon.svg")
    for file in sketching:
        shutil.copyfile(file, folder / ("example" if file.suffix == ".js" else "licences") / file.name)

    def store(name: str, content: bytes) -> str:
        """Named for its content, so that a browser may keep it for ever and still sees a new export."""
        address = f"data/{hashlib.sha256(content).hexdigest()[:16]}-{name}"
        _write(folder / address, content)
        return address

    def played(actions: Actions | None) -> dict[str, Any] | None:
        if not (actions and (actions.sound or actions.say)) or actions.each_object:
            return None
        sound = generated_sound(actions.sound) if actions.sound in SOUNDS else project.media(actions.sound)
        when = {"minScore": actions.min_score, "rest": actions.rest}
        return {"sound": sound and store("sound.wav", sound), "say": actions.say, **when}

    numbers, classes = graphs.exported.classes, {entry.number: entry for entry in fitted.contents.classes}
    names = {number: entry.name for number, entry in classes.items()}
    about = {
        "name": project.path.stem.encode(errors="replace").decode(),
        "classes": [
            {"name": name, "colour": colour_of(number), "actions": played(classes[number].actions)}
            for name, number in numbers.items()
        ],
        **graphs.exported.metadata,
        "region": _region(fitted.region),
        "zones": [_zone(zone, names) for zone in fitted.contents.zones],
        "hold": fitted.hold,
        "crops": [[*crop_shares(index), is_square(index)] for index in range(crops)],
        "longestSide": MAX_SHOT_SIDE,
        "sizes": graphs.sizes,
        "trial": graphs.trial,
        "runtime": {file.name: store(file.name, file.read_bytes()) for file in runtime},
        "graphs": {
            name: store(f"{name}.onnx.gz", gzip.compress(content, 1, mtime=0)) for name, content in graphs.files.items()
        },
    }
    sizes = {f"data/{file.name}": file.stat().st_size for file in _files_in(folder / "data")}
    _write(folder / "project.json", json.dumps({**about, "bytes": sizes}).encode())
    worker = folder / "service-worker.js"
    listed = [file.relative_to(folder).as_posix() for file in _files_in(folder) if file != worker]
    worker.write_text(worker.read_text("utf-8").replace(_FILE_LIST, json.dumps(listed, indent=2)), "utf-8")
    return list(numbers)


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in _files_in(folder))


def _region(region: Region) -> dict[str, Any]:
    return {name: getattr(region, name) for name in ("x", "y", "size", "sides", "stills")}


def _zone(zone: Zone, names: dict[int, str]) -> dict[str, Any]:
    return {
        "name": zone.name,
        "points": zone.points,
        "region": {**_region(zone.region), "outline": getattr(zone.region, "points", ())},
        "classes": [name for number, name in names.items() if zone.allows(number)],
        "expected": None if zone.expected is None else names.get(zone.expected),
    }


def _files_in(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
