"""Exporting a project in the form that the name of the destination asks for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..backbones.catalogue import LANDMARK_MODELS
from ..errors import ProjectError, UsageError
from ..project.exports.annotations import FORMATS, write_annotated
from ..project.exports.folder import new_folder, write_classes
from ..text import counted
from .fitting import FitContext, Overrides, fit
from .project import Project

WEB = "web"


def is_onnx(out: Path) -> bool:
    return out.suffix.lower() == ".onnx"


def export_project(
    path: Path,
    out: Path,
    overrides: Overrides,
    context: FitContext,
    say: Callable[[str], None],
    format: str | None = None,
) -> str:
    """Only reads the project. Returns what was done, in a sentence."""
    with Project(path, snapshot=True) as project:
        if not any(entry.shots for entry in project.contents().classes):
            raise ProjectError(f"{path} has no shots, so there is nothing to export. Teach it first.")
        if format == WEB:
            return _export_page(project, out, overrides, context, say)
        if format and (format not in FORMATS or not project.rules.boxes or is_onnx(out)):
            raise UsageError(
                "A format is web, for a page, or coco, yolo or voc, for the pictures of a project that detects."
            )
        if not is_onnx(out):
            write = partial(write_annotated, format=format or "coco") if project.rules.boxes else write_classes
            noun = project.rules.noun if project.rules.clips else "picture"
            with new_folder(out) as folder:
                return f"Wrote {counted(write(project, folder, context.report, context.skip), noun)} to {out}."
        from .onnx_file import export_onnx

        if out.exists() and out.samefile(path):
            raise ProjectError(f"{out} is the project itself. Choose another name.")
        if (model := overrides.applied_to(project.settings).model) in LANDMARK_MODELS and project.task.onnx:
            raise UsageError(
                f"The model {model} cannot be exported as ONNX. Use --model default, or export the pictures."
            )
        head, remark = overrides.head_for(project.settings).for_onnx()
        fitted = fit(project, overrides, context, head)
    names = export_onnx(project.task, fitted.model, fitted.task, out, context.report)
    zones = "The file knows nothing of the zones. Cut each from the picture, and give it alone."
    for text in filter(
        None, [remark, zones if fitted.contents.zones else None, project.task.shortcoming(fitted.contents)]
    ):
        say(text)
    kind = head.name if project.task.has_heads else project.task.name
    return f"Wrote {out}: {counted(len(names), 'class')}, {kind}, {out.stat().st_size / 1e6:.0f} MB."


def _export_page(
    project: Project, out: Path, overrides: Overrides, context: FitContext, say: Callable[[str], None]
) -> str:
    from .web_folder import folder_bytes, write_page

    settings, serve = overrides.applied_to(project.settings), "To use it in a browser, run fewcam serve."
    if is_onnx(out):
        raise UsageError(f"A web page is a folder, and {out} is the name of an ONNX file. Choose another name.")
    if not project.task.web:
        raise UsageError(f"An exported page can only classify, and this project's task is {project.task}. {serve}")
    if settings.model in LANDMARK_MODELS:
        raise UsageError(f"An exported page cannot find the landmarks that the model {settings.model} needs. {serve}")
    head, remark = overrides.head_for(project.settings).for_onnx()
    with new_folder(out) as folder:
        fitted = fit(project, overrides, context, head)
        names = write_page(project, fitted, settings.crops or fitted.model.default_crops, folder, context.report)
        size = folder_bytes(folder)
    actions = [entry.actions for entry in fitted.contents.classes if entry.actions]
    beyond = any(each.picture or each.needing_consent or each.each_object for each in actions)
    left_out = "Of the actions, the page only plays sounds and speaks, as a class arrives. The others are left out."
    for text in filter(None, [remark, left_out if beyond else None, project.task.shortcoming(fitted.contents)]):
        say(text)
    return f"Wrote {out}: {counted(len(names), 'class')}, {size / 1e6:.0f} MB. Its README.txt says how to open it."
