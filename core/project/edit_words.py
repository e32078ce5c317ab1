"""Saying what an edit did, so that a person knows what Undo will take back."""

from collections.abc import Container, Mapping

from ..text import counted, listed
from .undo import Edit

_NAMED = 3


def in_words(edit: Edit, names: Mapping[int, str], noun: str) -> str:
    """It can follow "Undo". `names` are the classes' after the edit, and `noun` is what users call a shot."""

    def named(numbers: Container[int | None]) -> str:
        return listed([f"“{name}”" for number, name in names.items() if number in numbers], _NAMED)

    places, scenes = list(edit.places.values()), list(edit.scenes.values())
    for before, after in edit.names.values():
        if before and after:
            return f"renaming “{before}” to “{after}”"
        if before:
            return f"removing the class “{before}”"
    if targets := {after for _, after in places if after}:
        verb = "moving" if any(before for before, _ in places) else "adding"
        return f"{verb} {counted(len(places), noun)} to {named(targets)}"
    if places:
        return f"removing {counted(len(places), noun)} from {named({before for before, _ in places})}"
    if scenes:
        verb = "changing the boxes of" if any(after is not None for _, after in scenes) else "removing"
        return f"{verb} {counted(len(scenes), 'picture')}"
    if edit.names:
        return f"adding the class {named(edit.names)}"
    if edit.actions:
        return f"changing the actions of {named(edit.actions)}"
    if edit.backgrounds:
        return f"changing whether {named(edit.backgrounds)} is background"
    if edit.zones:
        before, after = (set(zones or ()) for zones in edit.zones[0])
        verb = "adding" if before < after else "removing" if after < before else "changing"
        return (
            f"{verb} the zone {listed(sorted(f'“{zone.name}”' for zone in after - before or before - after), _NAMED)}"
        )
    return f"the last {edit.title}"
