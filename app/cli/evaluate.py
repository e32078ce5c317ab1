"""`fewcam evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from .console import Skipped, one_line, progress_display
from .options import PATH, chosen_strictness, method_options, precision_option, region_option
from .result_files import check_result_path, writing


@click.command(short_help="Say how accurate a project is, and show its mistakes.")
@click.argument("path", metavar="PROJECT", type=PATH)
@click.argument("data", metavar="[DATA]", type=PATH, required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the text.")
@click.option("--report", "page", type=PATH, metavar="FILE.html", help="Write a page with pictures of the mistakes.")
@region_option
@method_options
@precision_option
def evaluate(path: Path, data: Path | None, as_json: bool, page: Path | None, **flags: Any) -> int:
    """Measure PROJECT, which is left unchanged, on DATA: a folder or a zip of class folders, or a data set.

    Without DATA it is measured on its own shots, with each key press or file left out in turn.
    """
    from ...core.errors import UsageError
    from ...core.progress import finish
    from ...core.tasks.evaluation import Trial
    from ...core.workflow.evaluating import evaluating_on, evaluating_own_shots
    from ...core.workflow.fitting import FitContext, Overrides, fit
    from ...core.workflow.project import Project
    from ...core.workflow.report import evaluation_page, evaluation_text

    strictness, skip = chosen_strictness(flags["strictness"], flags["no_unknown"]), Skipped()
    overrides = Overrides(flags["model"], flags["head"], flags["crops"], strictness, flags["region"])
    if page:
        check_result_path("--report", page, (".html", ".htm"))
        if page.resolve() == path.resolve():
            raise UsageError(f"--report would overwrite the project {path}. Choose another name.")
    with Project(path) as project, progress_display() as report:
        head = overrides.head_for(project.settings)
        fitted = fit(project, overrides, FitContext(skip, report, flags["device"], flags["precision"] or "auto"), head)
        if data is None:
            evaluation = finish(evaluating_own_shots(project, fitted, head), report)
        else:
            trial = Trial(fitted.task, fitted.contents, fitted.region, skip)
            evaluation = finish(evaluating_on(project.task, data, trial, project.settings.region), report)
    text = "\n".join(map(one_line, evaluation_text(evaluation).split("\n")))
    click.echo(json.dumps(evaluation.as_dict(), indent=1) if as_json else text)
    with writing(page, "utf-8") as file:
        if file:
            file.write(evaluation_page(evaluation, path.name))
    return skip.status
