"""`fewcam benchmark`."""

import json
import shlex
import sys
from typing import TYPE_CHECKING, Any

import click

from ...core.benchmark.plan import BELONGS_TO, PROTOCOLS
from ...core.errors import UsageError
from .console import Skipped, progress_display
from .options import PATH, crops_option, device_option, head_option, model_option, precision_option, split_option
from .result_files import check_result_path, writing

if TYPE_CHECKING:
    from ...core.benchmark.request import Request
    from ...core.benchmark.results import Results

_SUFFIXES = {"csv": (".csv",), "per_episode": (".csv",), "report": (".html", ".htm"), "save_features": (".npz",)}


@click.command(short_help="Measure models and heads on few-shot episodes.")
@click.argument("data", metavar="DATA...", nargs=-1, required=True, type=PATH)
@click.option("--views", is_flag=True, help="Join the feature files given as DATA into one model's views.")
@split_option
@click.option(
    "--part", type=click.Choice(["novel", "validation", "base"]), default="novel", help="Which classes to evaluate."
)
@click.option("--per-class", type=click.IntRange(min=1), metavar="N", help="Use the first N pictures of each class.")
@click.option("--protocol", type=click.Choice(PROTOCOLS), default="standard", help="How the queries are drawn.")
@click.option("--preset", type=click.Choice(["easy", "mdfm"]), help="A paper's heads, crops and number of episodes.")
@model_option(multiple=True)
@head_option(multiple=True)
@crops_option
@device_option
@precision_option
@click.option("--ways", type=int, metavar="N", help="Taught classes in an episode: 5, or 3 for open-set.")
@click.option("--shots", type=int, multiple=True, metavar="K", help="Shots a class: 1 and 5. May be repeated.")
@click.option("--queries", type=int, metavar="Q", help="Queries a class: 15.")
@click.option("--episodes", type=int, metavar="E", help="10,000, or 500 for stream.")
@click.option("--seed", type=int, metavar="N", help="Chooses the episodes: 0.")
@click.option(
    "--unlabelled", type=int, multiple=True, metavar="N", help="For semi-supervised, in all: 100. May be repeated."
)
@click.option("--run-length", type=int, metavar="N", help="For stream, pictures of one class in a row: 5.")
@click.option("--frozen", is_flag=True, default=None, help="For stream, make each run one picture, repeated.")
@click.option("--untaught", type=int, metavar="N", help="For open-set, classes that are not taught: 2.")
@click.option("--ablation", is_flag=True, help="Also try a single crop, and every subset of the views.")
@click.option("--paired", is_flag=True, help="Also print the differences between heads, with paired intervals.")
@click.option("--calibration", is_flag=True, help="Also print how well the scores match the accuracy.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--csv", type=PATH, metavar="FILE.csv", help="Write the results.")
@click.option("--per-episode", type=PATH, metavar="FILE.csv", help="Write each episode's accuracy.")
@click.option("--report", type=PATH, metavar="FILE.html", help="Write a page with charts and the commonest mistakes.")
@click.option("--save-features", type=PATH, metavar="FILE.npz", help="Write the features.")
def benchmark(**flags: Any) -> int:
    """Measure accuracy on random few-shot episodes. Every head gets the same ones.

    Each DATA is a folder of class folders, a data set as it is distributed, a project or a feature file.
    The word cifar100 downloads that set.
    """
    from ...core.benchmark.benchmark import run_benchmark
    from ...core.benchmark.reports import page, spreadsheets

    _check(flags)
    request, skip = _request(flags), Skipped()
    with writing(flags["per_episode"], spreadsheets.ENCODING) as file, progress_display() as report:
        results = run_benchmark(request, skip, report, spreadsheets.EpisodeWriter(file) if file else None)
    results.settings["command"] = shlex.join(["fewcam", *sys.argv[1:]])
    if flags["as_json"]:
        click.echo(json.dumps(results.as_json(), indent=1))
    else:
        click.echo(_text(results, flags["paired"], flags["calibration"]))
    with writing(flags["csv"], spreadsheets.ENCODING) as file:
        if file:
            spreadsheets.write_results(file, results)
    with writing(flags["report"], "utf-8") as file:
        if file:
            file.write(page.as_page(results))
    return skip.status


def _check(flags: dict[str, Any]) -> None:
    """Whatever can be known to be wrong before the work starts."""
    for name, protocol in BELONGS_TO.items():
        if flags[name] not in (None, ()) and flags["protocol"] != protocol:
            raise UsageError(f"{_flag(name)} needs --protocol {protocol}.")
    taken = [path.resolve() for path in flags["data"]]
    for name, suffixes in _SUFFIXES.items():
        if path := flags[name]:
            check_result_path(_flag(name), path, suffixes)
            if path.resolve() in taken:
                raise UsageError(f"{_flag(name)} would overwrite {path}, which this run uses. Choose another name.")
            taken.append(path.resolve())


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _request(flags: dict[str, Any]) -> "Request":
    from ...core.benchmark.request import Request, make_plans
    from ...core.benchmark.selection import Selection
    from ...core.benchmark.splits import load_split
    from ...core.heads.catalogue import load_head

    names = "ways", "queries", "episodes", "seed", "run_length", "frozen", "untaught"
    numbers = {name: flags[name] for name in names}
    split = None if flags["split"] is None else load_split(flags["split"])
    return Request(
        paths=flags["data"] if flags["views"] else list(dict.fromkeys(flags["data"])),
        plans=make_plans(flags["preset"], flags["shots"], flags["unlabelled"], flags["protocol"], **numbers),
        selection=Selection(split, flags["part"], flags["per_class"]),
        as_views=flags["views"],
        heads={text: load_head(text) for text in flags["head"]},
        models=list(dict.fromkeys(flags["model"])),
        crops=flags["crops"],
        device=flags["device"],
        precision=flags["precision"] or ("float32" if flags["preset"] else "auto"),
        preset=flags["preset"],
        ablation=flags["ablation"],
        find_mistakes=flags["report"] is not None,
        save_features=flags["save_features"],
    )


def _text(results: "Results", paired: bool, calibration: bool) -> str:
    from ...core.benchmark.reports import tables
    from ...core.reports import as_text

    shown = [tables.accuracy_table(results), tables.open_set_table(results)]
    shown += [tables.calibration_table(results)] if calibration else []
    shown += [tables.paired_table(results)] if paired else []
    blocks = [tables.summary(results), *(as_text(table) for table in shown if table.rows)]
    return "\n\n".join(filter(None, [*blocks, "\n".join(results.notes)]))
