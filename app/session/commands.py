"""What a session can be asked to do, as in `session.submit(commands.rename_class, 1, "mug")`.

Each runs on the project worker. One that starts long work returns a future, and ends when that work does.
"""

import contextlib
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.arrays import Picture
from ...core.backbones.catalogue import LANDMARK_MODELS
from ...core.backbones.embedding import Ablation
from ...core.boxes import Box, Corners, corners_of
from ...core.errors import PictureError, ProjectError
from ...core.heads.base import BaseHead
from ...core.pictures.clip import Clip
from ...core.pictures.frame import Frame
from ...core.pictures.inpainting import painted_out
from ...core.pictures.region import Region
from ...core.pictures.stills import decode_shot
from ...core.project.actions import Actions
from ...core.project.contents import Boxes
from ...core.project.file import Burst, SceneDraft
from ...core.results import Prediction, Result
from ...core.tasks.catalogue import DEFAULT_TASK, task_for_data, task_named
from ...core.tasks.interface import FittedTask
from ...core.workflow.fitting import FitContext, FittedProject, Overrides, fit
from ..actions.media import read_illustration, read_sound
from ..notices import Notice
from ..outputs.links import serial_ports
from ..outputs.targets import Target
from ..private import keep_address
from ..sources.cameras import list_cameras
from ..sources.source import Source
from . import events
from .action_runner import consents, media_of
from .launch import Flags, open_for_window
from .workspace import Workspace

# Starting


def start(workspace: Workspace, flags: Flags, remark: str | None = None) -> None:
    """Load the project's model, open its source and outputs, and follow every edit from now on."""
    try:
        workspace.start(flags)
    finally:
        if remark:
            workspace.publish(Notice(remark))


def fit_once(workspace: Workspace, overrides: Overrides, context: FitContext, head: BaseHead) -> FittedProject:
    """In place of `start`, for a read-only project. The file is closed afterwards, so that it can be replaced."""
    with workspace.project as project:
        fitted = fit(project, overrides, context, head)
    workspace.inference.begin(project.task.form, fitted.region, fitted.line)
    workspace.inference.watch(zones=fitted.contents.zones, hold=fitted.hold)
    workspace.inference.set_fitted(fitted.task)
    return fitted


def answer_with(workspace: Workspace, task: FittedTask) -> None:
    """In place of what `fit_once` gave."""
    workspace.inference.set_fitted(task)


# Classes and shots


def add_shot(workspace: Workspace, number: int, picture: Picture | Clip, burst: Burst) -> None:
    workspace.project.add_shot(number, picture, burst)
    workspace.changed(events.ShotStored(number))


def add_files(workspace: Workspace, paths: Sequence[Path], number: int | None = None) -> Future[int]:
    """Gives the number of new shots. With no class, folders and archives name theirs, and loose files start one."""
    project = workspace.project
    contents = project.contents()
    is_blank = project.task is DEFAULT_TASK and not (contents.shot_ids or contents.zones or workspace.importer.busy)
    if is_blank and number is None and (task := task_for_data(paths)) is not project.task:
        workspace.choose_task(task)
    return workspace.importer.add(paths, number)


def set_boxes(workspace: Workspace, draft: SceneDraft, boxes: Boxes, gesture: object = None) -> None:
    workspace.project.set_boxes(draft, boxes, gesture)
    workspace.changed()


def paint_out(workspace: Workspace, draft: SceneDraft, boxes: Boxes, others: Boxes, gesture: object) -> None:
    """Replace a taught picture by one without the others, so that they are taught as nothing at all."""
    picture = painted_out(draft.picture, corners_of(others), corners_of(boxes))
    workspace.project.set_boxes(draft, (), gesture)
    set_boxes(workspace, SceneDraft(picture), boxes, gesture)


def teach_frame(workspace: Workspace, number: int, frame: Frame, boxes: Sequence[Corners], burst: Burst) -> None:
    """Into a class that exists. `boxes`, as shares of the whole frame, are for a project that detects."""
    project, region = workspace.project, workspace.project.settings.region
    if project.number_of(number) is None:
        raise ProjectError(f"There is no class {number} any more.")
    if not boxes:
        return add_shot(workspace, number, frame.within(region), burst)
    project.import_scene(frame.pixels, [Box(number, corners) for corners in boxes], None, None, keep=True)
    workspace.changed()


