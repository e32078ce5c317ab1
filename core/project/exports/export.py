"""Exporting a project in the form that the name of the destination asks for."""

from collections.abc import Callable
from pathlib import Path

from ...backbones.catalogue import HANDS
from ...errors import ProjectError, UsageError
from ...tasks.classify.task import FittedClassifyTask
from ...text import counted
from ..fitting import Method, Work, fit
from ..project import Project
from .folder import export_folder


def is_onnx(out: Path) -> bool:
    return out.suffix.lower() == ".onnx"


def export_project(path: Path, out: Path, method: Method, work: Work, say: Callable[[str], None]) -> str:
    """Only reads the project. Returns what was done, in a sentence."""
    with Project(path) as project:
        if not any(entry.shots for entry in project.contents().classes):
            raise ProjectError(f"{path} has no shots, so there is nothing to export. Teach it first.")
        if not is_onnx(out):
            return f"Wrote {counted(export_folder(project, out, work.report, work.skip), 'picture')} to {out}."
        from .onnx_file import export_onnx, exportable

        if out.exists() and out.samefile(path):
            raise ProjectError(f"{out} is the project itself. Choose another name.")
        if method.over(project.settings).model == HANDS:
            raise UsageError("The model hands cannot be exported as ONNX. Use --model default, or export the pictures.")
        head, remark = exportable(method.head_for(project.settings))
        fitted = fit(project, method, work, head)
    assert isinstance(fitted.task, FittedClassifyTask)
    if not (names := fitted.task.classifier.support.names):
        raise ProjectError(f"No shot of {path} can be read, so there is nothing to export.")
    export_onnx(fitted.model, fitted.task, out, work.report)
    for text in filter(None, [remark, fitted.contents.shortcoming]):
        say(text)
    return f"Wrote {out}: {counted(len(names), 'class')}, {head.name}, {out.stat().st_size / 1e6:.0f} MB."
