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
        if format and (format not in FORMATS or not project.rules.boxes or is_onnx(out)):
            raise UsageError("A format is coco, yolo or voc, and is for the pictures of a project that detects.")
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
