"""Tables, as text and in a web page that needs no other file and runs no script."""

import base64
from dataclasses import dataclass
from html import escape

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


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    figures: int
    """How many of the last columns are numbers."""


def as_text(table: Table) -> str:
    lines = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = [str.ljust] * (len(widths) - table.figures) + [str.rjust] * table.figures
    body = (
        "  ".join(align(cell, width) for align, cell, width in zip(aligns, line, widths, strict=True)) for line in lines
    )
    return "\n".join([table.title, *body])


def html_image(jpeg: bytes | None, text: str) -> str:
    return f'<img alt="{escape(text)}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">' if jpeg else ""


def html_document(title: str, parts: list[str]) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    body = "\n".join(parts)
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>\n{body}\n</body></html>\n'
    )


def html_table(table: Table) -> str:
    def line(cells: list[str], tag: str) -> str:
        kinds = [""] * (len(cells) - table.figures) + [' class="figure"'] * table.figures
        return "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in table.rows)
    caption = f"<caption>{escape(table.title)}</caption>"
    return f'<div class="wide"><table>{caption}<tr>{line(table.header, "th")}</tr>{body}</table></div>'
