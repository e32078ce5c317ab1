"""The tables that the terminal and the web page share."""

from collections.abc import Callable, Sequence

from ...reports import Table
from ..published import PUBLISHED
from ..results import INTERVALS, OPEN_SET, Results, Row

_VARIABLE = ("model", "views", "crops", "unlabelled")


def summary(results: Results) -> str:
    settings = results.settings
    parts = [f"{settings['ways']} ways", f"{settings['queries']} queries a class"]
    parts += [f"runs of {settings['run_length']}"] if "run_length" in settings else []
    parts += ["frozen"] if settings.get("frozen") else []
    parts += [f"{settings['untaught']} untaught classes"] if "untaught" in settings else []
    parts += [f"{settings['episodes']:,} episodes", f"seed {settings['seed']}"]
    parts += [f"{name} {settings[name]}" for name in ("preset", "split") if settings[name]]
    parts += [f"{settings['part']} classes"] if settings["split"] else []
    shown, first = varying(results), results.rows[0]
    parts += [f"{key} {first[key]}" for key in _VARIABLE if key not in [*shown, "views"] and first.get(key) is not None]
    return f"Protocol {settings['protocol']}: {', '.join(parts)}"


def varying(results: Results) -> list[str]:
    """What needs a column besides the data and the head."""
    keys = [key for key in _VARIABLE if len({row.get(key) for row in results.rows}) > 1]
    return [key for key in keys if key != "views" or results.settings["ablation"]]


def accuracy_table(results: Results) -> Table:
    keys = ["data", *varying(results), "head", "transductive"]
    return _by_shots(
        "Accuracy, in percent, with 95% intervals", results.rows + results.means, keys, _figure("accuracy")
    )


def paired_table(results: Results) -> Table:
    title = "Lead of one head over another, in points, with 95% intervals paired by episode"
    keys = ["data", *varying(results), "head", "against"]
    return _by_shots(title, results.paired, keys, lambda row: _interval(f"{row['difference']:+.2f}", row["ci95"]))


def calibration_table(results: Results) -> Table:
    def cell(row: Row) -> str:
        return f"{row['ece']:.1f} ({'-' if row['right_at_90'] is None else round(row['right_at_90'])})"

    title = "Calibration error, in points, with the percent right among answers scored 85 to 95%"
    return _by_shots(title, results.rows + results.means, ["data", *varying(results), "head"], cell)


def open_set_table(results: Results) -> Table:
    keys = ["data", *varying(results), "shots"]
    lines = {
        tuple(_word(row, key) for key in keys): [_figure(name)(row) for name in OPEN_SET]
        for row in results.rows + results.means
        if "auroc" in row
    }
    header = [*map(str.capitalize, keys), "AUROC", "Taught accepted", "Untaught rejected"]
    return Table("Telling taught from untaught, in percent", header, [[*k, *cells] for k, cells in lines.items()], 3)


def published_table(split: str) -> Table:
    rows = [[p.method, p.setting, p.table, f"{p.one_shot:.2f}", f"{p.five_shots:.2f}"] for p in PUBLISHED[split]]
    doubt = " Neither paper says which CUB split it used." if split.startswith("cub") else ""
    title = f"Published for {split}: 5 ways, balanced queries, backbones trained on base classes alone.{doubt}"
    return Table(title, ["Method", "Setting", "Table", "1-shot", "5-shot"], rows, 2)


def _by_shots(title: str, rows: Sequence[Row], keys: Sequence[str], cell: Callable[[Row], str]) -> Table:
    shots = sorted({row["shots"] for row in rows})
    lines: dict[tuple[object, ...], dict[int, str]] = {}
    for row in rows:
        # A data set that is itself called "mean" must not be overwritten by the mean.
        lines.setdefault(("sets" in row, *(_word(row, key) for key in keys)), {})[row["shots"]] = cell(row)
    header = ["Kind" if key == "transductive" else key.capitalize() for key in keys] + [f"{n}-shot" for n in shots]
    body = [[*map(str, words[1:]), *(cells[n] for n in shots)] for words, cells in lines.items()]
    return Table(title, header, body, len(shots))


def _word(row: Row, key: str) -> str:
    if key == "transductive":
        return "transductive" if row[key] else "inductive"
    return "-" if row[key] is None else " ".join(str(row[key]).split())


def _figure(name: str) -> Callable[[Row], str]:
    return lambda row: _interval(f"{row[name]:.2f}", row[INTERVALS[name]])


def _interval(figure: str, ci95: float | None) -> str:
    return figure if ci95 is None else f"{figure} ± {ci95:.2f}"
