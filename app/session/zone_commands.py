"""The commands that change and teach zones. Each finds its zones by name, as they are when its turn comes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.errors import ProjectError, UsageError
from ...core.pictures.frame import Frame
from ...core.pictures.zone import Zone
from ...core.project.file import Burst
from ...core.project.settings import checked_hold
from ...core.project.zones import checked
from ...core.results import NO_CLASS
from ...core.text import listed
from . import events
from .workspace import Workspace


def add_zone(workspace: Workspace, zone: Zone) -> str:
    """Returns its name, as it is stored."""
    _check_task(workspace)
    zones = checked([*workspace.project.zones(), zone])
    _store(workspace, zones, "add zone")
    return zones[-1].name


def change_zones(
    workspace: Workspace, names: Collection[str], changes: Mapping[str, Any], gesture: object = None
) -> list[str]:
    """Their `name`, their `points`, their `classes` or their `expected` class. Returns their names afterwards."""
    before = workspace.project.zones()
    chosen = _named(before, names)
    after = checked(replace(zone, **changes) if zone in chosen else zone for zone in before)
    _store(workspace, after, "move zone" if changes.keys() == {"points"} else "change zone", gesture)
    return [new.name for old, new in zip(before, after, strict=True) if old in chosen]


def remove_zones(workspace: Workspace, names: Collection[str]) -> None:
    _store(workspace, [zone for zone in workspace.project.zones() if zone.name not in names], "remove zone")


def expect_present_states(workspace: Workspace) -> None:
    """Every zone is to show what it shows now, as with a complete kit in view."""
    zones, processed = workspace.project.zones(), workspace.inference.processed
    shown = {name: answer.class_number for name, answer in processed.result.zones.items()} if processed else {}
    if unknown := [f"“{zone.name}”" for zone in zones if shown.get(zone.name, NO_CLASS) <= NO_CLASS]:
        raise ProjectError(f"No class is recognised in {listed(unknown, 3)}. Teach what is there first.")
    _store(workspace, [replace(zone, expected=shown[zone.name]) for zone in zones], "expect classes")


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


def focus_zone(workspace: Workspace, name: str | None) -> None:
    """It is the one that explanations are about."""
    workspace.insights.zone = name


def choose_hold(workspace: Workspace, seconds: float) -> None:
    _check_task(workspace)
    workspace.choose_hold(checked_hold(seconds))


def _store(workspace: Workspace, zones: Sequence[Zone], title: str, gesture: object = None) -> None:
    workspace.project.set_zones(zones, title, gesture)
    workspace.changed()


def _check_task(workspace: Workspace) -> None:
    if not (task := workspace.project.task).has_states:
        raise UsageError(f"Zones and a hold time do not apply to a project whose task is {task}.")


def _named(zones: Sequence[Zone], names: Collection[str]) -> list[Zone]:
    if missing := set(names) - {zone.name for zone in zones}:
        raise ProjectError(f"There is no zone called “{min(missing)}”.")
    return [zone for zone in zones if zone.name in names]
