"""The report: one web page that needs no other file and runs no script."""

import base64
import json
from collections import defaultdict
from html import escape

import numpy as np

from ..mistakes import ConfusedPicture, Mistakes
from ..results import Results, Row
from . import tables
from .chart import accuracy_chart

MAX_CLASSES = 50

_STYLE = """
:root { color-scheme: light dark; --line: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; }
.wide { overflow-x: auto; margin-bottom: 1.2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
caption { text-align: left; padding: .3rem 0; opacity: .75; }
th, td { text-align: left; padding: .2rem 1.2rem .2rem 0; border-bottom: 1px solid var(--line); }
.figure { text-align: right; white-space: nowrap; }
.note { border-left: 4px solid #e69f00; background: #e69f0018; padding: .4rem .8rem; margin: .4rem 0; }
.row { display: flex; flex-wrap: wrap; gap: 1rem; }
figure { margin: 0; }
.scene { max-width: 400px; overflow-wrap: anywhere; }
.scene img { max-width: 100%; }
.chart { width: 27rem; max-width: 100%; }
.chart figcaption { font-weight: 600; }
.chart text { fill: currentColor; font-size: 12px; }
.grid { stroke: var(--line); }
.legend span { display: inline-block; margin-right: 1rem; font-size: 13px; }
.matrix { font-size: 11px; }
.matrix th, .matrix td { padding: 0 .2rem; border: 1px solid #8882; font-weight: normal; white-space: nowrap; }
.matrix td, .matrix thead th { text-align: center; min-width: 1.1em; }
.picture { width: 10rem; font-size: 12px; overflow-wrap: anywhere; }
.picture img { display: block; width: 7rem; border-radius: 4px; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #8881; padding: .8rem; font-size: 13px; }
"""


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


def html_image(jpeg: bytes | None, text: str) -> str:
    return f'<img alt="{escape(text)}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">' if jpeg else ""


def html_document(title: str, parts: list[str]) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    body = "\n".join(parts)
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>\n{body}\n</body></html>\n'
    )


def html_table(table: tables.Table) -> str:
    def line(cells: list[str], tag: str) -> str:
        kinds = [""] * (len(cells) - table.figures) + [' class="figure"'] * table.figures
        return "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in table.rows)
    caption = f"<caption>{escape(table.title)}</caption>"
    return f'<div class="wide"><table>{caption}<tr>{line(table.header, "th")}</tr>{body}</table></div>'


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