def open_scene(workspace: Workspace, shot: int) -> None:
    workspace.publish(events.SceneOpened(SceneDraft(workspace.project.picture(shot), shot)))


def add_named_class(workspace: Workspace, name: str) -> int:
    number = workspace.project.add_named_class(name)
    workspace.changed()
    return number


def add_class(workspace: Workspace, number: int) -> None:
    workspace.project.add_class(number)
    workspace.changed()


def rename_class(workspace: Workspace, number: int, name: str) -> None:
    workspace.project.rename_class(number, name)
    workspace.changed()


def remove_class(workspace: Workspace, number: int) -> None:
    workspace.project.remove_class(number)
    workspace.changed()


def mark_background(workspace: Workspace, number: int, background: bool) -> None:
    workspace.project.mark_background(number, background)
    workspace.changed()


def move_shots(workspace: Workspace, shots: Collection[int], number: int) -> None:
    workspace.project.move_shots(shots, number)
    workspace.changed()


def remove_shots(workspace: Workspace, shots: Collection[int]) -> None:
    workspace.project.remove_shots(shots)
    workspace.changed()


def remove_adopted(workspace: Workspace) -> None:
    workspace.project.remove_adopted()
    workspace.changed()


def clear_shots(workspace: Workspace) -> None:
    workspace.importer.cancel()
    workspace.project.clear_shots()
    workspace.changed()


def undo(workspace: Workspace) -> None:
    workspace.importer.cancel()
    workspace.catch_up()
    workspace.project.undo()
    workspace.changed()


def redo(workspace: Workspace) -> None:
    workspace.catch_up()
    workspace.project.redo()
    workspace.changed()


# Actions


def set_actions(workspace: Workspace, number: int, actions: Actions, sound: Path | None, picture: Path | None) -> None:
    """The files take the place of its sound and picture. Whoever sets an action has agreed to it."""
    actions = replace(actions, address=keep_address(actions.address))
    workspace.project.set_actions(number, _with_media(workspace, actions, sound, picture))
    workspace.allow_actions([number])


def change_actions(workspace: Workspace, number: int, actions: Actions, agreed: Actions) -> None:
    """For someone who has not seen all of them. Only the key, the address and the saving of `agreed` are agreed to."""
    actions, agreed = (replace(each, address=keep_address(each.address)) for each in (actions, agreed))
    workspace.project.set_actions(number, actions)
    workspace.preferences.agree_to(consents(workspace.project.path, agreed))
    workspace.changed()


def try_actions(workspace: Workspace, number: int, actions: Actions, sound: Path | None, picture: Path | None) -> None:
    actions, inference = _with_media(workspace, actions, sound, picture), workspace.inference
    media = {name: data for name in (actions.sound, actions.picture) if (data := media_of(workspace.project, name))}
    result = inference.processed.result if inference.processed else Result("", None, Prediction())
    inference.actions.fire(number, actions, media, inference.frame, result)


def allow_actions(workspace: Workspace) -> None:
    workspace.allow_actions()


def _with_media(workspace: Workspace, actions: Actions, sound: Path | None, picture: Path | None) -> Actions:
    add = workspace.project.add_media
    actions = replace(actions, sound=add(read_sound(sound))) if sound else actions
    return replace(actions, picture=add(read_illustration(picture))) if picture else actions


# The method


def settled_fit(workspace: Workspace) -> tuple[FittedTask, Region] | None:
    """None until the model is loaded and every shot counts."""
    fitted = workspace.fitter.fitted
    return (fitted, workspace.project.settings.region) if fitted and not workspace.fitter.behind else None


def choose_model(workspace: Workspace, name: str) -> Future[None]:
    return workspace.fitter.choose_model(name)


def choose_crops(workspace: Workspace, crops: int) -> Future[None]:
    return workspace.fitter.choose_crops(crops)


def choose_head(workspace: Workspace, text: str) -> None:
    workspace.fitter.choose_head(text)


def next_head(workspace: Workspace) -> None:
    workspace.fitter.choose_head(workspace.fitter.heads.following)


def choose_strictness(workspace: Workspace, strictness: float) -> None:
    workspace.fitter.choose_strictness(strictness)


