"""The report: one web page that needs no other file and runs no script."""

import json
from collections import defaultdict
from html import escape

import numpy as np

from ...reports import html_document, html_image, html_table
from ..mistakes import ConfusedPicture, Mistakes
from ..results import Results, Row
from . import tables
from .chart import accuracy_chart

MAX_CLASSES = 50


def as_page(results: Results) -> str:
    others = [tables.open_set_table(results), tables.calibration_table(results), tables.paired_table(results)]
    parts = [
        f"<h1>fewcam benchmark</h1><p>{escape(tables.summary(results))}.</p>",
        *(f'<p class="note">{escape(note)}</p>' for note in results.notes),
        f"<h2>Results</h2>{html_table(tables.accuracy_table(results))}",
        *(html_table(table) for table in others if table.rows),
        f'<h2>Accuracy against shots</h2><div class="row">{_charts(results)}</div>',
    ]
    if results.published:
        parts.append("<h2>Published figures</h2><p>From EASY (Bendou et al., 2022) and MDFM (Shao et al., 2021).</p>")
        parts += [html_table(tables.published_table(split)) for split in results.published]
    parts += map(_mistakes, results.mistakes)
    parts.append(f"<h2>To repeat it</h2><pre>{escape(results.settings.get('command', ''))}</pre>")
    settings = escape(json.dumps(results.settings, indent=1, ensure_ascii=False))
    parts.append(f"<details><summary>Every setting</summary><pre>{settings}</pre></details>")
    return html_document("fewcam benchmark", parts)


def _charts(results: Results) -> str:
    """One for each data set. Under an ablation, one for each head too, or the lines would be too many."""
    extra = tables.varying(results)
    charts: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in results.rows + results.means:
        data = f"mean of {row['sets']} sets" if "sets" in row else row["data"]
        variant = [
            f"{key} {row[key]}" if isinstance(row[key], int) else row[key] for key in extra if row[key] is not None
        ]
        if results.settings["ablation"] and variant:
            charts[f"{data}, {row['head']}"][", ".join(variant)].append(row)
        else:
            charts[data][", ".join([row["head"] or "mixed heads", *variant])].append(row)
    return "".join(accuracy_chart(title, lines) for title, lines in charts.items())


def _mistakes(mistakes: Mistakes) -> str:
    pictures = "".join(map(_picture, mistakes.pictures)) or "<p>No query was answered wrongly.</p>"
    return (
        f"<h2>Mistakes on {escape(mistakes.title)}</h2><h3>Confusion matrix</h3>{_matrix(mistakes)}"
        f'<h3>Most confused pictures</h3><div class="row">{pictures}</div>'
    )


def _matrix(mistakes: Mistakes) -> str:
    asked = mistakes.confusion.sum(axis=1, keepdims=True)
    shares = mistakes.confusion / np.maximum(asked, 1)
    shown = sorted(np.argsort(np.where(asked[:, 0], shares.diagonal(), 2), kind="stable")[:MAX_CLASSES])
    caption = "Each row is a class. Each column is an answer, in percent of that class's queries."
    if len(shown) < len(shares):
        caption += f" These are the {len(shown)} least accurate of {len(shares)} classes."

    def cell(truth: int, answer: int) -> str:
        share = shares[truth, answer]
        if share < 0.005:
            return "<td></td>"
        # One episode holds few of the classes, so confusions are small, and a linear shade would hide them.
        colour = f"{'#0072b2' if truth == answer else '#d55e00'}{round(150 * share**0.5):02x}"
        hint = escape(f"{mistakes.classes[truth]} answered as {mistakes.classes[answer]}")
        return f'<td style="background:{colour}" title="{hint}">{100 * share:.0f}</td>'

    header = "".join(f"<th>{at}</th>" for at in range(1, len(shown) + 1))
    rows = "".join(
        f"<tr><th>{at}. {escape(mistakes.classes[truth])}</th>{''.join(cell(truth, answer) for answer in shown)}</tr>"
        for at, truth in enumerate(shown, 1)
    )
    return (
        f'<p>{caption}</p><div class="wide"><table class="matrix"><thead><tr><th></th>{header}</tr></thead>'
        f"{rows}</table></div>"
    )


def _picture(picture: ConfusedPicture) -> str:
    image = html_image(picture.thumbnail, picture.truth)
    name = picture.name.replace("\\", "/").rpartition("/")[2]
    return (
        f'<figure class="picture" title="{escape(picture.name)}">{image}<figcaption><b>{escape(picture.truth)}</b>, '
        f"most often taken for {escape(picture.taken_for)}. Wrong {picture.wrong} times in {picture.asked}.<br>"
        f"{escape(name)}</figcaption></figure>"
    )
