"""The commands that change and teach zones. Each finds its zones by name, as they are when its turn comes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ...core.errors import ProjectError
from ...core.pictures.frame import Frame
from ...core.pictures.zone import Points, Zone
from ...core.project.file import Burst
from . import events
from .workspace import Workspace


def add_zone(workspace: Workspace, zone: Zone) -> None:
    workspace.project.set_zones([*workspace.project.zones(), zone], "add zone")
    workspace.changed()


def move_zone(workspace: Workspace, name: str, points: Points, gesture: object = None) -> None:
    _change(workspace, [name], "move zone", gesture, points=points)


def change_zones(workspace: Workspace, names: Collection[str], **changes: Any) -> None:
    """Their `name`, their `classes` or their `expected` class."""
    _change(workspace, names, "change zone", None, **changes)


def remove_zones(workspace: Workspace, names: Collection[str]) -> None:
    workspace.project.set_zones([zone for zone in workspace.project.zones() if zone.name not in names], "remove zone")
    workspace.changed()


def teach_zones(workspace: Workspace, number: int, frame: Frame, names: Sequence[str], burst: Burst) -> None:
    """A zone that is limited to other classes gets this one too, since it has just been seen in that state."""
    project = workspace.project
    zones = project.zones()
    for zone in _named(zones, names):
        project.add_shot(number, frame.within(zone.region), burst)
    widened = [
        replace(zone, classes=zone.classes | {number}) if zone.name in names and not zone.allows(number) else zone
        for zone in zones
    ]
    project.set_zones(widened, gesture=burst)
    workspace.changed(events.ShotStored(number))


def choose_hold(workspace: Workspace, seconds: float) -> None:
    workspace.choose_hold(seconds)


def _change(workspace: Workspace, names: Collection[str], title: str, gesture: object, **changes: Any) -> None:
    zones = workspace.project.zones()
    chosen = _named(zones, names)
    workspace.project.set_zones([replace(z, **changes) if z in chosen else z for z in zones], title, gesture)
    workspace.changed()


def _named(zones: Sequence[Zone], names: Collection[str]) -> list[Zone]:
    if missing := set(names) - {zone.name for zone in zones}:
        raise ProjectError(f"There is no zone called “{min(missing)}”.")
    return [zone for zone in zones if zone.name in names]
