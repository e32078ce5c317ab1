"""A session's state and events as JSON."""

import re
from dataclasses import asdict
from typing import Any

from ...core.events.kinds import ObjectPassed, StateChanged
from ...core.pipeline import ProcessedFrame
from ...core.results import Result
from ..addresses import scrubbed
from ..session import events
from ..session.snapshot import Snapshot
from ..sources.browser import BrowserSource

Json = dict[str, Any]


def without_paths(text: str) -> str:
    """Of any web address in it, only the host is left. A key may stand in a path, as in /webhook/KEY."""
    return re.sub(r"(?i)\b(https?://[^/\s]+)/\S+?(?=[.,]?(?:\s|$))", r"\1/…", scrubbed(text))


def result_json(result: Result) -> Json:
    return {**result.as_dict(), "class": result.class_number, **result.shapes.as_dict()}


def classes_json(snapshot: Snapshot) -> list[Json]:
    return [
        {"number": each.number, "name": each.name, "shots": len(each.shots), "boxes": each.boxes}
        for each in snapshot.contents.classes
    ]


def zones_json(snapshot: Snapshot) -> list[Json]:
    return [
        {"name": each.name, "points": each.points, "classes": sorted(each.classes), "expected": each.expected}
        for each in snapshot.contents.zones
    ]


def tally_json(snapshot: Snapshot) -> list[Json]:
    names = {each.number: each.name for each in snapshot.contents.classes}
    return [{"class": number, "label": names.get(number), "count": count} for number, count in snapshot.tally]


def notice_json(notice: events.Notice) -> Json:
    """No client can accept an offer, since most of them are the user's consent."""
    where = " That can only be done on the computer that runs fewcam." * bool(notice.offer and notice.text[-1:] == "?")
    return {"text": without_paths(notice.text) + where, "error": notice.error}


def state_json(snapshot: Snapshot) -> Json:
    source, task, contents = snapshot.source, snapshot.project.task, snapshot.contents
    return {
        "project": snapshot.project.path.stem,
        "project_id": snapshot.project.project_id,
        "task": task.name,
        "hint": task.hint,
        "advice": task.shortcoming(contents) if any(each.shots for each in contents.classes) else None,
        "taught_with_boxes": task.rules.boxes,
        "taught_with_takes": task.rules.clips,
        "fixed_classes": bool(task.rules.fixed_classes),
        "takes_line": "line" in task.options,
        "takes_zones": task.has_states,
        "model_ready": snapshot.model is not None,
        "camera_ready": bool(source and source.live),
        "browser_camera": bool(source and source.address == BrowserSource.address),
        "trouble": source and source.trouble,
        "strictness": snapshot.strictness,
        "classes": classes_json(snapshot),
        "zones": zones_json(snapshot),
        "hold": snapshot.hold,
        "undo": contents.undo,
        "redo": contents.redo,
        "last_edit": contents.last_edit and asdict(contents.last_edit),
        "tally": tally_json(snapshot),
        "notices": [notice_json(notice) for notice in snapshot.notices],
    }


def message_of(event: events.Event, snapshot: Snapshot, processed: ProcessedFrame | None) -> Json | None:
    """`processed` is the last frame that was answered."""
    match event:
        case events.Answer(result, held=None) if processed:
            frame = processed.frame
            return {
                "type": "result",
                **result_json(result),
                "summary": result.prediction.summary,
                "size": frame.size,
                "shrunk": frame.pixels.shape[1::-1],
                "region": [*frame.origin_of(processed.region), *processed.picture.shape[1::-1]],
            }
        case ObjectPassed(result):
            return {"type": "object", **result_json(result)}
        case StateChanged(result, str() as zone):
            return {"type": "zone", "zone": zone, **result_json(result)}
        case events.ActionFired(number, name, actions, zone=zone):
            return {
                "type": "action",
                "class": number,
                "label": name,
                "say": actions.say,
                "sound": actions.sound or None,
                "picture": actions.picture or None,
                **({"zone": zone} if zone else {}),
            }
        case events.Notice(text, about=None) if text:
            return {"type": "notice", **notice_json(event), "transient": event.transient}
        case (
            events.ContentsChanged()
            | events.HoldChosen()
            | events.TallyChanged()
            | events.SourceState()
            | events.ModelInUse()
            | events.StrictnessChosen()
            | events.Notice()
        ):
            return {"type": "state", **state_json(snapshot)}
    return None
