"""Label Studio's JSON and JSON-MIN: a list of tasks, with coordinates in percent of the picture."""

import cmath
import math
import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from ....errors import InputNote
from ....pictures.folders import PICTURE_SUFFIXES
from ..entry import SHARES, BadAnnotation, Entry, not_a_box, numbers, stated_size
from ..shapes import ellipse, rectangle


def read(whole: Any, source: str) -> list[Entry] | None:
    tasks = whole if isinstance(whole, list) else [whole]
    if not (tasks and all(isinstance(task, dict) for task in tasks)):
        return None
    if all("id" in task and "data" not in task for task in tasks) and any("annotator" in task for task in tasks):
        tasks = _from_short_form(tasks)
    if not all(isinstance(task.get("data"), dict) and task.keys() & {"annotations", "completions"} for task in tasks):
        return None
    return [entry for task in tasks if (entry := _entry(task, source))]


def _from_short_form(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """JSON-MIN has a row for each annotation of a task, with the regions under the name of their control."""
    tasks: dict[object, dict[str, Any]] = {}
    for row in rows:
        regions = [each for value in row.values() if isinstance(value, list) for each in value]
        result = [{**each, "value": each} for each in regions if isinstance(each, dict)]
        result += [{"value": {"choices": [row["choice"]]}}] if isinstance(row.get("choice"), str) else []
        task = tasks.setdefault(row["id"], {"id": row["id"], "data": row, "annotations": []})
        task["annotations"] += [{"result": result}] if result else []
    return list(tasks.values())


def _entry(task: dict[str, Any], source: str) -> Entry | None:
    """Returns None for a task that was skipped, or that nobody has labelled yet."""
    done = task.get("annotations") or task.get("completions") or []
    if not (done := [each for each in done if not (each.get("was_cancelled") or each.get("skipped"))]):
        return None
    entry = Entry(source, _picture(task))
    chosen = max(reversed(done), key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at") or "")))
    if len(done) > 1:
        which = "the ground truth" if chosen.get("ground_truth") else "the latest"
        entry.notes.append(InputNote(f"{entry.name} was labelled {len(done)} times in {source}. Only {which} is used."))
    regions = defaultdict(list)  # A region's shape, its label and its attributes may be results with the same id.
    for at, result in enumerate(chosen["result"]):
        if result.get("type") != "relation":
            regions[result.get("id") or at].append(result)
    for at, results in enumerate(regions.values(), 1):
        with entry.reading(f"region {at} on {entry.name}"):
            value = {key: part for result in results for key, part in result["value"].items()}
            if value.keys() == {"choices"}:
                entry.tags += map(str, value["choices"])
                continue
            size = stated_size(results[0].get("original_width"), results[0].get("original_height"))
            if not size and value.get("rotation"):
                raise BadAnnotation("it is rotated, and the picture's size is not given")
            entry.size = size or SHARES
            points = _points(value, *entry.size, results[0].get("type", "unknown"))
            labels = [label for key, some in value.items() if key.endswith("labels") for label in some]
            if len(labels) > 1:
                raise BadAnnotation("it has several labels")
            entry.add(labels[0] if labels else None, points)
    return entry


def _picture(task: dict[str, Any]) -> str:
    """The key is the user's choice. Its value is an upload's path, an address, or `/data/local-files/?d=PATH`."""
    texts = [value for value in task["data"].values() if isinstance(value, str)]
    paths = [unquote(re.sub(r"^[^?]*\?d=", "/", text).partition("?")[0]) for text in texts]
    pictures = [path for path in paths if path.lower().endswith(tuple(PICTURE_SUFFIXES))]
    return next(iter(pictures + paths), f"the picture of task {task.get('id')}")


def _points(value: dict[str, Any], width: float, height: float, kind: str) -> list[float]:
    def scaled(percentages: list[object]) -> list[float]:
        return [each * (height if at % 2 else width) / 100 for at, each in enumerate(numbers(percentages))]

    angle = float(value.get("rotation") or 0)
    if "points" in value:
        return scaled([each for point in value["points"] for each in point])
    if "radiusX" in value:
        x, y, across, down = scaled([value[key] for key in ("x", "y", "radiusX", "radiusY")])
        return ellipse(x, y, across, down, angle)
    if "height" not in value:
        raise not_a_box(kind)
    x, y, across, down = scaled([value[key] for key in ("x", "y", "width", "height")])
    centre = complex(x, y) + complex(across, down) / 2 * cmath.rect(1, math.radians(angle))  # It turns about x, y.
    return rectangle(centre.real, centre.imag, across, down, angle)
