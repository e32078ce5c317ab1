"""`metrics.csv` and `curves.png`. Both are rewritten from the checkpoints, so a resumed run repeats no line."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .folder import Folder
from .recipe import Member

_CURVES = {
    "loss": "Training loss",
    "validation_1_shot": "Validation accuracy, 1 shot (%)",
    "validation_5_shot": "Validation accuracy, 5 shots (%)",
}
_COLUMNS = ["backbone", "epoch", "minutes", "rate", "pictures_per_second", *_CURVES]


def write_metrics(folder: Folder, members: Sequence[Member]) -> None:
    with folder.claim("metrics", wait=True), folder.claim("curves", wait=True):
        histories = {member.name: history for member in members if (history := folder.record(member).history)}
        if not histories:
            return
        table = io.StringIO()
        writer = csv.DictWriter(table, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows({"backbone": name, **row} for name, history in histories.items() for row in history)
        try:
            folder.write("metrics.csv", table.getvalue().encode())
            folder.write("curves.png", _plot(histories))
        except PermissionError:  # Windows refuses while a spreadsheet or a viewer has one open. Training matters more.
            return


def _plot(histories: Mapping[str, Sequence[Mapping[str, Any]]]) -> bytes:
    figure = Figure((11, 3.4), layout="constrained")
    for axes, (column, title) in zip(figure.subplots(1, len(_CURVES)), _CURVES.items(), strict=True):
        for name, history in histories.items():
            rows = [row for row in history if column in row]
            axes.plot([row["epoch"] for row in rows], [row[column] for row in rows], ".-", markersize=4, label=name)
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
