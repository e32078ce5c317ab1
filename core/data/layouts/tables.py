"""Files that list pictures: CSV, Hugging Face's JSON lines, and Edge Impulse's `info.labels`."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

Rows = list[list[str]]
"""The header first, if there is one. All have the same length."""

EDGE_IMPULSE = "info.labels"


def is_table(name: str) -> bool:
    return name == EDGE_IMPULSE or name.lower().endswith((".csv", ".tsv", ".jsonl"))


def as_text(data: bytes) -> str:
    """From UTF-8, or from the UTF-16 that Windows programs call Unicode."""
    return data.decode(json.detect_encoding(data))


def read_table(name: str, data: bytes) -> Rows:
    """Raises ValueError, with the cause."""
    try:
        text = as_text(data)
        if name == EDGE_IMPULSE:
            rows = _of_records(list(map(_edge_impulse_record, json.loads(text)["files"])))
        elif name.lower().endswith(".jsonl"):
            rows = _of_records([json.loads(line) for line in text.split("\n") if line.strip()])
        else:
            rows = [cells for _, cells in csv_rows(text)]
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as CSV UTF-8") from None
    except (csv.Error, json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is damaged ({error})") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("it is not a list of files") from error
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def csv_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each that is not empty, with its number."""
    lines = io.StringIO(text, newline="").readlines()
    # In much of the world a spreadsheet saves semicolons. The header shows which.
    mark = max(",;\t", key=next(filter(str.strip, lines), "").count)
    for number, row in enumerate(csv.reader(lines, delimiter=mark, skipinitialspace=True), 1):
        if any(cells := [cell.strip() for cell in row]):
            yield number, cells


def _edge_impulse_record(entry: dict[str, Any]) -> dict[str, Any]:
    return {"path": entry["path"], "split": entry.get("category"), "label": entry["label"].get("label")}


def _of_records(records: list[dict[str, Any]]) -> Rows:
    header = list(dict.fromkeys(key for record in records for key in record))
    return [header, *([_cell(record.get(key)) for key in header] for record in records)]


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) == 1:
        return _cell(value[0])
    return "" if value is None else str(value).strip()