def set_pseudo_labeling(workspace: Workspace, enabled: bool) -> None:
    workspace.pseudo_labeler.enabled = enabled
    workspace.publish(events.PseudoLabeling(enabled))


def show_map(workspace: Workspace, ablation: Ablation | None) -> None:
    """The ablation holds for as long as the map is shown. None ends both."""
    workspace.fitter.choose_ablation(ablation)


def explain(workspace: Workspace) -> None:
    workspace.insights.explain(workspace.inference.processed)


def check(workspace: Workspace) -> None:
    workspace.insights.check()


def evaluate(workspace: Workspace, data: Path) -> None:
    workspace.insights.evaluate(data)


def read_pictures(workspace: Workspace, shots: Collection[int], side: int) -> None:
    """Each may come smaller than it is stored, but no smaller than `side`."""
    pictures = {}
    for shot in shots:
        with contextlib.suppress(PictureError):
            pictures[shot] = decode_shot(workspace.project.jpeg(shot), side)
    workspace.publish(events.PicturesRead(pictures))


def cancel(workspace: Workspace, job: events.Job) -> None:
    jobs: dict[str, Any] = {"model": workspace.fitter, "import": workspace.importer, "export": workspace.exporter}
    jobs["sort"] = workspace.sorter
    (workspace.insights if job == "insight" else jobs[job]).cancel()


# Frames in, answers out


def choose_source(workspace: Workspace, text: str) -> None:
    workspace.connections.choose_source(text)


def play(workspace: Workspace, source: Source, max_frames: int | None = None) -> Future[None]:
    """Answer for every frame of a file, or for the newest frames of a camera, until it ends. Nothing is stored."""
    workspace.inference.reset_counts()
    return workspace.inference.open(source, once=True, max_frames=max_frames).finished


def set_region(workspace: Workspace, region: Region, store: bool = True) -> None:
    workspace.inference.watch(region=region)
    if store:
        workspace.project.change_settings(region=region)


def choose_region(workspace: Workspace, region: Region) -> None:
    """From anywhere but the preview, which is told."""
    set_region(workspace, region)
    workspace.publish(events.RegionChosen(region))


def choose_line(workspace: Workspace, line: Corners | None) -> None:
    workspace.choose_line(line)


def reset_counts(workspace: Workspace) -> None:
    workspace.inference.reset_counts()


def choose_outputs(workspace: Workspace, targets: Sequence[Target]) -> None:
    workspace.connections.choose_outputs(targets)


def export(workspace: Workspace, out: Path, format: str | None = None) -> Future[None]:
    done = workspace.exporter.start(workspace.project.path, out, workspace.fitter.model, format)
    done.add_done_callback(lambda _: workspace.post(lambda: None))  # A switch of project may be waiting for it.
    return done


# Whichever project is open


def open_project(
    workspace: Workspace, path: Path, new: bool = False, kind: str = DEFAULT_TASK.name, *, same_source: bool = False
) -> Future[None] | None:
    """The `kind` of a `new` one is its task, a landmark model, or both with a hyphen between them.

    With `same_source`, it gets the source that is open, whatever it has stored. If it fails, the project that is open
    stays open.
    """
    if new and path.exists():
        raise ProjectError(f"{path} is there already, and was left as it is. Choose another name.")
    if not new and not path.exists():
        raise ProjectError(f"There is no project at {path} any more.")
    workspace.cancel_switch()
    if path.resolve() == workspace.project.path.resolve():
        return None
    source = workspace.connections.source if same_source else None
    if not new:
        return workspace.switch_to(open_for_window(path, Flags()), None, source)
    old, (name, _, model) = workspace.project.settings, kind.rpartition("-")
    if model in LANDMARK_MODELS:
        task = task_named(name or None)
    else:
        task = task_named(kind)
        model = old.model if old.task == kind and old.model not in LANDMARK_MODELS else task.settings.model
    return workspace.switch_to(open_for_window(path, Flags(task=task.name)), model, source)


def find_cameras(workspace: Workspace) -> None:
    workspace.publish(events.CamerasFound(tuple(list_cameras())))


def find_ports(workspace: Workspace) -> None:
    workspace.publish(events.PortsFound(tuple(serial_ports())))


def prefer(workspace: Workspace, **changes: Any) -> None:
    workspace.preferences.change(**changes)


FOR_ANY_PROJECT = {open_project, find_cameras, find_ports, prefer}
